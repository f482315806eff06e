/* ---- ddz_env/kernel/two_players.py and game/handicap.py: the two-player deck, auction and handicap ---- */

/* The record keeps three seats. The last is empty, and `record_turn` passes for it.
 * The nine cards that are set aside are not stored: they are whatever remains of the deck. */

enum { EMPTY_SEAT = SEATS - 1, MAX_GRABS = 4, MAX_HANDICAP = 1 + MAX_GRABS };
enum { UNDECIDED = -2 }; /* the auction goes on */

/* After `open_bidding`, set the handicap, and empty the third seat if there are two players. */
static void seat_the_players(const Rules *rules, Public *known) {
    known->handicap = rules->players == TWO_PLAYERS;
    if (has_two_players(known)) known->cards_left[EMPTY_SEAT] = 0;
}

/* The next three functions skip the empty seat. */
static int players_in(const Public *known) { return has_two_players(known) ? SEATS - 1 : (int)SEATS; }
static int player_after(const Public *known, int seat, int places) { return (seat + places) % players_in(known); }
static int role_of(const Public *known, int seat) {
    return player_after(known, seat, players_in(known) - known->landlord);
}

/* Returns the landlord, UNDECIDED, or NOBODY if both have passed. */
static int call_or_grab_in_turn(Public *known, int word) {
    const int seat = known->turn, other = 1 - seat;
    if (known->bids[seat] == NOBODY) known->bids[seat] = word == PASS ? 0 : word == CALL ? CALLED : GRABBED;
    known->turn = other;
    if (word == PASS) return known->bid ? other : seat == 0 ? (int)UNDECIDED : (int)NOBODY;
    known->handicap += word == GRAB;
    known->bid = larger(2 * known->bid, 1);
    return known->handicap == MAX_HANDICAP ? seat : (int)UNDECIDED;
}

/* How many cards a seat may still hold when it wins. */
static int cards_spared(const Public *known, int seat) {
    return seat != known->landlord && known->landlord != NOBODY ? known->handicap : 0;
}

/* Whether a hand that is left with `rest` has won. */
static bool is_out(Cards rest, int spared) { return !rest || (spared && count_cards(rest) <= spared); }

static bool check_deck(const Public *known, Cards cards, Text text, const char *field, ddz_error *error) {
    if (!has_two_players(known) || without(cards, THREES_AND_FOURS) == cards) return true;
    return fail_at(error, field, text, "the deck for two players has no 3s or 4s");
}

static bool is_handicap(const Public *known, int given, ddz_error *error) {
    if (!has_two_players(known)) return fail(error, "handicap: these rules have no handicap: it is for two-player");
    return (given >= 1 && given <= MAX_HANDICAP) || fail(error, "handicap: it must be a whole number from 1 to 5");
}

/* Here and below, `given` is 0 if a position has no handicap. A handicap that is given with the bids must be
 * the one that they set. */
static bool check_handicap(const Public *known, int given, ddz_error *error) {
    if (!given) return true;
    if (!is_handicap(known, given, error)) return false;
    return given == known->handicap || fail_with_number(error, "handicap: the bids make it ", known->handicap);
}

/* If the auction is not known, the stake follows from the handicap. */
static bool take_handicap(Public *known, int given, ddz_error *error) {
    if (has_two_players(known) && !given)
        return fail(error, "handicap: two players need the farmer's handicap, from 1 to 5, unless bids tell it");
    if (has_two_players(known) && given >= 1 && given <= MAX_HANDICAP) {
        known->handicap = given;
        known->bid = 1 << (given - 1);
    }
    return check_handicap(known, given, error);
}

static bool check_farmer_is_not_out(const Public *known, ddz_error *error) {
    if (!has_two_players(known) || known->cards_left[1 - known->landlord] > known->handicap) return true;
    fail_with_number(error, "left: the farmer has already won: it holds ", known->cards_left[1 - known->landlord]);
    return fail_with_number(error, ", at a handicap of ", known->handicap);
}
