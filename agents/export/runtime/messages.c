/* ---- Writing an error. Each `fail` adds to the message, and returns false ---- */

/* Only whole characters are appended, so that the message is valid UTF-8 whatever the text is. */
static void append(ddz_error *error, Text text, int most_bytes) {
    int at = 0;
    while (error->message[at]) at++;
    const int end = smaller(at + most_bytes, COUNT_OF(error->message) - 1);
    while (!is_empty(text)) {
        const char *bytes = text.start;
        Letter letter = next_letter(&text);
        if (text.start - bytes > end - at) break;
        if (letter < ' ' || (letter > '~' && letter < 0xA0)) error->message[at++] = '?';
        else while (bytes < text.start) error->message[at++] = *bytes++;
    }
    error->message[at] = 0;
}

static bool fail(ddz_error *error, const char *cause) {
    if (error) append(error, text_of(cause), COUNT_OF(error->message));
    return false;
}

/* The bytes that may still be added. */
static int room_in(const ddz_error *error) {
    if (!error) return 0;
    return COUNT_OF(error->message) - 1 - (int)(text_of(error->message).end - error->message);
}

/* The number must be from 0 to 99. */
static bool fail_with_number(ddz_error *error, const char *before, int number) {
    const char digits[] = {(char)('0' + number / 10), (char)('0' + number % 10), 0};
    fail(error, before);
    return fail(error, digits + (number < 10));
}

/* The message is `field: cause`. */
static bool fail_in(ddz_error *error, const char *field, const char *cause) {
    fail(error, field);
    fail(error, ": ");
    return fail(error, cause);
}

/* The message is `field: "text": cause`. */
static bool fail_at(ddz_error *error, const char *field, Text text, const char *cause) {
    fail_in(error, field, "\"");
    if (error) append(error, text, 40);
    fail(error, "\": ");
    return fail(error, cause);
}
