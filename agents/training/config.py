"""Training options, and the TOML files that hold them."""

import json
import os
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator, model_validator

from ddz_env import InputError
from ddz_env.files import read_settings, typed_path, validate

from ..custom.user_code import IN_MEMORY, REFERENCE, Parts, located
from ..features.sets import FEATURE_SETS, needed_blocks
from ..files.runs import CONFIG_VERSION, RunFolder
from ..learning.recipe import BLIND, MAX_RULE_SETS, Recipe, listed
from ..policy.storage import stored_rule_sets
from ..specs.text import as_spec, built_in_name, is_built_in, with_whole_path

SNAPSHOTS = "snapshots"  # as an opponent, this names the run's own earlier policies
MAX_OPPONENTS, MAX_CALIBRATION_GAMES = 64, 200_000
PRESET_FOLDER = Path(str(files("ddz_agents.configs")))
POLICY_SIZES, CRITIC_SIZES = ("width", "depth", "move_width"), ("critic_width", "critic_depth")
_WORDS = ("objective", "features", "optimiser", "loss_mode", "calibration_games", "device", "precision")
# The value that each option had for runs whose config was written before the option existed.
_BEFORE_THE_OPTION = {
    "features": "ddz-1",
    "optimiser": "muon",
    "sure_wins": False,
    "avoids_losses": False,
    "shortlist": False,
    "calibration_games": 0,
    "final_rate_share": 0.03,
    "fine_tuning_share": 0.15,
}


class _Budget(BaseModel):
    minutes: float = Field(5, gt=0, le=525_600, description="Minutes of training, not counting start-up.")
    steps: int = Field(
        0,
        ge=0,
        description="If not 0, train for this many steps (decisions) instead of minutes. This makes a run "
        "reproducible.",
    )


class TrainConfig(Recipe, _Budget):
    """Every option of a run. A file or a flag overrides these defaults."""

    init: str = Field(
        "",
        description="Fine-tune this policy: pretrained, a run folder or a policy file. Its sizes are kept.",
    )
    widen: bool = Field(
        False,
        description="With --init, grow the policy to width and move_width. It starts with the same outputs.",
    )
    opponents: tuple[str, ...] = Field(
        (),
        max_length=MAX_OPPONENTS,
        description=f"Agent specs to train against; {SNAPSHOTS} means earlier copies of the run's policy.",
    )
    network: str = Field(
        "",
        description="file.py:name of your own Network(state_size, move_size), which replaces the built-in "
        "policy network.",
    )
    extra_features: str = Field(
        "",
        description="file.py:name of your own features(positions), whose columns follow the built-in ones.",
    )
    reward: str = Field(
        "",
        description="file.py:name of your own reward(game), which returns each seat's reward for a finished "
        "game. It replaces the objective.",
    )
    shaping: str = Field(
        "",
        description="file.py:name of your own shaping(before, after), which returns each seat's extra reward "
        "for a move.",
    )
    loss: str = Field("", description="file.py:name of your own loss(batch, outputs) for the policy.")
    callback: str = Field(
        "", description="file.py:name of your own callback(report), which is called after each batch."
    )
    guard: bool = Field(
        True, description="Roll back a run that diverges, and keep a saved policy that beats the newer one."
    )
    calibration_games: Annotated[int, Field(ge=0, le=MAX_CALIBRATION_GAMES)] | Literal["auto"] = Field(
        "auto",
        description="Self-play games on which to refit the predicted win probability at the end. With auto, "
        "the number depends on the run's steps.",
    )

    device: Literal["auto", "cpu", "cuda", "mps"] = Field(
        "auto", description="auto takes a CUDA GPU if PyTorch can run on one, else the CPU."
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="auto takes bfloat16 where the hardware makes it faster, and else float32."
    )
    ranks: int = Field(
        0,
        ge=0,
        le=256,
        description="The number of worker processes. 0 starts one for each core, as far as memory allows. "
        "With CUDA, 0 starts ranks_per_gpu for each GPU.",
    )
    ranks_per_gpu: int = Field(
        1,
        ge=1,
        le=64,
        description="Worker processes for each GPU, if ranks is 0. They exchange gradients through the CPU.",
    )
    threads: int = Field(
        0,
        ge=0,
        le=256,
        description="Threads that play each worker's games. With 0, a worker uses one thread, but a CUDA "
        "worker uses its share of the cores if the run has no custom code, opponents or partner.",
    )
    save_seconds: float = Field(
        20, ge=0, description="The most seconds between checkpoints. The policy is evaluated about as often."
    )
    check_deals: int = Field(
        200, ge=10, le=10_000, description="Duplicate deals in each evaluation during training."
    )

    @model_validator(mode="before")
    @classmethod
    def _locate_files(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Paths are made absolute, so that the run's config means the same from any folder."""
        return _located(values, Path())

    @field_validator("init", mode="before")
    @classmethod
    def _locate_parent(cls, spec: Any) -> Any:
        if not isinstance(spec, str | os.PathLike):
            return spec
        text = as_spec(spec)
        return text.lower() if not text or is_built_in(text) else str(typed_path(text).absolute())

    @field_validator(*Parts._fields)
    @classmethod
    def _check_reference(cls, reference: str, field: ValidationInfo) -> str:
        if field.field_name == "critic" and reference.lower() == BLIND:
            return BLIND
        if reference and not REFERENCE.fullmatch(reference) and not reference.startswith(IN_MEMORY):
            other = f"{BLIND}, nor " if field.field_name == "critic" else ""
            raise ValueError(f"{reference!r} is not {other}of the form file.py:name or module:name")
        return reference

    @field_validator(*_WORDS, mode="before")
    @classmethod
    def _fold_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    def references(self) -> dict[str, str]:
        """The names of the custom components, by their keys."""
        return {key: name for key in Parts._fields if (name := getattr(self, key)) not in ("", BLIND)}

    def references_in_files(self) -> dict[str, str]:
        return {key: name for key, name in self.references().items() if not name.startswith(IN_MEMORY)}

    def outsiders(self) -> list[str]:
        """The specs of the agents from outside the run, with any partner last."""
        return [spec for spec in (*self.opponents, self.partner) if spec not in ("", SNAPSHOTS)]

    def stored(self) -> dict[str, Any]:
        """Every option, as a file holds it."""
        return self.model_dump() | {"rules": stored_rule_sets(self.rules)}

    def policy_fields(self) -> dict[str, Any]:
        """The options that a policy's header repeats."""
        stored = self.stored()
        keys = "features", "rules", "drawn_rules", "sure_wins", "avoids_losses", *POLICY_SIZES
        return {key: stored[key] for key in keys}

    def stated(self) -> dict[str, Any]:
        """The options that were not left to their defaults."""
        return {key: value for key, value in self if key in self.model_fields_set}

    def overridden(self, overrides: Mapping[str, Any]) -> "TrainConfig":
        timed = {"steps": 0} if "minutes" in overrides else {}
        return validate(TrainConfig, self.stated() | timed | with_features_sorted(overrides), "option")

    def with_needed_features(self) -> "TrainConfig":
        """The config with any feature blocks added that are needed to learn its rules."""
        blocks = needed_blocks(self.kinds_of_rules, bidding=self.share_with_bidding > 0)
        return self.model_copy(update={"features": FEATURE_SETS[self.features].with_blocks(*blocks).name})

    def refuse_conflicts(self) -> None:
        """Refuse conflicting options. Call it on the final config: a flag or `init` may end a conflict."""
        if len(self.rules) + self.drawn_rules > MAX_RULE_SETS:
            raise InputError(f"a run plays {MAX_RULE_SETS} rule sets at most, the drawn_rules included")
        if self.network and self.calibration_games not in (0, "auto"):
            raise InputError(
                "calibration_games refits a layer of the built-in network, so a custom network cannot use it"
            )
        if any(rules.players == 2 for rules in self.kinds_of_rules) and (
            self.partner or self.roles == ("farmer_up",)
        ):
            raise InputError("with two players the only farmer is farmer_down, and it has no partner")
        if self.partner and sum(self.trained_seats[1:]) != 1:
            raise InputError(
                "a partner needs roles with one farmer, such as farmer_up: the partner plays the other farmer"
            )

    def to_toml(self, keys: Sequence[str] = ()) -> str:
        """The config as TOML, with only these keys, or with all of them if none are given."""
        values = {"version": CONFIG_VERSION, **self.stored()}
        return "".join(f"{key} = {_toml_value(values[key])}\n" for key in keys or values)


def _opponent(spec: Any, folder: Path) -> Any:
    if not isinstance(spec, str):
        return spec
    return SNAPSHOTS if spec.strip().lower() == SNAPSHOTS else with_whole_path(spec, folder)


def with_features_sorted(values: Mapping[str, Any]) -> dict[str, Any]:
    """Move `features` to `extra_features` if it names custom code rather than a layout."""
    values, features = dict(values), values.get("features")
    if callable(features) or (isinstance(features, str) and ":" in features):
        values["extra_features"] = values.pop("features")
    return values


def _toml_value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml_value, value)) + "]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml_value(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)  # TOML has no surrogate pairs


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESET_FOLDER.glob("*.toml"))


