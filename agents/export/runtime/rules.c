/* ---- ddz_env/rules/options.py: rule options, and the named rule sets ---- */

enum { BOTH_KICKERS, SINGLE_KICKERS, PAIR_KICKERS, NO_KICKERS };
enum { REDEAL, FIRST_BIDDER };
enum { POINTS, CALL_AND_GRAB };
enum { NO_DOUBLING, TOGETHER, FARMERS_FIRST };
enum { TWO_PLAYERS, THREE_PLAYERS };

/* `carried` is the value of `triple_kickers` or `four_kickers`. */
static bool may_be_kicker(int carried, int width) {
    return carried == BOTH_KICKERS || carried == (width == 1 ? SINGLE_KICKERS : PAIR_KICKERS);
}

static bool set_option(Rules *rules, Text entry, ddz_error *error) {
    Text value = entry, name = next_entry(&value, '=');
    for (int option = 0; option < COUNT_OF(OPTIONS); option++) {
        if (!text_is(name, OPTIONS[option].name)) continue;
        for (int at = 0; value.start && OPTIONS[option].values[at]; at++) {
            if (text_is(value, OPTIONS[option].values[at])) {
                *(int *)(void *)((char *)rules + OPTIONS[option].offset) = at;
                return true;
            }
        }
        fail_at(error, "rules", entry, "after = comes one of");
        for (int at = 0; OPTIONS[option].values[at]; at++) {
            fail(error, " ");
            fail(error, OPTIONS[option].values[at]);
        }
        return false;
    }
    return fail_at(error, "rules", entry, "neither an option nor, in first place, a preset");
}

static bool load_rules(const char *spec, Rules *rules, ddz_error *error) {
    Text list = list_of(spec);
    *rules = PRESETS[0].rules;
    for (bool is_first = true; list.start; is_first = false) {
        Text entry = next_entry(&list, ',');
        int preset = 0;
        while (preset < COUNT_OF(PRESETS) && !text_is(entry, PRESETS[preset].name)) preset++;
        if (is_first && preset < COUNT_OF(PRESETS)) *rules = PRESETS[preset].rules;
        else if (!set_option(rules, entry, error)) return false;
    }
    if (rules->fours_as_kickers && rules->triple_kickers == NO_KICKERS && rules->four_kickers == NO_KICKERS)
        return fail(error, "rules: fours_as_kickers needs kickers, but triple_kickers and four_kickers are none");
    const char *fault = rules->auction == POINTS ? "bids of points"
                        : rules->wild_cards      ? "wild cards"
                        : rules->doubling        ? "doubling"
                                                 : NULL;
    if (rules->players == THREE_PLAYERS || !fault) return true;
    fail(error, "rules: players = 2 has no ");
    fail(error, fault);
    return fail(error, ": start from the preset two-player");
}
