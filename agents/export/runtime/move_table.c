/* ---- ddz_env/game/move_table.py: a move of card play, from its text ---- */

/* Parse a move's cards, which need not be a move of the rule set. A pass has no cards. */
static bool parse_move(Text text, Cards *cards, const char *field, ddz_error *error) {
    Typed typed;
    if (parse_plain_cards(text, cards) && !has_rocket(*cards)) return true;
    *cards = 0;
    if (equals(text, "pass")) return true; /* passes are half of a log, so they get a shortcut */
    if (!normalise(text, &typed, field, error)) return false;
    int word = typed_word(typed.text);
    if (word != NOBODY) return word == PASS || fail_at(error, field, text, "the bidding is over");
    if (equals(typed.text, "0")) return fail_at(error, field, text, "it may be a pass or a ten: write pass or T");
    if (equals(typed.text, "RJBJ") || equals(typed.text, "BJRJ"))
        return fail_at(error, field, text, "BJ or RJ may be a joker, or a joker and a jack: put spaces around it");
    Text rest = typed.text;
    const Text token = next_card_token(&rest), rank = without_suit(token);
    if (rank.end - rank.start < token.end - token.start && is_empty(next_card_token(&rest)))
        return fail_at(error, field, text, "it may be one card with its suit: leave the suit out");
    return parse_cards(text, cards, field, error) && (*cards || fail_at(error, field, text, "it names no card"));
}
