/* ---- ddz_agents/features/numeric.py: estimates as small whole numbers ---- */

enum { FEW_CARDS = 6 };
#define LOW_CARDS UINT64_C(0xFFFFFFF)            /* the 3s to the 9s */
#define MIDDLE_CARDS (UINT64_C(0xFFF) << 4 * 9) /* the queens to the aces */

static void put_number(Feature *column, int value) { *column = (Feature)value; }
static int eighths(int risk) { return (risk + CERTAIN / 8 - 1) / (CERTAIN / 8); }
static int signed_rounded(double value) { return value < 0 ? -rounded(-value) : rounded(value); }
static Ranks groups_of(Cards hand, int width) { return width == 1 ? singles_of(hand) : pairs_of(hand); }

/* The set must not be empty. */
static int highest_rank(Ranks ranks) {
    for (int shift = 4; shift < 64; shift *= 2) ranks |= ranks >> shift;
    return count_cards(ranks) - 1;
}

/* The probability, in quarters, that no opponent can beat the highest of these bodies. */
static int chance_to_hold(const Encoder *encoder, int width, int length, Ranks ranks) {
    return ranks ? (8 - eighths(encoder->risks[0][slot(width, length, highest_rank(ranks))])) / 2 : 0;
}

static void put_prospects(Feature *row, const Plans *plans) {
    const double losers = plans->safest.losers, winners = plans->safest.winners, lead = winners - losers;
    put_number(row + PROSPECTS_LOSERS, smaller((int)(8 * losers + 0.5), 60));
    put_number(row + PROSPECTS_WINNERS, smaller((int)(8 * winners + 0.5), 60));
    put_number(row + PROSPECTS_RUNS_OUT, (int)(8 / (1 + losers + losers * losers) + 0.5));
    put_number(row + PROSPECTS_KEEPS_LEAD, (int)(5 * lead / (1.5 + (lead < 0 ? -lead : lead)) + 5));
    put_number(row + PROSPECTS_FEWEST, plans->shortest.fewest);
}

static void put_cards_left(Feature *row, int cards) {
    if (cards > 0 && cards <= FEW_CARDS) row[CARDS_LEFT_FEW + cards - 1] = 1;
    put_number(row + CARDS_LEFT_HALF, (cards + 1) / 2);
}

static void put_tops(Feature *row, Cards hand, Cards unseen) {
    static const int top_ranks[] = {7, 5, 4};
    for (int width = 1; width <= 3; width++) {
        Ranks ranks = at_least(hand, width) | at_least(unseen, width);
        for (int step = 0; step < top_ranks[width - 1]; step++, row += 2) {
            if (!ranks) continue;
            const int rank = highest_rank(ranks);
            ranks ^= of_rank(rank, 1);
            put_number(row, width == 1 ? copies(hand, rank) : copies(hand, rank) >= width);
            row[1] = copies(unseen, rank) >= width;
        }
    }
}

static void put_trick(Feature *row, const Encoder *encoder) {
    const Public *known = &encoder->view->known;
    const Shape *shape = &encoder->view->table.shapes[known->trick.shape];
    const int width = shape->width, rank = known->trick.rank;
    if (!known->trick.cards || width == 4 || shape->length > 1) return;
    const int higher = count_cards(at_least(encoder->unseen, width) & above(rank));
    put_number(row + NUMERIC_STATE_TRICK, chance_to_hold(encoder, width, 1, of_rank(rank, 1)));
    put_number(row + NUMERIC_STATE_TRICK + 1, larger(4 - higher, 0));
    for (int place = 1; place <= 2; place++) {
        Feature *other = row + NUMERIC_STATE_OTHERS + (place - 1) * OTHER_SEAT_COLUMNS;
        if (known->cards_left[seat_after(known->turn, place)] >= shape->size)
            put_number(other + OTHER_SEAT_BEATS, eighths(encoder->risks[place][slot(width, 1, rank)]) / 2);
    }
}

static void put_other_seat(Feature *row, const Encoder *encoder, int place) {
    const Cards played = encoder->view->known.played[seat_after(encoder->view->known.turn, place)];
    put_number(row + OTHER_SEAT_BOMBS, eighths(encoder->risks[place][EXPECTED_BOMBS]));
    put_number(row + OTHER_SEAT_PLAYED, count_cards(played & LOW_CARDS) / 2);
    put_number(row + OTHER_SEAT_PLAYED + 1, count_cards(played & MIDDLE_CARDS));
    put_number(row + OTHER_SEAT_PLAYED + 2, count_cards(played >> 4 * TWO));
    for (int width = 1; width <= 2; width++) {
        const int rank = encoder->lowest_passed[place][width];
        if (rank == NUM_RANKS) continue;
        put_number(row + OTHER_SEAT_PASSED + width - 1, NUM_RANKS - rank);
        const int higher = count_cards(at_least(encoder->unseen, width) & above(rank));
        put_number(row + OTHER_SEAT_UNSEEN_ABOVE + width - 1, smaller(higher, 5));
    }
}

