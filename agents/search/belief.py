"""A seat's belief about the hidden cards: guessed deals, weighted by how the others have bid and played.

In the card play the belief network (the guesser) proposes the deals. Before that they are dealt at random.

A deal's weight is `likelihood ** TRUST / tilt ** OVERLAP`. The likelihood is the probability that the other
seats would have acted as they did. The tilt is the deal's probability under the network, divided by its
probability in a uniform deal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import IllegalMoveError, View, kernel
from ddz_env.game.game import rewind, rewind_card_play
from ddz_env.game.views import stack_views
from ddz_env.rules.cards import parse_cards

from ..chance import position_seed, seeded_uniform
from ..features.positions import Positions
from ..policy.agent import Policy, judge
from ..policy.sampled import drawn_actions
from .auction_deals import deal_before_play
from .guesser import Guesser

GUESSES_PER_DEAL = 6
TRUST = 0.75  # It is below 1 because other players do not play exactly like the policy.
# Bids need no such discount. They are few, and `TEMPERATURES` already allows for players unlike the policy.
AUCTION_TRUST = 1.0
# The network and the likelihood read the same moves, so this share of the evidence would count twice.
OVERLAP = 0.5
# Each seat is assumed to keep one style for the whole game: like the policy, looser, or like a beginner.
TEMPERATURES, RANDOM_SHARES = np.array([0.5, 2.0, 5.0]), np.array([0.003, 0.03, 0.3])
# After each turn, `_likelihoods` keeps this share of the guesses, the likeliest, and may drop the others.
LEADING_SHARE = 0.04


class Turn(NamedTuple):
    """An earlier turn of another seat."""

    seat: int
    public: np.ndarray  # PUBLIC[1]
    since_played: int  # the cards that it has played from this turn on
    action: int
    cards: int  # the cards that left its hand on this turn


class Deals(NamedTuple):
    states: np.ndarray  # STATE[n]
    weights: NDArray[np.float64]  # [n], which sum to 1
    variances: NDArray[np.float64]  # [n] the estimated variance of each weight

    def repeated(self, count: int) -> "Deals":
        """Split heavy deals into copies that weigh about `1 / count`, for rollouts with sampled moves."""
        repeats = np.maximum((count * self.weights).round().astype(int), 1)
        weights, variances = ((each / repeats).repeat(repeats) for each in (self.weights, self.variances))
        return Deals(self.states.repeat(repeats), weights, np.maximum(variances, weights**2))


class _Guesses(NamedTuple):
    states: np.ndarray  # STATE[n]
    hands: NDArray[np.int64]  # [n, 3] by seat; before the card play, without the bottom
    repeats: NDArray[np.int64]  # [n] how often each was proposed
    tilts: NDArray[np.float64]  # [n] as logarithms


class Belief:
    def __init__(self, view: View, policy: Policy, guesser: Guesser) -> None:
        self.position = Positions.of([view])
        self._policy, self._guesser, self._turns = policy, guesser, earlier_turns(view)
        self._trust = AUCTION_TRUST if view.is_bidding else TRUST
        self._guess = self._guess_before_play if view.is_bidding else self._guess_in_play

    def deals(self, count: int, rng: np.random.Generator) -> Deals:
        """Draw about `count` different deals, or fewer if few are possible."""
        states, hands, repeats, tilts = self._guess(count * (GUESSES_PER_DEAL if self._turns else 1), rng)
        weights, survival = repeats.astype(float), np.ones(len(states))
        if self._turns and len(states) > 1:
            likelihoods, survival = self._likelihoods(hands, repeats, rng)
            alive = np.flatnonzero(survival)
            states, repeats, survival = states[alive], repeats[alive], survival[alive]
            evidence = self._trust * likelihoods[alive] - OVERLAP * tilts[alive]
            weights = repeats * np.exp(evidence - evidence.max()) / survival
        chances = _inclusion_chances(weights, count)
        kept = _systematic_sample(chances, rng)
        weights, survival = (weights / chances)[kept], (survival * chances)[kept]
        weights /= weights.sum()
        return Deals(states[kept], weights, weights**2 * (survival / repeats[kept] + 1 - survival))

    def _guess_in_play(self, count: int, rng: np.random.Generator) -> _Guesses:
        guessed, public = self._guesser.guess(self.position, count, rng), self.position.publics[0]
        following = (public["turn"] + 1) % self.position.table.seats
        _, first, repeats = np.unique(guessed.hands[:, following], return_index=True, return_counts=True)
        states = np.zeros(len(first), kernel.STATE)
        states["public"], states["hands"] = public, guessed.hands[first]
        return _Guesses(states, guessed.hands[first], repeats, guessed.tilts[first])

    def _guess_before_play(self, count: int, rng: np.random.Generator) -> _Guesses:
        states, public = deal_before_play(self.position, count, rng), self.position.publics[0]
        if public["phase"] == kernel.DOUBLING:
            states = self._with_secret_doubles(states, rng)
        dealt = states["hands"].copy()
        dealt[:, public["landlord"]] -= states["public"]["bottom"]
        return _Guesses(states, dealt, np.ones(len(states), np.int64), np.zeros(len(states)))

    def _with_secret_doubles(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Let the policy choose for each farmer who has already doubled, or declined to, in secret."""
        table, public = self.position.table, self.position.publics[0]
        speakers = ((public["landlord"] + np.arange(1, kernel.SEATS + 1)) % kernel.SEATS).tolist()
        for seat in speakers[: speakers.index(public["turn"])]:
            if not public["doubles"][seat]:
                asked = states.copy()
                asked["public"]["turn"], asked["public"]["doubles"] = seat, 0
                publics, hands = asked["public"].copy(), asked["hands"][:, seat].copy()
                positions = Positions.of_records(table, publics, hands)
                actions = drawn_actions(judge(self._policy, positions), rng.random(len(states)))
                for at, action in enumerate(actions.tolist()):
                    kernel.try_play_first(table.records, asked[at:], action)
                states["doubles"][:, seat] = asked["doubles"][:, seat]
        # The landlord is asked to redouble only if a farmer doubled, even if a host does not say which.
        may_redouble = table.rules.doubling == "farmers_first" and public["turn"] == public["landlord"]
        has_doubled = states["doubles"].max(1) > 1
        return states[has_doubled] if may_redouble and has_doubled.any() else states

    def _likelihoods(
        self, hands: NDArray[np.int64], repeats: NDArray[np.int64], rng: np.random.Generator
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return each deal's log likelihood, and its probability of being kept, or 0 if it was dropped.

        A move or two refute most guesses. Dropping those at random, and raising the weights of the ones
        that stay, saves most of the work without bias.
        """
        by_style = np.zeros((len(hands), kernel.SEATS, len(TEMPERATURES)))
        likelihoods, survival, alive = np.zeros(len(hands)), np.ones(len(hands)), np.arange(len(hands))
        for turn in self._turns:
            by_style[alive, turn.seat] += self._log_chances(turn, hands[alive, turn.seat])
            likelihoods[alive] = np.logaddexp.reduce(by_style[alive], 2).sum(1)
            promise = np.exp(self._trust * (likelihoods[alive] - likelihoods[alive].max())) / survival[alive]
            bar = np.sort(promise)[-min(len(alive), 1 + int(LEADING_SHARE * len(hands)))]
            chances = np.minimum(1, promise * repeats[alive] / bar)
            survival[alive] *= chances * (rng.random(len(alive)) < chances)
            alive = np.flatnonzero(survival)
        return likelihoods, survival

    def _log_chances(self, turn: Turn, hands: NDArray[np.int64]) -> NDArray[np.float64]:
        """`[n, styles]` the log probability of the move that was made, for each hand the seat may hold."""
        table, chances = self.position.table, np.zeros((len(hands), len(TEMPERATURES)))
        positions = Positions.of_records(table, turn.public.repeat(len(hands)), hands + turn.since_played)
        choosing = np.flatnonzero(np.diff(positions.offsets) > 1)
        if len(choosing):
            positions = positions.subset(choosing)
            softened = judge(self._policy, positions).probabilities[:, None] ** (1 / TEMPERATURES)
            starts, is_made = positions.offsets[:-1], _is_the_move(positions, turn)[:, None]
            made = np.add.reduceat(softened * is_made, starts) / np.add.reduceat(softened, starts)
            chances[choosing] = np.log(
                made + RANDOM_SHARES * (1 / np.diff(positions.offsets)[:, None] - made)
            )
        return chances


def chance_for(view: View) -> np.random.Generator:
    """The random generator for a view's guesses. With two players it does not depend on the seat numbers."""
    if view.rules.players == 2:
        return np.random.default_rng(int(seeded_uniform(view, 0) * 2**53))
    return np.random.default_rng(position_seed(view))


def _is_the_move(positions: Positions, turn: Turn) -> NDArray[np.bool_]:
    """`[m]` which legal moves are the move that was made.

    Under wild cards that move may be listed under another id, or be missing for a hand that needed no wild.
    """
    if not (turn.cards and positions.table.rules.wild_cards):
        return positions.legal == turn.action
    shapes, ranks = (positions.table.record[field] for field in ("shape", "rank"))
    has_its_body = (shapes[positions.legal] == shapes[turn.action]) & (
        ranks[positions.legal] == ranks[turn.action]
    )
    return has_its_body & (positions.cards == turn.cards)


def earlier_turns(view: View) -> list[Turn]:
    """The other seats' public turns, latest first. There are none if the game cannot be replayed."""
    if view.is_bidding and view.first_bidder is None:
        # A host's auction is stored as the nearest built-in auction, with seat 0 as the first bidder.
        position = Positions.of([view])
        position.publics["first_bidder"] = 0
        (view,) = position.views()
    game = view.sample(0)
    if game.history != view.history:
        return []
    rewound = rewind_card_play(game) if game.first_bidder is None else rewind(game)
    if rewound is None:
        return []
    (replay, moves), turns = rewound, []
    for move in moves:
        seat = replay.turn
        is_secret = replay.phase == "doubling" and view.doubles[seat] is None
        if seat != view.seat and not is_secret:
            table, public, hands = stack_views([replay.view()])
            since_played = 0 if view.is_bidding else int(hands[0]) - parse_cards(game.hands[seat])
            turns.append(Turn(seat, public, since_played, table.id(move), parse_cards(move.cards)))
        try:
            replay.play(move)
        except IllegalMoveError:  # A host's log is taken on trust, so it may break the rules.
            return []
    fits = (replay.played, replay.landlord, replay.turn) == (view.played, view.landlord, view.turn)
    return turns[::-1] if fits else []


def _inclusion_chances(weights: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Probabilities that sum to `count`. They are in proportion to the weights, but capped at 1."""
    if len(weights) <= count:
        return np.ones(len(weights))
    falling = np.sort(weights)[::-1]
    bars = falling[::-1].cumsum()[::-1][:count] / (count - np.arange(count))
    return np.minimum(1, weights / bars.min())


def _systematic_sample(chances: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.int64]:
    marks = np.floor(np.concatenate([[0], chances.cumsum()]) + rng.random())
    return np.flatnonzero(np.diff(marks))
