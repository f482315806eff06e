"""Trains the belief network of `search/guesser.py` on a policy's self-play games."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ddz_env import BatchedEnv, Rules, kernel
from ddz_env.envs.batched import state_records
from ddz_env.jit import jit
from ddz_env.kernel import PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, copies
from ddz_env.rules.options import load_rules

from ..features.positions import Positions
from ..features.sets import FEATURE_SETS, FeatureSet, needed_blocks
from ..features.third_seat import states_of_three
from ..files.tensor_file import tensor_file
from ..policy.agent import Policy
from ..policy.storage import PolicyHeader
from ..search.guesser import COUNTS, OUTPUTS, GuesserHeader, fair_odds, hidden_cards
from .mixture import sample_of_mixture
from .model import arrays_of
from .networks import Trunk
from .optimiser import Optimiser
from .ragged import draw_moves

LAYOUT = FEATURE_SETS["ddz-2+3+auction+order"]
WIDTH, DEPTH, DRAW_WIDTH = 256, 2, 128
RULE_SETS, BIDDING_SHARE = ("classic", "happy", "competitive"), 0.25
# The games in a batch; the rows in one backward pass, few enough to fit the CPU's cache.
GAMES, ROWS = 4096, 512
TEST_GAMES, TEST_CHOICES = 512, 48  # test games, and steps in each: enough to see whole games
RATE, WARM_UP_UPDATES, WEIGHT_DECAY = 6e-3, 24, 0.02
RANDOM_MOVES = 0.01  # the share of random moves, so that the network never treats a move as impossible
LOST_HISTORIES = 0.06  # the share of positions shown without their history, as by `View.from_position`


class Examples(NamedTuple):
    features: Tensor  # [n, state]
    # [n, 15, 5] the probability of each count in a uniform deal, given the lower ranks' counts.
    fair_odds: Tensor
    counts: Tensor  # [n, 15]


class GuesserNetwork(nn.Module):
    def __init__(self, layout: FeatureSet) -> None:
        super().__init__()
        self.trunk = Trunk(layout.sizes.state, WIDTH, DEPTH)
        self.context, self.scores = nn.Linear(WIDTH, DRAW_WIDTH), nn.Linear(WIDTH, OUTPUTS)
        self.drawn, self.readout = (nn.Parameter(0.05 * torch.randn(OUTPUTS, DRAW_WIDTH)) for _ in range(2))

    def forward(self, examples: Examples) -> Tensor:
        """`[n]` each true deal's log probability under the network, minus that in a uniform deal."""
        hidden = self.trunk(examples.features)
        units, by_rank = self.context(hidden), []
        chosen = nn.functional.one_hot(examples.counts.T, COUNTS).float()
        for rank, (drawn, readout) in enumerate(
            zip(self.drawn.split(COUNTS), self.readout.split(COUNTS), strict=True)
        ):
            by_rank.append(readout @ units.relu().T)
            units = torch.addmm(units, chosen[rank], drawn)
        scores = torch.stack(by_rank) + self.scores(hidden).T.unflatten(0, (NUM_RANKS, COUNTS))  # [15, 5, n]
        totals = (scores + examples.fair_odds.permute(1, 2, 0).log()).logsumexp(1)
        return ((scores * chosen.mT).sum(1) - totals).sum(0)


def rule_sets_for(policy: PolicyHeader) -> tuple[Rules, ...]:
    """The rule sets to train a belief network on: those of its policy.

    If those include a three-player game without wilds, `RULE_SETS` are added to cover the other auctions.
    """
    trained_under = tuple(sample_of_mixture(policy.rule_sets(), policy.drawn_rules))
    is_plain = any(not rules.wild_cards and rules.players == SEATS for rules in trained_under)
    is_custom = policy.network or policy.extra_features  # custom code may fit no other rules
    return trained_under + tuple(map(load_rules, RULE_SETS if is_plain and not is_custom else ()))


