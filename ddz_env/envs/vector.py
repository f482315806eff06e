"""Gymnasium's vector environment, over the games of one `BatchedEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ..errors import IllegalMoveError, InputError, whole_number
from ..game.game import Game, View, seed_or_entropy
from .batched import MAX_GAMES, checked_actions
from .episode import starting_game
from .render import render
from .seats import Indices, LearningSeats
from .single import SingleAgentEnv

MAX_MASK_BYTES = 1 << 31  # the limit on all games' masks together, which every step returns
MAX_STEPS = 1 << 30


class SingleAgentVectorEnv(VectorEnv):
    """Many games at once. Each behaves as `SingleAgentEnv(**options)` does.

    Args:
        autoreset_mode: `SameStep` restarts a game in the step that ends it. Gymnasium's observation wrappers
            need `NextStep` or `Disabled`; in those modes a finished game's mask allows only the pass.
        max_episode_steps: truncate a game after this many actions of the learning seat.
    """

    def __init__(
        self,
        num_envs: int,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise InputError(f"autoreset_mode must be one of {', '.join(modes)}, not {autoreset_mode!r}")
        limit = MAX_STEPS if max_episode_steps is None else max_episode_steps
        max_steps = whole_number("max_episode_steps", limit, 1, MAX_STEPS)
        self._set_up(SingleAgentEnv(**options), num_envs, AutoresetMode(autoreset_mode), max_steps)

    def _set_up(self, single: SingleAgentEnv, num_envs: int, mode: AutoresetMode, max_steps: int) -> None:
        """Every game gets the settings of `single`."""
        num_actions = len(single._episode.actions)
        self.num_envs = whole_number("num_envs", num_envs, 1, min(MAX_GAMES, MAX_MASK_BYTES // num_actions))
        self._seats = LearningSeats(self.num_envs, single._episode, single._opponents, single._fixed_seat)
        self.autoreset_mode, self.render_mode = mode, single.render_mode
        self.metadata = single.metadata | {"autoreset_mode": mode}
        self.single_observation_space = single.observation_space
        self.observation_space = batch_space(single.observation_space, self.num_envs)
        self.single_action_space = spaces.Discrete(num_actions)
        self.action_space = _LegalActionsOfEach(self._seats)
        self._max_steps, self._steps = max_steps, np.zeros(self.num_envs, np.int64)
        self._has_started, self._is_seeded = False, np.zeros(self.num_envs, np.bool_)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if "envs" not in stored:
            self.__dict__ = dict(stored)
            return
        # Release 1.0 pickled a list of single environments.
        singles: list[SingleAgentEnv] = stored["envs"]
        self._set_up(singles[0], len(singles), stored["autoreset_mode"], stored["_max_steps"])
        self.spec, self._steps = stored.get("spec"), stored["_steps"]
        self._has_started = all(single._episode.has_started for single in singles)
        for index, single in enumerate(singles if self._has_started else ()):
            self._seats.put_game(index, single._episode.game)
            self._seats.seats[index], self._seats.is_finished[index] = single.seat, stored["_finished"][index]
            self._is_seeded[index] = single._np_random is not single._unseeded
            self._seats.seed([index], [int(single.np_random.integers(1 << 63))])

    def game(self, index: int) -> Game:
        """A copy of one game."""
        self._require_started()
        return self._seats.games.game(index)

    def view(self, index: int) -> View:
        """The view of the learning seat in one game."""
        return self.game(index).view(self._seats.seats[index])

    def action_masks(self) -> NDArray[np.bool_]:
        """As `info["action_mask"]`, but as booleans."""
        self._require_started()
        return self._seats.observe()[1].view(np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Restart every game, or only those where `options["reset_mask"]` is True.

        A single `seed` seeds the games with `seed`, `seed + 1` and so on.
        """
        seeds = self._seeds_of(seed)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise InputError(f"a list of seeds or a reset_mask needs {self.num_envs} entries")
        if not self._has_started and not chosen.all():
            raise InputError("call reset() without a reset_mask first")
        start = starting_game(options, self._seats.actions.table.rules)
        indices = np.flatnonzero(chosen)
        # A game that was never seeded draws a new seed, so that copies of the environment deal different
        # games.
        fresh = [at for at in indices.tolist() if seeds[at] is not None or not self._is_seeded[at]]
        self._seats.seed(fresh, [seed_or_entropy(seeds[at]) for at in fresh])
        self._is_seeded[fresh] = [seeds[at] is not None for at in fresh]
        self._has_started = True
        self._restart(indices, start)
        return self._observe()

    def step(self, actions: ArrayLike) -> Any:
        """If any action is refused, no game moves."""
        self._require_started()
        seats = self._seats
        ids = checked_actions(actions, self.num_envs, len(seats.actions))
        was_finished = seats.is_finished.copy()
        if self.autoreset_mode is AutoresetMode.DISABLED and was_finished.any():
            raise IllegalMoveError(f"game {was_finished.argmax()} is over: reset it first")
        rewards, terminated, truncated = seats.step(np.flatnonzero(~was_finished), ids)
        self._steps += 1
        truncated |= ~was_finished & (self._steps >= self._max_steps)
        has_ended, final = terminated | truncated, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = self._final_infos(has_ended) if has_ended.any() else {}
            self._restart(np.flatnonzero(has_ended))
        else:
            seats.is_finished |= has_ended
            self._restart(np.flatnonzero(was_finished))
        observations, infos = self._observe()
        return observations, rewards, terminated, truncated, infos | final

    def render(self) -> tuple[Any, ...]:
        return tuple(render(self.game(index), self.render_mode) for index in range(self.num_envs))

    def _require_started(self) -> None:
        if not self._has_started:
            raise InputError("call reset() first")

    def _seeds_of(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, Sequence | np.ndarray):
            return seed
        first = seed_or_entropy(seed)
        return range(first, first + self.num_envs)

    def _restart(self, indices: Indices, start: Game | None = None) -> None:
        self._steps[indices] = 0
        self._seats.restart(indices, start)

    def _observe(self) -> tuple[NDArray[np.int8], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._seats.observe()
        return observations, {"action_mask": masks, "_action_mask": np.ones(self.num_envs, np.bool_)}

    def _final_infos(self, has_ended: NDArray[np.bool_]) -> dict[str, Any]:
        """The last observations and masks, laid out as Gymnasium's own vector environments do it."""
        indices = np.flatnonzero(has_ended)
        rows, masks = self._seats.observe(indices)
        observations = np.full(self.num_envs, None, object)
        for index in indices.tolist():
            observations[index] = rows[index].copy()
        return {
            "final_obs": observations,
            "_final_obs": has_ended.copy(),
            "final_info": {"action_mask": masks, "_action_mask": has_ended.copy()},
            "_final_info": has_ended.copy(),
        }


class _LegalActionsOfEach(spaces.MultiDiscrete):
    """`sample()` draws a legal action for each game, as the single environment's does."""

    def __init__(self, seats: LearningSeats) -> None:
        super().__init__(np.full(len(seats.seats), len(seats.actions)))
        self._seats = seats

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        masks = self._seats.observe()[1]
        games, actions = np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1])
        counts = np.bincount(games)
        return actions[counts.cumsum() - counts + self.np_random.integers(counts)]
