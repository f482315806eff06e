/* ---- Pieces of UTF-8 text, which is never copied or changed ---- */

typedef struct {
    const char *start, *end;
} Text;

typedef int32_t Letter; /* a Unicode code point */
enum { NOT_UTF8 = -1 };

static bool is_empty(Text text) { return text.start == text.end; }
static char upper(char letter) { return letter >= 'a' && letter <= 'z' ? (char)(letter - 32) : letter; }

/* This matches Python's `str.isspace`. */
static bool is_space(Letter letter) {
    if (letter < 0x85) return (letter >= '\t' && letter <= '\r') || (letter >= 0x1C && letter <= ' ');
    return letter == 0x85 || letter == 0xA0 || letter == 0x1680 || (letter >= 0x2000 && letter <= 0x200A) ||
           letter == 0x2028 || letter == 0x2029 || letter == 0x202F || letter == 0x205F || letter == 0x3000;
}

/* A string that is longer than `most` bytes is cut one byte past that. */
static Text text_up_to(const char *string, int most) {
    Text text;
    text.start = text.end = string ? string : "";
    while (*text.end && text.end - text.start <= most) text.end++;
    return text;
}

static Text text_of(const char *string) { return text_up_to(string, DDZ_MAX_TEXT); }

/* Remove and return the first character of text that is not empty. An invalid byte is removed alone, and
 * gives NOT_UTF8. */
static Letter next_letter(Text *text) {
    static const Letter least[] = {0, 0x80, 0x800, 0x10000};
    Letter letter = (unsigned char)*text->start++;
    if (letter < 0x80) return letter;
    int more = letter >= 0xF0 ? 3 : letter >= 0xE0 ? 2 : 1;
    if (letter < 0xC0 || letter > 0xF4 || text->end - text->start < more) return NOT_UTF8;
    letter &= 0x3F >> more;
    for (int at = 0; at < more; at++) {
        if ((text->start[at] & 0xC0) != 0x80) return NOT_UTF8;
        letter = letter << 6 | (text->start[at] & 0x3F);
    }
    if (letter < least[more] || letter > 0x10FFFF || (letter >= 0xD800 && letter <= 0xDFFF)) return NOT_UTF8;
    text->start += more;
    return letter;
}

static bool is_blank(Text text) {
    while (!is_empty(text))
        if (!is_space(next_letter(&text))) return false;
    return true;
}

static void skip_spaces(Text *text) {
    for (Text rest = *text; !is_empty(rest) && is_space(next_letter(&rest));) *text = rest;
}

/* Remove and return the next space-separated token. After the last one, the list's `start` is NULL. */
static Text next_spaced(Text *list) {
    skip_spaces(list);
    Text token = *list;
    for (Text rest = *list; !is_empty(rest) && !is_space(next_letter(&rest));) *list = rest;
    token.end = list->start;
    if (is_blank(*list)) list->start = NULL;
    return token;
}

/* Blank text counts as one token. */
static int count_tokens(Text text) {
    int count = 0;
    for (; text.start; count++) next_spaced(&text);
    return count;
}

/* Take `word` off the text, if that begins with it. */
static bool take(Text *text, const char *word) {
    const char *at = text->start;
    for (; *word; at++, word++)
        if (at == text->end || *at != *word) return false;
    text->start = at;
    return true;
}

static bool equals(Text text, const char *word) { return take(&text, word) && is_empty(text); }

static bool contains(Text text, const char *word) {
    for (; !is_empty(text); text.start++)
        if (take(&text, word)) return true;
    return false;
}

static bool is_among(char letter, const char *letters) {
    while (*letters && *letters != letter) letters++;
    return *letters != 0;
}

/* Remove any leading characters that are among the ASCII `letters`. Returns whether there were any. */
static bool skip(Text *text, const char *letters) {
    const char *start = text->start;
    while (!is_empty(*text) && is_among(*text->start, letters)) text->start++;
    return text->start != start;
}

/* Whether the text equals `word`, ignoring letter case and spaces. */
static bool text_is(Text text, const char *word) {
    for (;; text.start++, word++) {
        skip(&text, " \t\n\v\f\r");
        while (*word == ' ') word++;
        if (is_empty(text) || !*word) return is_empty(text) && !*word;
        if (upper(*text.start) != upper(*word)) return false;
    }
}

/* A list's `start` is NULL if it is blank, or once its last entry has been taken. */
static Text list_of(const char *string) {
    Text list = text_of(string);
    if (is_blank(list)) list.start = NULL;
    return list;
}

/* Take the next entry off a list. */
static Text next_entry(Text *list, char separator) {
    Text entry = *list;
    for (entry.end = entry.start; entry.end < list->end && *entry.end != separator;) entry.end++;
    list->start = entry.end < list->end ? entry.end + 1 : NULL;
    return entry;
}
