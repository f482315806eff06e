/* ---- ddz_env/rules/cards.py: cards as 15 four-bit counts in one integer, the 3s in the lowest bits ---- */

typedef uint64_t Cards;
typedef uint64_t Ranks; /* a set of ranks: a subset of the bits of ONES */

enum { ACE = 11, TWO, SMALL_JOKER, BIG_JOKER, NUM_RANKS };
enum { HAND_SIZE = 17, BOTTOM_SIZE = 3, LANDLORD_SIZE = 20 };
static const char RANKS[] = "3456789TJQKA2BR";
#define ONES UINT64_C(0x111111111111111)
#define GUARDS (8 * ONES) /* each count's spare high bit, which a subtraction clears if it underflows */
#define DECK UINT64_C(0x114444444444444)
#define JOKERS UINT64_C(0x110000000000000)
#define THREES_AND_FOURS UINT64_C(0x44) /* the deck for two players lacks them */

static Cards of_rank(int rank, int count) { return (Cards)count << 4 * rank; }
static int copies(Cards cards, int rank) { return (int)(cards >> 4 * rank & 15); }
static bool holds(Cards hand, Cards cards) { return (((hand | GUARDS) - cards) & GUARDS) == GUARDS; }

/* Remove those of `cards` that the hand holds. */
static Cards without(Cards hand, Cards cards) {
    Cards difference = (hand | GUARDS) - cards;
    return difference & (difference >> 3 & ONES) * 7;
}

static int count_cards(Cards cards) {
    uint64_t by_byte = (cards + (cards >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (int)(by_byte * UINT64_C(0x0101010101010101) >> 56);
}

static Ranks at_least(Cards cards, int count) { return (cards + (Cards)(8 - count) * ONES) >> 3 & ONES; }
static bool has_rocket(Cards hand) { return (hand & JOKERS) == JOKERS; }
static int count_bombs(Cards hand) { return count_cards(at_least(hand, 4)) + has_rocket(hand); }
static Ranks above(int rank) { return ONES >> 4 * (rank + 1) << 4 * (rank + 1); }
static Ranks run_of(int rank, int length) { return ONES >> 4 * (NUM_RANKS - length) << 4 * rank; }

/* The lowest rank among the cards, of which there must be at least one. The multiplication sums one bit for
 * each rank below it. */
static int lowest(Cards cards) { return (int)(((~cards & (cards - 1)) >> 3 & ONES) * ONES >> 56 & 15); }

/* The ranks at which a run of `length` consecutive ranks of the set begins. */
static Ranks run_starts(Ranks ranks, int length) {
    for (; length > 1 && ranks; length--) ranks &= ranks >> 4;
    return ranks;
}

/* Add `cards` to `joined`. Returns false, and adds nothing, if one deck does not have them all. */
static bool join_cards(Cards *joined, Cards cards) {
    if (!holds(DECK - *joined, cards)) return false;
    *joined += cards;
    return true;
}
