/* ---- Arithmetic, so that not even the C library is needed ---- */

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

static int smaller(int first, int second) { return first < second ? first : second; }
static int larger(int first, int second) { return first > second ? first : second; }

static void clear(void *memory, size_t size) {
    for (size_t at = 0; at < size; at++) ((unsigned char *)memory)[at] = 0;
}

/* Assigning a large struct would call memcpy, which the build for WebAssembly 1.0 lacks. */
static void copy_bytes(void *RESTRICT to, const void *RESTRICT from, size_t size) {
    for (size_t at = 0; at < size; at++) ((unsigned char *)to)[at] = ((const unsigned char *)from)[at];
}

static bool is_finite(float value) { return value >= -FLT_MAX && value <= FLT_MAX; }

/* Round a value that is not negative. As in Python, a half goes to the even side. */
static int rounded(double value) {
    int whole = (int)value;
    double fraction = value - whole;
    return whole + (fraction > 0.5 || (fraction >= 0.5 && whole % 2));
}

/* exp(power) for a power of 0 or less: a short Taylor series for power / 4096, squared twelve times. */
static double exponential(double power) {
    if (power < -700) return 0;
    double result = 1;
    for (int term = 9; term > 0; term--) result = 1 + result * power / (4096 * term);
    for (int step = 0; step < 12; step++) result *= result;
    return result;
}
