/* ---- ddz_env/kernel/records.py: what every seat knows. The first to speak or to play is seat 0 ---- */

enum { SEATS = 3, NOBODY = -1, MAX_HISTORY = 160, MAX_FACTOR = 4 };
enum { BIDDING, PLAYING, OVER, DOUBLING };
enum { CALLED = 1, GRABBED };      /* a seat's entry in `bids` under call and grab */
enum { GAVE_UP = 1, GRABBED_BACK }; /* the caller's `last_word` */

typedef struct {
    Cards played[SEATS];
    Cards bottom; /* none until the landlord takes it, or if it is not known */
    Cards wild;   /* one card of the wild rank, once it is shown */
    Move history[MAX_HISTORY]; /* card play only; the seat before `turn` made the last entry */
    Move trick;                /* the move to beat, or a pass for a lead */
    int cards_left[SEATS], bids[SEATS], doubles[SEATS];
    int history_length, phase, turn, landlord, bid, trick_owner, bombs, last_word;
    int hard_bombs; /* those of the bombs and rockets that were not soft */
    int handicap;   /* the farmer's handicap so far; it is 0 only with three players */
} Public;

static void open_bidding(Public *known) {
    clear(known, sizeof *known);
    for (int seat = 0; seat < SEATS; seat++) {
        known->cards_left[seat] = HAND_SIZE;
        known->bids[seat] = NOBODY;
    }
    known->landlord = known->trick_owner = NOBODY;
    known->phase = BIDDING;
}

static bool has_two_players(const Public *known) { return known->handicap != 0; }
static int seat_after(int seat, int places) { return (seat + places) % SEATS; }
static int places_between(int from, int to) { return (to - from + SEATS) % SEATS; }
static Cards all_played(const Public *known) { return known->played[0] + known->played[1] + known->played[2]; }

static Cards unseen_cards(const Public *known, Cards hand) {
    return (has_two_players(known) ? DECK - THREES_AND_FOURS : DECK) - hand - all_played(known);
}

/* The seat that made the move at this index of the history. The history need not begin with the landlord. */
static int seat_of_turn(const Public *known, int step) {
    return places_between((known->history_length - step) % SEATS, known->turn);
}

static bool is_bottom_hidden(const Rules *rules, const Public *known) {
    return known->phase == BIDDING || (known->phase == DOUBLING && rules->bottom_after_doubling);
}

/* The bottom cards that the landlord is certain to hold still. */
static Cards unplayed_bottom(const Public *known) {
    return without(known->bottom, known->played[larger(known->landlord, 0)]);
}
