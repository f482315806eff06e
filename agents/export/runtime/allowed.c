/* ---- ddz_env/game/candidates.py and logs.py: what a host allows, from its list or from its check ---- */

enum { MAX_ENTRIES = 20000 };

/* The bids, calls and doubles that a host allows, with the pass. */
typedef struct {
    int set;                /* a bit for each allowed word */
    int indices[NUM_WORDS]; /* for each word, the index of its first entry in `allowed` */
} Words;

/* The entries of `allowed` that are still to be read. */
typedef struct {
    Text rest;
    bool by_spaces;
    int taken;
} Entries;

static bool is_named_word(Text entry) {
    Typed typed;
    return normalise(entry, &typed, "", NULL) && typed_word(typed.text) > PASS;
}

/* Whether text names nothing but cards, which one move could hold. */
static bool is_all_cards(Text text) {
    Typed typed;
    Cards cards = 0;
    int last;
    bool has_stars = false;
    if (!normalise(text, &typed, "", NULL)) return false;
    for (char *at = typed.bytes; at < typed.text.end; at++)
        if (*at == '*') *at = ' ', has_stars = true;
    return !add_typed_cards(&typed, &cards, &last) && (has_stars || holds(DECK, cards));
}

/* Without commas or line ends, spaces separate the entries. Such a list is refused if it could also be one
 * move. */
static bool open_entries(Text list, Entries *entries, ddz_error *error) {
    Text rest = list;
    const Text first = next_typed_entry(&rest);
    entries->rest = list;
    entries->taken = 0;
    entries->by_spaces = !rest.start && count_tokens(first) > 1 && !is_named_word(first);
    return !entries->by_spaces || !is_all_cards(first) ||
           fail_at(error, "allowed", first, "it may be one move or several: use commas between moves, and no spaces");
}

static bool next_allowed(Entries *entries, Text *entry, ddz_error *error) {
    *entry = entries->by_spaces ? next_spaced(&entries->rest) : next_typed_entry(&entries->rest);
    if (entries->by_spaces && entries->rest.start && (text_is(*entry, "super") || text_is(*entry, "bid")))
        entry->end = next_spaced(&entries->rest).end;
    if (++entries->taken > MAX_ENTRIES) return fail(error, "allowed: it may have 20,000 entries at most");
    if (entries->rest.start || !is_blank(*entry)) return true;
    return fail(error, "allowed: the last entry is empty: write pass, or remove the stray comma");
}

/* Read the entries as bids, calls and doubles. If `may_be_cards` is set and no entry spells out one of those,
 * the entries are cards and `words` stays empty. So a landlord's 2 or 3 is a card, not a bid. */
static bool read_allowed_words(Entries entries, bool may_be_cards, Words *words, ddz_error *error) {
    Text entry;
    for (Entries ahead = entries; may_be_cards && ahead.rest.start; may_be_cards = !is_named_word(entry))
        if (!next_allowed(&ahead, &entry, error)) return false;
    while (!may_be_cards && entries.rest.start) {
        int word = PASS;
        if (!next_allowed(&entries, &entry, error)) return false;
        if (!is_empty(entry) && !parse_word(entry, &word, "allowed", error)) return false;
        if (word == UNKNOWN_WORD) return fail_at(error, "allowed", entry, "list what may be said");
        if (!is_in(word, words->set)) words->indices[word] = entries.taken - 1;
        words->set |= 1 << word;
    }
    return true;
}

/* Make the allowed words the legal moves, sorted by the built-in word that stands for each. */
static void list_allowed_words(View *view, const Words *words) {
    view->legal.count = 0;
    for (int weighed = 0; weighed < NUM_WORDS; weighed++) {
        for (int word = 0; word < NUM_WORDS; word++) {
            if (!is_in(word, words->set) || stand_in_word(view, word, words->set) != weighed) continue;
            Move move = word_move(weighed);
            move.is_foreign = word != weighed;
            move.index = (int16_t)words->indices[word];
            add_move(&view->legal, move);
        }
    }
}

static bool list_allowed_cards(View *view, Entries entries, ddz_error *error) {
    while (entries.rest.start) {
        Text entry;
        if (!next_allowed(&entries, &entry, error) || !allow(view, entry, entries.taken - 1, error)) return false;
    }
    return true;
}

/* List the pass, each move that the hand holds under any rule set, the whole hand, and then the bids, calls
 * and doubles. */
static void list_candidates(View *view, bool may_play, bool may_say_words) {
    Moves *out = &view->legal, cards = empty_list(out->moves + 1, out->room - 1 - NUM_WORDS);
    Table widest;
    bool has_whole_hand = false;
    widest.rules = PRESETS[0].rules;
    widest.rules.both_jokers_as_kickers = widest.rules.shuttles = widest.rules.fours_as_kickers = true;
    add_shapes(&widest);
    if (may_play && view->known.wild) list_readings(&widest, view->hand, view->known.wild, word_move(PASS), &cards);
    else if (may_play) list_card_moves(&widest, view->hand, word_move(PASS), &cards);
    for (int at = 0; at < cards.count; at++)
        has_whole_hand |= spent_cards(cards.moves[at], view->known.wild) == view->hand;
    out->moves[0] = word_move(PASS);
    out->count = 1 + cards.count;
    if (may_play && !has_whole_hand) {
        Move whole = word_move(PASS);
        whole.cards = view->hand;
        add_move(out, whole);
    }
    for (int word = 1; may_say_words && word < NUM_WORDS; word++) add_move(out, word_move(word));
}

/* Call this after `list_candidates`. It keeps, in the same array, only the moves that `can_play` accepts.
 * Once the check accepts any cards it is not asked about bids, since the card play has begun. */
static bool keep_accepted(View *view, const ddz_position *position, Words *words, ddz_error *error) {
    const int offered = view->legal.count;
    bool accepts_cards = false;
    view->legal.count = 0;
    for (int at = 0; at < offered && (!accepts_cards || view->legal.moves[at].cards); at++) {
        const Move move = view->legal.moves[at];
        char text[DDZ_MOVE_SIZE];
        format_move(move, text);
        if (!position->can_play(text, position->context)) continue;
        if (move.cards) accepts_cards = true;
        else words->set |= 1 << move.word, words->indices[move.word] = NOBODY;
        if (move.word == PASS && !allow(view, text_of(text), NOBODY, error)) return false;
    }
    return accepts_cards || words->set ||
           fail(error, "allowed: your check accepts none of the moves that it was offered, not even pass");
}
