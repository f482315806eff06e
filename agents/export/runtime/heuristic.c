/* ---- The bidding of ddz_agents/heuristic.py, for auctions that a policy has not learned ---- */

typedef struct {
    Cards rest;
    int straights, cost;
} StraightPlan;

/* Try each way to take straights of `usable` ranks until none is left, and keep the first cheapest plan.
 * Straights are taken in rising `order`, from `floor` on, so that each set of them is tried once. */
static void straight_plan(Cards left, Ranks usable, int straights, int floor, StraightPlan *best) {
    Ranks ranks = at_least(left, 1) & usable, starts = run_starts(ranks, SHORTEST_CHAIN[1]);
    if (!starts) {
        StraightPlan found = {left, straights, 0};
        for (Ranks singles = at_least(left, 1) ^ at_least(left, 2); singles; singles &= singles - 1)
            found.cost += 16 + lowest(singles);
        if (found.cost < best->cost) *best = found;
    }
    for (; starts; starts &= starts - 1) {
        int start = lowest(starts);
        for (int length = SHORTEST_CHAIN[1]; copies(ranks, start + length - 1); length++) {
            int order = start * NUM_RANKS + length;
            if (order >= floor) straight_plan(left - run_of(start, length), usable, straights + 1, order, best);
        }
    }
}

static int wanted_bid(Cards hand) {
    StraightPlan best = {hand, 0, 1 << 30};
    straight_plan(hand, CHAIN_RANKS & ~at_least(hand, 3), 0, 0, &best);
    int points = 6 * copies(hand, SMALL_JOKER) + 5 * best.straights + 5 * count_cards(at_least(hand, 4)) +
                 3 * copies(hand, TWO) + 4 * count_cards(triples_of(hand)) + count_cards(pairs_of(best.rest));
    return (points >= 10) + (points >= 18) + (points >= 22);
}

/* The heuristic calls when it would bid, grabs when it would bid 3, and never doubles. */
static int heuristic_word(const View *view) {
    if (view->known.phase == DOUBLING) return PASS;
    int bid = wanted_bid(view->hand);
    if (view->table.rules.auction == POINTS) return bid > view->known.bid ? bid : (int)PASS;
    if (view->known.bid) return bid == MAX_BID ? GRAB : PASS;
    return bid ? CALL : PASS;
}
