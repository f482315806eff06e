/* ---- `card_names` of ddz_env/rules/notation.py: parses typed cards, and refuses ambiguous text ---- */

#define SUITS "SHDC"
#define TOO_MANY_COPIES "more copies than the deck has"

static int rank_named(char name) {
    if (name >= '3' && name <= '9') return name - '3';
    for (int rank = '9' - '3' + 1; rank < NUM_RANKS; rank++)
        if (RANKS[rank] == name) return rank;
    return NOBODY;
}

/* Remove the first card from a token that is not empty. Returns its rank, or NOBODY if it is not a card. */
static int take_rank(Text *token) {
    if (take(token, "10")) return rank_named('T');
    char name = *token->start++;
    return rank_named(name == '0' ? 'T' : name == 'X' ? 'B' : name == 'D' ? 'R' : name);
}

/* Remove and return the next token, which ends at any of `separators`. It is empty if none is left. */
static Text next_token(Text *text, const char *separators) {
    skip(text, separators);
    Text token = *text;
    while (!is_empty(*text) && !is_among(*text->start, separators)) text->start++;
    token.end = text->start;
    return token;
}

static Text next_card_token(Text *text) { return next_token(text, " ,-"); }

/* Remove the first of these words that the text begins with. A * in a word matches any GAPS and then
 * JOKER. */
static bool take_joker_word(Text *text, const char *const *words) {
    for (; *words; words++) {
        Text rest = *text;
        const char *word = *words;
        while (*word && *word != '*' && !is_empty(rest) && *rest.start == *word) rest.start++, word++;
        if (*word == '*') skip(&rest, GAPS);
        if (!*word || (*word == '*' && take(&rest, "JOKER"))) {
            *text = rest;
            return true;
        }
    }
    return false;
}

/* Replace each name of a joker by B or R, in place. No name is shorter than its replacement. */
static void respell_jokers(Typed *typed) {
    static const struct {
        const char *letters, *words[8];
    } jokers[] = {
        {" B R ", {ZH_WANG ZH_ZHA, ZH_HUOJIAN, ZH_SHUANG ZH_WANG, ZH_DA ZH_XIAO ZH_WANG, ZH_XIAO ZH_DA ZH_WANG}},
        {" B ", {ZH_XIAO ZH_WANG, ZH_XIAO ZH_GUI, "(BWJ)", "SMALL*", "LITTLE*", "BLACK*"}},
        {" R ", {ZH_DA ZH_WANG, ZH_DA ZH_GUI, "(CJ)", "BIG*", "RED*"}}};
    for (int kind = 0; kind < COUNT_OF(jokers); kind++) {
        for (Text rest = typed->text; !is_empty(rest);) {
            char *at = typed->bytes + (rest.start - typed->bytes);
            const char *letters = jokers[kind].letters;
            if (!take_joker_word(&rest, jokers[kind].words)) rest.start++;
            else while (at < rest.start) *at++ = *letters ? *letters++ : ' ';
        }
    }
}

/* If the token repeats one card, return its rank and set `count` to its copies. Otherwise return NOBODY. */
static int repeated_rank(Text token, int *count) {
    int rank = is_empty(token) ? (int)NOBODY : take_rank(&token);
    for (*count = 1; !is_empty(token); ++*count)
        if (take_rank(&token) != rank) return NOBODY;
    return rank;
}

/* Whether the text has something that looks like a range, such as 3-7 or 33-55. */
static bool has_range(Text words) {
    while (!is_empty(words)) {
        Text word = next_token(&words, " ,");
        int first_count, first = repeated_rank(next_token(&word, "-"), &first_count);
        int last_count, last = repeated_rank(next_token(&word, "-"), &last_count);
        bool are_ends = first != NOBODY && last != NOBODY && first_count == last_count;
        if (are_ends && is_empty(next_token(&word, "-")) && larger(first - last, last - first) > 1) return true;
    }
    return false;
}

/* What is left of a token such as S3 or 10H without its suit. Any other token stays whole. */
static Text without_suit(Text token) {
    Text rank = token;
    if (token.end - token.start < 2) return token;
    if (is_among(*token.start, SUITS)) rank.start++;
    else if (is_among(token.end[-1], SUITS)) rank.end--;
    bool is_rank = equals(rank, "10") || (rank.end - rank.start == 1 && is_among(*rank.start, "023456789TJQKA"));
    return is_rank && rank.end - rank.start < token.end - token.start ? rank : token;
}

