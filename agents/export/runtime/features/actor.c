/* ---- ddz_agents/features/actor.py: features of the position, and of each legal move ---- */

/* Set `ranks[place][width]` to the lowest opposing single or pair that a seat passed on, or NUM_RANKS. */
static void find_lowest_passed(int ranks[SEATS][3], const Public *known) {
    Move trick = word_move(PASS);
    int owner = NOBODY;
    for (int place = 0; place < SEATS; place++) ranks[place][1] = ranks[place][2] = NUM_RANKS;
    for (int step = 0; step < known->history_length; step++) {
        const int seat = seat_of_turn(known, step);
        if (known->history[step].cards) {
            trick = known->history[step];
            owner = seat;
        } else if ((seat == known->landlord || owner == known->landlord) && trick.shape <= PAIR_SHAPE) {
            int *rank = &ranks[places_between(known->turn, seat)][trick.shape + 1];
            *rank = smaller(*rank, trick.rank);
        }
    }
}

/* A pass on an opponent's single or pair hints that the seat has no higher one: mark that rank and up. */
static void put_let_pass(Feature *row, const Encoder *encoder) {
    for (int place = 1; place <= 2; place++, row += NUM_RANKS + (int)SUITED) {
        put_ranks(row, above(encoder->lowest_passed[place][1] - 1));
        put_ranks(row + NUM_RANKS, above(encoder->lowest_passed[place][2] - 1) & ~JOKERS);
    }
}

static void put_basics_state(Feature *row, const Encoder *encoder) {
    const View *view = encoder->view;
    const Public *known = &view->known;
    const Cards unseen = encoder->unseen;
    const Plan before = encoder->before.shortest;
    int turn = known->turn, landlord = known->landlord, owner = known->trick_owner;
    put_cards(row + STATE_HAND, encoder->before.cards);
    put_cards(row + STATE_UNSEEN, unseen);
    put_cards(row + STATE_NEXT_PLAYED, known->played[seat_after(turn, 1)]);
    put_counts(row + STATE_PREVIOUS_PLAYED, known->played[seat_after(turn, 2)]);
    put_counts(row + STATE_BOTTOM, unplayed_bottom(known));
    for (int place = 0; place < SEATS; place++) {
        put_size(row + STATE_CARDS_LEFT + place * SIZE_BITS, known->cards_left[seat_after(turn, place)]);
        if (place < known->history_length)
            put_action(row + STATE_RECENT + place * ACTION_COLUMNS, &view->table,
                       known->history[known->history_length - 1 - place]);
    }
    row[STATE_ROLE + (known->phase == BIDDING ? (int)SEATS : places_between(landlord, turn))] = 1;
    put_bids(row + STATE_BIDS, &view->table.rules, known);
    row[STATE_TRICK + (owner == NOBODY ? 0 : places_between(turn, owner))] = 1;
    row[STATE_PARTNERS_TRICK] = owner != NOBODY && owner != landlord && turn != landlord;
    put_let_pass(row + STATE_LET_PASS, encoder);
    put_level(row + STATE_BOMBS_PLAYED, known->bombs, 3);
    put_level(row + STATE_BOMBS_UNSEEN, count_bombs(unseen), 4);
    row[STATE_ROCKET_UNSEEN] = has_rocket(unseen);
    put_level(row + STATE_FEWEST, before.fewest - 1, 10);
    put_ranks(row + STATE_SINGLES, singles_of(before.rest));
    put_ranks(row + STATE_PAIRS, pairs_of(before.rest));
    put_outranked(row + STATE_OUTRANKED, before.rest, unseen);
    row[STATE_BOMBS_HELD] = (Feature)count_bombs(view->hand);
}

