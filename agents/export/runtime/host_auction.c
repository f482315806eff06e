/* ---- ddz_env/game/host_auction.py: the built-in auction nearest to a host's, at the host's stake ---- */

enum { MAX_STAKE = 8, HIGHEST_STAKE = 64, LONGEST_AUCTION = 1 + MAX_HANDICAP };
/* Sets of words, with a bit for each. */
enum { BIDS = 1 << 1 | 1 << 2 | 1 << MAX_BID, CALLS = 1 << CALL | 1 << GRAB };
enum { DOUBLES = 1 << DOUBLE | 1 << SUPER_DOUBLE | 1 << REDOUBLE, BIDS_AND_CALLS = BIDS | CALLS };

/* A log of bids, calls and doubles. Any entry may be UNKNOWN_WORD. */
typedef struct {
    uint8_t words[DDZ_MAX_TEXT / 2 + 1];
    int count;
} Said;

static bool is_in(int word, int set) { return (set >> word & 1) != 0; }

static bool parse_said(Text list, Said *said, ddz_error *error) {
    for (said->count = 0; list.start; said->count++) {
        int word;
        if (!parse_word(next_typed_entry(&list), &word, "bids", error)) return false;
        said->words[said->count] = (uint8_t)word;
    }
    return true;
}

/* Set `phase` to the phase that the allowed words belong to, or to NOBODY if there is only the pass. */
static bool phase_of(int allowed, int *phase, ddz_error *error) {
    *phase = allowed & DOUBLES ? (int)DOUBLING : allowed & BIDS_AND_CALLS ? (int)BIDDING : (int)NOBODY;
    return !!(allowed & BIDS) + !!(allowed & CALLS) + !!(allowed & DOUBLES) < 2 ||
           fail(error, "allowed: these belong to different auctions or phases: list only this turn's moves");
}

/* Default rules are changed to have the host's kind of auction and doubling. Rules that the host named must
 * already fit. */
static bool fit_rules(Rules *rules, bool is_given, int allowed, const Said *said, ddz_error *error) {
    int heard = allowed;
    for (int at = 0; !is_given && at < said->count; at++) heard |= 1 << said->words[at];
    const int in_auction = (allowed & BIDS_AND_CALLS ? allowed : heard) & BIDS_AND_CALLS;
    const int auction = !in_auction ? rules->auction : in_auction & CALLS ? (int)CALL_AND_GRAB : (int)POINTS;
    const int doubling = is_in(REDOUBLE, heard) ? FARMERS_FIRST : TOGETHER;
    const char *lacking = NULL;
    if (is_in(SUPER_DOUBLE, heard) && !rules->super_double) rules->super_double = true, lacking = "super_double=true";
    if ((heard & DOUBLES) && !rules->doubling)
        rules->doubling = doubling, lacking = doubling == TOGETHER ? "doubling=together" : "doubling=farmers_first";
    if (auction != rules->auction)
        rules->auction = auction, lacking = auction == POINTS ? "auction=points" : "auction=call_and_grab";
    if (!is_given || !lacking) return true;
    fail(error, "rules: they lack a word that is allowed");
    if (rules->players == TWO_PLAYERS) return false;
    fail(error, ": add ");
    fail(error, lacking);
    return fail(error, ", or name no rules");
}

/* The built-in word that stands for an allowed one: a grab before any call is a call, and so on. */
static int stand_in_word(const View *view, int word, int allowed) {
    const int other = counterpart(word);
    return !is_in(other, allowed) && may_say(&view->table.rules, &view->known, other) ? other : word;
}

/* Returns the stake. `end` becomes the number of turns up to and including the one that set it. */
static int stake_set_by(const Said *said, int *end) {
    int stake = *end = 0;
    for (int at = 0; at < said->count; at++) {
        const int word = said->words[at];
        if (is_in(word, CALLS)) stake = smaller(larger(2 * stake, 1), HIGHEST_STAKE), *end = at + 1;
        else if (is_in(word, BIDS) && word >= stake) stake = word, *end = at + 1;
    }
    return stake;
}

/* The shortest auction that reaches this stake, for a host that gives no log. */
static void words_for(const Rules *rules, int stake, int handicap, Said *said) {
    said->count = 0;
    if (stake && rules->auction == POINTS) said->words[said->count++] = (uint8_t)smaller(stake, MAX_BID);
    while (stake && rules->auction != POINTS && (handicap ? said->count < handicap : stake >> said->count != 0))
        said->words[said->count++] = CALL;
}

static int nearest_auction_word(const Rules *rules, int standing, int word, int highest_bid) {
    if (!is_in(word, BIDS_AND_CALLS)) return PASS;
    if (rules->auction == CALL_AND_GRAB) return standing ? GRAB : CALL;
    const int bid = smaller(is_in(word, BIDS) ? word : standing + 1, highest_bid);
    return bid > standing ? bid : (int)PASS;
}

