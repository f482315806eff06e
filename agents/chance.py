"""Randomness that is seeded by the position, so that results do not depend on batching or workers."""

from hashlib import blake2b

from ddz_env import Move, View
from ddz_env.game.views import require_turn, view_bytes
from ddz_env.rules.cards import parse_cards


def position_seed(view: View) -> int:
    """A 32-bit hash of all that the seat knows. The deal's own seed would reveal hidden cards."""
    return int.from_bytes(blake2b(view_bytes(view), digest_size=4).digest())


def seeded_uniform(view: View, seed: int) -> float:
    """A number in [0, 1), hashed from the seat's hand and the unseen cards, as in the C runtime."""
    mixed = _mix(_mix(_mix(seed) ^ parse_cards(view.hand)) ^ parse_cards(view.unseen))
    return (mixed >> 11) / 2**53


def _mix(bits: int) -> int:
    """One step of SplitMix64."""
    bits = (bits + 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


class RandomAgent:
    """Plays a uniformly random legal move or bid."""

    def act(self, view: View) -> Move:
        require_turn(view)
        moves = view.legal_moves()
        return moves[position_seed(view) % len(moves)]
