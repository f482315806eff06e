/* ---- ddz_env/game/foreign.py: the moves that a host allows, including its house moves ---- */

/* The record of the game, `Public`, cannot hold a house move, so it holds a "stand-in": the largest move of
 * the rule set, other than a bomb, within the house move's 1 to 20 cards. Wilds count at their own rank. */
static Move stand_in(const Table *table, Cards cards, Cards wild) {
    /* With wilds, a triple with a single may be illegal; no other shape can be. A hand has too few such
     * illegal moves to fill `room`, so a legal move is never missed. */
    Move best = word_move(PASS), room[2 * NUM_RANKS];
    for (int index = 0; index < table->num_shapes - 2; index++) {
        int size = table->shapes[index].size, at = 0;
        if (size <= count_cards(best.cards) || size > count_cards(cards)) continue;
        Moves within = empty_list(room, wild ? COUNT_OF(room) : 1);
        add_moves_of(table, index, cards, ONES, &within);
        while (wild && at < within.count && why_no_reading(table, room[at], 0, wild)) at++;
        if (at < within.count) best = room[at];
    }
    return best;
}

/* The move as the record holds it: a house move's stand-in, or else the move itself. */
static Move as_recorded(const View *view, Move move) {
    const Cards wild = view->known.wild;
    return move.is_foreign && move.cards ? stand_in(&view->table, spent_cards(move, wild), wild) : move;
}

/* The cards of a move that has no action id, or 0 if it has one. A house move has no id, nor has a move that
 * uses a wild in place of a held card. */
static Cards unnamed_cards(const View *view, Move move) {
    const Cards wild = view->known.wild;
    bool has_id = !move.is_foreign && (!move.stars || stars_of(move) == fewest_stars(move.cards, view->hand, wild));
    return has_id ? 0 : spent_cards(move, wild);
}

/* Sorts moves by action id. Those without an id come last, sorted by their cards. */
static int compare_allowed(const View *view, Move first, Move second) {
    const Cards ones = unnamed_cards(view, first), others = unnamed_cards(view, second);
    if (ones != others) return ones < others ? -1 : 1;
    return first.is_foreign || second.is_foreign ? first.is_foreign - second.is_foreign : compare_ids(first, second);
}

/* Insert the move into the sorted legal moves, unless it is already there. */
static bool insert_allowed(View *view, Move move, ddz_error *error) {
    Moves *legal = &view->legal;
    int low = 0, high = legal->count;
    while (low < high) {
        int middle = (low + high) / 2, order = compare_allowed(view, legal->moves[middle], move);
        if (!order) return true;
        if (order < 0) low = middle + 1;
        else high = middle;
    }
    if (is_full(legal)) return fail(error, "allowed: it may hold 4,500 different moves at most");
    for (int at = legal->count++; at > low; at--) legal->moves[at] = legal->moves[at - 1];
    legal->moves[low] = move;
    return true;
}

/* A house move keeps its own cards, and takes its stand-in's shape and rank. */
static bool allow(View *view, Text entry, int index, ddz_error *error) {
    Move move;
    if (!read_move(&view->table, view->known.wild, entry, &move, "allowed", error)) return false;
    if (!holds(view->hand, spent_cards(move, view->known.wild)))
        return fail_at(error, "allowed", entry, "the hand lacks some of these cards");
    const Move recorded = as_recorded(view, move);
    move.shape = recorded.shape;
    move.rank = recorded.rank;
    move.index = (int16_t)index;
    return insert_allowed(view, move, error);
}