/* Replay as many of the last turns before `end` as the built-in auction has room for. Returns the number of
 * earlier turns that were left out. */
static int nearest_auction(const Rules *rules, Public *known, const Said *said, int end, bool is_over) {
    for (int start = larger(end - LONGEST_AUCTION, 0);; start++) {
        int at = start, secrets[SEATS] = {0};
        open_bidding(known);
        seat_the_players(rules, known);
        for (; at < end && known->phase == BIDDING; at++)
            say(rules, known, secrets, nearest_auction_word(rules, known->bid, said->words[at], MAX_BID - !is_over));
        if (at == end && (is_over || known->phase == BIDDING)) return start;
    }
}

/* Replay the auction to its end, and remove its turns from `said`, which keeps those of the doubling. */
static void finish_auction(const Rules *rules, Public *known, Said *said) {
    int end, kept = 0, secrets[SEATS] = {0};
    stake_set_by(said, &end);
    const int start = nearest_auction(rules, known, said, end, true), players = players_in(known);
    if (!known->bid) { /* nobody bid, so the first to speak counts as the landlord */
        while (end < smaller(said->count, players) && !is_in(said->words[end], DOUBLES)) known->bids[end++] = PASS;
        close_auction(rules, known, 0, 1);
    }
    for (; known->phase == BIDDING; end += end < said->count && !is_in(said->words[end], DOUBLES))
        say(rules, known, secrets, PASS);
    for (int seat = 0; seat < smaller(end - start, players); seat++)
        if (said->words[start + seat] == UNKNOWN_WORD) known->bids[seat] = NOBODY;
    for (; end < said->count; end++)
        if (!is_in(said->words[end], BIDS_AND_CALLS)) said->words[kept++] = said->words[end];
    said->count = kept;
}

/* Record the host's auction without checking it against the rules. `stake` is NOBODY if the host gave none,
 * and `handicap` is 0 if it gave none. `said` is left with the words of the doubling. */
static bool auction_on_trust(View *view, Said *said, int phase, int stake, int handicap, ddz_error *error) {
    const Rules *rules = &view->table.rules;
    Public *known = &view->known;
    int end, calls = 0;
    if (handicap && !is_handicap(known, handicap, error)) return false;
    if (stake == NOBODY && !said->count && handicap && (handicap > 1 || phase != BIDDING)) stake = 1 << (handicap - 1);
    if (stake == NOBODY) stake = stake_set_by(said, &end);
    stake = larger(stake, phase != BIDDING);
    if (!said->count && phase != PLAYING) words_for(rules, stake, handicap, said);
    const bool tells_handicap = has_two_players(known) && (said->count || phase == BIDDING);
    for (int at = 0; at < said->count; at++) calls += is_in(said->words[at], CALLS);
    if (phase == BIDDING) {
        nearest_auction(rules, known, said, said->count, false);
        if (stake && !known->bid) {
            words_for(rules, stake, handicap, said);
            nearest_auction(rules, known, said, said->count, false);
        }
        said->count = 0;
        /* Above 4, only a stake of 8 has a feature column. With any other, the network would see no stake. */
        if (stake > MAX_STAKE / 2) stake = MAX_STAKE;
    } else {
        finish_auction(rules, known, said);
    }
    if (!handicap && tells_handicap) handicap = smaller(larger(calls, 1), MAX_HANDICAP);
    if (!take_handicap(known, handicap, error)) return false;
    known->phase = phase;
    known->bid = stake;
    return true;
}

/* Call this after `auction_on_trust`. The player to act sits `place` seats after the landlord; NOBODY means
 * that its seat is not known. */
static bool doubling_on_trust(View *view, const Said *said, int place, int held, Cards bottom, ddz_error *error) {
    const Rules *rules = &view->table.rules;
    Public *known = &view->known;
    bool is_shown = known->phase == PLAYING;
    int revealed = rules->doubling ? smaller(said->count, SEATS) : 0;
    if (known->phase == PLAYING) known->turn = known->landlord;
    if (known->phase == DOUBLING) {
        const bool is_landlord = held == LANDLORD_SIZE || (rules->bottom_after_doubling && said->count >= 2);
        if (place == NOBODY) place = is_landlord ? 0 : said->count ? 2 : 1;
        known->turn = seat_after(known->landlord, place);
        is_shown = place ? bottom || !rules->bottom_after_doubling : held == LANDLORD_SIZE;
        revealed = rules->doubling == FARMERS_FIRST && !place ? smaller(revealed, 2) : 0;
    }
    if (bottom && !is_shown) return fail(error, "bottom: nobody has seen it yet");
    known->bottom = bottom;
    if (is_shown) known->cards_left[known->landlord] += BOTTOM_SIZE;
    for (int at = 0; at < revealed; at++) {
        const int word = said->words[said->count - revealed + at];
        known->doubles[seat_after(known->landlord, at + 1)] = word == UNKNOWN_WORD ? 0 : factor_of(word);
    }
    return true;
}
