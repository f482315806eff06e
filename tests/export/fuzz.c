/* For libFuzzer. The input is a weights file if DDZ_READER is "weights", or else a position with a field on each line. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "ddz.c"

static bool is_utf8(const char *message) {
    for (Text text = text_of(message); !is_empty(text);)
        if (next_letter(&text) == NOT_UTF8) return false;
    return true;
}

static void ask(const ddz_robot *robot, const ddz_position *position) {
    ddz_choice choices[3];
    ddz_error error;
    char move[DDZ_MOVE_SIZE], drawn[DDZ_MOVE_SIZE];
    int count = 3;
    double chance = 0;
    ddz_status status = ddz_act(robot, position, move, &error);
    assert((status == DDZ_OK) == !error.message[0] && (status == DDZ_OK) == !!move[0]);
    assert(is_utf8(error.message));
    /* Neither asks the network about a forced move, so weights that overflow may fail in ddz_rank alone. */
    assert(ddz_sample(robot, position, 0.7, (uint32_t)move[0], drawn, NULL) == status);
    assert((status == DDZ_OK) == !!drawn[0]);
    status = ddz_rank(robot, position, choices, &count, &chance, &error);
    assert((status == DDZ_OK) == (count > 0) && chance >= 0 && chance <= 1);
    assert(status != DDZ_OK || !strcmp(choices[0].move, move));
    if (status != DDZ_OK) return;

    /* The answer is a legal move, and so a host that allows nothing else gets it again. */
    ddz_position narrowed = *position;
    char again[DDZ_MOVE_SIZE];
    narrowed.allowed = drawn;
    narrowed.can_play = NULL;
    assert(ddz_act(robot, &narrowed, again, NULL) == DDZ_OK && !strcmp(again, drawn));
}

static void fuzz_weights(const uint8_t *data, size_t size) {
    const ddz_position bidder = {"344566789TJQKA22B", "", "1", "", ""}, farmer = {bidder.hand, "33", "", "", ""};
    unsigned char *copy = memcpy(malloc(size + !size), data, size);
    ddz_robot robot;
    ddz_open(&robot, copy, size, NULL);
    if (size >= HEADER_UNIT) { /* or no change would get past the checksum */
        uint32_t checksum = adler32(copy + AT_SKILLS, size - AT_SKILLS);
        memcpy(copy + AT_CHECKSUM, &checksum, sizeof checksum);
    }
    ddz_open(&robot, copy, size, NULL);
    ask(&robot, &bidder);
    ask(&robot, &farmer);
    free(copy);
}

static int is_part_of(const char *move, void *text) { return strstr(text, move) != NULL; }

static void fuzz_position(const uint8_t *data, size_t size) {
    static float zeros[1 << 16];
    const int layouts = COUNT_OF(FEATURE_SETS), fullest = layouts - 1, any = (int)(size / 4 % layouts);
    const ddz_robot robot = {zeros, size % 4 ? fullest : any, SKILL_BID, FLAG_SURE_WINS, 8, 1, 8, 32};
    enum { FIELDS = offsetof(ddz_position, can_play) / sizeof(char *) };
    char *fields[FIELDS] = {NULL};
    const char *line = (const char *)data, *end = line + size;
    for (int at = 0; at < FIELDS && line; at++) { /* each in a block of its own, so that an overrun shows */
        const char *stop = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((stop ? stop : end) - line);
        fields[at] = memcpy(calloc(length + 1, 1), line, length);
        line = stop ? stop + 1 : NULL;
    }
    ddz_position position = {0};
    memcpy(&position, fields, sizeof fields);
    ask(&robot, &position);

    ddz_choice first;
    int count = 1;
    assert((ddz_candidates(&position, &first, &count, NULL) == DDZ_OK) == count);
    if (size % 3 == 0 && position.allowed) {
        position.can_play = is_part_of;
        position.context = (void *)position.allowed;
        position.allowed = NULL;
        ask(&robot, &position);
    }
    for (int at = 0; at < FIELDS; at++) free(fields[at]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (equals(text_of(getenv("DDZ_READER")), "weights")) fuzz_weights(data, size);
    else fuzz_position(data, size);
    return 0;
}
