"""The algorithm's settings. The defaults are the best known, and change when the recipe improves.

Late in a long run, the objective, the entropy bonus and `gae_lambda` have no measurable effect.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt, field_validator

from ddz_env import Rules, load_rules
from ddz_env.game.knowledge import ROLES
from ddz_env.game.logs import typed_role
from ddz_env.rules.options import PRESETS

from ..features.sets import FEATURE_SETS, LAYOUT_CHOICES
from ..policy.skills import skills_under
from .mixture import EVERY_KIND, drawn_rule_sets

MAX_RULE_SETS, MAX_GAMES = 8, 1 << 18
BLIND = "blind"
Argument = StrictBool | StrictInt | float | str


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(
        0, ge=0, lt=1 << 32, description="Fixes the deals, the initial weights and exploration."
    )
    rules: tuple[Rules, ...] = Field(
        (Rules(),),
        min_length=1,
        max_length=MAX_RULE_SETS,
        description=f"{', '.join(PRESETS)} or a rules file. Several rule sets share the games evenly.",
    )
    drawn_rules: int = Field(
        0,
        ge=0,
        lt=MAX_RULE_SETS,
        description="How many random rule sets to play besides the named ones. They change during the run.",
    )
    objective: Literal["score", "wins", "blend"] = Field(
        "blend",
        description="A game's reward. score follows the points, and wins is 1 or -1. blend is like wins, but "
        "its size grows by bomb_bonus each time that a bomb or a spring doubles the stake.",
    )
    bomb_bonus: float = Field(
        0.5,
        ge=0,
        le=4,
        description="Under the objective blend, the extra reward for each doubling by a bomb or a spring.",
    )
    bidding_share: float = Field(
        0.25,
        ge=0,
        le=1,
        description="Share of games with bidding. In the rest, seat 0 is the landlord however weak its hand.",
    )
    random_bids: float = Field(
        0.4, ge=0, le=1, description="Share of bids made at random, so that the policy meets other styles."
    )
    opponent_share: float = Field(
        0.5, gt=0, le=1, description="Share of games in which a frozen opponent plays one side."
    )
    roles: tuple[str, ...] = Field(
        ROLES, min_length=1, description="The roles to train. Unless all are trained, no game has bidding."
    )
    partner: str = Field("", description="An agent spec for the farmer that is not among the roles.")

    features: str = Field(
        "ddz-3",
        description="The input layout: ddz-3, or the older ddz-2 or ddz-1, which learn more slowly and are "
        "not told the rules. Append +order to add the order of play. +auction, +wild and +handicap are added "
        "automatically if the rules need them. A file.py:name here is taken as extra_features.",
    )
    sure_wins: bool = Field(
        True,
        description="The saved policy plays any sequence of moves that wins whatever the hidden cards are.",
    )
    avoids_losses: bool = Field(
        True, description="The saved policy avoids moves that lose at once whatever the hidden cards are."
    )
    # In a run of minutes, wider layers, layer norm, gated layers and `+order` do not repay their time.
    width: int = Field(128, ge=8, le=2048, description="Units in each layer of the policy's trunk.")
    depth: int = Field(2, ge=0, le=16, description="Residual layers in that trunk.")
    move_width: int = Field(64, ge=8, le=2048, description="Units in the layer that scores each move.")
    network_args: dict[str, Argument | list[Argument]] = Field(
        {}, description="Keywords for your own network, such as width=64 layers=2."
    )
    critic: str = Field(
        "",
        description=f"Replaces the default critic, which sees every hand. Give {BLIND} for one that sees "
        "only the acting seat's view, or file.py:name of your own Critic(size).",
    )
    critic_width: int = Field(64, ge=8, le=2048, description="Units in each layer of the critic.")
    critic_depth: int = Field(1, ge=0, le=16, description="Residual layers in the critic.")

    games: int = Field(
        0,
        ge=0,
        le=MAX_GAMES,
        description="Games that each worker process plays at once. With 0, the number depends on the budget "
        "and on the number of workers.",
    )
    horizon: int = Field(
        8, ge=1, le=64, description="Steps that each game adds to a batch. An epoch makes this many updates."
    )
    # A second pass learns more from each batch, but no more for the time that it takes.
    epochs: int = Field(1, ge=1, le=64, description="Passes over each batch.")
    shortlist: bool = Field(
        True,
        description="Train on only the cheapest kickers of each move, for speed. This is off if the run has "
        "opponents, a custom network or custom features.",
    )
    keep: float = Field(
        0.35,
        ge=0.1,
        le=1,
        description="Share of the decisions to train on. Those with large advantages are sampled more often.",
    )
    optimiser: Literal["muon", "soap"] = Field(
        "soap",
        description="The optimiser of the weight matrices. muon learns less from each decision, but has "
        "smaller checkpoints.",
    )
    learning_rate: float = Field(
        6e-3, gt=0, le=1, description="The learning rate at the start. It decays linearly."
    )
    final_rate_share: float = Field(
        0.03, ge=0, le=1, description="The final learning rate, as a share of the first."
    )
    entropy: float = Field(0.2, ge=0, le=10, description="The entropy bonus at the start.")
    final_entropy: float = Field(0.03, ge=0, le=10, description="The entropy bonus at the end.")
    fine_tuning_share: float = Field(
        0.15,
        gt=0,
        le=1,
        description="With --init, a factor on the policy's learning rate, and on the entropy bonus above its "
        "final value.",
    )
    loss_mode: Literal["add", "replace"] = Field(
        "add", description="Whether your own loss is added to the policy's, or takes its place."
    )
    gamma: float = Field(1.0, ge=0, le=1, description="The discount for each decision of any seat.")
    gae_lambda: float = Field(
        0.7, ge=0, le=1, description="GAE's lambda: 0 relies on the critic, and 1 on the game's result."
    )
    clip: float = Field(0.2, gt=0, le=1, description="PPO's limit on the change of a move's probability.")
    weight_decay: float = Field(0.05, ge=0, le=1, description="The weight decay of the weight matrices.")

    @field_validator("rules", mode="before")
    @classmethod
    def _resolve_rules(cls, specs: Any) -> list[Rules]:
        return [load_rules(spec) for spec in listed(specs)]

    @field_validator("features")
    @classmethod
    def _known_layout(cls, name: str) -> str:
        if name not in FEATURE_SETS:
            raise ValueError(f"choose {LAYOUT_CHOICES}; or file.py:name, not {name!r}")
        return name

    @field_validator("games")
    @classmethod
    def _enough_games(cls, games: int) -> int:
        if 0 < games < 2 * MAX_RULE_SETS:
            raise ValueError(f"choose {2 * MAX_RULE_SETS} or more, or 0, not {games}")
        return games

    @field_validator("roles", mode="before")
    @classmethod
    def _name_roles(cls, typed: Any) -> list[str]:
        roles = [typed_role(each) for each in listed(typed)]
        return [role for role in ROLES if role in roles]

    @field_validator("network_args")
    @classmethod
    def _keywords(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        for name in arguments:
            if not (name.isascii() and name.isidentifier()):
                raise ValueError(f"{name!r} is not the name of a keyword")
        return arguments

    @property
    def kinds_of_rules(self) -> tuple[Rules, ...]:
        """The run's named rule sets, plus the presets to represent any that it draws at random."""
        return self.rules + (EVERY_KIND if self.drawn_rules else ())

    def rules_after(self, batches: int) -> list[Rules]:
        """The rule sets that the run plays after this many batches."""
        return [*self.rules, *drawn_rule_sets(self.drawn_rules, self.seed, batches)]

    @property
    def trained_seats(self) -> tuple[bool, ...]:
        """Whether each seat is trained; seat 0 is the landlord. With two players, seat 2 repeats seat 1."""
        last = max(rules.players for rules in self.kinds_of_rules) - 1
        return tuple(ROLES[min(seat, last)] in self.roles for seat in range(len(ROLES)))

    @property
    def share_with_bidding(self) -> float:
        """The share of games with bidding. A bidder may get any role, so it is 0 unless all are trained."""
        return self.bidding_share if all(self.trained_seats) else 0

    @property
    def updates_a_batch(self) -> int:
        return self.horizon * self.epochs

    def skills(self) -> set[str]:
        """The kinds of auction and doubling that the run teaches the policy."""
        return set().union(*map(skills_under, self.kinds_of_rules)) if self.share_with_bidding else set()


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
