/* ---- ddz_agents/features/handicap.py: two-player plans, which leave out a farmer's weakest cards ---- */

enum { FEWEST_LEVELS = 8, NEAR_THE_END = 7 };

/* Choose up to `spared` cards for the farmer to leave unplayed, from the `loose` cards outside a plan's
 * chains. Low singles go first, then low pairs, high singles and high pairs. */
static Cards weakest_cards(Cards loose, int spared) {
    Cards cards = 0;
    for (int is_high = 0; is_high <= 1; is_high++) {
        for (int width = 1; width <= 2; width++) {
            Ranks ranks = (width == 1 ? singles_of(loose) : pairs_of(loose)) & (is_high ? ~LOW_RANKS : LOW_RANKS);
            for (; ranks && width <= spared; ranks &= ranks - 1, spared -= width)
                cards += of_rank(lowest(ranks), width);
        }
    }
    return cards;
}

/* Describe the plans for the hand that is left once `cards` are played. */
static void put_spared_plan(Feature *row, const Encoder *encoder, Cards cards) {
    const Public *known = &encoder->true_view->known;
    const int spared = cards_spared(known, known->turn), turn = encoder->view->known.turn;
    const int16_t *rivals_risks = encoder->risks[places_between(turn, 1 - turn)];
    if (spared) cards += weakest_cards(shortest_plan(&encoder->splits, cards).rest, spared);
    put_level(row + SPARED_PLAN_FEWEST, shortest_plan(&encoder->splits, cards).fewest - 1, FEWEST_LEVELS);
    put_outlook(row + SPARED_PLAN_OUTLOOK, safest_plan(&encoder->splits, cards, rivals_risks));
}

static int cards_to_go(const Public *known, int seat) { return known->cards_left[seat] - cards_spared(known, seat); }

static void put_handicap_state(Feature *row, const Encoder *encoder) {
    const Public *known = &encoder->true_view->known;
    if (!has_two_players(known)) return;
    put_at_least(row + HANDICAP_STATE_HANDICAP, known->handicap, MAX_HANDICAP);
    put_size(row + HANDICAP_STATE_TO_GO, cards_to_go(known, known->turn));
    put_size(row + HANDICAP_STATE_TO_GO + SIZE_BITS, cards_to_go(known, 1 - known->turn));
    put_spared_plan(row + HANDICAP_STATE_PLAN, encoder, 0);
}

static void put_handicap_move(Feature *row, const Encoder *encoder, Move move) {
    const Public *known = &encoder->true_view->known;
    if (!has_two_players(known)) return;
    const Cards cards = spent_cards(move, known->wild);
    const int other = 1 - known->turn, size = count_cards(cards);
    put_level(row + HANDICAP_MOVE_TO_GO, cards_to_go(known, known->turn) - size, NEAR_THE_END);
    row[HANDICAP_MOVE_LETS_OUT] = cards_to_go(known, other) <= size && size <= known->cards_left[other];
    put_spared_plan(row + HANDICAP_MOVE_PLAN, encoder, cards);
}