def config_file(name_or_file: str | os.PathLike[str]) -> Path:
    name = str(name_or_file).strip().lower()
    path = PRESET_FOLDER / f"{name}.toml" if name in preset_names() else Path(name_or_file)
    if not path.is_file():
        raise InputError(
            f"unknown config {str(name_or_file)!r}: choose {', '.join(preset_names())} or a TOML file"
        )
    return path


def load_config(
    name_or_file: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None
) -> TrainConfig:
    """Read a preset or a file, then apply `overrides`. Options in neither take the current defaults."""
    path = config_file(name_or_file)
    return _validated(read_settings(path, CONFIG_VERSION), path).overridden(overrides or {})


def load_run_config(run: RunFolder) -> TrainConfig:
    """The config that the run was trained with, even if the defaults have changed since."""
    return _validated(_BEFORE_THE_OPTION | with_features_sorted(run.settings()), run.config)


def _validated(values: Mapping[str, Any], path: Path) -> TrainConfig:
    """The files that a config names are first looked for in its own folder."""
    folder, parent = path.parent, values.get("init", "")
    found = _located(with_features_sorted(values), folder)
    if "rules" in values:
        found["rules"] = [
            folder / spec if isinstance(spec, str) and (folder / spec).is_file() else spec
            for spec in listed(values["rules"])
        ]
    is_path = isinstance(parent, str) and parent and not built_in_name(parent, folder)
    if is_path and (folder / parent).exists():
        found["init"] = folder / parent
    return validate(TrainConfig, found, path)


def _located(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The values, with an absolute path for each agent and custom component whose file is in this folder."""
    found = dict(values)
    if "opponents" in values:
        found["opponents"] = [_opponent(spec, folder) for spec in listed(values["opponents"])]
    if isinstance(values.get("partner"), str) and values["partner"]:
        found["partner"] = with_whole_path(values["partner"], folder)
    for key in Parts._fields:
        if isinstance(values.get(key), str):
            found[key] = located(values[key].strip(), folder)
    return found


DEFAULT = TrainConfig.model_validate({})
