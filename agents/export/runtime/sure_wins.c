/* ---- ddz_agents/policy/sure_wins.py: sequences of moves ("lines") that no deal can beat ---- */

enum { MAX_STEPS = 200000 }; /* a search that takes more keeps the best line so far */

/* One move of the line that is being tried. */
typedef struct {
    Cards rest;
    Cards last; /* the cards of the one move that may be beaten, which is played last */
    int untried, doublings;
    int spared; /* how many more cards a farmer's handicap lets it leave unplayed */
} Link;

/* Whether some `size` cards of `pool` could beat the move, assuming that kickers are available. */
static bool might_beat(const Table *table, Move move, Cards pool, int size) {
    const Shape *shape = &table->shapes[move.shape];
    if (size >= 2 && has_rocket(pool)) return true;
    if (size >= 4 && at_least(pool, 4) & (is_bomb(table, move) ? above(move.rank) : ONES)) return true;
    Ranks bodies = run_starts(at_least(pool, shape->width), shape->length) & shape->ranks;
    return size >= shape->size && bodies & above(move.rank);
}

/* Like `might_beat`, but under rules with wilds. */
static bool might_beat_with_wilds(const Table *table, Move move, Cards pool, int size, Cards wild) {
    const Shape *shape = &table->shapes[move.shape];
    const Cards plain = naturals(pool, wild);
    const Ranks higher = above(move.rank);
    const int wilds = count_wilds(pool, wild), own_class = bomb_class(table, move, wild);
    if (size >= 2 && has_rocket(pool)) return true;
    if (size >= 4 && own_class < ROCKET) {
        if (wilds == WILDS) return true;
        if (own_class <= HARD_BOMB && at_least(plain, 4) & (own_class == HARD_BOMB ? higher : ONES)) return true;
        if (own_class <= SOFT_BOMB && at_least(plain & ~JOKERS, 4 - wilds) & (own_class ? higher : ONES)) return true;
    }
    for (Ranks ranks = size >= shape->size && !own_class ? shape->ranks & higher : 0; ranks; ranks &= ranks - 1) {
        const Cards body = body_move(table, move.shape, lowest(ranks)).cards, lacking = without(body, plain);
        bool has_its_rank = lacking != body || !naturals(body, wild);
        if (count_cards(lacking) <= wilds && !(lacking & JOKERS) && has_its_rank) return true;
    }
    return false;
}

static bool is_safe(const View *view, Move move) {
    const Public *known = &view->known;
    Cards unseen = unseen_cards(known, view->hand);
    Cards not_the_farmers = known->turn == known->landlord ? 0 : unplayed_bottom(known);
    for (int place = 1; place <= 2; place++) {
        int seat = seat_after(known->turn, place), size = known->cards_left[seat];
        Cards pool = seat == known->landlord ? unseen : unseen - not_the_farmers;
        if (known->wild ? might_beat_with_wilds(&view->table, move, pool, size, known->wild)
                        : might_beat(&view->table, move, pool, size))
            return false;
    }
    return true;
}

/* How many times a move doubles the stake. */
static int doublings_of(const View *view, Move move) {
    if (!is_bomb(&view->table, move)) return 0;
    return view->known.wild && !move.stars ? 2 : 1;
}

/* An upper bound on how many times a line of this hand can double the stake. Each soft bomb needs a wild. */
static int doubling_bound(Cards hand, Cards wild) {
    return wild ? 2 * count_bombs(naturals(hand, wild)) + count_wilds(hand, wild) : count_bombs(hand);
}

/* The most doublings in a sure line for a hand that leads, or -1 if it has none. Unbeatable moves may come in
 * any order, so each step only tries moves that use the lowest natural card left. Under a handicap, a step
 * may instead leave that card unplayed. */
static int most_doublings(const View *view, Cards hand, int *steps) {
    const Cards wild = view->known.wild;
    Move room[DDZ_MAX_MOVES];
    Moves leads = empty_list(room, COUNT_OF(room));
    if (wild) list_readings(&view->table, hand, wild, word_move(PASS), &leads);
    else list_card_moves(&view->table, hand, word_move(PASS), &leads);

    Link line[LANDLORD_SIZE + 1], first = {hand, 0, leads.count, 0, cards_spared(&view->known, view->known.turn)};
    int best = -1, depth = 0, limit = doubling_bound(hand, wild);
    line[0] = first;
    while (depth >= 0 && best < limit && *steps > 0) {
        Link *link = &line[depth];
        const Cards rest = link->rest, plain = naturals(rest, wild);
        --*steps;
        const bool has_won = is_out(rest, link->spared), is_exhausted = !link->untried && !link->spared;
        if (has_won) best = larger(best, link->doublings);
        if (has_won || is_exhausted || link->doublings + doubling_bound(rest, wild) <= best) {
            depth--;
            continue;
        }
        if (!link->untried) {
            link->rest -= of_rank(lowest(rest), 1);
            link->untried = leads.count;
            link->spared--;
            continue;
        }
        Move move = leads.moves[--link->untried];
        if (wild) { /* the move saved for last is still held, and natural cards are spent before wilds */
            Cards stars = fewest_stars(move.cards, rest + link->last, wild);
            if (why_no_reading(&view->table, move, stars, wild)) continue;
            move = with_stars(move, stars);
        }
        const Cards cards = spent_cards(move, wild);
        if (!copies(cards, lowest(plain ? plain : rest)) || !holds(rest, cards)) continue;
        bool is_last = !is_safe(view, move);
        if (is_last && link->last) continue;
        Link next = {rest - cards, is_last ? cards : link->last, leads.count,
                     link->doublings + doublings_of(view, move), link->spared};
        line[++depth] = next;
    }
    return best;
}

/* The index of a legal move that goes out, or NOBODY. The last such move is chosen, since bombs come last and
 * score more. */
static int move_that_goes_out(const View *view) {
    const int spared = cards_spared(&view->known, view->known.turn);
    for (int at = view->legal.count - 1; at >= 0; at--)
        if (is_out(view->hand - spent_cards(view->legal.moves[at], view->known.wild), spared)) return at;
    return NOBODY;
}

/* The index of the legal move that starts the sure line with the highest stake, or NOBODY. */
static int sure_move(const View *view) {
    const Cards wild = view->known.wild;
    int chosen = move_that_goes_out(view), steps = MAX_STEPS;
    int best = chosen == NOBODY ? -1 : doublings_of(view, view->legal.moves[chosen]);
    for (int at = view->legal.count - 1; at >= 0; at--) { /* bombs and long moves first */
        const Move move = view->legal.moves[at];
        const Cards rest = view->hand - spent_cards(move, wild);
        const int first = doublings_of(view, move);
        if (!move.cards || first + doubling_bound(rest, wild) <= best || !is_safe(view, move)) continue;
        int later = most_doublings(view, rest, &steps);
        if (later >= 0 && first + later > best) {
            best = first + later;
            chosen = at;
        }
    }
    return chosen;
}
