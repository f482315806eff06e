"""Rule options, and the named rule sets."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ..errors import InputError
from ..files import read_settings, validate

RULES_FILE_VERSION = 1
HOUSE_KICKERS = ("triple_kickers", "four_kickers", "fours_as_kickers")  # no preset sets these
MOVE_OPTIONS = ("rocket_with_two", "both_jokers_as_kickers", "repeated_kickers", "shuttles", *HOUSE_KICKERS)

Kickers: TypeAlias = Literal["both", "singles", "pairs", "none"]


class Rules(BaseModel):
    """A rule set. The defaults are `classic`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rocket_with_two: bool = True
    """The two jokers may carry the same kickers as four of a rank, as an ordinary move."""
    both_jokers_as_kickers: bool = False
    """Both jokers may be single kickers of one move, as in `7777BR`."""
    repeated_kickers: bool = True
    """Single kickers may repeat a rank, as in `33344455`."""
    shuttles: bool = False
    """Two or more fours in a row are an ordinary move, bare or with kickers."""
    triple_kickers: Kickers = "both"
    """The kickers that a triple or a plane may carry."""
    four_kickers: Kickers = "both"
    """The kickers that four of a rank, a shuttle or the rocket may carry, if the rules allow those moves."""
    fours_as_kickers: bool = False
    """Four of a rank may be kickers, as four singles or two pairs: `333444KKKK`."""
    spring: bool = False
    """The stake doubles if the farmers never play, or the landlord loses after one move."""
    all_pass: Literal["redeal", "first_bidder"] = "redeal"
    """When nobody bids: deal again, or make the first bidder the landlord at a bid of 1."""
    auction: Literal["points", "call_and_grab"] = "points"
    """Bids of 1 to 3, or a call and then grabs that each double the stake."""
    doubling: Literal["none", "together", "farmers_first"] = "none"
    """`together`: all three may double in secret. `farmers_first`: the farmers may, then the landlord."""
    super_double: bool = False
    """A player who may double may multiply the stake by four instead."""
    bottom_after_doubling: bool = False
    """The bottom stays hidden from all until the doubling is over."""
    no_shuffle: bool = False
    """Cards of a rank mostly stay together, so that a deal holds about five bombs."""
    wild_cards: bool = False
    """Once the landlord is settled a rank is drawn, whose four cards may stand for any rank but a joker."""
    players: int = Field(default=3, ge=2, le=3)
    """With 2, the deck has no 3s or 4s, nine cards are set aside, and each grab adds 1 to the handicap."""

    @field_validator("triple_kickers", "four_kickers", "all_pass", "auction", "doubling", mode="before")
    @classmethod
    def _fold(cls, word: Any) -> Any:
        return re.sub(r"[\s-]+", "_", word.strip().lower()) if isinstance(word, str) else word

    @model_validator(mode="after")
    def _make_sense(self) -> Self:
        if self.fours_as_kickers and self.triple_kickers == self.four_kickers == "none":
            raise ValueError("fours_as_kickers needs kickers, but triple_kickers and four_kickers are none")
        only_for_three = {
            "bids of points": self.auction == "points",
            "wild cards": self.wild_cards,
            "doubling": self.doubling != "none",
        }
        for fault, is_chosen in only_for_three.items():
            if is_chosen and self.players == 2:
                raise ValueError(f"players = 2 has no {fault}: start from the preset two-player")
        return self

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # An option that an older pickle lacks gets its default.
        super().__setstate__(state | {"__dict__": dict(Rules()) | state["__dict__"]})

    @property
    def name(self) -> str:
        """The preset that these options equal, or `custom`."""
        return next((name for name, preset in PRESETS.items() if preset == self), "custom")


PRESETS = {
    "classic": Rules(),
    "rlcard": Rules(rocket_with_two=False),
    "botzone": Rules(
        rocket_with_two=False,
        both_jokers_as_kickers=True,
        repeated_kickers=False,
        shuttles=True,
        spring=True,
        all_pass="first_bidder",
    ),
    "happy": Rules(
        rocket_with_two=False, spring=True, auction="call_and_grab", doubling="together", super_double=True
    ),
    "competitive": Rules(
        rocket_with_two=False, spring=True, doubling="farmers_first", bottom_after_doubling=True
    ),
}
PRESETS["wild"] = PRESETS["happy"].model_copy(update={"wild_cards": True})
PRESETS["two-player"] = Rules(rocket_with_two=False, spring=True, auction="call_and_grab", players=2)

RulesSpec: TypeAlias = Rules | str | os.PathLike[str] | Mapping[str, Any]


def load_rules(spec: RulesSpec) -> Rules:
    """Resolve a preset with any options, as in `happy,spring=false`, a TOML file or a mapping of options."""
    if isinstance(spec, Rules):
        return spec
    if isinstance(spec, Mapping):
        return _from_options(spec, "rules")
    if isinstance(spec, str) and spec.strip().lower() in PRESETS:
        return PRESETS[spec.strip().lower()]
    # `Path.is_file` raises for options that are too long to be a file's name.
    if isinstance(spec, str | os.PathLike) and os.path.isfile(spec):  # noqa: PTH113
        return _from_options(read_settings(Path(spec), RULES_FILE_VERSION), spec)
    if isinstance(spec, str) and (options := typed_options(spec)):
        return _from_options(options, "rules")
    raise InputError(f"unknown rules {str(spec)!r}: choose {', '.join(PRESETS)} or a TOML file")


def typed_options(text: str) -> dict[str, str] | None:
    """Parse the options in `happy,spring=false` or `spring=true`. Other text, such as a name, gives None."""
    entries = [entry.partition("=") for entry in text.lower().split(",")]
    if not entries[0][1]:
        entries[0] = ("base", "=", entries[0][0])
    if "=" not in text or not all(equals for _, equals, _ in entries):
        return None
    return {name.strip(): value.strip() for name, _, value in entries}


def stored_rules(rules: Rules) -> str | dict[str, Any]:
    """The form in which files hold a rule set: a preset's name, or its options."""
    if rules.name in PRESETS:
        return rules.name
    # An older release refuses an option that it does not know, so these are written only if they are used.
    later = (*HOUSE_KICKERS, "wild_cards", "players")
    unused = {name for name in later if getattr(rules, name) == Rules.model_fields[name].default}
    return rules.model_dump(exclude=unused)


def load_stored_rules(stored: str | Mapping[str, Any]) -> Rules:
    """The reverse of `stored_rules`. A name must be a preset, so that no file can point to another."""
    return load_rules({"base": stored} if isinstance(stored, str) else stored)


def rules_text(rules: Rules) -> str:
    """The shortest way to type these rules: a preset and what differs, as in `happy,spring=false`."""
    changes = {
        name: [f"{option}={value}".lower() for option, value in rules if value != getattr(preset, option)]
        for name, preset in PRESETS.items()
    }
    nearest = min(changes, key=lambda name: len(changes[name]))
    return ",".join([nearest, *changes[nearest]])


def has_new_words(rules: Rules) -> bool:
    """Whether the rules have calls and grabs or a doubling, and not only bids of points."""
    return rules.auction != "points" or rules.doubling != "none"


def _from_options(options: Mapping[str, Any], source: object) -> Rules:
    options = dict(options)
    base = str(options.pop("base", "classic")).strip().lower()
    if base not in PRESETS:
        raise InputError(f"{source}: unknown base {base!r}: choose {', '.join(PRESETS)}")
    return validate(Rules, PRESETS[base].model_dump() | options, source)