static void put_numeric_state(Feature *row, const Encoder *encoder) {
    const Public *known = &encoder->view->known;
    const Plans *plans = &encoder->before;
    const int players = players_in(&encoder->true_view->known);
    int fewest_cards = LANDLORD_SIZE;
    put_prospects(row + NUMERIC_STATE_PROSPECTS, plans);
    put_number(row + NUMERIC_STATE_MOVES, plans->safest.moves);
    put_counts(row + NUMERIC_STATE_NEXT_PLAYED, known->played[seat_after(known->turn, 1)]);
    put_tops(row + NUMERIC_STATE_TOPS, plans->cards, encoder->unseen);
    for (int width = 1; width <= 3; width++) {
        const Ranks held = at_least(plans->cards, width);
        put_number(row + NUMERIC_STATE_CONTROL + width - 1, chance_to_hold(encoder, width, 1, held));
    }
    put_trick(row, encoder);
    for (int place = 1; place <= 2; place++) {
        const int seat = seat_after(known->turn, place);
        if (is_opponent(known, place, players)) fewest_cards = smaller(fewest_cards, known->cards_left[seat]);
        else if (seat < players) put_cards_left(row + NUMERIC_STATE_PARTNER, known->cards_left[seat]);
        put_other_seat(row + NUMERIC_STATE_OTHERS + (place - 1) * OTHER_SEAT_COLUMNS, encoder, place);
    }
    put_cards_left(row + NUMERIC_STATE_OPPONENT, fewest_cards);
}

static void put_numbers_after(Feature *row, const Encoder *encoder) {
    const Plans *before = &encoder->before, *after = &encoder->after;
    const int size = count_cards(after->cards);
    put_prospects(row + NUMERIC_MOVE_PROSPECTS, after);
    put_number(row + NUMERIC_MOVE_CHANGES, after->shortest.fewest - before->shortest.fewest);
    put_number(row + NUMERIC_MOVE_CHANGES + 1, signed_rounded(4 * (after->safest.losers - before->safest.losers)));
    put_number(row + NUMERIC_MOVE_CHANGES + 2, signed_rounded(4 * (after->safest.winners - before->safest.winners)));
    put_number(row + NUMERIC_MOVE_CHANGES + 3, after->safest.moves - before->safest.moves);
    if (size >= 1 && size <= 3) row[NUMERIC_MOVE_CARDS_AFTER + size - 1] = 1;
    for (int width = 1; width <= 2; width++) {
        int total = 0, place = 0;
        for (Ranks ranks = groups_of(after->shortest.rest, width); ranks; ranks &= ranks - 1, place++) {
            const int risk = encoder->risks[0][slot(width, 1, lowest(ranks))];
            if (width == 1 && place < 2) put_number(row + NUMERIC_MOVE_LOWS + place, eighths(risk) / 2);
            total += risk;
        }
        put_number(row + NUMERIC_MOVE_RISKS_LEFT + width - 1, total / (CERTAIN / 4));
        const Ranks held = at_least(after->cards, width);
        put_number(row + NUMERIC_MOVE_HIGHS + width - 1, chance_to_hold(encoder, width, 1, held));
    }
}

/* `own` has the higher bodies of the move's shape that stay in hand. */
static void put_move_risks(Feature *row, const Encoder *encoder, Move move, Ranks own) {
    const Public *known = &encoder->view->known;
    const Shape *shape = &encoder->view->table.shapes[move.shape];
    const int body = slot(shape->width, shape->length, move.rank), players = players_in(&encoder->true_view->known);
    bool answerable = false;
    for (int place = 1; place <= 2; place++) {
        const int seat = seat_after(known->turn, place), risk = eighths(encoder->risks[place][body]);
        const bool opposes = is_opponent(known, place, players);
        if (known->cards_left[seat] < shape->size || seat >= players) continue;
        Feature *lets_out = row + NUMERIC_MOVE_LETS_OUT + !opposes;
        put_number(row + NUMERIC_MOVE_RISK + place - 1, risk);
        answerable |= opposes;
        if (known->cards_left[seat] == shape->size) put_number(lets_out, larger(*lets_out, risk));
    }
    put_number(row + NUMERIC_MOVE_HOLDS, 8 - (answerable ? eighths(encoder->risks[0][body]) : 0));
    put_number(row + NUMERIC_MOVE_HOLDS + 1, chance_to_hold(encoder, shape->width, shape->length, own));
}

