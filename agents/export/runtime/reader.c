/* ---- ddz_env/game/reader.py: builds the public record from a log, and refuses an impossible one ---- */

#define TRY_ALLOWED "; if your game has it, list the moves that it accepts now in allowed"
#define WRONG_BOTTOM "bottom: the landlord cannot have held those cards"

/* Like `parse_cards`, but with two players it also refuses the 3s and 4s. */
static bool parse_dealt(const Public *known, Text text, Cards *cards, const char *field, ddz_error *error) {
    return parse_cards(text, cards, field, error) && check_deck(known, *cards, text, field, error);
}

/* Three cards, or none where they are not known. */
static bool parse_bottom(const Public *known, Text text, Cards *bottom, ddz_error *error) {
    if (!parse_dealt(known, text, bottom, "bottom", error)) return false;
    return !*bottom || count_cards(*bottom) == BOTTOM_SIZE || fail_at(error, "bottom", text, "it has three cards");
}

static bool show_bottom(const Rules *rules, Public *known, Text text, ddz_error *error) {
    if (!parse_bottom(known, text, &known->bottom, error)) return false;
    if (is_bottom_hidden(rules, known)) return !known->bottom || fail(error, "bottom: nobody has seen it yet");
    known->cards_left[known->landlord] += BOTTOM_SIZE;
    return true;
}

static bool show_wild(const Rules *rules, Public *known, Text text, ddz_error *error) {
    if (known->phase != BIDDING || !rules->wild_cards) return parse_wild(rules, text, &known->wild, error);
    return is_empty(text) || fail(error, "wild: the wild rank is drawn only once the auction is over");
}

/* Refuse a house move, unless the host is the referee. */
static bool check_known(const View *view, Move move, Text text, const char *field, ddz_error *error) {
    if (!move.is_foreign || view->is_hosted) return true;
    Move meant;
    if (move.stars && holds(DECK, move.cards) && find_move(&view->table, move.cards, &meant))
        return fail_at(error, field, text, why_no_reading(&view->table, meant, stars_of(move), view->known.wild));
    if (!move.stars && names_readings(&view->table, view->known.wild, move.cards, text, field, error)) return false;
    return fail_at(error, field, text, "not a move under these rules" TRY_ALLOWED);
}

static bool record_move(View *view, Text entry, ddz_error *error) {
    Public *known = &view->known;
    Move told;
    if (!read_move(&view->table, known->wild, entry, &told, "moves", error)) return false;
    const Cards cards = spent_cards(told, known->wild);
    if (!check_deck(known, cards, entry, "moves", error)) return false;
    if (count_cards(cards) > known->cards_left[known->turn])
        return fail_at(error, "moves", entry, "more cards than its player had left");
    if (!holds(DECK - all_played(known), cards))
        return fail_at(error, "moves", entry, "more copies are played than the deck has");
    if (!check_known(view, told, entry, "moves", error)) return false;
    if (cards && !view->is_hosted && !outclasses(&view->table, told, known->trick, known->wild))
        return fail_at(error, "moves", entry, "it does not beat the move before" TRY_ALLOWED);
    if (!cards && !known->trick.cards) {
        if (!view->is_hosted) return fail_at(error, "moves", entry, "the leader may not pass" TRY_ALLOWED);
        /* The history cannot hold a pass on the lead, or an endless run of passes, so it starts again. */
        known->turn = player_after(known, known->turn, 1);
        known->history_length = 0;
        return true;
    }
    const Move move = as_recorded(view, told);
    const Cards left_out = cards - spent_cards(move, known->wild); /* the cards that a stand-in omits */
    known->played[known->turn] += left_out;
    known->cards_left[known->turn] -= count_cards(left_out);
    record_turn(&view->table, known, move);
    return known->phase != OVER || fail_at(error, "moves", entry, "it ends the game");
}

/* Text with spaces is one move if it is a move of the rules, or a house move typed card by card. But two
 * different cards, such as "3 5", are far more likely to be two moves than one house move. */
static bool is_one_move(const View *view, Text entry) {
    const int tokens = count_tokens(entry);
    Move move, room;
    Moves readings = empty_list(&room, 1);
    if (tokens < 2) return true;
    if (!read_move(&view->table, view->known.wild, entry, &move, "", NULL)) return false;
    if (!move.is_foreign || (view->is_hosted && tokens > 2 && count_cards(move.cards) <= tokens)) return true;
    if (view->known.wild && !move.stars) list_whole_readings(&view->table, move.cards, view->known.wild, &readings);
    return readings.count > 0;
}

static bool record_moves(View *view, Text list, ddz_error *error) {
    while (list.start) {
        Text entry = next_typed_entry(&list);
        const bool is_one = is_one_move(view, entry);
        if (is_one && !record_move(view, entry, error)) return false;
        while (!is_one && entry.start)
            if (!record_move(view, next_spaced(&entry), error)) return false;
    }
    return true;
}

/* If the player must hold two cards, a hand of BJ or RJ is a joker and a jack. */
static bool parse_hand(const Public *known, Text text, Cards *hand, ddz_error *error) {
    if (!parse_dealt(known, text, hand, "hand", error)) return false;
    if (known->cards_left[known->turn] == 2 && is_rlcard_joker(text)) *hand += of_rank(rank_named('J'), 1);
    return true;
}

static bool take_hand(View *view, Text text, ddz_error *error) {
    const Public *known = &view->known;
    const int size = known->cards_left[known->turn];
    if (!parse_hand(known, text, &view->hand, error)) return false;
    if (count_cards(view->hand) != size)
        return fail_with_number(error, "hand: it is of the wrong size: the player to act holds ", size);
    Cards seen = view->hand;
    for (int seat = 0; seat < SEATS; seat++)
        if (!join_cards(&seen, known->played[seat]))
            return fail(error, "hand: the hand and the cards played hold " TOO_MANY_COPIES);
    Cards kept = unplayed_bottom(known), might_hold = known->turn == known->landlord ? view->hand : DECK - seen;
    if (kept && (!holds(might_hold, kept) || count_cards(kept) > known->cards_left[known->landlord]))
        return fail(error, WRONG_BOTTOM);
    return true;
}
