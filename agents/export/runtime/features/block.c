/* ---- ddz_agents/features/block.py: what a block of features reads, and the functions that fill it ---- */

/* What the planner found for one hand. */
typedef struct {
    Cards cards; /* without wilds */
    Plan shortest;
    Outlook safest; /* only in a layout with the risks */
} Plans;

/* One position, and the work that all its rows share. */
typedef struct {
    const View *view;      /* a game for two is shown as a game for three */
    const View *true_view; /* a game for two is shown as it is */
    View of_three;         /* storage for `view`, in a game for two */
    Splits splits;         /* `splits.wild` is 0 if the layout treats wilds as ordinary cards */
    Cards unseen;          /* without the cards of `splits.wild` */
    Plans before, after;   /* of the whole hand, and of what the move that is being encoded leaves */
    int lowest_passed[SEATS][3]; /* from `find_lowest_passed` */
    Risks risks[SEATS];    /* from `estimate_all_risks`; only in a layout with risks, or for two players */
} Encoder;

/* Each function is given a row of zeros that starts at the block's first column. `put_state` is NULL if the
 * block has no state columns, and `put_move` if it has no move columns. */
typedef struct {
    int state_columns, move_columns;
    void (*put_state)(Feature *row, const Encoder *encoder);
    void (*put_move)(Feature *row, const Encoder *encoder, Move move);
} Block;

typedef struct {
    const char *name;
    int state_columns, move_columns;
    bool has_risks, has_wilds, is_lean;
    const Block *blocks[MAX_BLOCKS + 1]; /* NULL follows the last */
} FeatureSet;
