"""Results as sums of integers, which add up the same in any order and take constant memory."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from scipy.special import stdtrit

from ddz_env import Game, Kind
from ddz_env.game.game import chosen_doubles
from ddz_env.game.knowledge import ROLES
from ddz_env.rules.moves import BOMBS

PARTS = ("all", "landlord", "farmers")
WORDS = ("pass", "1", "2", "3", "call", "grab", "no double", "double", "super double", "redouble")
HARD_BOMBS = set(BOMBS) - {Kind.SOFT_BOMB}
LOWEST_STAKE = 2  # a landlord's stake at a bid of 1


class Seating(NamedTuple):
    sides: tuple[int, ...]  # which entrant sits at each seat
    lone_seat: int  # the seat that plays alone against the other agent, and whose score is counted

    @property
    def first_is_alone(self) -> bool:
        return self.sides[self.lone_seat] == 0


class Played(NamedTuple):
    game: Game
    seating: Seating
    forfeiter: int | None = None  # the entrant whose failure ended the game


def first_agents_points(played: Played) -> int:
    """One game's term of ADP: the lone seat's score, negated if that seat is the second agent's.

    Without bidding, three players are scored as DouZero does it, so a spring does not count.
    A forfeit loses what the lone seat has at stake at that moment.
    """
    game, seating, forfeiter = played
    as_douzero = game.first_bidder is None and game.rules.players != 2
    if forfeiter is not None:
        # Before the auction has set a stake, use a landlord's stake at a bid of 1.
        stake = game.stakes[seating.lone_seat] or game.rules.players - 1
        if as_douzero:
            stake = _stake_without_bidding(game)
        return -stake if forfeiter == 0 else stake
    points = game.scores[seating.lone_seat]
    if as_douzero:
        points = (1 if points > 0 else -1) * _stake_without_bidding(game)
    return points if seating.first_is_alone else -points


def _stake_without_bidding(game: Game) -> int:
    """The landlord's stake, doubled by each bomb. Under wild cards, all but a soft bomb multiply it by 4."""
    twice = sum(move.kind in HARD_BOMBS for _, move in game.history) if game.wild else 0
    return LOWEST_STAKE << game.bombs + twice


def half_wins(points: int) -> int:
    """2 for a win, 0 for a loss, and 1 for a game that was abandoned after too many redeals."""
    return 1 + (points > 0) - (points < 0)


def bounded(half_width: float | None, share: float, lowest: float = 0) -> float | None:
    """Cap an interval's half-width, once the interval around `share` covers the range from `lowest` to 1."""
    return half_width and min(half_width, max(share - lowest, 1 - share))


