/* ---- ddz_env/kernel/wilds.py: a move holds its reading, the ordinary move that its cards stand for ---- */

/* `wild` is one card of the wild rank, or none. The "stars" of a move are the cards that its wilds stand for:
 * in 5555* they are one 5. A wild that is played at its own rank does not count as a star. */

enum { WILDS = 4 };
enum { SOFT_BOMB = 1, HARD_BOMB, WILD_BOMB, ROCKET }; /* the classes of bombs. Any other move has 0 */

static Cards naturals(Cards cards, Cards wild) { return cards & ~(15 * wild); }
static int count_wilds(Cards cards, Cards wild) { return count_cards(cards & 15 * wild); }

/* The cards of the reading that wilds must stand for, if the hand uses its natural cards first. */
static Cards fewest_stars(Cards reading, Cards hand, Cards wild) { return naturals(without(reading, hand), wild); }

static Cards stars_of(Move move) {
    Cards stars = 0;
    for (int rest = move.stars; rest; rest >>= 4) stars += of_rank((rest & 15) - 1, 1);
    return stars;
}

/* Return the move with these stars, of which there may be at most WILDS. */
static Move with_stars(Move move, Cards stars) {
    for (move.stars = 0; stars; stars -= of_rank(lowest(stars), 1))
        move.stars = (uint16_t)(move.stars << 4 | (lowest(stars) + 1));
    return move;
}

/* The cards that leave the hand, with each wild at its own rank. */
static Cards spent_cards(Move move, Cards wild) {
    for (int rest = move.stars; rest; rest >>= 4) move.cards += wild - of_rank((rest & 15) - 1, 1);
    return move.cards;
}

/* Why wilds may not stand for these cards of the reading, or NULL if they may. */
static const char *why_no_reading(const Table *table, Move move, Cards stars, Cards wild) {
    if (stars & JOKERS) return "a wild cannot stand for a joker";
    if (count_cards(stars) + count_wilds(move.cards, wild) > WILDS) return "it needs more than the 4 wilds";
    Cards body = naturals(body_move(table, move.shape, move.rank).cards, wild);
    if (body && !without(body, stars)) return "a body of wilds alone keeps their own rank";
    Ranks plain = at_least(naturals(move.cards - stars, wild), 1);
    bool is_four_of_a_rank = count_cards(move.cards) == 4 && !(plain & (plain - 1)) && !(plain & JOKERS);
    return is_four_of_a_rank && !is_bomb(table, move) ? "four cards that can be a bomb are only a bomb" : NULL;
}

/* Without wilds, every bomb but the rocket is hard. */
static int bomb_class(const Table *table, Move move, Cards wild) {
    if (!is_bomb(table, move)) return 0;
    return move.cards == JOKERS ? ROCKET : move.cards == 4 * wild ? WILD_BOMB : move.stars ? SOFT_BOMB : HARD_BOMB;
}

/* Whether a move of cards may be played on `trick`. */
static bool outclasses(const Table *table, Move move, Move trick, Cards wild) {
    if (!trick.cards) return true;
    int own_class = bomb_class(table, move, wild), trick_class = bomb_class(table, trick, wild);
    if (own_class != trick_class) return own_class > trick_class;
    return move.shape == trick.shape && move.rank > trick.rank;
}

/* What is needed while one hand's readings are listed. */
typedef struct {
    const Table *table;
    Cards plain, wild;
    int wilds, first_with_body;
    Moves *out;
} Lister;

static bool has_enough_wilds(const Lister *lister, Cards reading) {
    return count_cards(without(reading, lister->plain)) <= lister->wilds;
}

/* If several readings have the same shape and rank, and spend the same cards, only the first is listed. */
static void add_reading(const Lister *lister, Move move) {
    const Cards lacking = without(move.cards, lister->plain), stars = naturals(lacking, lister->wild);
    if (!is_in_table(lister->table, move) || why_no_reading(lister->table, move, stars, lister->wild)) return;
    for (int at = lister->out->count - 1; lacking && at >= lister->first_with_body; at--) {
        Cards other = lister->out->moves[at].cards;
        if (other - without(other, lister->plain) == move.cards - lacking) return;
    }
    add_move(lister->out, with_stars(move, stars));
}

/* Like `add_kickers`, but wilds may stand for the kickers. */
static void add_kickers_with_wilds(const Lister *lister, Move move, Cards spare, int wanted) {
    const int width = lister->table->shapes[move.shape].kicker_width;
    if (!wanted) add_reading(lister, move);
    for (Ranks ranks = wanted ? at_least(spare, width) : 0; ranks && !is_full(lister->out); ranks &= ranks - 1) {
        Move longer = move;
        longer.cards += of_rank(lowest(ranks), width);
        if (has_enough_wilds(lister, longer.cards))
            add_kickers_with_wilds(lister, longer, spare_after(lister->table, width, spare, lowest(ranks)), wanted - 1);
    }
}

/* The hand's readings of one shape that may be played on `trick`. */
static void add_readings_of(const Table *table, int index, Cards hand, Cards wild, Move trick, Moves *out) {
    const Shape *shape = &table->shapes[index];
    Lister lister = {table, naturals(hand, wild), wild, count_wilds(hand, wild), 0, out};
    for (Ranks starts = shape->size <= count_cards(hand) ? shape->ranks : 0; starts; starts &= starts - 1) {
        Move body = body_move(table, index, lowest(starts));
        if (!has_enough_wilds(&lister, body.cards)) continue;
        if (!outclasses(table, with_stars(body, fewest_stars(body.cards, hand, wild)), trick, wild)) continue;
        lister.first_with_body = out->count;
        add_kickers_with_wilds(&lister, body, spare_for_kickers(table, body, DECK), shape->kickers);
    }
}

/* Like `list_card_moves`, but under rules with wilds. */
static void list_readings(const Table *table, Cards hand, Cards wild, Move trick, Moves *out) {
    out->count = 0;
    if (trick.cards) add_move(out, word_move(PASS));
    for (int index = 0; index < table->num_shapes; index++)
        if (!trick.cards || index == trick.shape || index >= table->num_shapes - 2)
            add_readings_of(table, index, hand, wild, trick, out);
}

/* The ways to play all of these cards as one move. */
static void list_whole_readings(const Table *table, Cards cards, Cards wild, Moves *out) {
    out->count = 0;
    for (int index = 0; index < table->num_shapes; index++)
        if (table->shapes[index].size == count_cards(cards))
            add_readings_of(table, index, cards, wild, word_move(PASS), out);
}
