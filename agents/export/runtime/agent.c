/* ---- ddz_agents/policy/agent.py: the policy as an agent, and the functions of ddz.h ---- */

static int skills_needed(const Rules *rules, int phase) {
    if (phase == BIDDING && rules->players == TWO_PLAYERS) return SKILL_GRAB_IN_TURN;
    if (phase == BIDDING) return rules->auction == POINTS ? SKILL_BID : SKILL_CALL_AND_GRAB;
    if (phase != DOUBLING) return 0;
    int doubling = rules->doubling == TOGETHER ? SKILL_DOUBLE_TOGETHER : SKILL_DOUBLE_FARMERS_FIRST;
    return doubling | (rules->super_double ? (int)SKILL_SUPER_DOUBLE : 0);
}

/* If the policy has not learned this kind of auction or doubling, returns the index of the heuristic's move
 * among the legal moves. Otherwise returns NOBODY. */
static int borrowed_move(const ddz_robot *robot, const View *view) {
    if (!(skills_needed(&view->table.rules, view->known.phase) & ~robot->skills)) return NOBODY;
    return nearest_word(view, heuristic_word(view));
}

/* When the host is the referee, the others may answer with house moves, so only going out is a sure win. */
static int winning_move(const ddz_robot *robot, const View *view) {
    return (robot->flags & FLAG_SURE_WINS) && !view->is_hosted ? sure_move(view) : move_that_goes_out(view);
}

/* Returns whether the network's outputs are finite. */
static bool judge(const ddz_robot *robot, const View *view, bool is_won, Outputs *outputs) {
    clear(outputs->ruled_out, (size_t)view->legal.count * sizeof(bool));
    if (!run_network(robot, view, outputs->logits, &outputs->win_logit)) return false;
    if ((robot->flags & FLAG_AVOIDS_LOSSES) && !is_won) rule_out_certain_losses(robot, view, outputs);
    return true;
}

static ddz_status refuse(ddz_status status, ddz_error *error, const char *cause) {
    fail(error, cause);
    return status;
}

static ddz_status check_arguments(bool are_given, ddz_error *error) {
    if (error) error->message[0] = 0;
    return are_given ? DDZ_OK : refuse(DDZ_BAD_ARGUMENT, error, "a pointer is NULL, or the robot is not open");
}

/* Returns the caller's `*count` and sets it to 0, so that a call that fails reports no moves. */
static int take_room(int *count) {
    int room = count ? *count : 0;
    if (count) *count = 0;
    return room;
}

static ddz_status overflow(ddz_error *error) {
    return refuse(DDZ_BAD_WEIGHTS, error, "the weights are so large that the network overflows");
}

ddz_status ddz_open(ddz_robot *robot, const void *weights, size_t size, ddz_error *error) {
    if (robot) clear(robot, sizeof *robot);
    if (check_arguments(robot && (weights || !size), error)) return DDZ_BAD_ARGUMENT;
    if ((uintptr_t)weights % sizeof(float))
        return refuse(DDZ_BAD_ARGUMENT, error, "the weights must start at a multiple of 4");
    return read_weights(robot, (const unsigned char *)weights, size, error) ? DDZ_OK : DDZ_BAD_WEIGHTS;
}

/* A temperature of 0 picks the best move. */
static ddz_status choose_move(const ddz_robot *robot, const ddz_position *position, double temperature,
                              uint32_t seed, char *move, ddz_error *error) {
    View view;
    Move listed[DDZ_MAX_MOVES];
    Outputs outputs;
    if (move) move[0] = 0;
    if (check_arguments(robot && robot->weights && position && move, error)) return DDZ_BAD_ARGUMENT;
    ddz_status status = read_position(position, &view, listed, error);
    if (status) return status;

    int chosen = view.legal.count == 1 ? 0 : winning_move(robot, &view);
    if (chosen == NOBODY) chosen = borrowed_move(robot, &view);
    if (chosen == NOBODY) {
        if (!judge(robot, &view, false, &outputs)) return overflow(error);
        chosen = favourite(&outputs, view.legal.count);
        if (temperature > 0) chosen = drawn_move(&view, &outputs, chosen, temperature, seed);
    }
    format_move(view.legal.moves[chosen], move);
    return DDZ_OK;
}

