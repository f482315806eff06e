/* ---- ddz_env/game/views.py: what the seat to act knows, which includes no hidden card ---- */

typedef struct {
    Table table;
    Public known;
    Cards hand;
    Moves legal;
    bool is_hosted; /* the host says what is legal, and its log is trusted */
} View;

/* The index of this word among the legal moves, or of the nearest lower word, or else 0. */
static int nearest_word(const View *view, int word) {
    int at = view->legal.count - 1;
    while (at > 0 && view->legal.moves[at].word > word) at--;
    return at;
}
