"""C and WebAssembly equal Python under every rule set, in every form that a position can take.

`count_ties` asserts the same legal moves, features, preferences and win probability. A tie is a position
whose two best moves lie within rounding of each other.
"""

import random
from typing import NamedTuple

import pytest

from ddz_agents.policy.sampled import Sampled
from ddz_agents.specs.loading import policy_file
from ddz_env import load_rules
from reported import RANKS, at_any_table, spoiled, with_views, without_history
from rule_sets import RULE_SETS
from runtime import FIELDS, FULLEST, positions
from support import DATA, needs

pytestmark = needs("cc")
# Each with its bits. They lack the skills of some auctions, which the heuristic then plays.
OLDER_POLICIES = [("easy", 8), ("pretrained", 8), ("pretrained-1", 32), (DATA / "run-v1", 8)]
LAYOUTS = [FULLEST, FULLEST.replace("ddz-3", "ddz-2+3"), "ddz-3", "ddz-2+wild", "ddz-1+handicap"]
DRAWS = [(0.05, 0), (1, 7), (4.5, 2**32 - 1), (100, 2**31)]  # temperatures and seeds


class Samples(NamedTuple):
    """Lists of (view, the same as the runtime takes it)."""

    whole_logs: list
    hosted: list
    summaries: list

    def every(self, step):
        return [pair for pairs in self for pair in pairs[::step]]


@pytest.fixture(scope="module", params=RULE_SETS)
def rules(request):
    return RULE_SETS[request.param]


@pytest.fixture(scope="module")
def samples(rules):
    seed = 100 * [*RULE_SETS.values()].index(rules)
    reports = at_any_table(rules, 100, seed), without_history(rules, 100, seed)
    return Samples(positions(rules, 250, seed), *map(with_views, reports))


@pytest.fixture
def hard(runtime_of):
    return runtime_of(policy_file("hard"))


def test_c_equals_python(hard, samples):
    assert hard.count_ties(samples.every(1), hard.c_answers) <= 1


@needs("node", "ziglang")
def test_webassembly_equals_python(hard, samples):
    assert hard.count_ties(samples.every(5), hard.js_answers) <= 1


def test_other_policies_and_layouts_equal_python(runtime_of, samples):
    spoken = [pair for pair in samples.every(1) if pair[0].is_bidding]
    runtimes = [*(runtime_of(*each) for each in OLDER_POLICIES), *map(runtime_of, LAYOUTS)]
    pairs = spoken + samples.every(13)
    assert spoken and sum(each.count_ties(pairs, each.c_answers) for each in runtimes) <= 1


def test_a_draw_equals_pythons(hard, samples):
    views, inputs = zip(*samples.every(9), strict=True)
    best, differing, not_the_best = hard.policy.act_batch(views), 0, 0
    for temperature, seed in DRAWS:
        drawn = Sampled(hard.policy, temperature, seed).act_batch(views)
        for given, move, best_move in zip(inputs, drawn, best, strict=True):
            differing += hard.sample(temperature, seed, **given) != (0, str(move))
            not_the_best += move != best_move
    assert differing <= 1 < not_the_best  # a draw may fall within rounding of a boundary


def test_a_spoiled_position_is_refused_for_the_same_field_or_read_alike(runtime_of, rules, samples):
    rng, options, reports = random.Random(0), load_rules(rules), []
    letters = (RANKS[2:] if options.players == 2 else RANKS) + "01,/" + "****" * options.wild_cards
    for pairs in samples:
        reports += [spoiled(rng, *(rng.choice(pairs)[1] for _ in "12"), letters) for _ in range(180)]
    is_used = {"wild": options.wild_cards, "handicap": options.players == 2}
    faults = runtime_of(FULLEST).faults_of_spoiled(reports) | {"rules"}  # only a few spoiled words blame them
    assert faults == {each for each in FIELDS if is_used.get(each, True)}
