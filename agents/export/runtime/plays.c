/* ---- ddz_env/game/plays.py: converts between a move and its text, in which stars mark the wilds ---- */

#define FULL_WIDTH_STAR "\xEF\xBC\x8A"
enum { LISTED_READINGS = 6 }; /* how many readings an error message may list */

static void format_move(Move move, char *text) {
    const Cards stars = stars_of(move);
    for (Cards rest = move.cards; rest; rest -= of_rank(lowest(rest), 1)) {
        int rank = lowest(rest);
        *text++ = RANKS[rank];
        if (copies(rest, rank) <= copies(stars, rank)) *text++ = '*';
    }
    const char *word = move.cards ? "" : WORDS[move.is_foreign ? counterpart(move.word) : move.word];
    while (*word) *text++ = *word++;
    *text = 0;
}

/* Parse the wild rank. Rules with wild cards need it, and other rules refuse it. */
static bool parse_wild(const Rules *rules, Text text, Cards *wild, ddz_error *error) {
    if (is_empty(text))
        return !rules->wild_cards || fail(error, "wild: these rules have wild cards, so give the wild rank, such as 7");
    if (!rules->wild_cards) return fail(error, "wild: these rules have no wild cards: choose the rules wild");
    if (!parse_cards(text, wild, "wild", error)) return false;
    if (count_cards(*wild) != 1) return fail_at(error, "wild", text, "it is one rank, such as 7");
    return !(*wild & JOKERS) || fail(error, "wild: a joker cannot be wild: choose a rank from 3 to 2");
}

/* A house move keeps its stars, so that the host gets it back as it was given. */
static bool read_starred(const Table *table, Cards wild, Text text, Move *move, const char *field, ddz_error *error) {
    Typed whole, piece;
    Cards reading = 0, stars = 0;
    int num_stars = 0;
    if (!normalise(text, &whole, field, error)) return false;
    for (Text rest = whole.text; rest.start;) {
        int last = NOBODY;
        if (!normalise(next_entry(&rest, '*'), &piece, field, error)) return false;
        const char *cause = add_typed_cards(&piece, &reading, &last);
        if (!cause && rest.start && last == NOBODY) cause = "a star follows no card: write it as in 5555*";
        if (cause) return fail_at(error, field, text, cause);
        if (rest.start && of_rank(last, 1) != wild) stars += of_rank(last, 1), num_stars++;
    }
    if (!holds(DECK, reading - stars)) return fail_at(error, field, text, TOO_MANY_COPIES);
    if (num_stars + count_wilds(reading, wild) > WILDS)
        return fail_at(error, field, text, "it needs more than the 4 wilds");
    if (!holds(DECK, reading) || !find_move(table, reading, move) || why_no_reading(table, *move, stars, wild)) {
        if (!stars) return fail_at(error, field, text, "not a move under these rules");
        *move = word_move(PASS);
        move->cards = reading;
        move->is_foreign = true;
    }
    *move = with_stars(*move, stars);
    return true;
}

/* Find the move that the cards form at face value, or else the only one that their wilds allow. */
static bool find_reading(const Table *table, Cards wild, Cards cards, Move *move) {
    if (find_move(table, cards, move) && !(wild && why_no_reading(table, *move, 0, wild))) return true;
    if (!count_wilds(cards, wild)) return false;
    Move room[2];
    Moves readings = empty_list(room, COUNT_OF(room));
    list_whole_readings(table, cards, wild, &readings);
    if (readings.count == 1) *move = room[0];
    return readings.count == 1;
}

/* Read a move of the rule set, or else a house move. Ambiguous cards with wilds are a house move too. */
static bool read_move(const Table *table, Cards wild, Text text, Move *move, const char *field, ddz_error *error) {
    Cards cards;
    *move = word_move(PASS);
    if (wild && (contains(text, "*") || contains(text, FULL_WIDTH_STAR)))
        return read_starred(table, wild, text, move, field, error);
    if (!parse_move(text, &cards, field, error)) return false;
    if (!cards || find_reading(table, wild, cards, move)) return true;
    move->cards = cards;
    move->is_foreign = true;
    return true;
}

/* If wilds let these cards form any moves, list those moves in the error and return true. */
static bool names_readings(const Table *table, Cards wild, Cards cards, Text text, const char *field,
                           ddz_error *error) {
    Move room[LISTED_READINGS];
    Moves readings = empty_list(room, COUNT_OF(room));
    if (wild) list_whole_readings(table, cards, wild, &readings);
    if (!readings.count) return false;
    fail_at(error, field, text, "it has several readings: write one, such as");
    for (int at = 0; at < readings.count && room_in(error) > DDZ_MOVE_SIZE; at++) {
        char reading[DDZ_MOVE_SIZE];
        format_move(room[at], reading);
        fail(error, at ? ", " : " ");
        fail(error, reading);
    }
    return true;
}