class Tally:
    """The sums of one match, from the first agent's point of view."""

    def __init__(self) -> None:
        self.sums: Counter[Any] = Counter()
        self.first_failures: dict[int, tuple[tuple[int, ...], str]] = {}  # each side's first failure

    def __add__(self, other: "Tally") -> "Tally":
        total = Tally()
        total.sums.update(self.sums)
        total.sums.update(other.sums)
        for side, failure in [*self.first_failures.items(), *other.first_failures.items()]:
            total.first_failures[side] = min(failure, total.first_failures.get(side, failure))
        return total

    def add_deal(self, games: Sequence[Played]) -> None:
        points: dict[str, list[int]] = {part: [] for part in PARTS}
        for played in games:
            game, seating, forfeiter = played
            points["all"].append(first_agents_points(played))
            if game.landlord is not None:
                as_landlord = (game.landlord == seating.lone_seat) == seating.first_is_alone
                points["landlord" if as_landlord else "farmers"].append(points["all"][-1])
            if game.is_over:
                self._add_habits(game, seating)
            else:
                self.sums["abandoned" if forfeiter is None else "forfeited"] += 1
        self.sums["deals"] += 1
        for part, values in points.items():
            self.sums[part, "n"] += len(values)
            self.sums[part, "nn"] += len(values) ** 2
            for measure, total in (("wp", sum(map(half_wins, values))), ("adp", sum(values))):
                self.sums[part, measure, "x"] += total
                self.sums[part, measure, "xx"] += total * total
                self.sums[part, measure, "xn"] += total * len(values)

    def add_time(self, side: int, decisions: int, seconds: float) -> None:
        self.sums[side, "decisions"] += decisions
        self.sums[side, "nanoseconds"] += round(1e9 * seconds)

    def add_failure(self, side: int, order: tuple[int, ...], text: str) -> None:
        self.sums[side, "failed moves"] += 1
        self.first_failures[side] = min((order, text), self.first_failures.get(side, (order, text)))

    def first_failure(self, side: int) -> str | None:
        return self.first_failures[side][1] if side in self.first_failures else None

    def _add_habits(self, game: Game, seating: Seating) -> None:
        sums, landlord = self.sums, game.landlord or 0
        for seat, score in enumerate(game.scores):
            self._count(
                seating.sides[seat], ROLES[(seat - landlord) % len(seating.sides)], score, seat == landlord
            )
        words = [(seat, str(move.bid or move)) for seat, move in game.auction]
        if any(game.doubles):
            for seat, move in chosen_doubles(game):
                words.append((seat, "no double" if move.kind is Kind.PASS else str(move)))
        for seat, word in words:
            self._count(seating.sides[seat], word, game.scores[seat], seat == landlord)
        if game.bombs:
            for seat, move in game.history:
                if move.kind in BOMBS:
                    sums[seating.sides[seat], "bombs"] += 1
                    sums[seating.sides[seat], "winning bombs"] += game.scores[seat] > 0

    def _count(self, side: int, group: str, score: int, is_landlord: bool) -> None:
        self.sums[side, group, "games"] += 1
        self.sums[side, group, "wins"] += score > 0
        self.sums[side, group, "score"] += score
        self.sums[side, group, "landlord"] += is_landlord

    def habits(self, side: int) -> Counter[Any]:
        """One agent's sums, ready to be added to those of its other matches."""
        return Counter({key[1:]: value for key, value in self.sums.items() if key[0] == side})

    def summary(self) -> dict[str, Any]:
        """WP and ADP with 95% half-widths, overall and by side. None where there are too few games."""
        parts = {part: self._part(part) for part in PARTS}
        return {
            **parts.pop("all"),
            **{count: self.sums[count] for count in ("deals", "abandoned", "forfeited")},
            "failed_moves": self.sums[0, "failed moves"],
            "opponent_failed_moves": self.sums[1, "failed moves"],
            "first_failure": self.first_failure(0),
            **parts,
        }

    def lineup_summary(self) -> dict[str, Any]:
        """The landlord's figures, and the failures of each seat."""
        return {
            **self._part("all"),
            **{count: self.sums[count] for count in ("deals", "abandoned", "forfeited")},
            **{f"{role}_failed_moves": self.sums[side, "failed moves"] for side, role in enumerate(ROLES)},
        }

    def _part(self, part: str) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for measure, unit in (("wp", 2), ("adp", 1)):
            mean, half_width = self._ratio(part, measure)
            result[measure] = mean and mean / unit
            result[f"{measure}_ci"] = half_width and half_width / unit
        result["wp_ci"] = bounded(result["wp_ci"], result["wp"])
        return result | {"games": self.sums[part, "n"]}

    def _ratio(self, part: str, measure: str) -> tuple[float | None, float | None]:
        """A mean over games with an interval over deals, since the games of one deal are not independent."""
        deals, n, nn = self.sums["deals"], self.sums[part, "n"], self.sums[part, "nn"]
        x, xx, xn = (self.sums[part, measure, key] for key in ("x", "xx", "xn"))
        if n == 0 or deals < 2:
            return x / n if n else None, None
        squared_residuals = (xx * n * n - 2 * x * xn * n + x * x * nn) / (n * n)
        if not squared_residuals:
            # Every deal had the same result. With 95% confidence, at most this share of deals would differ.
            return x / n, (1 - 0.05 ** (1 / deals)) * (2 if measure == "wp" else 4)
        spread = math.sqrt(squared_residuals * deals / (deals - 1))
        return x / n, float(stdtrit(deals - 1, 0.975)) * spread / n


def describe_habits(sums: Counter[Any], players: int) -> dict[str, Any]:
    """An agent's results by role and by bid, its bombs and its speed. Each seat it fills counts as a game."""

    def per(total: float, count: int) -> float | None:
        return total / count if count else None

    def results(group: object) -> dict[str, Any]:
        games = sums[group, "games"]
        return {
            "games": games,
            "wp": per(sums[group, "wins"], games),
            "score": per(sums[group, "score"], games),
        }

    return {
        "roles": {role: results(role) for role in ROLES[:players]},
        "bids": {
            bid: results(bid) | {"became_landlord": per(sums[bid, "landlord"], sums[bid, "games"])}
            for bid in WORDS
            if sums[bid, "games"]
        },
        "bombs_per_game": per(sums["bombs",], sum(sums[role, "games"] for role in ROLES)),
        "wp_after_bomb": per(sums["winning bombs",], sums["bombs",]),
        "ms_per_decision": per(sums["nanoseconds",] / 1e6, sums["decisions",]),
        "decisions": sums["decisions",],
        "failed_moves": sums["failed moves",],
    }
