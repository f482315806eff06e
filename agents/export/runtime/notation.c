/* ---- ddz_env/rules/notation.py: cards and words as people type them ---- */

enum { MAX_LETTERS = 1000, BIG_NUMBER = 1000 };
#define GAPS " _-" /* between the parts of a word */

/* Text in capitals, without full-width forms or surrounding space. */
typedef struct {
    char bytes[4 * MAX_LETTERS];
    Text text;
} Typed;

/* Any white space becomes a plain space, and a full-width form becomes ASCII. Suit symbols, invisible marks
 * and the Chinese list comma become commas, which separate cards. */
static Letter folded(Letter letter) {
    bool is_suit = letter >= 0x2660 && letter <= 0x2667;
    bool is_invisible = letter == 0xFE0E || letter == 0xFE0F || letter == 0xFEFF;
    if (is_suit || is_invisible || letter == 0x3001 || letter == 0xFF64) return ',';
    if (letter >= 0xFF01 && letter <= 0xFF5E) return letter - 0xFF01 + '!';
    return is_space(letter) ? ' ' : letter;
}

static bool normalise(Text text, Typed *typed, const char *field, ddz_error *error) {
    char *end = typed->bytes;
    Text rest = text;
    typed->text.start = typed->text.end = end;
    for (int letters = 0; !is_empty(rest); letters++) {
        const char *bytes = rest.start;
        Letter letter = folded(next_letter(&rest));
        if (letter == NOT_UTF8) return fail_at(error, field, text, "the text must be UTF-8");
        if (letters == MAX_LETTERS) return fail_at(error, field, text, "longer than 1,000 characters");
        if (letter < 0x80) *end++ = upper((char)letter);
        else while (bytes < rest.start) *end++ = *bytes++;
        if (letter != ' ') typed->text.end = end;
    }
    skip(&typed->text, " ");
    return true;
}

static bool is_comma(Letter letter) {
    return letter == ',' || letter == ';' || letter == 0xFF0C || letter == 0xFF1B || letter == 0x3001;
}

/* Take the next entry off a list. Entries end at a comma or a semicolon, in its Western or Chinese form, or
 * with their line. An empty line is no entry. */
static Text next_typed_entry(Text *list) {
    skip_spaces(list);
    Text entry = *list;
    while (!is_empty(*list)) {
        entry.end = list->start;
        const Letter letter = next_letter(list);
        if (is_comma(letter)) return entry;
        if (letter != '\n' && letter != '\r') continue;
        skip_spaces(list);
        Text rest = *list;
        if (is_empty(rest)) list->start = NULL;
        else if (is_comma(next_letter(&rest))) *list = rest;
        return entry;
    }
    entry.end = list->end;
    list->start = NULL;
    return entry;
}

/* Remove a leading number and return it, capped at BIG_NUMBER. Returns NOBODY if there is none. */
static int take_number(Text *text) {
    int number = NOBODY;
    for (; !is_empty(*text) && *text->start >= '0' && *text->start <= '9'; text->start++)
        number = smaller(10 * larger(number, 0) + *text->start - '0', BIG_NUMBER);
    return number;
}

static int number_in(Text words) {
    int number = take_number(&words);
    return is_empty(words) ? number : (int)NOBODY;
}

/* The number in normalised text such as BID 3, or 3 and the Chinese for "points". Else NOBODY. */
static int typed_bid(Text words) {
    if (take(&words, "BID")) {
        skip(&words, " ");
        return number_in(words);
    }
    take(&words, ZH_JIAO);
    skip(&words, " ");
    int bid = take(&words, ZH_YI)                             ? 1
              : take(&words, ZH_ER) || take(&words, ZH_LIANG) ? 2
              : take(&words, ZH_SAN)                          ? 3
                                                              : take_number(&words);
    skip(&words, " ");
    return equals(words, ZH_FEN) ? bid : (int)NOBODY;
}

static bool equals_without_gaps(Text words, const char *word) {
    for (skip(&words, GAPS); *word && !is_empty(words) && *words.start == *word; word++) {
        words.start++;
        skip(&words, GAPS);
    }
    return !*word && is_empty(words);
}

/* The pass, bid, call or double that this normalised text spells, or else NOBODY. */
static int typed_word(Text words) {
    static const char *const passes[] = {
        "",     "PASS",        ZH_BU ZH_CHU,   ZH_BU ZH_YAO,        ZH_YAO ZH_BU ZH_QI,
        ZH_GUO, ZH_BU ZH_JIAO, ZH_BU ZH_QIANG, ZH_BU ZH_JIA ZH_BEI, ZH_BU ZH_JIA,
        "P"};
    static const char *const spellings[NUM_WORDS - CALL][3] = {
        {"CALL", ZH_JIAO ZH_DIZHU, ZH_JIAO},
        {"GRAB", ZH_QIANG ZH_DIZHU, ZH_QIANG},
        {"DOUBLE", ZH_JIA ZH_BEI, NULL},
        {"SUPERDOUBLE", ZH_CHAOJI ZH_JIA ZH_BEI, NULL},
        {"REDOUBLE", ZH_ZAI ZH_JIA ZH_BEI, NULL}};
    for (int at = 0; at < COUNT_OF(passes); at++)
        if (equals(words, passes[at])) return PASS;
    for (int word = CALL; word < NUM_WORDS; word++)
        for (int at = 0; at < COUNT_OF(spellings[0]) && spellings[word - CALL][at]; at++)
            if (equals_without_gaps(words, spellings[word - CALL][at])) return word;
    int bid = typed_bid(words);
    return bid >= 1 && bid <= MAX_BID ? bid : (int)NOBODY;
}
