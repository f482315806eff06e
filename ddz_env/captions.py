"""Words about a game, which its text, its picture and its replay share."""

from .game import Game
from .kernel import SEATS


def headline(game: Game) -> str:
    if game.is_bidding:
        return "bidding" + (f", redeal {game.redeals}" if game.redeals else "")
    stake = f"bid {game.bid}, multiplier {game.multiplier}"
    if game.is_over:
        return f"{'the landlord wins' if game.winner == game.landlord else 'the farmers win'}, {stake}"
    return stake


def latest_turns(game: Game) -> list[str]:
    """What each seat last said or played; empty if nothing yet."""
    if game.is_bidding:
        return ["" if bid is None else f"bid {bid}" if bid else "pass" for bid in game.bids]
    latest = dict(game.history[-SEATS:])
    return [str(latest.get(seat, "")) for seat in range(SEATS)]
