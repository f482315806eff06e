"""`hard` in mock games whose rules are not ours: `python benchmarks/house_rules.py [DEALS]`. It needs cc."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from ddz_agents import load
from strength import FRESH_SEED

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from hosts import Host, NarrowHost, WideHost, WinglessHost, in_python, play_deals
from runtime import Runtime


def with_interval(by_deal: np.ndarray) -> str:
    return f"{by_deal.mean():.3f} ± {1.96 * by_deal.std(ddof=1) / len(by_deal) ** 0.5:.3f}"


if __name__ == "__main__":
    deals = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as folder:
        runtime = Runtime("hard", folder)
        robots = {"Python": in_python(load("hard")), "C": lambda given: runtime.act(**given)[1]}
        for route, robot in robots.items():
            wins = {}
            for host in (Host, WideHost, WinglessHost, NarrowHost):
                played = play_deals(host(), robot, range(FRESH_SEED * deals, (FRESH_SEED + 1) * deals))
                wins[host] = np.mean([[won for won, _ in games] for games in played], 1)
                foreign = np.mean(
                    [any(play.is_foreign for play in log) for games in played for _, log in games]
                )
                print(
                    f"{route}, {host.__name__}: WP {with_interval(wins[host])}, against our rules "
                    f"{with_interval(wins[host] - wins[Host])}; {foreign:.0%} of games had a house move",
                    flush=True,
                )
