/* ---- The rest of ddz_env/game/reader.py: a public record from a position without its history ---- */

enum { MAX_BOMBS = 14 };
static const char *const ROLES[] = {"landlord", "farmer_down", "farmer_up", "bidder"};
enum { BIDDER = SEATS };

/* Each seat's share of the played cards. */
typedef struct {
    Cards heaps[SEATS]; /* the cards that the seat is known to have played */
    int gone[SEATS];    /* how many cards the seat played in all */
} Shares;

static Cards all_shared(const Shares *shares) { return shares->heaps[0] + shares->heaps[1] + shares->heaps[2]; }
static int all_gone(const Shares *shares) { return shares->gone[0] + shares->gone[1] + shares->gone[2]; }
static int room_of(const Shares *shares, int seat) { return shares->gone[seat] - count_cards(shares->heaps[seat]); }

/* The move to beat, and the one pass after it if there was one, are all the history that is known. */
static bool place_trick(View *view, Text text, int owner, Shares *shares, ddz_error *error) {
    Public *known = &view->known;
    Move told;
    if (!read_move(&view->table, known->wild, text, &told, "to_beat", error)) return false;
    const Cards cards = spent_cards(told, known->wild);
    if (!check_deck(known, cards, text, "to_beat", error)) return false;
    if (count_cards(cards) > LANDLORD_SIZE) return fail_at(error, "to_beat", text, "no hand has so many cards");
    if (!check_known(view, told, text, "to_beat", error)) return false;
    known->trick = as_recorded(view, told);
    /* The class of each earlier bomb is not known, so they count as soft. */
    known->hard_bombs = bomb_class(&view->table, known->trick, known->wild) > SOFT_BOMB;
    if (!cards) return owner == NOBODY || fail(error, "to_beat_by: it has no effect without a move to beat");
    if (owner == known->turn)
        return fail(error, "to_beat_by: the move to beat cannot be one's own: once the others pass, its player leads");
    known->trick_owner = owner == NOBODY ? player_after(known, known->turn, players_in(known) - 1) : owner;
    known->history[0] = known->trick;
    known->history[1] = word_move(PASS);
    known->history_length = places_between(known->trick_owner, known->turn);
    shares->heaps[known->trick_owner] = cards;
    return true;
}

/* When it is not known who played which card, a played card may have been a bottom card. Count it as played
 * by the landlord, so that the robot does not assume that the landlord still holds it. If the landlord played
 * too few cards for that, the rest are removed from the known bottom. */
static void spend_doubtful_bottom(Public *known, Shares *shares, Cards unclaimed) {
    const int landlord = known->landlord, room = room_of(shares, landlord);
    Cards kept = without(known->bottom, shares->heaps[landlord]), in_heap = kept - without(kept, unclaimed);
    for (int rank = 0; rank < NUM_RANKS; rank++) {
        for (int doubtful = smaller(copies(in_heap, rank), room); doubtful > 0; doubtful--) {
            if (room_of(shares, landlord) > 0) shares->heaps[landlord] += of_rank(rank, 1);
            else known->bottom -= of_rank(rank, 1);
        }
    }
}

/* Guess who played these cards. From the lowest up, each card goes to the seat that has the largest fraction
 * of its played cards still unassigned. */
static void spread_evenly(Cards cards, Shares *shares) {
    for (; cards; cards -= of_rank(lowest(cards), 1)) {
        int neediest = 0;
        for (int seat = 1; seat < SEATS; seat++)
            if (room_of(shares, seat) * larger(shares->gone[neediest], 1) >
                room_of(shares, neediest) * larger(shares->gone[seat], 1))
                neediest = seat;
        shares->heaps[neediest] += of_rank(lowest(cards), 1);
    }
}

/* Spread the played cards, `heap`, over the seats, after giving each those that it must have played. */
static bool share_out(Public *known, Cards hand, Cards heap, Shares *shares, ddz_error *error) {
    const int landlord = known->landlord;
    if (count_cards(heap) != all_gone(shares))
        return fail_with_number(error, "played: by the cards left, the number played is ", all_gone(shares));
    if (!holds(heap, all_shared(shares))) return fail(error, "played: they must include the move to beat");
    Cards seen = hand;
    if (known->turn != landlord && !join_cards(&seen, heap))
        return fail(error, "played: the hand and the cards played hold " TOO_MANY_COPIES);
    Cards might_hold = known->turn == landlord ? hand : DECK - seen;
    shares->heaps[landlord] += without(without(known->bottom, might_hold), shares->heaps[landlord]);
    if (!holds(heap, all_shared(shares)) || room_of(shares, landlord) < 0) return fail(error, WRONG_BOTTOM);
    if (known->turn != landlord) spend_doubtful_bottom(known, shares, heap - all_shared(shares));
    spread_evenly(heap - all_shared(shares), shares);
    return true;
}

