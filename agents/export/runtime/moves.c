/* ---- ddz_env/rules/moves.py. Python looks moves up by id; here they are made as needed ---- */

enum { MAX_SHAPES = 64, SINGLE_SHAPE = 0, PAIR_SHAPE = 1 };
/* A "word" is a move without cards: a pass, a bid, a call, a grab or a double. The "host" is the game that
 * the robot is plugged into. */
enum { PASS, MAX_BID = 3, CALL, GRAB, DOUBLE, SUPER_DOUBLE, REDOUBLE, NUM_WORDS };
static const char *const WORDS[NUM_WORDS] = {"pass", "bid 1",  "bid 2",        "bid 3",   "call",
                                             "grab", "double", "super double", "redouble"};

/* A shape is a kind of move, such as a straight of six. Its body has `length` ranks in a row and `width`
 * cards of each, and it may carry kickers. */
typedef struct {
    Ranks ranks; /* the ranks at which a body may start */
    int width, length, kickers, kicker_width, size;
} Shape;

typedef struct {
    Rules rules;
    Shape shapes[MAX_SHAPES]; /* the bomb and the rocket come last */
    int num_shapes;
} Table;

typedef struct {
    Cards cards;    /* the cards as read, with each wild as the rank that it stands for; 0 for a word */
    uint16_t stars; /* four bits for each wild that stands for another rank, holding that rank + 1 */
    int16_t index;  /* the move's index in a host's `allowed`, or -1 */
    int8_t shape, rank;
    uint8_t word;
    bool is_foreign; /* a house move, or a word that stands in for its `counterpart` */
} Move;

/* A full list ignores further moves. So to find only the first move, pass a list with room for one. */
typedef struct {
    Move *moves;
    int count, room;
} Moves;

static Move word_move(int word) {
    Move move = {0, 0, -1, 0, 0, (uint8_t)word, false};
    return move;
}

/* The word that a host may use in place of this one: call and grab swap, as do double and redouble. */
static int counterpart(int word) {
    if (word == CALL || word == GRAB) return word == CALL ? GRAB : CALL;
    return word == DOUBLE ? (int)REDOUBLE : word == REDOUBLE ? (int)DOUBLE : word;
}

static Move body_move(const Table *table, int index, int rank) {
    const Shape *shape = &table->shapes[index];
    Move move = {run_of(rank, shape->length) * (Cards)shape->width, 0, -1, (int8_t)index, (int8_t)rank, 0, false};
    return move;
}

static Moves empty_list(Move *moves, int room) {
    Moves list = {moves, 0, room};
    return list;
}

static bool is_full(const Moves *list) { return list->count == list->room; }

static void add_move(Moves *list, Move move) {
    if (!is_full(list)) list->moves[list->count++] = move;
}

static bool is_bomb(const Table *table, Move move) { return move.cards && move.shape >= table->num_shapes - 2; }

static void add_shape(Table *table, int width, int length, Ranks ranks, int kickers, int kicker_width) {
    Shape shape = {ranks, width, length, kickers, kicker_width, width * length + kickers * kicker_width};
    int carried = width == 3 ? table->rules.triple_kickers : table->rules.four_kickers;
    if (kickers && !may_be_kicker(carried, kicker_width)) return;
    if (shape.size <= LANDLORD_SIZE) table->shapes[table->num_shapes++] = shape;
}

static void add_chains(Table *table, int width, int shortest, int kickers, int kicker_width) {
    for (int length = shortest; length <= ACE + 1; length++)
        add_shape(table, width, length, run_of(0, ACE + 2 - length), kickers * length, kicker_width);
}

/* The shapes are added in the order of Python's action ids. */
static void add_shapes(Table *table) {
    const Ranks suited = run_of(0, TWO + 1), jokers = of_rank(SMALL_JOKER, 1);
    table->num_shapes = 0;
    add_shape(table, 1, 1, ONES, 0, 0);
    add_shape(table, 2, 1, suited, 0, 0);
    add_shape(table, 3, 1, suited, 0, 0);
    add_shape(table, 3, 1, suited, 1, 1);
    add_shape(table, 3, 1, suited, 1, 2);
    add_chains(table, 1, 5, 0, 0);
    add_chains(table, 2, 3, 0, 0);
    add_chains(table, 3, 2, 0, 0);
    add_chains(table, 3, 2, 1, 1);
    add_chains(table, 3, 2, 1, 2);
    add_shape(table, 4, 1, suited, 2, 1);
    add_shape(table, 4, 1, suited, 2, 2);
    if (table->rules.rocket_with_two) {
        add_shape(table, 1, 2, jokers, 2, 1);
        add_shape(table, 1, 2, jokers, 2, 2);
    }
    if (table->rules.shuttles) {
        add_chains(table, 4, 2, 0, 0);
        add_chains(table, 4, 2, 2, 1);
        add_chains(table, 4, 2, 2, 2);
    }
    add_shape(table, 4, 1, suited, 0, 0);
    add_shape(table, 1, 2, jokers, 0, 0);
}

