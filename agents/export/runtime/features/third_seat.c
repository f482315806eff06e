/* ---- ddz_agents/features/third_seat.py: converts a two-player game to three seats ---- */

/* The landlord, or in the auction the seat to act, sits at seat 0. A third seat has played the 3s and 4s,
 * holds the cards that are set aside, and always passes. `three` begins as a copy of `known`. */
static void seat_three(Public *three, const Public *known) {
    const int in_no_hand = count_cards(unseen_cards(known, 0)) - known->cards_left[0] - known->cards_left[1];
    three->cards_left[EMPTY_SEAT] = in_no_hand - (known->phase == BIDDING ? (int)BOTTOM_SIZE : 0);
    three->played[EMPTY_SEAT] = THREES_AND_FOURS;
    three->handicap = 0;
    if ((known->phase == BIDDING ? known->turn : known->landlord) == 0) return;
    for (int seat = 0; seat < EMPTY_SEAT; seat++) {
        three->played[seat] = known->played[1 - seat];
        three->cards_left[seat] = known->cards_left[1 - seat];
        three->bids[seat] = known->bids[1 - seat];
    }
    three->turn = 1 - known->turn;
    if (known->landlord != NOBODY) three->landlord = 0;
    if (known->trick_owner != NOBODY) three->trick_owner = 1 - known->trick_owner;
    three->history_length = 0;
    for (int step = 0; step < known->history_length; step++) {
        const int seat = seat_of_turn(known, step);
        if (seat != EMPTY_SEAT) three->history[three->history_length++] = known->history[step];
        /* The third seat passes after the farmer. */
        if (seat == 0) three->history[three->history_length++] = word_move(PASS);
    }
}
