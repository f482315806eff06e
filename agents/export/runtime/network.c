/* ---- ddz_agents/policy/network.py and sparse.py: layers that skip the zeros of their input ---- */

#define LOGIT_SCALE 0.25f

/* The inputs that are not 0. They are padded with zeros to a multiple of four. */
typedef struct {
    float values[MAX_WIDTH];
    int columns[MAX_WIDTH];
    int count;
} Inputs;

static void end_inputs(Inputs *inputs, int count) {
    inputs->count = count;
    for (int at = count; at % 4; at++) {
        inputs->columns[at] = 0;
        inputs->values[at] = 0;
    }
}

/* Set `inputs` to the nonzero entries of `row - before`, and then copy `row` to `before`. */
static void take_changes(Inputs *inputs, const Feature *row, Feature *before, int columns) {
    int count = 0;
    for (int column = 0; column < columns; column++) {
        inputs->columns[count] = column;
        count += row[column] != before[column];
    }
    for (int at = 0; at < count; at++) {
        const int column = inputs->columns[at];
        inputs->values[at] = (float)(row[column] - before[column]);
        before[column] = row[column];
    }
    end_inputs(inputs, count);
}

static void take_units(Inputs *inputs, const float *units, int columns) {
    int count = 0;
    for (int column = 0; column < columns; column++) {
        inputs->columns[count] = column;
        inputs->values[count] = units[column];
        count += !(units[column] <= 0); /* a NaN is let through, so that it shows */
    }
    end_inputs(inputs, count);
}

static int padded(int units) { return (units + LANES - 1) / LANES * LANES; }
static float relu(float value) { return value < 0 ? 0 : value; }

/* A layer is its bias, then a row of weights for each input. Its units are padded to a multiple of LANES.
 * With 8 bits, a weight is (byte - ZERO_BYTE) times its row's quantisation step, and the steps follow the
 * bias. */
typedef struct {
    size_t start; /* among the weights, in words of four bytes */
    int columns, units;
} Layer;

typedef struct {
    Layer all[MAX_DEPTH + 5]; /* the input, the trunk's blocks, and then the heads */
    int count;
    size_t words;
} Layers;

enum { HEAD_SHIFT, HEAD_WEIGHT, HEAD_WIN, HEAD_MOVE };

/* How many of a layer's words are floats. They come first. */
static size_t floats_in(const ddz_robot *robot, Layer layer) {
    const int size = padded(layer.units);
    return (size_t)(robot->bits == 8 ? size + padded(layer.columns) : size + layer.columns * size);
}

static void add_layer(const ddz_robot *robot, Layers *layers, int columns, int units) {
    const Layer layer = {layers->words, columns, units};
    layers->all[layers->count++] = layer;
    layers->words += floats_in(robot, layer) + (size_t)(robot->bits == 8 ? columns * padded(units) / 4 : 0);
}

static void lay_out(const ddz_robot *robot, Layers *layers) {
    const FeatureSet *layout = &FEATURE_SETS[robot->features];
    layers->count = 0;
    layers->words = 0;
    add_layer(robot, layers, layout->state_columns, robot->width);
    for (int block = 0; block < robot->depth; block++) add_layer(robot, layers, robot->width, robot->width);
    add_layer(robot, layers, robot->width, robot->move_width);
    add_layer(robot, layers, robot->width, robot->move_width);
    add_layer(robot, layers, robot->width, 2); /* the win logits with several legal moves, and with one */
    add_layer(robot, layers, layout->move_columns, robot->move_width);
}

/* This and `linear_8` take four rows at a time, in loops that compilers vectorise. */
static void linear_32(const float *bias, int units, const Inputs *inputs, float *RESTRICT sums) {
    const int size = padded(units);
    const float *rows = bias + size;
    int at = 0;
    for (int unit = 0; unit < size; unit++) sums[unit] = bias[unit];
    for (; at + 4 <= inputs->count; at += 4) {
        const int *columns = inputs->columns + at;
        const float *first = rows + columns[0] * size, *second = rows + columns[1] * size;
        const float *third = rows + columns[2] * size, *fourth = rows + columns[3] * size;
        const float a = inputs->values[at], b = inputs->values[at + 1];
        const float c = inputs->values[at + 2], d = inputs->values[at + 3];
        for (int unit = 0; unit < size; unit++)
            sums[unit] += (a * first[unit] + b * second[unit]) + (c * third[unit] + d * fourth[unit]);
    }
    for (; at < inputs->count; at++) {
        const float *row = rows + inputs->columns[at] * size, value = inputs->values[at];
        for (int unit = 0; unit < size; unit++) sums[unit] += value * row[unit];
    }
}

/* Converting bytes one by one is slow, so four are read as one word, and masked without a shift. That scales
 * two of the sums by 0x100 and 0x10000, which is undone at the end, along with the offset from ZERO_BYTE. */
#define BYTE_0(word) ((float)(int32_t)((word) & 0xFF))
#define BYTE_1(word) ((float)(int32_t)((word) & 0xFF00))
#define BYTE_2(word) ((float)(int32_t)((word) & 0xFF0000))
#define BYTE_3(word) ((float)(int32_t)((word) >> 24))
#define FOUR_ROWS(TAKE) \
    ((a * TAKE(first[word]) + b * TAKE(second[word])) + (c * TAKE(third[word]) + d * TAKE(fourth[word])))

