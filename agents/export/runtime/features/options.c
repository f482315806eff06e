/* ---- ddz_agents/features/options.py: the rule options as features ---- */

static void put_options_state(Feature *row, const Encoder *encoder) {
    const Rules *rules = &encoder->view->table.rules;
    row[OPTION_NO_SHUFFLE] = (Feature)rules->no_shuffle;
    row[OPTION_NO_TRIPLE_WITH_SINGLE] = !may_be_kicker(rules->triple_kickers, 1);
    row[OPTION_NO_TRIPLE_WITH_PAIR] = !may_be_kicker(rules->triple_kickers, 2);
    row[OPTION_NO_FOUR_WITH_SINGLES] = !may_be_kicker(rules->four_kickers, 1);
    row[OPTION_NO_FOUR_WITH_PAIRS] = !may_be_kicker(rules->four_kickers, 2);
    row[OPTION_NO_ROCKET_WITH_TWO] = !rules->rocket_with_two;
    row[OPTION_BOTH_JOKERS_AS_KICKERS] = (Feature)rules->both_jokers_as_kickers;
    row[OPTION_NO_REPEATED_KICKERS] = !rules->repeated_kickers;
    row[OPTION_FOURS_AS_KICKERS] = (Feature)rules->fours_as_kickers;
    row[OPTION_SHUTTLES] = (Feature)rules->shuttles;
    row[OPTION_SPRING] = (Feature)rules->spring;
    row[OPTION_FIRST_BIDDER] = rules->all_pass == FIRST_BIDDER;
    row[OPTION_CALL_AND_GRAB] = rules->auction == CALL_AND_GRAB;
    row[OPTION_DOUBLING_TOGETHER] = rules->doubling == TOGETHER;
    row[OPTION_FARMERS_DOUBLE_FIRST] = rules->doubling == FARMERS_FIRST;
    row[OPTION_SUPER_DOUBLE] = (Feature)rules->super_double;
    row[OPTION_BOTTOM_AFTER_DOUBLING] = (Feature)rules->bottom_after_doubling;
}