/* Whether the cards of a four with kickers can also be read as a shuttle without kickers, or as a move with a
 * higher body. That other reading then takes precedence. */
static bool reads_otherwise(const Table *table, Move move) {
    const Shape *shape = &table->shapes[move.shape];
    if (shape->width != 4 || !shape->kickers) return false;
    if (shape->length == 1 && has_rocket(move.cards)) /* the rocket with two pairs */
        return table->rules.rocket_with_two && table->rules.four_kickers == BOTH_KICKERS;
    Ranks fours = at_least(move.cards, 4);
    bool is_shuttle = move.cards == 4 * fours && run_starts(fours & run_of(0, ACE + 1), count_cards(fours));
    if (table->rules.shuttles && is_shuttle) return true;
    return (run_starts(fours, shape->length) & shape->ranks & above(move.rank)) != 0;
}

/* The cards of the hand that this body may carry as kickers. */
static Cards spare_for_kickers(const Table *table, Move body, Cards hand) {
    const Shape *shape = &table->shapes[body.shape];
    Ranks ranks = run_of(body.rank, shape->length), beside = (ranks << 4 | ranks >> 4) & run_of(0, ACE + 1);
    Cards spare = hand & ~(15 * ranks);
    if (!table->rules.fours_as_kickers) spare -= at_least(spare, 4);
    /* Three kickers of a rank beside the body would make a longer plane, so at most two are spare. */
    if (shape->width == 3 && shape->kicker_width == 1)
        spare -= (at_least(spare, 3) & beside) + (at_least(spare, 4) & beside);
    return spare;
}

/* The spare cards that are left for the next kicker, after one of this rank. Kickers are chosen in rising
 * order. */
static Cards spare_after(const Table *table, int kicker_width, Cards spare, int rank) {
    bool repeats = kicker_width == 1 ? table->rules.repeated_kickers : table->rules.fours_as_kickers;
    return (spare - of_rank(rank, kicker_width)) & 15 * above(rank - repeats);
}

/* Whether the rules allow this move, which must be a body with all its kickers. */
static bool is_in_table(const Table *table, Move move) {
    bool jokers_are_kickers = has_rocket(move.cards) && move.rank != SMALL_JOKER;
    if (jokers_are_kickers && !table->rules.both_jokers_as_kickers) return false;
    return !table->rules.fours_as_kickers || !reads_otherwise(table, move);
}

/* List every way to add `wanted` more kickers from the `spare` cards, lowest kickers first. */
static void add_kickers(const Table *table, Move move, Cards spare, int wanted, Moves *out) {
    const int width = table->shapes[move.shape].kicker_width;
    if (!wanted) {
        if (is_in_table(table, move)) add_move(out, move);
        return;
    }
    for (Ranks ranks = at_least(spare, width); ranks && !is_full(out); ranks &= ranks - 1) {
        Move longer = move;
        longer.cards += of_rank(lowest(ranks), width);
        add_kickers(table, longer, spare_after(table, width, spare, lowest(ranks)), wanted - 1, out);
    }
}

/* The hand's moves of one shape, whose bodies start at one of `starts`. */
static void add_moves_of(const Table *table, int index, Cards hand, Ranks starts, Moves *out) {
    const Shape *shape = &table->shapes[index];
    starts &= run_starts(at_least(hand, shape->width), shape->length) & shape->ranks;
    for (; starts; starts &= starts - 1) {
        Move body = body_move(table, index, lowest(starts));
        if (!shape->kickers) add_move(out, body);
        else add_kickers(table, body, spare_for_kickers(table, body, hand), shape->kickers, out);
    }
}

/* The move that these cards are, if any. */
static bool find_move(const Table *table, Cards cards, Move *move) {
    Moves found = empty_list(move, 1);
    int size = count_cards(cards);
    for (int index = 0; index < table->num_shapes && !found.count; index++)
        if (table->shapes[index].size == size) add_moves_of(table, index, cards, ONES, &found);
    return found.count > 0;
}

/* Returns less than 0 if the first move has the lower action id. Each must be a move of cards or the pass. */
static int compare_ids(Move first, Move second) {
    if (!first.cards || !second.cards) return !second.cards - !first.cards;
    if (first.shape != second.shape) return first.shape - second.shape;
    if (first.rank != second.rank) return first.rank - second.rank;
    if (first.cards == second.cards) return 0;
    int rank = lowest(first.cards ^ second.cards);
    return copies(second.cards, rank) - copies(first.cards, rank);
}
