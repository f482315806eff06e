/* ---- ddz_agents/features/plan.py: how few moves a hand needs to go out, if nobody interferes ---- */

/* A split is a choice of straights and pair chains from a hand. The splits of the hand after a move are the
 * whole hand's splits that do not use the move's cards, so one list serves all the moves of a position.
 *
 * `wild` is one wild card, or none. Wilds fill gaps in chains, and any that are left over are added to
 * singles, pairs or triples. */

#define CHAIN_RANKS (ONES >> 4 * (14 - ACE))
#define LOW_RANKS (CHAIN_RANKS >> 8) /* up to the queen */
enum { PER_MOVE = 32 };              /* a move costs more than any number of low cards */
static const int SHORTEST_CHAIN[] = {0, 5, 3, 2}; /* by width */

/* Once there are this many splits, no more chains are tried. Without wilds, 20 cards never have more. */
enum { ENOUGH_SPLITS = 751, ENOUGH_WITH_WILDS = 128 };
/* The last split that is extended adds at most 36 straights and 55 pair chains. */
enum { MAX_SPLITS = ENOUGH_SPLITS + 91 };

typedef struct {
    Cards rest;     /* the cards that are in none of its chains */
    int16_t chains; /* the number of its chains */
    int16_t parent; /* the index in `all` of the same split without its latest chain */
    int16_t body;   /* that chain's `slot` */
} Split;

typedef struct {
    Split all[MAX_SPLITS];
    int count;
    int waiting; /* how many splits wait to be listed, in a stack at the end of `all` */
    Cards wild;
    int kickers; /* what a triple may carry */
} Splits;

typedef struct {
    int fewest;
    Cards rest; /* what the best split leaves */
} Plan;

/* A unique index for a body of this width, length and lowest rank. */
static int slot(int width, int length, int rank) { return (width * 16 + length) * 16 + rank; }

/* The ranks held exactly once, the rocket aside. */
static Ranks singles_of(Cards hand) {
    Ranks ranks = at_least(hand, 1) ^ at_least(hand, 2);
    return has_rocket(ranks) ? ranks ^ JOKERS : ranks;
}

static Ranks pairs_of(Cards hand) { return at_least(hand, 2) ^ at_least(hand, 3); }
static Ranks triples_of(Cards hand) { return at_least(hand, 3) ^ at_least(hand, 4); }

/* The next three functions add a chain to the latest split, and push the result on the stack. */
static void stack_chain(Splits *splits, int width, int length, int start, Cards cards) {
    const Split *parent = &splits->all[splits->count - 1];
    Split split = {parent->rest - cards, (int16_t)(parent->chains + 1), (int16_t)(splits->count - 1),
                   (int16_t)slot(width, length, start)};
    splits->all[MAX_SPLITS - ++splits->waiting] = split;
}

static void stack_natural_chains(Splits *splits) {
    const Split *parent = &splits->all[splits->count - 1];
    for (int width = 1; width <= 2; width++) {
        Ranks ranks = at_least(naturals(parent->rest, splits->wild), width) & CHAIN_RANKS;
        Ranks starts = run_starts(ranks, SHORTEST_CHAIN[width]) & above(parent->body % 16 - 1);
        for (; starts; starts &= starts - 1) {
            int start = lowest(starts);
            for (int length = SHORTEST_CHAIN[width]; copies(ranks, start + length - 1); length++)
                stack_chain(splits, width, length, start, run_of(start, length) * (Cards)width);
        }
    }
}

/* A pair chain may use one wild. A straight may use two, but only if it also takes more of the hand's singles
 * than it takes wilds. */
static void stack_chains_with_wilds(Splits *splits) {
    const Split *parent = &splits->all[splits->count - 1];
    const Cards wild = splits->wild, plain = naturals(parent->rest, wild);
    for (int width = 1; width <= 2; width++) {
        const int shortest = SHORTEST_CHAIN[width], most = smaller(count_wilds(parent->rest, wild), 3 - width);
        for (int start = parent->body % 16; start + shortest <= TWO; start++) {
            for (int length = shortest; start + length <= TWO; length++) {
                const Ranks run = run_of(start, length);
                const Cards body = run * (Cards)width, lacking = without(body, plain);
                const int taken = count_cards(lacking), last = start + length - 1;
                if (taken > most) break;
                /* A wild may be at an end only to reach the shortest length, and at the low end only if the
                 * chain ends at the ace. */
                bool starts_well = copies(plain, start) || (length == shortest && last == ACE);
                bool ends_well = copies(plain, last) || length == shortest;
                bool is_worth_it = width == 2 || count_cards(singles_of(plain) & run) > taken;
                if (taken && starts_well && ends_well && is_worth_it)
                    stack_chain(splits, width, length, start, body - lacking + (Cards)taken * wild);
            }
        }
    }
}

