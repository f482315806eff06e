"""Rule options, and the named rule sets."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from .errors import InputError
from .files import read_settings, validate

RULES_FILE_VERSION = 1


class Rules(BaseModel):
    """A rule set. The defaults are `classic`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rocket_with_two: bool = True
    """Both jokers may carry two singles or two pairs, as an ordinary move."""
    both_jokers_as_kickers: bool = False
    """Both jokers may be single kickers of one move, as in `7777BR`."""
    repeated_kickers: bool = True
    """Single kickers may repeat a rank, as in `33344455`."""
    shuttles: bool = False
    """Two or more fours in a row are an ordinary move, bare or with kickers."""
    spring: bool = False
    """The stake doubles if the farmers never play, or the landlord loses after one move."""
    all_pass: Literal["redeal", "first_bidder"] = "redeal"
    """When nobody bids: deal again, or make the first bidder landlord at 1."""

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
}

RulesSpec: TypeAlias = Rules | str | os.PathLike[str] | Mapping[str, Any]


def load_rules(spec: RulesSpec) -> Rules:
    """Resolve a preset's name, a TOML file or a mapping of options."""
    if isinstance(spec, Rules):
        return spec
    if isinstance(spec, Mapping):
        return _from_options(spec, "rules")
    if isinstance(spec, str) and spec.strip().lower() in PRESETS:
        return PRESETS[spec.strip().lower()]
    if isinstance(spec, str | os.PathLike) and Path(spec).is_file():
        return _from_options(read_settings(Path(spec), RULES_FILE_VERSION), spec)
    raise InputError(f"unknown rules {str(spec)!r}: choose {', '.join(PRESETS)} or a TOML file")


def stored_rules(rules: Rules) -> str | dict[str, Any]:
    """The form in which files hold a rule set: a preset's name, or every option."""
    return rules.name if rules.name in PRESETS else rules.model_dump()


def _from_options(options: Mapping[str, Any], source: object) -> Rules:
    options = dict(options)
    base = str(options.pop("base", "classic")).strip().lower()
    if base not in PRESETS:
        raise InputError(f"{source}: unknown base {base!r}: choose {', '.join(PRESETS)}")
    return validate(Rules, PRESETS[base].model_dump() | options, source)
