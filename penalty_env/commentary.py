"""Commentary on a match. The rules do not depend on it."""

import random

from .lines import CHINESE, TOPICS, Fragments
from .rules import Kick, Match, PenaltyError, other

LANGUAGES = ("en", "zh")


def topic_of(kick: Kick) -> str:
    if kick.outcome == "wide":
        return "centre, wide" if kick.shot == "centre" else "side, wide"
    if kick.shot == "centre":
        return "centre against centre" if kick.dive == "centre" else f"centre against dive, {kick.outcome}"
    if kick.dive == "centre":
        return f"side against centre, {kick.outcome}"
    return f"same side, {kick.outcome}" if kick.dive == kick.shot else "wrong way"


class Commentary:
    """Builds lines from fragments.

    A fragment is not repeated until all the others in its list have been used, and never twice in a row.
    """

    def __init__(self, language: str = "en", seed: int | None = None) -> None:
        if language not in LANGUAGES:
            raise PenaltyError(f"the language is en or zh, not {language!r}")
        self._language, self._rng = language, random.Random(seed)
        self._unsaid: dict[tuple[str, str], Fragments] = {}  # by each list's first fragment
        self._last_said: dict[tuple[str, str], tuple[str, str]] = {}

    def prologue(self, match: Match) -> str:
        return self._say("prologue", side=match.first)

    def introduction(self, match: Match) -> str:
        """A line that introduces the next kick."""
        names = {"striker": match.striker.name, "keeper": match.keeper.name}
        return self._say("introduction", round=str(match.round), side=match.kicking, **names)

    def outcome(self, kick: Kick) -> str:
        return self._say(
            topic_of(kick), striker=kick.striker.name, keeper=kick.keeper.name, shot=kick.shot, dive=kick.dive
        )

    def victory(self, match: Match) -> str:
        side = match.winner
        if side is None:
            raise PenaltyError("the match is not over")
        score = {"won": str(match.goals[side]), "lost": str(match.goals[other(side)])}
        return self._say(
            "victory", side=side, loser=other(side), keeper=match.teams[side].keeper.name, **score
        )

    def _say(self, topic: str, **facts: str) -> str:
        parts = [self._next(fragments)[LANGUAGES.index(self._language)] for fragments in TOPICS[topic]]
        if self._language == "en":
            return " ".join(parts).format_map(facts)
        return "".join(parts).format_map({key: CHINESE.get(word, word) for key, word in facts.items()})

    def _next(self, fragments: Fragments) -> tuple[str, str]:
        key = fragments[0]
        if not self._unsaid.get(key):
            shuffled = self._rng.sample(fragments, len(fragments))
            self._unsaid[key] = sorted(shuffled, key=lambda each: each != self._last_said.get(key))
        self._last_said[key] = self._unsaid[key].pop()
        return self._last_said[key]