static bool check_shares(const Public *known, const Shares *shares, Cards to_beat, ddz_error *error) {
    for (int seat = 0; seat < SEATS; seat++) {
        bool lacks_trick = seat == known->trick_owner && !holds(shares->heaps[seat], to_beat);
        if (!room_of(shares, seat) && !lacks_trick) continue;
        fail_in(error, "played", ROLES[role_of(known, seat)]);
        if (!room_of(shares, seat)) return fail(error, " has not played the cards of the move to beat");
        return fail_with_number(error, "'s cards left mean that it played ", shares->gone[seat]);
    }
    if (!shares->gone[known->landlord] && (all_gone(shares) || known->turn != known->landlord))
        return fail(error, "played: the landlord plays first, but has played nothing");
    if (!to_beat && all_gone(shares) && !shares->gone[known->turn])
        return fail(error, "to_beat: a player who has played nothing cannot have the lead: name the move to beat");
    return true;
}

static bool check_bombs(const View *view, Shares shares, bool is_one_heap, ddz_error *error) {
    const Public *known = &view->known;
    int held = 0, room = 0;
    bool has_room_for_rocket = false; /* only one seat can have played the rocket */
    /* If the move to beat is not a bomb, its cards cannot count towards one. */
    if (known->trick.cards && !is_bomb(&view->table, known->trick)) {
        shares.heaps[known->trick_owner] -= spent_cards(known->trick, known->wild);
        shares.gone[known->trick_owner] -= count_cards(known->trick.cards);
    }
    for (int seat = 0; seat < SEATS; seat++) {
        held += count_bombs(shares.heaps[seat]);
        room += shares.gone[seat] / 4;
        has_room_for_rocket |= shares.gone[seat] % 4 >= 2;
    }
    if (is_one_heap) held = count_bombs(all_shared(&shares));
    /* Each wild may have made a soft bomb. */
    for (int seat = 0; seat < SEATS; seat++) held += count_wilds(shares.heaps[seat], known->wild);
    int most = smaller(held, room + has_room_for_rocket);
    return known->bombs <= most || fail_with_number(error, "bombs: the most that the cards played hold is ", most);
}

/* Call this after `place_trick`. `left` is in the order of the roles, as is `played` if / divides it. */
static bool record_played(View *view, Text hand, Text played, const int *left, Shares *shares, ddz_error *error) {
    Public *known = &view->known;
    const Cards to_beat = all_shared(shares);
    const int players = players_in(known);
    for (int role = 0; role < players; role++) {
        int seat = player_after(known, known->landlord, role), dealt = known->cards_left[seat];
        if (left[role] < 1 || left[role] > dealt) {
            fail_in(error, "left", ROLES[role]);
            return fail_with_number(error, "'s cards left must be a whole number from 1 to ", dealt);
        }
        shares->gone[seat] = dealt - left[role];
        known->cards_left[seat] = left[role];
    }
    if (!check_farmer_is_not_out(known, error)) return false;
    const bool is_one_heap = !contains(played, "/");
    if (is_one_heap) {
        Cards held, heap;
        if (!parse_hand(known, hand, &held, error) || !parse_dealt(known, played, &heap, "played", error) ||
            !share_out(known, held, heap, shares, error))
            return false;
    }
    for (int role = 0; !is_one_heap && role < players; role++) {
        Text heap = next_entry(&played, '/');
        const int seat = player_after(known, known->landlord, role);
        if (!played.start != (role == players - 1)) {
            fail(error, "played: give all the cards together, or ");
            return fail(error, players == SEATS ? "three groups separated by /" : "two groups separated by /");
        }
        if (!parse_dealt(known, heap, &shares->heaps[seat], "played", error)) return false;
    }
    for (int seat = 0; seat < SEATS; seat++) known->played[seat] = shares->heaps[seat];
    return check_shares(known, shares, to_beat, error) && check_bombs(view, *shares, is_one_heap, error);
}