static void linear_8(const float *bias, Layer layer, const Inputs *inputs, float *RESTRICT sums) {
    const int words = (layer.units + LANES - 1) / LANES * (LANES / 4);
    const float *steps = bias + 4 * words;
    const uint32_t *rows = (const uint32_t *)(const void *)(steps + padded(layer.columns));
    float totals[4][MAX_WIDTH / 4], offset = 0;
    for (int place = 0; place < 4; place++)
        for (int word = 0; word < words; word++) totals[place][word] = 0;
    for (int at = 0; at < inputs->count; at += 4) {
        const int *columns = inputs->columns + at;
        const float *values = inputs->values + at;
        const uint32_t *first = rows + columns[0] * words, *second = rows + columns[1] * words;
        const uint32_t *third = rows + columns[2] * words, *fourth = rows + columns[3] * words;
        const float a = values[0] * steps[columns[0]], b = values[1] * steps[columns[1]];
        const float c = values[2] * steps[columns[2]], d = values[3] * steps[columns[3]];
        offset += (int)ZERO_BYTE * ((a + b) + (c + d));
        for (int word = 0; word < words; word++) {
            totals[0][word] += FOUR_ROWS(BYTE_0);
            totals[1][word] += FOUR_ROWS(BYTE_1);
            totals[2][word] += FOUR_ROWS(BYTE_2);
            totals[3][word] += FOUR_ROWS(BYTE_3);
        }
    }
    for (int word = 0; word < words; word++) {
        const int unit = 4 * word;
        sums[unit] = bias[unit] + (totals[0][word] - offset);
        sums[unit + 1] = bias[unit + 1] + (totals[1][word] / 0x100 - offset);
        sums[unit + 2] = bias[unit + 2] + (totals[2][word] / 0x10000 - offset);
        sums[unit + 3] = bias[unit + 3] + (totals[3][word] - offset);
    }
}

/* `sums = bias + inputs @ weights`. */
static void linear(const ddz_robot *robot, Layer layer, const Inputs *inputs, float *RESTRICT sums) {
    const float *bias = (const float *)robot->weights + layer.start;
    if (robot->bits == 8) linear_8(bias, layer, inputs, sums);
    else linear_32(bias, layer.units, inputs, sums);
}

static double sigmoid(double logit) {
    return logit > 0 ? 1 / (1 + exponential(-logit)) : exponential(logit) / (1 + exponential(logit));
}

/* The network's outputs for one position. */
typedef struct {
    float logits[DDZ_MAX_MOVES], win_logit;
    bool ruled_out[DDZ_MAX_MOVES]; /* such a move has a probability of 0, whatever its logit */
} Outputs;

/* The index of the move with the highest probability. */
static int favourite(const Outputs *outputs, int count) {
    int best = 0;
    for (int at = 1; at < count; at++) {
        const bool are_alike = outputs->ruled_out[at] == outputs->ruled_out[best];
        if (are_alike ? outputs->logits[at] > outputs->logits[best] : outputs->ruled_out[best]) best = at;
    }
    return best;
}

/* The move's unnormalised probability. `peak` is the logit of the most probable move. */
static double odds_of(const Outputs *outputs, int at, double peak, double temperature) {
    return outputs->ruled_out[at] ? 0 : exponential((outputs->logits[at] - peak) / temperature);
}

/* The trunk runs once for the position. A move's logit is `LOGIT_SCALE * sum(relu(move + shift) * weight)`.
 * Returns whether all the outputs are finite. */
static bool run_network(const ddz_robot *robot, const View *view, float *logits, float *win_logit) {
    const FeatureSet *layout = &FEATURE_SETS[robot->features];
    const int width = robot->width, move_width = robot->move_width;
    float hidden[MAX_WIDTH], sums[MAX_WIDTH], shift[MAX_WIDTH], weight[MAX_WIDTH];
    Feature row[MAX_WIDTH], before[MAX_WIDTH];
    Encoder encoder;
    Inputs inputs;
    Layers layers;
    lay_out(robot, &layers);
    const Layer *heads = layers.all + 1 + robot->depth;

    encode_state(&encoder, layout, view, row);
    clear(before, sizeof before);
    take_changes(&inputs, row, before, layout->state_columns);
    linear(robot, layers.all[0], &inputs, sums);
    for (int unit = 0; unit < padded(width); unit++) hidden[unit] = relu(sums[unit]);
    for (int block = 0; block < robot->depth; block++) {
        take_units(&inputs, hidden, width);
        linear(robot, layers.all[1 + block], &inputs, sums);
        for (int unit = 0; unit < padded(width); unit++) hidden[unit] += relu(sums[unit]);
    }
    take_units(&inputs, hidden, width);
    linear(robot, heads[HEAD_SHIFT], &inputs, shift);
    linear(robot, heads[HEAD_WEIGHT], &inputs, weight);
    linear(robot, heads[HEAD_WIN], &inputs, sums);
    *win_logit = sums[view->legal.count == 1];

    /* The move layer has no bias, and a move's features are much like the previous move's. So `shift` keeps a
     * running sum, and only the features that changed go through the layer. */
    bool finite = is_finite(*win_logit);
    clear(before, sizeof before);
    for (int at = 0; at < view->legal.count; at++) {
        float by_lane[LANES] = {0}, total = 0;
        encode_move(&encoder, layout, view->legal.moves[at], row);
        take_changes(&inputs, row, before, layout->move_columns);
        linear(robot, heads[HEAD_MOVE], &inputs, sums);
        for (int unit = 0; unit < padded(move_width); unit++) {
            shift[unit] += sums[unit];
            sums[unit] = relu(shift[unit]);
        }
        for (int block = 0; block < move_width; block += LANES)
            for (int lane = 0; lane < LANES; lane++) by_lane[lane] += sums[block + lane] * weight[block + lane];
        for (int lane = 0; lane < LANES; lane++) total += by_lane[lane];
        logits[at] = LOGIT_SCALE * total;
        finite &= is_finite(total);
    }
    return finite;
}
