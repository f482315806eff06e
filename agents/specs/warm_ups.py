"""Warm-ups: small calls that make Numba compile games, policies and searches, and can run in parallel."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ddz_env import Game, Rules, kernel, move_table

from ..features import critic
from ..features.assumptions import Assumptions
from ..features.block import Games, Start, Turns
from ..features.positions import Positions
from ..features.sets import BLOCKS, FeatureSet, needed_blocks
from ..policy.agent import Policy, judge
from ..policy.certain_losses import _play_bombs
from ..policy.lanes import LANES
from ..policy.sparse import move_logits, relu_layer, residual_layer
from ..policy.sure_wins import sure_moves
from ..search import minimax
from ..search.solver import solve
from ..system.compiling import WarmUp


def for_playing(
    rule_sets: Sequence[Rules], layout: FeatureSet | None = None, avoids_losses: bool = False
) -> list[WarmUp]:
    """The warm-ups for games under these rules and a policy with this feature layout, slowest first."""
    games = [WarmUp(partial(play_a_game, Rules()), kernel.try_play_first)]
    games += [
        WarmUp(partial(play_a_game, each), kernel.try_play_with) for each in rule_sets if each.wild_cards
    ]
    if layout is None:
        return games
    blocks = layout.with_blocks(*needed_blocks(rule_sets, bidding=False)).blocks_under(rule_sets)
    basics, *others = (
        WarmUp(partial(_encode, block.name), block.put_for_actor) for block in blocks if block.put_for_actor
    )
    proofs = [WarmUp(_find_sure_wins, sure_moves), *[WarmUp(_avoid_losses, _play_bombs)] * avoids_losses]
    return [basics, *games, *proofs, WarmUp(_run_layers, move_logits), *others]


def play_a_game(rules: Rules) -> None:
    game = Game.deal(0, rules)
    while not game.is_over:
        view = game.view()
        _ = view.unseen, view.to_beat, view.multiplier, view.scores, view.stakes
        game.play(view.legal_moves()[-1])
    _ = game.multiplier, game.scores


def no_positions() -> Positions:
    """An empty batch that has the types of a real one, and can be made without compiling the rules."""
    arrays = np.zeros(0, kernel.PUBLIC), np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(1, np.int64)
    return Positions(move_table(), *arrays)


def _encode(name: str) -> None:
    (block,), rows = [each for each in BLOCKS if each.name == name], np.zeros((0, 0), np.int8)
    tables, publics, hands, legal, offsets, cards = no_positions().arrays()
    turns = Turns(tables, publics, hands, legal, offsets, cards, publics, Assumptions())
    assert block.put_for_actor
    block.put_for_actor(rows, rows, Start(), turns)


def _find_sure_wins() -> None:
    """Compile the listing of legal moves and the search for sure wins together, as they share much code."""
    nothing = no_positions()
    sure_moves(*Positions.of_records(nothing.table, nothing.publics, nothing.hands).arrays())


def _avoid_losses() -> None:
    nothing = no_positions()
    judge(Policy(lambda _: NotImplemented, (), sure_wins=True, avoids_losses=True), nothing)
    # Few games call `_play_bombs`, so playing one would not compile it.
    _play_bombs(nothing.table.records, nothing.publics, nothing.hands, nothing.legal)


def _run_layers() -> None:
    features, units = np.zeros((0, LANES), np.int8), np.zeros((0, LANES), np.float32)
    weights, bias = np.zeros((1, LANES, LANES), np.float32), np.zeros(LANES, np.float32)
    residual_layer(relu_layer(features, weights, bias), weights, bias)
    judge(Policy(lambda _: NotImplemented, (), sure_wins=False), no_positions()).best_actions()
    move_logits(features, weights, units, units, np.zeros(1, np.int64))


def _solve() -> None:
    solve(["334456789TJQK", "55667899TJA2"])


def _encode_for_critic() -> None:
    rows, states = np.zeros((0, 0), np.int8), np.zeros(0, kernel.STATE)
    critic.put_for_critic(rows, Start(), Games(move_table().records, states, states, Assumptions()))


SOLVER, CRITIC = WarmUp(_solve, minimax.search_on), WarmUp(_encode_for_critic, critic.put_for_critic)
FOR_SEARCH = [SOLVER, CRITIC]
