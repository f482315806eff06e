/* ---- ddz_env/game/position_reader.py and hosted_reader.py: a view, from the fields of a position ---- */

static bool is_given(const char *field) { return field && *field; }

static bool check_lengths(const ddz_position *position, ddz_error *error) {
    const struct {
        const char *name, *text;
    } fields[] = {{"hand", position->hand},       {"moves", position->moves},
                  {"bids", position->bids},       {"bottom", position->bottom},
                  {"rules", position->rules},     {"role", position->role},
                  {"played", position->played},   {"left", position->left},
                  {"to_beat", position->to_beat}, {"to_beat_by", position->to_beat_by},
                  {"bombs", position->bombs},     {"wild", position->wild},
                  {"handicap", position->handicap}, {"stake", position->stake}};
    for (int at = 0; at < COUNT_OF(fields); at++) {
        Text text = text_of(fields[at].text);
        if (text.end - text.start > DDZ_MAX_TEXT) return fail_in(error, fields[at].name, "longer than DDZ_MAX_TEXT");
    }
    return true;
}

static bool is_farmer(Text words, const char *side) {
    return take(&words, "FARMER") && (skip(&words, " -") || take(&words, "_")) && equals(words, side);
}

static bool fail_with_roles(ddz_error *error, const char *before, const Public *known) {
    fail(error, before);
    return fail(error, players_in(known) == SEATS ? "landlord, farmer_down, farmer_up" : "landlord, farmer_down");
}

/* Set `role` to an index into ROLES, or to NOBODY if none is given. */
static bool parse_role(const Public *known, const char *given, bool may_bid, int *role, const char *field,
                       ddz_error *error) {
    Typed typed;
    *role = NOBODY;
    if (!is_given(given)) return true;
    if (!normalise(text_of(given), &typed, field, error)) return false;
    const Text words = typed.text;
    const bool matches[] = {equals(words, "LANDLORD") || equals(words, ZH_DIZHU),
                            is_farmer(words, "DOWN") || equals(words, ZH_DIZHU ZH_XIAJIA),
                            is_farmer(words, "UP") || equals(words, ZH_DIZHU ZH_SHANGJIA), equals(words, "BIDDER")};
    for (*role = 0; *role < COUNT_OF(ROLES); ++*role)
        if (matches[*role] && (*role == BIDDER ? may_bid : *role < players_in(known))) return true;
    fail_at(error, field, text_of(given), "");
    fail_with_roles(error, "choose ", known);
    return may_bid && fail(error, ", bidder");
}

/* Returns NOBODY if the text is not a whole number. */
static int parse_number(Text text) {
    Typed typed;
    return normalise(text, &typed, "", NULL) ? number_in(typed.text) : (int)NOBODY;
}

static int number_or_zero(const char *field) { return is_given(field) ? parse_number(text_of(field)) : 0; }

static bool is_summary(const ddz_position *position) {
    return is_given(position->played) || is_given(position->left) || is_given(position->to_beat) ||
           is_given(position->to_beat_by) || number_or_zero(position->bombs);
}

static bool parse_left(const Public *known, const char *given, int left[SEATS], ddz_error *error) {
    Text list = list_of(given);
    int count = 0;
    while (list.start && count < SEATS) left[count++] = parse_number(next_typed_entry(&list));
    return (count == players_in(known) && !list.start) ||
           fail_with_roles(error, "left: without the moves, give the cards left for ", known);
}

/* Record a position that is given without its moves. If `left` is given, an empty `played` means that no card
 * has been played. */
static bool summarise(View *view, const ddz_position *position, int role, ddz_error *error) {
    Public *known = &view->known;
    Shares shares = {{0}, {0}};
    int left[SEATS] = {0}, owner, bombs = number_or_zero(position->bombs);
    if (!is_given(position->played) && !is_given(position->left))
        return fail(error, "played: without the moves, give the cards played");
    if (!parse_left(known, position->left, left, error)) return false;
    if (role == NOBODY || role == BIDDER) return fail_with_roles(error, "role: without the moves, choose ", known);
    if (!parse_role(known, position->to_beat_by, false, &owner, "to_beat_by", error)) return false;
    if (owner != NOBODY) owner = player_after(known, known->landlord, owner);
    known->turn = player_after(known, known->landlord, role);
    if (!place_trick(view, text_of(position->to_beat), owner, &shares, error)) return false;
    if (bombs < 0 || bombs > MAX_BOMBS) return fail(error, "bombs: it must be a whole number from 0 to 14");
    known->bombs = larger(bombs, is_bomb(&view->table, known->trick));
    return record_played(view, text_of(position->hand), text_of(position->played), left, &shares, error);
}

