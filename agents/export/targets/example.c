/* Three robots play one deal of a tiny game, which can only say yes or no to a move. In the export's folder:
 *
 *     cc -O2 -I. ddz_example/game.c ddz.c -o game
 *     ./game ddz.weights
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ddz.h"

static const char RANKS[] = "3456789TJQKA2BR";

/* The game's rule: a move is cards of one rank, and a reply has as many cards of a higher rank. */
static int can_play(const char *move, void *context) {
    const char *to_beat = (const char *)context, rank[] = {move[0], 0};
    if (!strcmp(move, "pass")) return *to_beat != 0;
    if (!strchr(RANKS, move[0]) || strspn(move, rank) != strlen(move)) return 0;
    return !*to_beat || (strlen(move) == strlen(to_beat) && strchr(RANKS, move[0]) > strchr(RANKS, to_beat[0]));
}

static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    void *bytes = malloc(*size);
    if (bytes) *size = fread(bytes, 1, *size, file);
    fclose(file);
    return bytes;
}

int main(int count, char **arguments) {
    char hands[3][21] = {"3334455667789TJQKA2R", "344566789TJQKA22B", "578899TTJJQQKKAA2"};
    char log[DDZ_MAX_TEXT] = "", to_beat[DDZ_MOVE_SIZE] = "", move[DDZ_MOVE_SIZE];
    size_t size = 0;
    void *weights = read_file(count > 1 ? arguments[1] : "ddz.weights", &size); /* must outlive the robot */
    ddz_robot robot;
    ddz_error error;
    if (!weights) return fputs("usage: game ddz.weights\n", stderr), 1;
    if (ddz_open(&robot, weights, size, &error)) return fprintf(stderr, "%s\n", error.message), 1;

    for (int seat = 0, leader = 0;; seat = (seat + 1) % 3) {
        if (seat == leader) to_beat[0] = 0;
        ddz_position position = {0};
        position.hand = hands[seat];
        position.moves = log;
        position.can_play = can_play;
        position.context = to_beat;
        if (ddz_act(&robot, &position, move, &error)) return fprintf(stderr, "%s\n", error.message), 1;
        printf("Seat %d plays %s\n", seat, move);
        strcat(strcat(log, *log ? "," : ""), move);
        if (!strcmp(move, "pass")) continue;

        char *cards = strstr(hands[seat], move); /* the hand is sorted, so cards of a rank are together */
        memmove(cards, cards + strlen(move), strlen(cards + strlen(move)) + 1);
        strcpy(to_beat, move);
        leader = seat;
        if (!hands[seat][0]) {
            puts(seat == 0 ? "The landlord wins." : "The farmers win.");
            free(weights);
            return 0;
        }
    }
}