ddz_status ddz_act(const ddz_robot *robot, const ddz_position *position, char move[DDZ_MOVE_SIZE],
                   ddz_error *error) {
    return choose_move(robot, position, 0, 0, move, error);
}

ddz_status ddz_sample(const ddz_robot *robot, const ddz_position *position, double temperature, uint32_t seed,
                      char move[DDZ_MOVE_SIZE], ddz_error *error) {
    if (temperature > 0 && temperature <= (int)MAX_TEMPERATURE)
        return choose_move(robot, position, temperature, seed, move, error);
    if (move) move[0] = 0;
    if (error) error->message[0] = 0;
    return refuse(DDZ_BAD_ARGUMENT, error, "temperature must be a number above 0 and up to 100");
}

ddz_status ddz_rank(const ddz_robot *robot, const ddz_position *position, ddz_choice *choices, int *count,
                    double *win_chance, ddz_error *error) {
    View view;
    Move listed[DDZ_MAX_MOVES];
    Outputs outputs;
    int room = take_room(count);
    if (check_arguments(robot && robot->weights && position && choices && count, error)) return DDZ_BAD_ARGUMENT;
    ddz_status status = read_position(position, &view, listed, error);
    if (status) return status;
    int winning = winning_move(robot, &view), certain = winning != NOBODY ? winning : borrowed_move(robot, &view);
    if (!judge(robot, &view, winning != NOBODY, &outputs)) return overflow(error);

    if (win_chance) *win_chance = winning != NOBODY ? 1 : sigmoid(outputs.win_logit);
    double peak = outputs.logits[favourite(&outputs, view.legal.count)], total = 0;
    for (int at = 0; at < view.legal.count; at++) total += odds_of(&outputs, at, peak, 1);
    for (; *count < smaller(room, view.legal.count); ++*count) {
        int best = *count == 0 && certain != NOBODY ? certain : favourite(&outputs, view.legal.count);
        format_move(view.legal.moves[best], choices[*count].move);
        choices[*count].index = view.legal.moves[best].index;
        choices[*count].preference = certain != NOBODY ? best == certain : odds_of(&outputs, best, peak, 1) / total;
        outputs.logits[best] = -FLT_MAX; /* so that this move is not picked again */
        outputs.ruled_out[best] = true;
    }
    return DDZ_OK;
}

typedef ddz_status Reader(const ddz_position *position, View *view, Move listed[DDZ_MAX_MOVES], ddz_error *error);

static ddz_status list_moves(Reader *reader, const ddz_position *position, ddz_choice *choices, int *count,
                             ddz_error *error) {
    View view;
    Move listed[DDZ_MAX_MOVES];
    int room = take_room(count);
    if (check_arguments(position && choices && count, error)) return DDZ_BAD_ARGUMENT;
    ddz_status status = reader(position, &view, listed, error);
    if (status) return status;
    for (; *count < smaller(room, view.legal.count); ++*count) {
        format_move(view.legal.moves[*count], choices[*count].move);
        choices[*count].preference = 1.0 / view.legal.count;
        choices[*count].index = view.legal.moves[*count].index;
    }
    return DDZ_OK;
}

ddz_status ddz_legal_moves(const ddz_position *position, ddz_choice *choices, int *count, ddz_error *error) {
    return list_moves(read_position, position, choices, count, error);
}

ddz_status ddz_candidates(const ddz_position *position, ddz_choice *choices, int *count, ddz_error *error) {
    return list_moves(read_candidates, position, choices, count, error);
}