/* List a hand's splits. Ties between plans go to the earlier split, so stored policies depend on this
 * order. */
static void list_splits(Cards hand, Cards wild, int kickers, Splits *splits) {
    const Split whole = {hand, 0, 0, 0};
    splits->all[MAX_SPLITS - 1] = whole;
    splits->wild = wild;
    splits->kickers = kickers;
    for (splits->count = 0, splits->waiting = 1; splits->waiting;) {
        const Split next = splits->all[MAX_SPLITS - splits->waiting--];
        splits->all[splits->count++] = next;
        if (splits->count + splits->waiting > (wild ? ENOUGH_WITH_WILDS : ENOUGH_SPLITS)) continue;
        stack_natural_chains(splits);
        if (next.rest & 15 * wild) stack_chains_with_wilds(splits);
    }
}

/* Replace the wilds of a hand without chains by the best ranks: for most bombs, or for fewest moves. */
static Cards with_wilds_placed(Cards hand, Cards wild, bool bombs_first) {
    int left = count_wilds(hand, wild);
    if (!left || left == WILDS) return hand;
    for (hand = naturals(hand, wild); left;) {
        const Ranks singles = singles_of(hand) & ~JOKERS, pairs = pairs_of(hand), triples = triples_of(hand);
        const bool another_triple_helps = count_cards(singles_of(hand) | pairs) >= count_cards(triples) + 2;
        Ranks ranks = singles ? singles : pairs ? pairs : triples ? triples : wild;
        int added = 1;
        if (bombs_first && (triples || (pairs && left >= 2) || (singles && left == 3))) {
            ranks = triples ? triples : pairs ? pairs : singles;
            added = triples ? 1 : pairs ? 2 : 3;
        } else if (another_triple_helps && (pairs || (singles && left >= 2))) {
            ranks = pairs ? pairs : singles;
            added = pairs ? 1 : 2;
        }
        hand += of_rank(lowest(ranks), added);
        left -= added;
    }
    return hand;
}

/* Card counts that contain every body which the hand could make with its wilds. */
static Cards within_reach(Cards hand, Cards wild) { return hand + (Cards)smaller(count_wilds(hand, wild), 3) * ONES; }

/* The ranks of the singles and pairs that a triple may carry. */
static Ranks possible_kickers(Cards hand, int kickers) {
    return (may_be_kicker(kickers, 1) ? singles_of(hand) : 0) | (may_be_kicker(kickers, 2) ? pairs_of(hand) : 0);
}

/* The cost of a hand's moves, if triples carry kickers, triples in a row join, and bombs stay whole. */
static int cost_without_chains(Cards hand, int kickers) {
    Ranks singles = singles_of(hand), triples = triples_of(hand), light = singles | pairs_of(hand);
    int joined = count_cards(run_starts(triples & CHAIN_RANKS, 2));
    int carried = smaller(count_cards(possible_kickers(hand, kickers)), count_cards(triples));
    int moves = count_cards(light | triples) - carried - joined + count_bombs(hand);
    return moves * PER_MOVE + count_cards((light & LOW_RANKS) + (singles & LOW_RANKS));
}

/* The plan with the fewest moves once `cards` are played. Among equally short plans, the one that leaves the
 * fewest low singles and pairs wins. */
static Plan shortest_plan(const Splits *splits, Cards cards) {
    Plan best = {0, 0};
    int best_cost = 1 << 30;
    for (const Split *split = splits->all; split < splits->all + splits->count; split++) {
        if (!holds(split->rest, cards)) continue;
        Cards rest = with_wilds_placed(split->rest - cards, splits->wild, false);
        int cost = split->chains * PER_MOVE + cost_without_chains(rest, splits->kickers);
        if (cost < best_cost) {
            best_cost = cost;
            best.rest = rest;
        }
    }
    best.fewest = best_cost / PER_MOVE;
    return best;
}
