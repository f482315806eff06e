/* ---- ddz_env/kernel/bidding.py: the auctions and the doublings ---- */

static bool may_say(const Rules *rules, const Public *known, int word) {
    if (word == PASS) return true;
    if (known->phase == DOUBLING) {
        if (rules->doubling == FARMERS_FIRST && known->turn == known->landlord) return word == REDOUBLE;
        return word == DOUBLE || (word == SUPER_DOUBLE && rules->super_double);
    }
    if (rules->auction == CALL_AND_GRAB) return word == (known->bid ? GRAB : CALL);
    return known->bid < word && word <= MAX_BID;
}

static void close_auction(const Rules *rules, Public *known, int landlord, int bid) {
    known->landlord = landlord;
    known->bid = bid;
    known->phase = rules->doubling == NO_DOUBLING ? PLAYING : DOUBLING;
    known->turn = rules->doubling == NO_DOUBLING ? landlord : seat_after(landlord, 1);
}

static void nobody_bid(const Rules *rules, Public *known) {
    if (rules->all_pass == REDEAL) known->phase = OVER;
    else close_auction(rules, known, 0, 1);
}

static int last_to_say(const Public *known, int bid) {
    int found = NOBODY;
    for (int seat = 0; seat < SEATS; seat++)
        if (known->bids[seat] == bid) found = seat;
    return found;
}

static void bid_points(const Rules *rules, Public *known, int bid) {
    known->bids[known->turn] = bid;
    known->bid = larger(known->bid, bid);
    known->turn = seat_after(known->turn, 1);
    if (bid != MAX_BID && known->turn != 0) return;
    if (known->bid) close_auction(rules, known, last_to_say(known, known->bid), known->bid);
    else nobody_bid(rules, known);
}

/* Each seat has one turn. If anyone grabbed, the caller then has one more. */
static void call_or_grab(const Rules *rules, Public *known, int word) {
    int seat = known->turn;
    if (word != PASS) known->bid = larger(2 * known->bid, 1);
    if (known->bids[seat] != NOBODY) {
        known->last_word = word == GRAB ? GRABBED_BACK : GAVE_UP;
        close_auction(rules, known, word == GRAB ? seat : last_to_say(known, GRABBED), known->bid);
        return;
    }
    known->bids[seat] = word == PASS ? 0 : word == CALL ? CALLED : GRABBED;
    known->turn = seat_after(seat, 1);
    if (known->turn != 0) return;
    if (known->bid == 0) nobody_bid(rules, known);
    else if (known->bid == 1) close_auction(rules, known, last_to_say(known, CALLED), 1);
    else known->turn = last_to_say(known, CALLED);
}

static int factor_of(int word) { return word == PASS ? 1 : word == SUPER_DOUBLE ? (int)MAX_FACTOR : 2; }

/* The farmers choose, then the landlord. A choice stays in `secrets` until it is revealed. */
static void choose_factor(const Rules *rules, Public *known, int secrets[SEATS], int word) {
    int seat = known->turn, landlord = known->landlord;
    secrets[seat] = factor_of(word);
    known->turn = seat_after(seat, 1);
    bool farmers_shown = rules->doubling == FARMERS_FIRST && known->turn == landlord;
    if (seat == landlord || farmers_shown)
        for (int each = 0; each < SEATS; each++) known->doubles[each] = secrets[each];
    if (seat == landlord || (farmers_shown && larger(secrets[0], larger(secrets[1], secrets[2])) == 1)) {
        known->phase = PLAYING;
        known->turn = landlord;
    }
}

static void say(const Rules *rules, Public *known, int secrets[SEATS], int word) {
    if (known->phase == DOUBLING) {
        choose_factor(rules, known, secrets, word);
    } else if (rules->players == TWO_PLAYERS) {
        const int landlord = call_or_grab_in_turn(known, word);
        if (landlord == NOBODY) nobody_bid(rules, known);
        else if (landlord != UNDECIDED) close_auction(rules, known, landlord, known->bid);
    } else if (rules->auction == CALL_AND_GRAB) {
        call_or_grab(rules, known, word);
    } else {
        bid_points(rules, known, word);
    }
}
