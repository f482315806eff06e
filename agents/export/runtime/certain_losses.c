/* ---- ddz_agents/policy/certain_losses.py: moves that lose in every deal that fits the view ---- */

/* One or two cards go out as a single, a pair or the rocket, which all house rules allow. */
enum { FEW_TO_GO = 2 };
#define NO_DRAW (~(Cards)0)

static Cards lowest_cards(Cards pool, int count) {
    Cards cards = 0;
    for (; count > 0 && cards != pool; count--) cards += of_rank(lowest(pool - cards), 1);
    return cards;
}

/* The next set of the same size from the pool, or NO_DRAW after the last. `lowest_cards` gives the first
 * set. */
static Cards next_draw(Cards draw, Cards pool) {
    for (int rank = 0, lower = 0; rank < NUM_RANKS; lower += copies(draw, rank++))
        if (lower && copies(draw, rank) < copies(pool, rank))
            return (((draw >> 4 * rank) + 1) << 4 * rank) + lowest_cards(pool, lower - 1);
    return NO_DRAW;
}

/* The most cards that this hand can play on the trick, among its first few moves. */
static int longest_move(const View *view, Cards hand, Move trick) {
    Move room[8];
    Moves moves = empty_list(room, COUNT_OF(room));
    int longest = 0;
    if (view->known.wild) list_readings(&view->table, hand, view->known.wild, trick, &moves);
    else list_card_moves(&view->table, hand, trick, &moves);
    for (int at = 0; at < moves.count; at++) longest = larger(longest, count_cards(room[at].cards));
    return longest;
}

/* Whether the move lets an opponent go out, if the other two seats hold `others`. When the host is the
 * referee, house moves make two things uncertain: the partner may always have a reply, and after a pass an
 * opponent may be unable to beat the move on the table. */
static bool loses_in_deal(const View *view, const Cards others[2], Move move) {
    const Public *known = &view->known;
    const Move trick = move.cards ? move : known->trick;
    const int owner = move.cards ? known->turn : known->trick_owner;
    for (int place = 1; place <= 2; place++) {
        const int seat = seat_after(known->turn, place), to_go = cards_to_go(known, seat);
        const Cards cards = others[place - 1];
        if (!known->cards_left[seat]) continue;
        if (!is_opponent(known, place, SEATS)) {
            if (seat == owner || view->is_hosted || longest_move(view, cards, trick)) return false;
        } else if (seat == owner) {
            return to_go <= FEW_TO_GO && longest_move(view, cards, word_move(PASS)) >= to_go;
        } else if (to_go <= FEW_TO_GO && (move.cards || !view->is_hosted)) {
            if (longest_move(view, cards, trick) >= to_go) return true;
        }
    }
    return false;
}

/* Whether the move loses in every deal that fits the view. Under a handicap, only as many of the opponent's
 * cards are drawn as it must still play. */
static bool loses(const View *view, Move move) {
    const Public *known = &view->known;
    const bool is_next = known->cards_left[seat_after(known->turn, 1)] > 0;
    const int seat = seat_after(known->turn, 2 - is_next);
    const Cards unseen = unseen_cards(known, view->hand);
    const Cards bottom = known->turn == known->landlord ? 0 : unplayed_bottom(known);
    const Cards shown = seat == known->landlord ? bottom : 0, pool = unseen - bottom;
    Cards draw = lowest_cards(pool, cards_to_go(known, seat) - count_cards(shown));
    for (; draw != NO_DRAW; draw = next_draw(draw, pool)) {
        const Cards cards = shown + draw, others[2] = {is_next ? cards : 0, is_next ? unseen - cards : cards};
        if (!loses_in_deal(view, others, move)) return false;
    }
    return true;
}

static bool is_threatened(const Public *known) {
    bool found = false;
    for (int place = 1; place <= 2; place++) {
        const int seat = seat_after(known->turn, place), to_go = cards_to_go(known, seat);
        found |= is_opponent(known, place, SEATS) && to_go > 0 && to_go <= FEW_TO_GO;
    }
    return found && known->phase == PLAYING;
}

/* Whether the bomb has a better expected score than giving up. `win_logit` is set for the position in which
 * the bomb has won the lead. */
static bool is_bomb_worth_it(const ddz_robot *robot, const View *view, Move bomb, float *win_logit) {
    View after;
    Move room[2]; /* the win head only needs to know whether there are several legal moves */
    float logits[COUNT_OF(room)];
    copy_bytes(&after, view, sizeof after);
    after.hand -= spent_cards(bomb, view->known.wild);
    record_turn(&after.table, &after.known, bomb);
    while (after.known.trick.cards) record_turn(&after.table, &after.known, word_move(PASS));
    after.legal = empty_list(room, COUNT_OF(room));
    list_legal(&after.table, &after.known, after.hand, &after.legal);
    const int factor = 1 << doublings_of(view, bomb);
    return run_network(robot, &after, logits, win_logit) && factor * (2 * sigmoid(*win_logit) - 1) > -1;
}

/* Mark the moves that are ruled out, and correct the win probability. */
static void rule_out_certain_losses(const ddz_robot *robot, const View *view, Outputs *outputs) {
    const int count = view->legal.count;
    bool has_way_out = false, has_ordinary = false;
    int bomb = NOBODY;
    if (!is_threatened(&view->known)) return;
    for (int at = 0; at < count; at++) {
        const Move move = view->legal.moves[at];
        const bool is_ordinary = !move.cards || !is_bomb(&view->table, move);
        const bool is_unclear = move.is_foreign || count_cards(move.cards) >= cards_to_go(&view->known, view->known.turn);
        outputs->ruled_out[at] = !is_unclear && loses(view, move);
        has_ordinary |= is_ordinary;
        has_way_out |= is_unclear || (is_ordinary && !outputs->ruled_out[at]);
        if (!outputs->ruled_out[at] && (bomb == NOBODY || outputs->logits[at] > outputs->logits[bomb])) bomb = at;
    }
    if (has_way_out) return;
    const bool bombs = bomb != NOBODY && is_bomb_worth_it(robot, view, view->legal.moves[bomb], &outputs->win_logit);
    if (!bombs) outputs->win_logit = -FLT_MAX;
    for (int at = 0; at < count; at++) {
        const Move move = view->legal.moves[at];
        outputs->ruled_out[at] = bombs ? at != bomb : has_ordinary && move.cards && is_bomb(&view->table, move);
    }
}
