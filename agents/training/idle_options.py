"""Options that would have no effect. Passing one as a flag is an error; in a config file it is ignored."""

from collections.abc import Iterator

from ..features.sets import AUCTION, FEATURE_SETS, HANDICAP, WILDS
from .config import CRITIC_SIZES, POLICY_SIZES, TrainConfig
from .fine_tuning import Start

SHAPES = (*POLICY_SIZES, *CRITIC_SIZES, "features")  # a parent or a custom network overrides these
Idle = Iterator[tuple[str, str]]  # each option, and why it would do nothing


def idle_options(config: TrainConfig) -> Idle:
    """The options that the run's other options leave without an effect."""
    if config.steps:
        yield "minutes", "the budget is in steps"
    if config.network:
        yield from ((key, "your own network sets its sizes") for key in POLICY_SIZES)
    if config.reward:
        yield from ((key, "your own reward replaces the built-in one") for key in ("objective", "bomb_bonus"))
    if config.objective != "blend":
        yield "bomb_bonus", f"it belongs to the objective blend, not {config.objective}"
    if not config.network:
        yield "network_args", "they are for a network of your own"
    if not config.loss:
        yield "loss_mode", "the run has no custom loss"
    elif config.loss_mode == "replace":
        yield from (
            (key, "your own loss replaces the built-in one") for key in ("entropy", "final_entropy", "clip")
        )
    if not all(config.trained_seats) and config.bidding_share:
        yield "bidding_share", "a run of only some roles has no bidding"
    if not config.share_with_bidding:
        yield "random_bids", "no game has bidding"
    if not config.opponents:
        yield "opponent_share", "the run has no opponents"
    if config.ranks:
        yield "ranks_per_gpu", "ranks already sets the number of worker processes"


def idle_at_the_start(asked: TrainConfig, config: TrainConfig, start: Start | None) -> Idle:
    """The options that have no effect on a new run. `config` is `asked` after inheriting from `start`."""
    if start is None:
        yield "fine_tuning_share", "the run starts from no policy"
        if asked.widen:
            yield "widen", "the run starts from no policy"
        return
    parent = start.policy.header
    for key in (*POLICY_SIZES, *CRITIC_SIZES):
        if getattr(asked, key) != (kept := getattr(config, key)):
            can_grow = key in ("width", "move_width") and getattr(asked, key) > kept
            yield key, f"{start.parent.name} keeps its {key} of {kept}" + " unless you widen it" * can_grow
    if asked.network_args != config.network_args:
        yield "network_args", f"{start.parent.name} keeps its network_args, {config.network_args}"
    if asked.widen and (config.width, config.move_width) == (parent.width, parent.move_width):
        yield "widen", f"give a width above {parent.width}, or a move_width above {parent.move_width}"
    blocks = [{*FEATURE_SETS[each.features].blocks} - {AUCTION, WILDS, HANDICAP} for each in (asked, config)]
    if blocks[0] != blocks[1] and config.features == parent.features:
        yield "features", f"{start.parent.name} keeps its features, {parent.features}"


def idle_on_resuming(stored: TrainConfig, config: TrainConfig) -> Idle:
    for key in ("seed", "init", "widen", "network_args"):
        if getattr(config, key) != getattr(stored, key):
            yield key, f"it applies only when a run starts, and this run began with {getattr(stored, key)!r}"
