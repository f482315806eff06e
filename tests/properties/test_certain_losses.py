"""A move loses for certain if, in every deal that fits, an opponent goes out before its side can act."""

from collections import Counter
from itertools import combinations

import numpy as np

from ddz_agents.policy.agent import Policy
from ddz_env import legal_moves
from rule_sets import FEW_RANKS, deal_ending, shuffled
from support import no_preference

POLICY = Policy(no_preference, (), sure_wins=False, avoids_losses=True)


def deals(view):
    """Every pair of hands that the next two seats could hold."""
    for hand in set(combinations(view.unseen, view.cards_left[1])):
        yield "".join(hand), "".join((Counter(view.unseen) - Counter(hand)).elements())


def loses_in(view, move, hands):
    trick, owner = (move, 0) if move.cards else (view.to_beat, view.to_beat_seat)
    for seat in range(1, view.rules.players):
        if not view.cards_left[seat]:
            continue
        replies = legal_moves(hands[seat - 1], None if seat == owner else trick, view.rules, wild=view.wild)
        longest = max(len(each.cards) for each in replies)
        if view.landlord not in (0, seat):
            if longest:
                return False
        elif longest >= view.cards_to_go[seat] or seat == owner:
            return longest >= view.cards_to_go[seat]
    return False


def is_bomb(move):
    return "bomb" in move.kind or move.kind == "rocket"


def test_it_rules_out_what_a_plain_search_proves_to_lose(rules, seed):
    rng, found = np.random.default_rng(seed), Counter()
    for _ in range(60):
        sizes = [rng.integers(2, 5), rng.integers(1, 3), rng.integers(1, 3)][: rules.players]
        game = deal_ending(
            rng, rules, shuffled(rng, rng.choice(FEW_RANKS[:3]), rules), sizes, rng.random() < 0.7
        )
        view = game.view()
        moves, judgement = view.legal_moves(), POLICY.judge([view])
        if judgement.win_chances[0] == 1 or any(map(is_bomb, moves)):
            continue
        loses = np.array([all(loses_in(view, move, hands) for hands in deals(view)) for move in moves])
        called = judgement.probabilities == 0 if judgement.win_chances[0] else np.ones_like(loses)
        assert not (called & ~loses).any()
        assert (called == loses).all() or view.handicap  # it may overlook what the spared cards prove
        found[called.any()] += 1
    assert found[True] >= 3 and found[False] >= 3
