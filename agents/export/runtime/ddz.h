/* A Dou Dizhu robot in C99, which also compiles as C++. MIT licence.
 *
 * It allocates nothing and keeps no state, so any number of threads may share one robot.
 * A call needs up to 256 KB of stack.
 */
#ifndef DDZ_H
#define DDZ_H

#include <stddef.h>
#include <stdint.h>

#ifndef DDZ_API /* for a Windows DLL, define it as __declspec(dllexport) */
#define DDZ_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define DDZ_MOVE_SIZE 32             /* bytes for any move as text */
#define DDZ_MAX_MOVES 4500           /* no position has more legal moves */
#define DDZ_MAX_TEXT 4096            /* bytes in one field of a position */
#define DDZ_MAX_ALLOWED_TEXT 1048576 /* bytes in `allowed`, which may be longer */

typedef enum { DDZ_OK, DDZ_BAD_ARGUMENT, DDZ_BAD_WEIGHTS, DDZ_BAD_RULES, DDZ_BAD_POSITION } ddz_status;

/* Why a call failed. Pass NULL if you do not care. */
typedef struct {
    char message[160];
} ddz_error;

/* What the player to act knows. Any field but `hand` may be NULL or empty.
 *
 * Cards are 3 4 5 6 7 8 9 T J Q K A 2 B R, in any order and either case. T, or 10, is the ten; B is the
 * small joker and R the big one. Commas or line ends separate the entries of a list.
 *
 * With wild cards, write the ranks that the cards stand for, with * after each one that is a wild: with 7
 * wild, "5555*" is the cards 5557. Without stars, the cards count at face value; if they form no move that
 * way, there must be exactly one move that they can form by using their wilds.
 *
 * Text is UTF-8, and may also be as people type it: 0 for a ten, suits, full-width forms, and the Chinese
 * for jokers, passes, bids and roles. BJ or RJ between spaces is one joker. One hand, move or bid may take
 * 1,000 characters. An error is UTF-8 too, and begins with the name of the field at fault.
 */
typedef struct {
    /* The cards held now: "33456TJQB". A landlord's hand includes the bottom once it is shown. */
    const char *hand;
    /* Every move so far, from the landlord's first, passes included: "33,55,pass".
     * An empty move is a pass too, but the last move may be empty only if `role` is given. */
    const char *moves;
    /* Every bid, call and double since the last deal, in order: "1,pass,3" or
     * "call,grab,pass,grab,double,pass,super double". Write ? for a double or a bid of points that you do not
     * know. Once the landlord has 20 cards, you may leave this field out. `stake` can take its place. */
    const char *bids;
    /* The three bottom cards, once they are shown. */
    const char *bottom;
    /* classic (the default), rlcard, botzone, happy, competitive, wild or two-player, then any options:
     * "happy,super_double=false,doubling=farmers_first". If you give `allowed` or `can_play` but no rules,
     * the kind of auction and of doubling is inferred from the allowed moves and from `bids`. */
    const char *rules;
    /* landlord, farmer_down (who plays after the landlord), farmer_up, or bidder before the first card. Two
     * players have no farmer_up. The role is needed with `played`; otherwise it is checked if given. */
    const char *role;

    /* In place of `moves`, the next five give a position without its history. */
    /* The cards played so far, including the move to beat: either all together, "3345", or each player's in
     * the order of `left`, "33/4/5". */
    const char *played;
    /* The cards left for landlord, farmer_down and, with three players, farmer_up: "18,15,17". */
    const char *left;
    /* The move to beat, or nothing for a lead. */
    const char *to_beat;
    /* The role that played `to_beat`; by default the previous player. */
    const char *to_beat_by;
    /* The bombs and rockets so far: "1". */
    const char *bombs;

    /* The moves that your game would accept now, or its bids before the first card: "pass,44,77778". The
     * robot picks one of them, and trusts `moves`, `to_beat` and `bids` without a check, so your rules may
     * differ from the robot's. At most 20,000 entries, of which at most DDZ_MAX_MOVES are different. */
    const char *allowed;

    /* The wild rank, "7". Rules with wild cards need it once the auction is over, and other rules refuse
     * it. */
    const char *wild;

    /* With two players, how many cards the farmer need not play: "1" to "5"; "0" means not given. Without
     * `bids`, it is needed once there is a landlord. With `bids`, it must be the handicap that they set,
     * unless you give `allowed` or `can_play`. */
    const char *handicap;

    /* The stake, in place of `bids`: "0" before any bid, and then the highest bid. Under call and grab, it is
     * 1 after the call, and each grab doubles it. */
    const char *stake;

    /* In place of `allowed`, your game's own check. It is called with each move of ddz_candidates and with
     * `context`, and returns nonzero if your game would accept that move now. Once it has accepted any cards,
     * it is not asked about bids, calls or doubles. */
    int (*can_play)(const char *move, void *context);
    void *context;
} ddz_position;

typedef struct {
    char move[DDZ_MOVE_SIZE]; /* "33344", "5555*", "pass", "bid 2", "call", "double" and so on */
    double preference;        /* the move's probability; over all legal moves, these sum to 1 */
    int index;                /* the move's first place in `allowed`, from 0; -1 without that list */
} ddz_choice;

/* Filled by ddz_open. Its fields are private. */
typedef struct {
    const void *weights;
    int features, skills, flags, width, depth, move_width, bits;
} ddz_robot;

/* Open a robot from the bytes of a ddz.weights file. They are not copied: keep them for as long as the robot.
 * Their address must be a multiple of 4, as any from malloc or new is. */
DDZ_API ddz_status ddz_open(ddz_robot *robot, const void *weights, size_t size, ddz_error *error);

/* The robot's move. */
DDZ_API ddz_status ddz_act(const ddz_robot *robot, const ddz_position *position, char move[DDZ_MOVE_SIZE],
                           ddz_error *error);

/* Sample a move, with each move's probability raised to the power of 1 / temperature. The temperature is
 * above 0 and at most 100; the higher, the weaker the play. The same seed and position always give the same
 * move. */
DDZ_API ddz_status ddz_sample(const ddz_robot *robot, const ddz_position *position, double temperature,
                              uint32_t seed, char move[DDZ_MOVE_SIZE], ddz_error *error);

/* The robot's best moves, best first, and its side's win probability. Set `*count` to the length of
 * `choices`; the call changes it to the number of moves written. */
DDZ_API ddz_status ddz_rank(const ddz_robot *robot, const ddz_position *position, ddz_choice *choices,
                            int *count, double *win_chance, ddz_error *error);

/* The legal moves, each with its cards in rising order. `count` is as in ddz_rank. With wild cards, the
 * listed moves use natural cards before wild ones. The moves that you report in a position may use wilds in
 * any legal way. */
DDZ_API ddz_status ddz_legal_moves(const ddz_position *position, ddz_choice *choices, int *count,
                                   ddz_error *error);

/* The moves that `can_play` is asked about, for a game that would rather filter a list: the pass, each move
 * that the hand holds under any rule set, and the whole hand. Before the first card is played, the list ends
 * with every bid, call and double, and has moves of cards only for a landlord who holds 20. The earlier moves
 * are not checked. `count` is as in ddz_rank. */
DDZ_API ddz_status ddz_candidates(const ddz_position *position, ddz_choice *choices, int *count, ddz_error *error);

#ifdef __cplusplus
}
#endif
#endif