/* Counts of the kinds of token in a text. They decide whether its letters are suits or jokers. */
typedef struct {
    int suited, unsuited, small_jokers, big_jokers; /* the jokers as RLCard has them: BJ and RJ */
    Text last_suited;
} Census;

static Census census_of(Text words) {
    Census census = {0, 0, 0, 0, {NULL, NULL}};
    for (Text token = next_card_token(&words); !is_empty(token); token = next_card_token(&words)) {
        Text rank = without_suit(token);
        if (rank.start != token.start || rank.end != token.end) census.suited++, census.last_suited = token;
        else if (equals(token, "BJ")) census.small_jokers++;
        else if (equals(token, "RJ")) census.big_jokers++;
        else census.unsuited += token.end - token.start > 1 || !is_among(*token.start, "BRXD");
    }
    return census;
}

/* The next two functions return why the text is refused, or NULL. `last` becomes the rank of the last card,
 * if there is one. A rank may have eight copies here, since wilds may stand for four. */
static const char *add_ranks(Text token, Cards *cards, int *last) {
    if (equals(token, "20") || equals(token, "30")) return "20 and 30 may be DouZero's jokers: write B, R or T";
    while (!is_empty(token)) {
        char name = *token.start;
        int rank = *last = take_rank(&token);
        if (name == '*') return "a star belongs only in a move under rules with wild cards";
        if (rank == NOBODY && name == '1') return "1 may be an ace or half a ten: write A or 10";
        if (rank == NOBODY && is_among(name, SUITS))
            return "the cards are 3456789TJQKA2BR; letters are suits only if every card has one";
        if (rank == NOBODY) return "the cards are 3456789TJQKA2BR";
        if (copies(*cards, rank) == 8) return TOO_MANY_COPIES;
        *cards += of_rank(rank, 1);
    }
    return NULL;
}

static const char *add_typed_cards(Typed *typed, Cards *cards, int *last) {
    respell_jokers(typed);
    Text words = typed->text;
    if (contains(words, "JOKER") || contains(words, ZH_WANG))
        return "which joker is meant? B is the small joker and R the big one";
    if (has_range(words)) return "it may be a range or just its ends: write every card";

    /* If BJ is present and no other card has a suit, CJ is the big joker and SJ is ambiguous. */
    const Census census = census_of(words);
    bool may_be_joker = census.small_jokers && !census.big_jokers && census.suited == 1;
    if (may_be_joker && equals(census.last_suited, "SJ"))
        return "SJ and BJ may be both jokers, or a jack and a joker: write B R or J B";
    /* Letters are suits only where two or more tokens all have one, so DouZero's 2D is a 2 and a joker. */
    bool has_suits = !census.unsuited && census.suited + census.small_jokers + census.big_jokers >= 2;
    for (Text token = next_card_token(&words); !is_empty(token); token = next_card_token(&words)) {
        if (equals(token, "BJ")) token = text_of("B");
        else if (equals(token, "RJ") || (may_be_joker && equals(token, "CJ"))) token = text_of("R");
        const char *cause = add_ranks(has_suits ? without_suit(token) : token, cards, last);
        if (cause) return cause;
    }
    return NULL;
}

static bool is_rlcard_joker(Text text) {
    return text.end - text.start == 2 && upper(text.start[1]) == 'J' && is_among(upper(text.start[0]), "BR");
}

/* The fast path, for text as programs send it, with one letter for each card. */
static bool parse_plain_cards(Text text, Cards *cards) {
    *cards = 0;
    for (const char *at = text.start; at < text.end; at++) {
        int rank = rank_named(*at);
        if (rank == NOBODY || !join_cards(cards, of_rank(rank, 1))) return false;
    }
    return !is_rlcard_joker(text);
}

/* Within a longer token, BJ or RJ is always a joker and a jack, since cards may come in any order. Python
 * refuses some such tokens as ambiguous. */
static bool parse_cards(Text text, Cards *cards, const char *field, ddz_error *error) {
    Typed typed;
    int last;
    if (parse_plain_cards(text, cards)) return true;
    *cards = 0;
    if (!normalise(text, &typed, field, error)) return false;
    const char *cause = add_typed_cards(&typed, cards, &last);
    if (!cause && !holds(DECK, *cards)) cause = TOO_MANY_COPIES;
    return !cause || fail_at(error, field, text, cause);
}
