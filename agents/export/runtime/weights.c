/* ---- ddz_agents/export/weights.py: a header of little-endian numbers and a name, then the layers ---- */

enum { AT_VERSION = 4, AT_CHECKSUM = 8, AT_SKILLS = 12, AT_FLAGS = 16, AT_WIDTH = 20, AT_DEPTH = 24 };
enum { AT_MOVE_WIDTH = 28, AT_BITS = 32, AT_NAME_SIZE = 36, AT_NAME = 40 };
enum { OLD_AT_NAME = 32, OLD_NAME_SIZE = 28, OLD_AT_BITS = 60 }; /* in versions 1 and 2 */

/* The header's fields whose position depends on the file's version. */
typedef struct {
    Text name; /* of the feature layout */
    uint32_t bits;
    size_t size; /* of the header in bytes; the layers follow it */
} Header;

static uint32_t number_at(const unsigned char *bytes, int at) {
    return bytes[at] | (uint32_t)bytes[at + 1] << 8 | (uint32_t)bytes[at + 2] << 16 | (uint32_t)bytes[at + 3] << 24;
}

static uint32_t adler32(const unsigned char *bytes, size_t size) {
    uint32_t low = 1, high = 0;
    for (size_t at = 0; at < size; at++) {
        low += bytes[at];
        high += low;
        if (at % 4096 == 4095 || at + 1 == size) { /* before either can overflow */
            low %= 65521;
            high %= 65521;
        }
    }
    return high << 16 | low;
}

static bool read_size(const unsigned char *bytes, int at, int least, int most, int *size) {
    if (number_at(bytes, at) < (uint32_t)least || number_at(bytes, at) > (uint32_t)most) return false;
    *size = (int)number_at(bytes, at);
    return true;
}

/* Returns false if the header does not fit in `size` bytes. */
static bool read_header(Header *header, const unsigned char *bytes, size_t size, uint32_t version) {
    const char *letters = (const char *)bytes;
    if (version < 3) {
        Text field = {letters + OLD_AT_NAME, letters + OLD_AT_NAME + OLD_NAME_SIZE};
        header->name = next_entry(&field, 0);
        /* The old 28-byte field cut these two names short. */
        if (equals(header->name, "ddz-1+auction+order+wild+han"))
            header->name = text_of("ddz-1+auction+order+wild+handicap");
        if (equals(header->name, "ddz-2+auction+order+wild+han"))
            header->name = text_of("ddz-2+auction+order+wild+handicap");
        header->bits = version == 1 ? 32 : number_at(bytes, OLD_AT_BITS);
        header->size = HEADER_UNIT;
        return true;
    }
    const size_t length = number_at(bytes, AT_NAME_SIZE);
    if (length > size - AT_NAME) return false;
    header->name.start = letters + AT_NAME;
    header->name.end = header->name.start + length;
    header->bits = number_at(bytes, AT_BITS);
    header->size = (AT_NAME + length + HEADER_UNIT - 1) / HEADER_UNIT * HEADER_UNIT;
    return true;
}

static bool read_weights(ddz_robot *robot, const unsigned char *bytes, size_t size, ddz_error *error) {
    const uint32_t one = 1;
    if (size < HEADER_UNIT || bytes[0] != 'D' || bytes[1] != 'D' || bytes[2] != 'Z' || bytes[3] != 'W')
        return fail(error, "this is not a weights file from ddz export");
    const uint32_t version = number_at(bytes, AT_VERSION);
    if (version < 1 || version > WEIGHTS_VERSION)
        return fail(error, "the weights are of an unknown version; a newer ddz.c may read them");
    if (number_at(bytes, AT_CHECKSUM) != adler32(bytes + AT_SKILLS, size - AT_SKILLS))
        return fail(error, "the weights are damaged or cut short; were they read in binary mode?");
    if (!*(const unsigned char *)&one) return fail(error, "the weights need a little-endian machine");

    Header header;
    if (!read_header(&header, bytes, size, version)) return fail(error, "the weights are shorter than their header");
    robot->features = 0;
    while (!equals(header.name, FEATURE_SETS[robot->features].name))
        if (++robot->features == COUNT_OF(FEATURE_SETS))
            return fail_at(error, "features", header.name, "unknown; a newer ddz.c may know them");
    if (number_at(bytes, AT_FLAGS) & ~(uint32_t)KNOWN_FLAGS)
        return fail(error, "the weights have an unknown flag; a newer ddz.c may know it");
    robot->flags = (int)number_at(bytes, AT_FLAGS);
    bool fits = (header.bits == 8 || header.bits == 32) && read_size(bytes, AT_SKILLS, 0, INT16_MAX, &robot->skills) &&
                read_size(bytes, AT_WIDTH, 1, MAX_WIDTH, &robot->width) &&
                read_size(bytes, AT_DEPTH, 0, MAX_DEPTH, &robot->depth) &&
                read_size(bytes, AT_MOVE_WIDTH, 1, MAX_WIDTH, &robot->move_width);
    Layers layers;
    if (fits) {
        robot->bits = (int)header.bits;
        lay_out(robot, &layers);
    }
    if (!fits || size != header.size + sizeof(float) * layers.words)
        return fail(error, "the weights do not fit the network that their header describes");

    const float *weights = (const float *)(const void *)(bytes + header.size);
    for (const Layer *layer = layers.all; layer < layers.all + layers.count; layer++)
        for (size_t at = 0; at < floats_in(robot, *layer); at++)
            if (!is_finite(weights[layer->start + at])) return fail(error, "some weights are not finite numbers");
    robot->weights = weights;
    return true;
}
