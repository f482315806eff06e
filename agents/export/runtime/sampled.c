/* ---- ddz_agents/policy/sampled.py and ddz_agents/chance.py: a move sampled at a temperature ---- */

enum { MAX_TEMPERATURE = 100 };

/* One step of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* A uniform random number in [0, 1), which depends only on the seed, the hand and the unseen cards. */
static double chance_of(const View *view, uint32_t seed) {
    uint64_t bits = mix(mix(mix(seed) ^ view->hand) ^ unseen_cards(&view->known, view->hand));
    return (double)(bits >> 11) / (double)(UINT64_C(1) << 53);
}

/* The index of the sampled move. `best` is the index of the most probable move. */
static int drawn_move(const View *view, const Outputs *outputs, int best, double temperature, uint32_t seed) {
    double peak = outputs->logits[best], total = 0, sum = 0;
    for (int at = 0; at < view->legal.count; at++) total += odds_of(outputs, at, peak, temperature);
    double threshold = chance_of(view, seed) * total;
    for (int at = 0; at < view->legal.count; at++) {
        sum += odds_of(outputs, at, peak, temperature);
        if (sum > threshold) return at;
    }
    return best;
}
