"""Captions that a game's text rendering, picture and replay share."""

from ..game.game import Game, chosen_doubles
from ..rules.moves import Move


def headline(game: Game) -> str:
    if game.phase == "bidding":
        return "bidding" + (f", redeal {game.redeals}" if game.redeals else "")
    stake = f"{'bid' if game.rules.auction == 'points' else 'stake'} {game.bid}"
    stake += f", {game.wild} wild" if game.wild else ""
    stake += f", handicap {game.handicap}" if game.rules.players == 2 else ""
    if game.phase == "doubling":
        return f"doubling, {stake}"
    if any(factor and factor > 1 for factor in game.doubles):
        stake += ", doubles " + " ".join(f"x{factor or 1}" for factor in game.doubles)
    stake += f", multiplier {game.multiplier}"
    if game.is_over:
        farmers = "the farmer wins" if game.rules.players == 2 else "the farmers win"
        return f"{'the landlord wins' if game.winner == game.landlord else farmers}, {stake}"
    return stake


def latest_turns(game: Game) -> list[Move | None]:
    """Each seat's latest bid, double or move in this phase. A spectator sees secret doubles too."""
    turns = (
        game.auction if game.phase == "bidding" else chosen_doubles(game) if game.is_bidding else game.history
    )
    return list(map(dict(turns).get, range(game.rules.players)))
