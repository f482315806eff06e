/* ---- ddz_agents/features/risk.py: the probability that a move is beaten, and the plan of least risk ---- */

enum { CERTAIN = 1024, RISK_PER_MOVE = CERTAIN / 16, SLOTS = 4 * 16 * 16, DECK_SIZE = 54 };
enum { EXPECTED_BOMBS = 0 }; /* no body has this slot */
typedef int16_t Risks[SLOTS]; /* each body's risk, at its `slot`; CERTAIN stands for 1 */

typedef struct {
    double losers;  /* the expected number of beaten moves; the riskiest is played last, so is left out */
    double winners; /* expected singles, pairs and bombs that take a trick */
    int moves;
} Outlook;

typedef struct {
    double of[DECK_SIZE + 1][LANDLORD_SIZE + 1]; /* [pool][drawn] */
} Choose;

static void fill_pascals_triangle(Choose *choose) {
    for (int drawn = 0; drawn <= LANDLORD_SIZE; drawn++) choose->of[0][drawn] = drawn == 0;
    for (int pool = 1; pool <= DECK_SIZE; pool++) {
        choose->of[pool][0] = 1;
        for (int drawn = 1; drawn <= LANDLORD_SIZE; drawn++)
            choose->of[pool][drawn] = choose->of[pool - 1][drawn - 1] + choose->of[pool - 1][drawn];
    }
}

static double share_of(int risk) { return (double)risk / (int)CERTAIN; }
static int16_t risk_of(double share) { return (int16_t)rounded(share * (int)CERTAIN); }

/* The probability that `drawn` cards out of `pool` include at least `wanted` of `there` matching cards. */
static double chance_of_at_least(const Choose *choose, int wanted, int there, int pool, int drawn, double clumping) {
    if (wanted <= 0 || wanted > there || there > pool) return wanted <= 0;
    double ways = 0;
    for (int got = wanted; got <= smaller(there, drawn); got++)
        ways += choose->of[there][got] * choose->of[pool - there][drawn - got];
    const double chance = ways / choose->of[pool][drawn];
    if (clumping <= 0 || there > smaller(drawn, pool - drawn)) return chance;
    /* With the probability `clumping`, the matching cards stay together: either all are drawn, or none. */
    return (chance * pool + clumping * (drawn - chance * pool)) / pool;
}

/* For each body in `hand`, estimate its "risk": the probability that one other seat can beat it. That seat
 * holds `size` cards, of which `shown` are known and the rest are drawn from `pool`. */
static void estimate_risks(const Choose *choose, Risks risks, Cards hand, Cards shown, Cards pool, int size,
                           double clumping) {
    int pooled = count_cards(pool), drawn = size - count_cards(shown);
    int bombs = count_cards(at_least(pool, 4)) * risk_of(chance_of_at_least(choose, 4, 4, pooled, drawn, clumping));
    if (has_rocket(pool)) bombs += risk_of(chance_of_at_least(choose, 2, 2, pooled, drawn, clumping));
    risks[EXPECTED_BOMBS] = (int16_t)bombs;
    for (int width = 1; width <= 3; width++) {
        double none_higher = 1;
        for (int rank = NUM_RANKS - 1; rank >= 0; rank--) {
            const int wanted = width - copies(shown, rank);
            const double held = chance_of_at_least(choose, wanted, copies(pool, rank), pooled, drawn, clumping);
            risks[slot(width, 1, rank)] = risk_of(1 - none_higher);
            /* Length 0, which no body has, stores the probability that the seat holds this rank. */
            risks[slot(width, 0, rank)] = risk_of(held);
            if (width > 1 || shown >> 4 * rank) none_higher *= 1 - held;
            else none_higher = choose->of[pooled - count_cards(pool >> 4 * rank)][drawn] / choose->of[pooled][drawn];
        }
        for (int length = SHORTEST_CHAIN[width]; length <= TWO; length++) {
            Ranks starts = run_starts(at_least(hand, width) & CHAIN_RANKS, length);
            double higher = 0;
            if (!starts) break;
            for (int start = TWO - length; start >= lowest(starts); start--) {
                risks[slot(width, length, start)] = risk_of(size < width * length ? 0 : higher < 1 ? higher : 1);
                double highest = start + length == TWO ? 1 : 1 - share_of(risks[slot(width, 0, start + length)]);
                for (int rank = start; rank < start + length; rank++)
                    highest *= share_of(risks[slot(width, 0, rank)]);
                higher += highest;
            }
        }
    }
}

