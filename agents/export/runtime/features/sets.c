/* ---- ddz_agents/features/sets.py and dropped.py: a whole row, in the layout that a policy names ---- */

/* The plans for the hand that is left once `cards` are played. */
static Plans plans_after(const Encoder *encoder, const FeatureSet *layout, Cards cards) {
    const Splits *splits = &encoder->splits;
    Plans plans = {naturals(encoder->view->hand - cards, splits->wild), shortest_plan(splits, cards), {0, 0, 0}};
    if (layout->has_risks) plans.safest = safest_plan(splits, cards, encoder->risks[0]);
    return plans;
}

/* Remove these spans of columns from the row. Each span is a start and a length, in rising order. */
static void drop_spans(Feature *row, int columns, const int (*spans)[2], int count) {
    Feature *end = row + spans[0][0];
    for (int span = 0; span < count; span++) {
        const int start = spans[span][0] + spans[span][1], stop = span + 1 < count ? spans[span + 1][0] : columns;
        for (int column = start; column < stop; column++) *end++ = row[column];
    }
}

static void encode_state(Encoder *encoder, const FeatureSet *layout, const View *view, Feature *row) {
    const Assumptions assumed = layout->is_lean ? assumptions_under(view) : STANDARD_ASSUMPTIONS;
    const Cards wild = layout->has_wilds ? view->known.wild : 0;
    encoder->view = encoder->true_view = view;
    if (has_two_players(&view->known)) {
        copy_bytes(&encoder->of_three, view, sizeof *view);
        seat_three(&encoder->of_three.known, &view->known);
        encoder->view = &encoder->of_three;
    }
    encoder->unseen = naturals(unseen_cards(&view->known, view->hand), wild);
    find_lowest_passed(encoder->lowest_passed, &encoder->view->known);
    list_splits(view->hand, wild, assumed.kickers, &encoder->splits);
    if (layout->has_risks || has_two_players(&view->known))
        estimate_all_risks(encoder->risks, &encoder->view->known, view->hand, assumed);
    encoder->before = plans_after(encoder, layout, 0);
    int columns = 0;
    for (const Block *const *block = layout->blocks; *block; block++) {
        clear(row + columns, (size_t)(*block)->state_columns);
        if ((*block)->put_state) (*block)->put_state(row + columns, encoder);
        columns += (*block)->state_columns;
    }
    if (layout->is_lean) drop_spans(row, columns, DROPPED_STATE, COUNT_OF(DROPPED_STATE));
}

/* Call this after `encode_state`. */
static void encode_move(Encoder *encoder, const FeatureSet *layout, Move move, Feature *row) {
    const Cards cards = spent_cards(move, encoder->view->known.wild);
    int columns = 0;
    encoder->after = cards ? plans_after(encoder, layout, cards) : encoder->before;
    for (const Block *const *block = layout->blocks; *block; block++) {
        clear(row + columns, (size_t)(*block)->move_columns);
        if ((*block)->put_move) (*block)->put_move(row + columns, encoder, move);
        columns += (*block)->move_columns;
    }
    if (layout->is_lean) drop_spans(row, columns, DROPPED_MOVE, COUNT_OF(DROPPED_MOVE));
}