static bool check_turn(const Public *known, int role, ddz_error *error) {
    if (role == NOBODY || (role == BIDDER && known->phase != PLAYING)) return true;
    if (known->phase == BIDDING) return fail(error, "role: the auction is not over, so the player to act is a bidder");
    if (role == role_of(known, known->turn)) return true;
    fail(error, known->phase == DOUBLING ? "role: in the doubling" : "role: after these moves, passes included");
    fail(error, ", it is the turn of ");
    return fail(error, ROLES[role_of(known, known->turn)]);
}

/* `stake` becomes NOBODY if none is given. */
static bool parse_stake(const char *given, int *stake, ddz_error *error) {
    *stake = is_given(given) ? smaller(parse_number(text_of(given)), HIGHEST_STAKE) : (int)NOBODY;
    return *stake != NOBODY || !is_given(given) || fail(error, "stake: it must be a whole number from 0 up");
}

static bool has_cards(const ddz_position *position) { return list_of(position->moves).start || is_summary(position); }
static bool is_player(int role) { return role != NOBODY && role != BIDDER; }

/* In the doubling, the player to act sits `place` seats after the landlord; NOBODY means that its seat is not
 * known. */
static bool open_on_trust(View *view, const ddz_position *position, Said *said, int phase, int place,
                          ddz_error *error) {
    Cards bottom;
    int stake;
    return parse_stake(position->stake, &stake, error) &&
           auction_on_trust(view, said, phase, stake, number_or_zero(position->handicap), error) &&
           parse_bottom(&view->known, text_of(position->bottom), &bottom, error) &&
           doubling_on_trust(view, said, place, count_cards(view->hand), bottom, error) &&
           show_wild(&view->table.rules, &view->known, text_of(position->wild), error);
}

/* The record before the first card, where the rule set is the referee. */
static bool open_record(View *view, const ddz_position *position, int role, ddz_error *error) {
    const Rules *rules = &view->table.rules;
    const Text bids = list_of(position->bids);
    Public *known = &view->known;
    const int handicap = number_or_zero(position->handicap);
    const bool in_play = has_cards(position) || count_cards(view->hand) == LANDLORD_SIZE;
    int stake;
    if (!parse_stake(position->stake, &stake, error)) return false;
    if (!bids.start && stake != NOBODY) {
        Said nothing;
        nothing.count = 0;
        return open_on_trust(view, position, &nothing, in_play || is_player(role) ? PLAYING : BIDDING, NOBODY, error);
    }
    if (!bids.start && (in_play || is_player(role))) { /* no auction is known */
        known->landlord = 0;
        known->bid = 1;
        known->phase = PLAYING;
        if (!take_handicap(known, handicap, error)) return false;
    }
    if (!replay_words(rules, known, bids, in_play, error)) return false;
    if (!show_bottom(rules, known, text_of(position->bottom), error)) return false;
    if (!check_handicap(known, handicap, error)) return false;
    if (stake != NOBODY && stake != known->bid) return fail_with_number(error, "stake: the bids make it ", known->bid);
    if (has_cards(position) && known->phase != PLAYING)
        return fail(error, "bids: cards were played, but the bids are not finished: give all, or none");
    return show_wild(rules, known, text_of(position->wild), error);
}

/* Set whether the player may play cards. Before the first card, only a landlord with 20 cards may. */
static bool tell_if_may_play(const View *view, const ddz_position *position, int role, bool *may_play,
                             ddz_error *error) {
    const int held = count_cards(view->hand);
    *may_play = has_cards(position) || (held == LANDLORD_SIZE && role != BIDDER);
    return has_cards(position) || held == HAND_SIZE || held == LANDLORD_SIZE ||
           fail_with_number(error, "hand: before the first card, a player must hold 17 or 20 cards, not ", held);
}

/* The candidates become the view's legal moves. */
static bool offer_candidates(View *view, const ddz_position *position, int role, ddz_error *error) {
    bool may_play;
    if (!tell_if_may_play(view, position, role, &may_play, error)) return false;
    if (!view->hand || count_cards(view->hand) > LANDLORD_SIZE) return fail(error, "hand: it must hold 1 to 20 cards");
    if (may_play && !parse_wild(&view->table.rules, text_of(position->wild), &view->known.wild, error)) return false;
    list_candidates(view, may_play, !has_cards(position));
    return true;
}

/* Find the bids, calls and doubles that the host allows before the first card. If it allows cards instead,
 * `words` is left empty, and any cards that `can_play` accepts become the legal moves here. */
static bool find_allowed_words(View *view, const ddz_position *position, int role, Entries entries, Words *words,
                               ddz_error *error) {
    bool may_play;
    if (!tell_if_may_play(view, position, role, &may_play, error)) return false;
    if (!position->can_play) return read_allowed_words(entries, may_play, words, error);
    if (!offer_candidates(view, position, role, error) || !keep_accepted(view, position, words, error)) return false;
    if (may_play && words->set <= 1 << PASS) words->set = 0;
    return true;
}

