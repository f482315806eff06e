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
#define DDZ_MAX_ALLOWED_TEXT 1048576 /* but in `allowed` */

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
 * With wild cards a move is written as its reading, with * after each rank that a wild stands for: with 7 wild,
 * "5555*" is the cards 5557. Without stars, cards mean their natural reading, or else their only one.
 *
 * Text is UTF-8, and may also be as people type it: 0 for a ten, suits, full-width forms, and the Chinese
 * for jokers, passes, bids and roles. BJ or RJ between spaces is one joker. One hand, move or word may take
 * 1,000 characters. An error is UTF-8 too, and begins with the name of the field at fault.
 */
typedef struct {
    /* The cards held now: "33456TJQB". A landlord's include the bottom once it is shown. */
    const char *hand;
    /* Every move so far, from the landlord's first, passes included: "33,55,pass".
     * An empty move is a pass too, but the last may be empty only if `role` is given. */
    const char *moves;
    /* All that was said before the first card, in order, since the last deal: "1,pass,3" or
     * "call,grab,pass,grab,double,pass,super double". Write ? for a doubling or a bid of points that you
     * do not know. Once the landlord has 20 cards, you may leave it all out. `stake` can take its place. */
    const char *bids;
    /* The three bottom cards, once they are shown. */
    const char *bottom;
    /* classic (the default), rlcard, botzone, happy, competitive, wild or two-player, then any options:
     * "happy,super_double=false,doubling=farmers_first". Without it, the words that are allowed or in `bids`
     * tell the kind of auction and of doubling. */
    const char *rules;
    /* landlord, farmer_down (who plays after the landlord), farmer_up, or bidder before the first card.
     * Two players have no farmer_up. A position without `moves` needs it; otherwise it is checked if given. */
    const char *role;

    /* In place of `moves`, the next five give a position without its history. */
    /* All cards played, with the move to beat: one heap, "3345", or one for each of `left`, "33/4/5". */
    const char *played;
    /* The cards left for landlord, farmer_down and, with three players, farmer_up: "18,15,17". */
    const char *left;
    /* The move to beat, or nothing for a lead. */
    const char *to_beat;
    /* The role that played it; by default the player before. */
    const char *to_beat_by;
    /* The bombs and rockets so far: "1". */
    const char *bombs;

    /* The moves or words that your game would accept now: "pass,44,77778". The answer is one of them, and
     * `moves`, `to_beat` and `bids` are taken on trust, so your rules may differ from the robot's.
     * At most 20,000 entries, of which at most DDZ_MAX_MOVES are different. */
    const char *allowed;

    /* The wild rank, "7". Rules with wild cards need it once the auction is over, and no others take it. */
    const char *wild;

    /* With two players, the cards that the farmer need not play: "1" to "5"; "0" leaves it out.
     * Without `bids` it is needed once there is a landlord, and beside them it must be theirs,
     * unless your game is the referee. */
    const char *handicap;

    /* In place of `bids`, what the auction has reached: "0" at first, then the bid, or 1 doubled by each grab. */
    const char *stake;

    /* In place of `allowed`, your game's own check. It gets each of ddz_candidates with `context`, and returns
     * whether your game would accept that now. Once it has accepted some cards, it is asked about no word. */
    int (*can_play)(const char *move, void *context);
    void *context;
} ddz_position;

typedef struct {
    char move[DDZ_MOVE_SIZE]; /* "33344", "5555*", "pass", "bid 2", "call", "double" and so on */
    double preference;        /* over all legal moves, these sum to 1 */
    int index;                /* of its first entry in `allowed`, from 0; or -1 without that list */
} ddz_choice;

/* Filled by ddz_open. Its fields are private. */
typedef struct {
    const void *weights;
    int features, skills, flags, width, depth, move_width, bits;
} ddz_robot;

/* Check the bytes of a ddz.weights file. They are not copied: keep them for as long as the robot.
 * They must start at a multiple of 4, as any from malloc or new do. */
DDZ_API ddz_status ddz_open(ddz_robot *robot, const void *weights, size_t size, ddz_error *error);

/* The robot's move. */
DDZ_API ddz_status ddz_act(const ddz_robot *robot, const ddz_position *position, char move[DDZ_MOVE_SIZE],
                           ddz_error *error);

/* A move drawn by its preferences, each to the power of 1 / temperature. The temperature is above 0 and at
 * most 100; the higher, the weaker the play. The same seed and position always give the same move. */
DDZ_API ddz_status ddz_sample(const ddz_robot *robot, const ddz_position *position, double temperature,
                              uint32_t seed, char move[DDZ_MOVE_SIZE], ddz_error *error);

/* Its best moves, best first, and its side's chance of winning.
 * `count` goes in as the room in `choices`, and comes out as the number written. */
DDZ_API ddz_status ddz_rank(const ddz_robot *robot, const ddz_position *position, ddz_choice *choices,
                            int *count, double *win_chance, ddz_error *error);

/* The legal moves, each with its cards in rising order. `count` is as in ddz_rank.
 * With wild cards they spend natural cards first, though a position may hold any spending. */
DDZ_API ddz_status ddz_legal_moves(const ddz_position *position, ddz_choice *choices, int *count,
                                   ddz_error *error);

/* What `can_play` is offered, for a game that would rather filter a list: the pass, each move that any rule set
 * finds in the hand, and the whole hand. Before the first card, every bid, call and double follows, and only a
 * landlord's 20 cards are offered. The log is not checked. `count` is as in ddz_rank. */
DDZ_API ddz_status ddz_candidates(const ddz_position *position, ddz_choice *choices, int *count, ddz_error *error);

#ifdef __cplusplus
}
#endif
#endif
