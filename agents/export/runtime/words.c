/* ---- ddz_env/game/words.py: the bids, calls and doubles before the first card ---- */

enum { UNKNOWN_WORD = NUM_WORDS };

/* Here a number is a bid, never a card. */
static bool parse_word(Text text, int *word, const char *field, ddz_error *error) {
    Typed typed;
    if (!normalise(text, &typed, field, error)) return false;
    if (is_empty(typed.text))
        return fail_in(error, field, "an entry is empty: write pass, or ? if it is not known");
    *word = UNKNOWN_WORD;
    if (equals(typed.text, "?")) return true;
    *word = number_in(typed.text);
    if (*word < PASS || *word > MAX_BID) *word = typed_word(typed.text);
    return *word != NOBODY ||
           fail_at(error, field, text, "write 0 to 3, pass, call, grab, double, super double or redouble");
}

/* Replay the bids and doubles. An unknown one, ?, moves the turn on as a pass would. */
static bool replay_words(const Rules *rules, Public *known, Text list, bool in_play, ddz_error *error) {
    int secrets[SEATS] = {0};
    bool untold_bids[SEATS] = {false}, untold_doubles[SEATS] = {false};
    while (list.start) {
        Text entry = next_typed_entry(&list);
        int word;
        if (!parse_word(entry, &word, "bids", error)) return false;
        bool is_unknown = word == UNKNOWN_WORD;
        if (is_unknown) word = PASS;
        if (known->phase == PLAYING) return fail_at(error, "bids", entry, "the bidding is over by then");
        if (!may_say(rules, known, word)) return fail_at(error, "bids", entry, "that may not be said at that turn");
        if (is_unknown) (known->phase == BIDDING ? untold_bids : untold_doubles)[known->turn] = true;
        say(rules, known, secrets, word);
        if (known->phase == OVER) return fail(error, "bids: nobody bid: deal again, and start the bids afresh");
    }
    bool must_tell = (known->doubles[0] || known->doubles[1]) && !(in_play && known->phase == PLAYING);
    for (int seat = 0; seat < SEATS; seat++) {
        if (untold_bids[seat] && known->phase == BIDDING) return fail(error, "bids: a bidder knows every earlier bid");
        if (untold_bids[seat] && rules->auction == CALL_AND_GRAB)
            return fail(error, "bids: give every turn of call and grab");
        if (untold_doubles[seat] && must_tell)
            return fail(error, "bids: the doubling is revealed by now: give each seat's choice");
        if (untold_bids[seat]) known->bids[seat] = NOBODY;
        if (untold_doubles[seat]) known->doubles[seat] = 0;
    }
    return true;
}
