"""`hard` in mock games that have their own auctions and only a yes-or-no check.

`python benchmarks/host_auctions.py [DEALS]`. It needs cc. An error or a refused move stops it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from house_rules import with_interval

from ddz_agents import load
from strength import FRESH_SEED

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from auction_hosts import AUCTION_HOSTS, bidding_match

from hosts import in_python
from runtime import Runtime

if __name__ == "__main__":
    deals = int(sys.argv[1]) if sys.argv[1:] else 1000
    seeds, heuristic = range(FRESH_SEED * deals, (FRESH_SEED + 1) * deals), in_python(load("heuristic"))
    with tempfile.TemporaryDirectory() as folder:
        runtime = Runtime("hard", folder)
        robots = {"C": lambda given: runtime.act(**given)[1], "Python": in_python(load("hard"))}
        for route, robot in robots.items():
            for host in AUCTION_HOSTS:
                gains, pairs = zip(*bidding_match(host(), robot, heuristic, seeds), strict=True)
                games = [game for pair in pairs for game in pair]
                longer = np.mean([len(words) > 4 for _, words, _ in games])
                house = np.mean([any(play.is_foreign for play in log) for _, _, log in games])
                print(
                    f"{route}, {host.__name__}: {len(games):,} games; the robot's bidding gains "
                    f"{with_interval(np.array(gains))} points a game over the heuristic's; "
                    f"{longer:.0%} had a fifth turn, and {house:.0%} a house move",
                    flush=True,
                )
