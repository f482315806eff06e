/* ---- ddz_env/kernel/turns.py: which moves are legal, and making one ---- */

/* List the legal moves of cards, under rules without wilds. */
static void list_card_moves(const Table *table, Cards hand, Move trick, Moves *out) {
    int first = 0;
    out->count = 0;
    if (trick.cards) {
        add_move(out, word_move(PASS));
        add_moves_of(table, trick.shape, hand, above(trick.rank), out);
        first = larger(trick.shape + 1, table->num_shapes - 2);
    }
    for (int index = first; index < table->num_shapes; index++) add_moves_of(table, index, hand, ONES, out);
}

static void list_legal(const Table *table, const Public *known, Cards hand, Moves *out) {
    out->count = 0;
    if (known->phase == PLAYING && known->wild) list_readings(table, hand, known->wild, known->trick, out);
    else if (known->phase == PLAYING) list_card_moves(table, hand, known->trick, out);
    for (int word = 0; known->phase != PLAYING && word < NUM_WORDS; word++)
        if (may_say(&table->rules, known, word)) add_move(out, word_move(word));
}

static void record_turn(const Table *table, Public *known, Move move) {
    int seat = known->turn;
    known->history[known->history_length++] = move;
    known->turn = seat_after(seat, 1);
    if (move.cards) {
        known->played[seat] += spent_cards(move, known->wild);
        known->cards_left[seat] -= table->shapes[move.shape].size;
        known->bombs += is_bomb(table, move);
        known->hard_bombs += bomb_class(table, move, known->wild) > SOFT_BOMB;
        known->trick = move;
        known->trick_owner = seat;
        if (known->cards_left[seat] <= cards_spared(known, seat)) known->phase = OVER;
    } else if (known->turn == known->trick_owner) {
        known->trick = move;
        known->trick_owner = NOBODY;
    }
    if (has_two_players(known) && known->turn == EMPTY_SEAT) record_turn(table, known, word_move(PASS));
}