def train_guesser(
    policy: Policy,
    rule_sets: Sequence[Rules],
    minutes: float,
    seed: int,
    report: Callable[[float], None],
    stop: Callable[[], bool],
) -> tuple[bytes, float]:
    """Return the belief network's file, and its gain in nats over a uniform deal, measured in new games.

    `report` gets the share that is done. Training ends early once `stop` returns True.
    """
    torch.manual_seed(seed)
    layout = LAYOUT.with_blocks(*needed_blocks(rule_sets, bidding=True))
    network, rng = GuesserNetwork(layout), np.random.default_rng(seed)
    optimiser = Optimiser([network], "soap", WEIGHT_DECAY, torch.float32)
    batches = _self_play(policy, rule_sets, layout, GAMES, rng)
    next(batches)  # compile outside the budget
    began, done, positions = time.perf_counter(), 0.0, 0
    while done < 1 and not stop():
        examples = next(batches)
        for part in zip(*(each.split(ROWS) for each in examples), strict=True):
            (-network(Examples(*part)).sum() / len(examples.counts)).backward()
        optimiser.step([RATE * (1 - done) * min(1, (int(optimiser.updates) + 1) / WARM_UP_UPDATES)])
        positions, done = positions + len(examples.counts), (time.perf_counter() - began) / (60 * minutes)
        report(min(done, 1))
    with torch.no_grad():
        tests = islice(_self_play(policy, rule_sets, layout, TEST_GAMES, rng), TEST_CHOICES)
        nats = float(torch.cat([network(examples) for examples in tests]).mean())
    header = GuesserHeader(
        features=layout.name, width=WIDTH, depth=DEPTH, draw_width=DRAW_WIDTH, positions=positions, nats=nats
    )
    return tensor_file(header, arrays_of(network.state_dict())), nats


def _self_play(
    policy: Policy, rule_sets: Sequence[Rules], layout: FeatureSet, games: int, rng: np.random.Generator
) -> Iterator[Examples]:
    """Yield batches of one step from every game. The games are split evenly among the rule sets."""
    each = math.ceil(games / len(rule_sets))
    tables = [
        BatchedEnv(each, rules, BIDDING_SHARE, skip_obvious=True, observations=False) for rules in rule_sets
    ]
    for envs in tables:
        envs.reset(int(rng.integers(1 << 63)))
    while True:
        parts = zip(*(_step(policy, envs, layout, rng) for envs in tables), strict=True)
        yield Examples(*(torch.from_numpy(np.concatenate(part)) for part in parts))


def _step(
    policy: Policy, envs: BatchedEnv, layout: FeatureSet, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Play a move in each game. Return the fields of `Examples` for the positions before it."""
    positions = Positions.of(envs)
    playing = np.flatnonzero(positions.publics["phase"] == kernel.PLAYING)
    shown = positions.subset(playing)
    _lose_histories(shown.publics, rng.random(len(shown)) < LOST_HISTORIES)
    states = state_records(envs)
    odds, counts = _targets(states_of_three(states) if envs.table.rules.players == 2 else states, playing)
    logits, at_random = policy.judge(envs).logits, np.full(envs.num_games, RANDOM_MOVES)
    played = draw_moves(logits, positions.offsets, at_random, rng.random(envs.num_games))[0]
    envs.step(positions.legal[played])
    return layout.encode_states(shown), odds, counts


@jit
def _lose_histories(publics: np.ndarray, lost: NDArray[np.bool_]) -> None:
    for index in np.flatnonzero(lost):
        public = publics[index]
        public["history"][:] = PASS
        public["history"][0] = public["trick"]
        public["history_length"] = (
            0 if public["trick"] == PASS else (public["turn"] - public["trick_owner"]) % SEATS
        )


@jit
def _targets(states: np.ndarray, games: NDArray[np.int64]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    odds, counts = (
        np.empty((len(games), NUM_RANKS, COUNTS), np.float32),
        np.empty((len(games), NUM_RANKS), np.int64),
    )
    for row in range(len(games)):
        public, hands = states[games[row]]["public"], states[games[row]]["hands"]
        hand, next_hand = hands[public["turn"]], hands[(public["turn"] + 1) % SEATS]
        known, pool, wanted = hidden_cards(public, hand)
        if not next_hand:  # with two players, the imaginary third seat holds the cards that are set aside
            next_hand = kernel.unseen_cards(public, hand) - hands[public["landlord"]]
        for rank in range(NUM_RANKS):
            for count in range(COUNTS):
                odds[row, rank, count] = fair_odds(pool, rank, wanted, count)
            counts[row, rank] = copies(next_hand - known, rank)
            wanted -= counts[row, rank]
    return odds, counts