/* `to_beat` is the trick's rank, or NOBODY for a lead. */
static void put_single_or_pair(Feature *row, const Encoder *encoder, int width, int rank, int to_beat) {
    const Ranks planned = groups_of(encoder->before.shortest.rest, width), rivals = at_least(encoder->unseen, width);
    const Ranks would_do = planned & above(to_beat), higher = planned & above(rank);
    const int next_higher = higher ? lowest(higher) : NUM_RANKS - 1;
    put_number(row + NUMERIC_MOVE_RANK + 2 * (to_beat != NOBODY) + width - 1, rank / 2 + 1);
    for (int place = 1; place <= 2; place++)
        row[NUMERIC_MOVE_PASSED + place - 1] = encoder->lowest_passed[place][width] <= rank;
    put_number(row + NUMERIC_MOVE_PLANNED, copies(planned, rank));
    row[NUMERIC_MOVE_PLANNED + 1] = would_do && lowest(would_do) == rank;
    put_number(row + NUMERIC_MOVE_PLANNED + 2, count_cards(higher));
    put_number(row + NUMERIC_MOVE_UNSEEN_NEAR, count_cards(rivals & above(rank) & ~above(next_higher)));
    put_number(row + NUMERIC_MOVE_UNSEEN_NEAR + 1, count_cards(rivals & ~above(rank)) / 2);
    if (to_beat != NOBODY)
        put_number(row + NUMERIC_MOVE_UNSEEN_NEAR + 2, count_cards(rivals & above(to_beat) & ~above(rank)));
}

static int rounded_root(int value) {
    int root = 0;
    while (root * (root + 1) < value) root++;
    return root;
}

static void put_numeric_move(Feature *row, const Encoder *encoder, Move move) {
    const View *view = encoder->view;
    const Plans *before = &encoder->before, *after = &encoder->after;
    put_numbers_after(row, encoder);
    if (!move.cards) return;
    const Shape *shape = &view->table.shapes[move.shape];
    const Cards cards = spent_cards(move, view->known.wild);
    const bool bombs = is_bomb(&view->table, move);
    const int rank = move.rank, to_beat = view->known.trick.cards && !bombs ? view->known.trick.rank : (int)NOBODY;
    const Ranks broken = at_least(before->cards - after->cards, 1) & at_least(after->cards, 1);
    const Ranks own = run_starts(at_least(after->cards, shape->width), shape->length) & shape->ranks;
    put_number(row + NUMERIC_MOVE_SIZE, count_cards(cards));
    for (int held = 2; held <= 4; held++) {
        const Ranks groups = at_least(before->cards, held) ^ at_least(before->cards, held + 1);
        put_number(row + NUMERIC_MOVE_BREAKS + held - 2, count_cards(broken & groups));
    }
    put_number(row + NUMERIC_MOVE_HIGH_CARDS, count_cards(cards >> 4 * TWO));
    put_number(row + NUMERIC_MOVE_UNSEEN, copies(encoder->unseen, rank));
    put_number(row + NUMERIC_MOVE_UNSEEN + 1, rounded_root(count_cards(encoder->unseen >> 4 * (rank + 1))));
    put_number(row + NUMERIC_MOVE_HIGHER, smaller(count_cards(own & above(rank)), 3));
    row[NUMERIC_MOVE_LOWER] = (own & ~above(rank - 1)) != 0;
    if (to_beat != NOBODY) put_number(row + NUMERIC_MOVE_OVERSHOOT, larger(rank - to_beat + 1, 0) / 2);
    if (shape->width < 4 && !bombs) put_move_risks(row, encoder, move, own & above(rank));
    if (move.shape <= PAIR_SHAPE) {
        put_single_or_pair(row, encoder, shape->width, rank, to_beat);
    } else if (shape->kicker_width) {
        const int top = highest_rank((at_least(cards, 1) & ~run_of(rank, shape->length)) | 1);
        const Ranks others = groups_of(after->shortest.rest, shape->kicker_width);
        put_number(row + NUMERIC_MOVE_KICKERS, (top + 1) / 2);
        put_number(row + NUMERIC_MOVE_KICKERS + 1, count_cards(others & ~above(top)));
    }
}
