/* ---- ddz_agents/features/encoding.py: each function encodes a value into the zeros at `row` ---- */

typedef int8_t Feature;
enum { SUITED = TWO + 1, SIZE_BITS = 12, OUTRANKED_LEVELS = 4 };

/* One-hot; the last level stands for itself and more. */
static void put_level(Feature *row, int value, int levels) { row[smaller(larger(value, 0), levels - 1)] = 1; }

/* Set a bit for each of "at least 1" to "at least `levels`" that holds. */
static void put_at_least(Feature *row, int value, int levels) {
    for (int level = 0; level < levels; level++) row[level] = value > level;
}

/* Set a bit for each threshold in `steps` that the value exceeds. */
static void put_steps(Feature *row, double value, const double *steps, int count) {
    for (int place = 0; place < count; place++) row[place] = value > steps[place];
}

static void put_outlook(Feature *row, Outlook outlook) {
    static const double losers[] = {0.0, 0.2, 0.5, 0.9, 1.3, 1.8, 2.5, 3.5, 4.5}, winners[] = {0.4, 0.9, 1.5, 2.3, 3.3};
    put_steps(row + OUTLOOK_LOSERS, outlook.losers, losers, COUNT_OF(losers));
    put_steps(row + OUTLOOK_WINNERS, outlook.winners, winners, COUNT_OF(winners));
    put_level(row + OUTLOOK_BALANCE, (int)(outlook.winners - outlook.losers + 4.5), 7);
    row[OUTLOOK_MOVES] = (Feature)outlook.moves;
}

static void put_ranks(Feature *row, Ranks ranks) {
    for (; ranks; ranks &= ranks - 1) row[lowest(ranks)] = 1;
}

static void put_counts(Feature *row, Cards cards) {
    for (int rank = 0; rank < NUM_RANKS; rank++) row[rank] = (Feature)copies(cards, rank);
}

/* A bit for "at least n of this rank". */
static void put_cards(Feature *row, Cards cards) {
    for (int count = 0; count < 4; count++) put_ranks(row + count * SUITED, at_least(cards, count + 1) & ~JOKERS);
    row[4 * SUITED] = (Feature)copies(cards, SMALL_JOKER);
    row[4 * SUITED + 1] = (Feature)copies(cards, BIG_JOKER);
}

/* One-hot to 6 cards, then "at least" 7, 9, 11, 13, 15 and 17. */
static void put_size(Feature *row, int size) {
    if (size <= 6) put_level(row, size - 1, 6);
    for (int step = 0; step < 6; step++) row[6 + step] = size >= 7 + 2 * step;
}

static void put_bids(Feature *row, const Rules *rules, const Public *known) {
    if (rules->auction == CALL_AND_GRAB) return;
    for (int place = 0; place < SEATS; place++) {
        int bid = known->bids[seat_after(known->turn, place)];
        if (bid != NOBODY) row[place * (MAX_BID + 1) + bid] = 1;
    }
}

static void put_action(Feature *row, const Table *table, Move move) {
    static const int sizes[] = {6, 7, 8, 10};
    const Shape *shape = &table->shapes[move.shape];
    if (!move.cards) {
        row[ACTION_PASSES] = move.word == PASS;
        return;
    }
    row[ACTION_WIDTH + shape->width - 1] = 1;
    if (shape->kicker_width) row[ACTION_KICKER_WIDTH + shape->kicker_width - 1] = 1;
    row[ACTION_CHAIN] = shape->length > 1;
    row[ACTION_BOMB] = is_bomb(table, move);
    for (int step = 0; step < COUNT_OF(sizes); step++) row[ACTION_SIZE + step] = shape->size >= sizes[step];
    row[ACTION_RANK + move.rank] = 1;
}

/* Count the hand's singles by how many unseen ranks beat them: 0, 1, 2, or at least 3. Then do so for its
 * pairs. */
static void put_outranked(Feature *row, Cards cards, Cards unseen) {
    for (int width = 1; width <= 2; width++, row += OUTRANKED_LEVELS)
        for (Ranks own = width == 1 ? singles_of(cards) : pairs_of(cards); own; own &= own - 1)
            row[smaller(count_cards(at_least(unseen, width) & above(lowest(own))), OUTRANKED_LEVELS - 1)]++;
}

static Ranks kickers_of(const Table *table, Move move) {
    return at_least(move.cards, 1) ^ run_of(move.rank, table->shapes[move.shape].length);
}
