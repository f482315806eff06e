"""Compiles and loads while the page is already being served. The default rules come first."""

import asyncio
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from ddz_agents.specs.loading import warm_ups_for
from ddz_agents.specs.warm_ups import FOR_SEARCH, play_a_game
from ddz_agents.system.compiling import WarmUp, compile_ahead, still_to_compile
from ddz_env import Game, Rules

from .brains import ShippedBrain, log
from .house import House
from .lobby import Lobby
from .readings import playable_readings


@asynccontextmanager
async def warming_up(lobby: Lobby) -> AsyncIterator[None]:
    stopping = threading.Event()
    task = asyncio.create_task(_warm_up(lobby, stopping))
    try:
        yield
    finally:
        stopping.set()
        await task  # Python must not exit while a thread is inside the compiler.


async def _warm_up(lobby: Lobby, stopping: threading.Event) -> None:
    house, (default, *others) = lobby.house, lobby.house.rules
    for names in ([default], others):
        warm_ups = _warm_ups(house, [house.rules[name] for name in names])
        house.is_compiling = bool(still_to_compile(warm_ups))
        await asyncio.to_thread(compile_ahead, warm_ups, stopping.is_set)
        for name in names:
            if stopping.is_set():
                return
            try:
                await asyncio.to_thread(load_rules_and_robots, house, house.rules[name])
            except Exception as error:  # The rules still count as warm, so that no table waits for ever.
                log.warning("a trial game under the rules %s failed (%r)", name, error)
            house.warm_rules.add(name)
            for table in list(lobby.tables.values()):
                await table.look_again()
    lobby.is_warm.set()
    await asyncio.to_thread(compile_ahead, FOR_SEARCH, stopping.is_set)  # Only the level master needs these.


def _warm_ups(house: House, rule_sets: Sequence[Rules]) -> list[WarmUp]:
    needed = (each for spec in house.specs for each in warm_ups_for(spec, rule_sets))
    return [each for each in needed if each not in FOR_SEARCH]


def load_rules_and_robots(house: House, rules: Rules) -> None:
    """Build and load now what would otherwise stall every table on its first use."""
    play_a_game(rules)
    game = Game.deal(0, rules, bidding=False)
    for brain in house.brains.values():
        if isinstance(brain, ShippedBrain):
            brain.agent.act(game.view())
    if game.wild:
        playable_readings(game.view(), game.legal_moves()[0].cards)