static void put_cards_played(Feature *row, const View *view, Cards unseen, Move move) {
    const Public *known = &view->known;
    const Shape *shape = &view->table.shapes[move.shape];
    bool answerable = false;
    for (int place = 1; place <= 2; place++) {
        int seat = seat_after(known->turn, place), size = known->cards_left[seat];
        row[MOVE_RIVAL_SIZE + 2 * place - 2] = size < shape->size;
        row[MOVE_RIVAL_SIZE + 2 * place - 1] = size == shape->size;
        answerable |= size >= shape->size && (known->turn == known->landlord || seat == known->landlord);
    }
    Ranks higher = run_starts(at_least(unseen, shape->width), shape->length) & shape->ranks & above(move.rank);
    put_level(row + MOVE_HIGHER, answerable ? count_cards(higher) : 0, 4);
    int left = copies(view->hand - spent_cards(move, known->wild), move.rank);
    if (left >= 1 && left <= 3) row[MOVE_RANK_LEFT + left - 1] = 1;
    put_ranks(row + MOVE_KICKERS, kickers_of(&view->table, known->wild ? as_recorded(view, move) : move));
}

static void put_hand_after(Feature *row, Cards hand, Cards after, Cards wild, Cards unseen, int change, Plan best) {
    put_counts(row + MOVE_AFTER, naturals(after, wild));
    if (count_cards(after) <= 4 && !(after & 15 * above(1)))
        put_level(row + MOVE_SIZE_AFTER, count_cards(after) - 1, 3);
    put_level(row + MOVE_FEWEST, best.fewest - 1, 8);
    put_level(row + MOVE_CHANGE, change + 1, 4);
    put_ranks(row + MOVE_SINGLES, singles_of(best.rest));
    put_ranks(row + MOVE_PAIRS, pairs_of(best.rest));
    put_outranked(row + MOVE_OUTRANKED, best.rest, unseen);
    row[MOVE_TRIPLES] = (Feature)count_cards(triples_of(best.rest));
    row[MOVE_BOMBS_HELD] = (Feature)count_bombs(after);
    row[MOVE_BOMBS_SPENT] = (Feature)(count_bombs(hand) - count_bombs(after));
    int sure = row[MOVE_OUTRANKED] + row[MOVE_OUTRANKED + (int)OUTRANKED_LEVELS] + count_bombs(best.rest);
    row[MOVE_WEAK] = best.fewest - sure <= 1;
    row[MOVE_WEAK + 1] = best.fewest - sure <= 2;
}

static void put_basics_move(Feature *row, const Encoder *encoder, Move move) {
    const View *view = encoder->view;
    const Cards wild = encoder->splits.wild, unseen = encoder->unseen;
    const Cards cards = spent_cards(move, view->known.wild);
    const Plan best = encoder->after.shortest;
    const int change = best.fewest - encoder->before.shortest.fewest;
    put_action(row + MOVE_ACTION, &view->table, move);
    if (move.cards) put_cards_played(row, view, unseen, move);
    else if (move.word != PASS && move.word <= MAX_BID) row[MOVE_BID + move.word - 1] = 1;
    put_hand_after(row, view->hand, view->hand - cards, wild, unseen, change, best);
}

static void put_risks_state(Feature *row, const Encoder *encoder) {
    put_outlook(row + RISK_STATE_OUTLOOK, encoder->before.safest);
    put_clues(row + RISK_STATE_CLUES, &encoder->view->table, &encoder->view->known);
}

static void put_risks_move(Feature *row, const Encoder *encoder, Move move) {
    static const double steps[] = {0.0, 0.15, 0.4, 0.7, 0.92};
    const View *view = encoder->view;
    const Shape *shape = &view->table.shapes[move.shape];
    put_outlook(row + RISK_MOVE_OUTLOOK, encoder->after.safest);
    if (!move.cards || shape->width == 4 || is_bomb(&view->table, move)) return;
    for (int place = 1; place <= 2; place++) {
        int risk = encoder->risks[place][slot(shape->width, shape->length, move.rank)];
        if (view->known.cards_left[seat_after(view->known.turn, place)] >= shape->size)
            put_steps(row + RISK_MOVE_RISK + (place - 1) * COUNT_OF(steps), share_of(risk), steps, COUNT_OF(steps));
    }
}