/* Row 1 has the risks from the next seat, and row 2 those from the previous seat. Row 0 is the sum over the
 * opponents, capped at CERTAIN. */
static void estimate_all_risks(Risks risks[SEATS], const Public *known, Cards hand, Assumptions assumed) {
    int turn = known->turn, landlord = known->landlord;
    Cards bottom = landlord == turn ? 0 : unplayed_bottom(known), pool = unseen_cards(known, hand) - bottom;
    Cards bodies = within_reach(hand, known->wild);
    Choose choose;
    fill_pascals_triangle(&choose);
    clear(risks, SEATS * sizeof(Risks));
    for (int place = 1; place <= 2; place++) {
        int seat = seat_after(turn, place);
        const Cards shown = seat == landlord ? bottom : 0;
        estimate_risks(&choose, risks[place], bodies, shown, pool, known->cards_left[seat], assumed.clumping);
    }
    const int next_opposes = is_opponent(known, 1, assumed.players);
    const int previous_opposes = is_opponent(known, 2, assumed.players);
    for (int at = slot(1, 1, 0); at < slot(3, 7, 0); at++)
        risks[0][at] = (int16_t)smaller(risks[1][at] * next_opposes + risks[2][at] * previous_opposes, CERTAIN);
}

typedef struct {
    int total, worst, winners, moves;
} Tally;

static void count_move(Tally *tally, int risk) {
    tally->total += risk;
    tally->worst = larger(tally->worst, risk);
    tally->moves++;
}

/* The risks, winners and moves of a hand without chains, if triples carry the weakest cards. */
static Tally without_chains(Cards hand, int kickers, const Risks risks) {
    const Ranks alone = (singles_of(hand) | pairs_of(hand)) ^ possible_kickers(hand, kickers);
    Ranks singles = singles_of(hand) & ~alone, pairs = pairs_of(hand) & ~alone, triples = triples_of(hand);
    Tally tally = {0, 0, count_bombs(hand) * CERTAIN, count_bombs(hand)};
    while (triples) {
        int rank = lowest(triples), length = 1;
        while (rank + length < TWO && copies(triples, rank + length)) length++;
        triples &= above(rank + length - 1);
        count_move(&tally, risks[slot(3, length, rank)]);
        for (; length; length--) {
            int single = singles ? risks[slot(1, 1, lowest(singles))] : -1;
            if (pairs && risks[slot(2, 1, lowest(pairs))] > single) pairs &= pairs - 1;
            else singles &= singles - 1;
        }
    }
    for (Ranks light = singles | pairs | alone; light; light &= light - 1) {
        int risk = risks[slot(1 + copies(pairs_of(hand), lowest(light)), 1, lowest(light))];
        count_move(&tally, risk);
        tally.winners += CERTAIN - risk;
    }
    return tally;
}

/* Describe the split that leaves the fewest losers once `cards` are played, with a small penalty for each
 * move. */
static Outlook safest_plan(const Splits *splits, Cards cards, const Risks risks) {
    Tally best = {0, 0, 0, 0};
    int best_cost = 1 << 30;
    for (const Split *split = splits->all; split < splits->all + splits->count; split++) {
        if (!holds(split->rest, cards)) continue;
        const Cards rest = with_wilds_placed(split->rest - cards, splits->wild, true);
        Tally tally = without_chains(rest, splits->kickers, risks);
        for (const Split *link = split; link->chains; link = &splits->all[link->parent])
            count_move(&tally, risks[link->body]);
        int cost = tally.total - tally.worst + tally.moves * RISK_PER_MOVE;
        if (cost < best_cost) {
            best_cost = cost;
            best = tally;
        }
    }
    Outlook outlook = {share_of(best.total - best.worst), share_of(best.winners), best.moves};
    return outlook;
}