/* The record before the first card, where the host is the referee. */
static bool open_hosted_record(View *view, const ddz_position *position, int role, int allowed, ddz_error *error) {
    Rules *rules = &view->table.rules;
    Said said;
    int phase = PLAYING;
    if (allowed && !phase_of(allowed, &phase, error)) return false;
    if (!parse_said(list_of(position->bids), &said, error)) return false;
    if (!fit_rules(rules, list_of(position->rules).start != NULL, allowed, &said, error)) return false;
    if (phase == NOBODY) { /* only a pass is allowed */
        const bool is_shown = is_given(position->bottom) || is_given(position->wild);
        const bool has_landlord = is_player(role) || is_shown || count_cards(view->hand) > HAND_SIZE;
        phase = has_landlord && rules->players != TWO_PLAYERS ? DOUBLING : BIDDING;
    }
    const int place = is_player(role) ? role : is_in(REDOUBLE, allowed) ? 0 : (int)NOBODY;
    return open_on_trust(view, position, &said, phase, place, error);
}

static bool ends_empty(Text list) {
    while (list.start) {
        const Text entry = next_typed_entry(&list);
        if (!list.start) return is_blank(entry);
    }
    return false;
}

/* Read the rest of the position, after `open_view`. */
static bool fill_view(View *view, const ddz_position *position, int role, ddz_error *error) {
    const Text moves = list_of(position->moves), allowed = text_up_to(position->allowed, DDZ_MAX_ALLOWED_TEXT);
    Entries entries;
    Words words = {0, {0}};
    view->is_hosted = !is_empty(allowed) || position->can_play;
    if (allowed.end - allowed.start > DDZ_MAX_ALLOWED_TEXT)
        return fail(error, "allowed: longer than DDZ_MAX_ALLOWED_TEXT");
    if (!is_empty(allowed) && position->can_play) return fail(error, "allowed: give either it or can_play");
    if (!open_entries(allowed, &entries, error)) return false;
    if (role == NOBODY && ends_empty(moves))
        return fail(error, "moves: the last move is empty: write pass, or remove the stray comma");
    if (moves.start && is_summary(position))
        return fail(error, "moves: give either the moves, or the cards played and left");
    if (view->is_hosted && !has_cards(position) && !find_allowed_words(view, position, role, entries, &words, error))
        return false;
    const bool is_open = view->is_hosted ? open_hosted_record(view, position, role, words.set, error)
                                         : open_record(view, position, role, error);
    if (!is_open) return false;
    const bool is_recorded = is_summary(position)
                                 ? summarise(view, position, role, error)
                                 : record_moves(view, moves, error) && check_turn(&view->known, role, error);
    if (!is_recorded || !take_hand(view, text_of(position->hand), error)) return false;
    if (words.set) list_allowed_words(view, &words);
    else if (!view->is_hosted) list_legal(&view->table, &view->known, view->hand, &view->legal);
    else if (!position->can_play) return list_allowed_cards(view, entries, error);
    else if (has_cards(position))
        return offer_candidates(view, position, role, error) && keep_accepted(view, position, &words, error);
    return true;
}

/* Read the rules, the role and the hand. `listed` is the storage for the view's legal moves. */
static ddz_status open_view(const ddz_position *position, View *view, Move listed[DDZ_MAX_MOVES], int *role,
                            ddz_error *error) {
    if (!check_lengths(position, error)) return DDZ_BAD_POSITION;
    if (!load_rules(position->rules, &view->table.rules, error)) return DDZ_BAD_RULES;
    add_shapes(&view->table);
    view->legal = empty_list(listed, DDZ_MAX_MOVES);
    open_bidding(&view->known);
    seat_the_players(&view->table.rules, &view->known);
    const bool is_read = parse_role(&view->known, position->role, true, role, "role", error) &&
                         parse_dealt(&view->known, text_of(position->hand), &view->hand, "hand", error);
    return is_read ? DDZ_OK : DDZ_BAD_POSITION;
}

static ddz_status read_position(const ddz_position *position, View *view, Move listed[DDZ_MAX_MOVES],
                                ddz_error *error) {
    int role;
    const ddz_status status = open_view(position, view, listed, &role, error);
    return status || fill_view(view, position, role, error) ? status : DDZ_BAD_POSITION;
}

/* Fill the view only as far as is needed to list the candidates, which become its legal moves. */
static ddz_status read_candidates(const ddz_position *position, View *view, Move listed[DDZ_MAX_MOVES],
                                  ddz_error *error) {
    int role;
    const ddz_status status = open_view(position, view, listed, &role, error);
    if (status) return status;
    /* Only the earlier moves tell whether BJ or RJ is one card or two. */
    if (is_rlcard_joker(text_of(position->hand))) {
        ddz_position told;
        copy_bytes(&told, position, sizeof told);
        told.allowed = "pass";
        told.can_play = NULL;
        if (!fill_view(view, &told, role, error)) return DDZ_BAD_POSITION;
    }
    return offer_candidates(view, position, role, error) ? DDZ_OK : DDZ_BAD_POSITION;
}
