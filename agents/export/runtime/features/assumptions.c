/* ---- ddz_agents/features/assumptions.py: the rules on which the plans and the risks depend ---- */

typedef struct {
    int kickers;     /* what a triple may carry, as in `Rules` */
    double clumping; /* the probability that a rank's unseen cards stayed together in the deal */
    int players;
} Assumptions;

/* What the layouts before `ddz-3` assume under every rule set. */
static const Assumptions STANDARD_ASSUMPTIONS = {BOTH_KICKERS, 0, SEATS};

static Assumptions assumptions_under(const View *view) {
    const Rules *rules = &view->table.rules;
    const Assumptions assumed = {rules->triple_kickers, rules->no_shuffle ? 0.5 : 0, players_in(&view->known)};
    return assumed;
}

/* Whether the next seat (`place` 1) or the previous one (2) is an opponent. In the auction, both are. */
static bool is_opponent(const Public *known, int place, int players) {
    return seat_after(known->turn, place) < players && known->landlord != seat_after(known->turn, SEATS - place);
}
