"""What search is worth, and whether an analysis is right, on deals that no tuning has seen.

python benchmarks/search.py gain OPPONENT DEALS    master's result minus pretrained's, in the same deals
python benchmarks/search.py analysis GAMES         costly moves, played out in their true deals
python benchmarks/search.py bids RULES GAMES       the values of bids, against the results in their true deals
python benchmarks/search.py auction RULES DEALS    searched bids against the policy's, with the same card play

`gain` takes the rules and another searching agent as further arguments.
The last two take the number of guessed deals for each bid as a further argument.
"""

import sys
import time
from contextlib import closing
from functools import lru_cache

import numpy as np

from ddz_agents import analyse, analyse_game, evaluate, load
from ddz_agents.arena.deals import Deals
from ddz_agents.arena.gain import measure_gain
from ddz_agents.arena.study import mean_with_interval
from ddz_agents.arena.tasks import Contender
from ddz_agents.arena.workers import TIMEOUT, Workers
from ddz_agents.features.positions import Positions
from ddz_agents.search.analysis import DEALS
from ddz_agents.search.rollouts import roll_out
from ddz_env import BatchedEnv, Rules, load_rules
from ddz_env.envs.batched import state_records
from strength import FRESH_SEED

COSTLY, TRUE_ROLLOUTS, WORKERS = 0.1, 32, 2


def gain(opponent, count, rules="classic", search="master"):
    agents = (Contender(spec, spec) for spec in ("pretrained", search, opponent))
    deals = Deals(int(count), load_rules(rules), bidding=False, seed=FRESH_SEED)
    with closing(Workers(WORKERS, TIMEOUT)) as runner:
        result = measure_gain(*agents, deals, runner)
    for name, figures in (("pretrained", result["start"]), (search, result)):
        print(name, "WP {wp:.3f} ± {wp_ci:.3f}, ADP {adp:.2f} ± {adp_ci:.2f}".format(**figures))
    print("gain in WP {wp:.4f} ± {wp_ci:.4f}".format(**result["gain"]))


def true_scores(policy, game, moves, rng, rollouts=TRUE_ROLLOUTS):
    """`[moves, rollouts]` the mover's points after each move, with the cards where they really are."""
    deal = state_records(BatchedEnv.from_games([game]))
    return roll_out(policy, Positions.of([game.view()]), deal.repeat(rollouts), moves, rng).payoffs


def analysis(count):
    """The heuristic plays the games, since it makes many mistakes."""
    deals = Deals(int(count), Rules(), bidding=False, seed=FRESH_SEED)
    robot, player, rng, said, true = load("pretrained"), load("heuristic"), np.random.default_rng(0), [], []
    for game in map(deals.game, range(deals.count)):
        while not game.is_over:
            move = player.act(view := game.view())
            for decision in analyse_game([(view, move)]):
                if decision.played.cost >= COSTLY:
                    best, played = true_scores(robot, game, [decision.best.move, move], rng) > 0
                    said.append(decision.played.cost)
                    true.append(best.mean() - played.mean())
            game.play(move)
    cost, interval = mean_with_interval(np.array(true))
    print(f"{len(said)} moves said to cost {np.mean(said):.3f} cost {cost:.3f} ± {interval:.3f}")


def bids(rules, count, guesses=DEALS):
    """The policy bids. One turn is drawn from each auction and doubling, so the samples are independent."""
    deals = Deals(int(count), load_rules(rules), bidding=True, seed=FRESH_SEED)
    robot, player, rng = load("pretrained"), load("sample:pretrained"), np.random.default_rng(0)
    samples = {"bidding": [], "doubling": []}
    for game in map(deals.game, range(deals.count)):
        turns = []
        while game.is_bidding and not game.redeals:
            turns.append(game.copy())
            game.play(player.act(game.view()))
        for phase, rows in samples.items():
            # The draw ignores how long the auction went on, since its length depends on the hidden cards.
            own, place = [turn for turn in turns if turn.phase == phase], rng.integers(deals.rules.players)
            if place < len(own):
                turn, moves = own[place], own[place].legal_moves()[:2]
                values = list(map(analyse(turn.view(), deals=int(guesses)).value_of, moves))
                scores = true_scores(robot, turn, moves, rng, 4)
                said = [value.score for value in values] + [value.win_chance for value in values]
                rows.append([said, [*scores.mean(1), *(np.sign(scores).mean(1) + 1) / 2]])
    names = [
        f"{figure} after {move}" for figure in ("points", "wins") for move in ("a pass", "the least bid")
    ]
    for phase, rows in samples.items():
        for name, (said, true) in zip(names, np.array(rows).T, strict=True) if rows else ():
            error, interval = mean_with_interval(said - true)
            print(
                f"{phase}, {len(rows)} turns, {name}: {true.mean():+.3f}, error {error:+.3f} ± {interval:.3f}"
            )


class SearchedAuction:
    """The policy, but with its bids and doublings chosen by the analysis."""

    def __init__(self, guesses):
        self.policy = load("pretrained")
        # The games of one deal share most of their views of the auction.
        self.best_bid = lru_cache(10_000)(lambda view: analyse(view, deals=guesses).best.move)

    def act(self, view):
        return self.act_batch([view])[0]

    def act_batch(self, views):
        moves = zip(views, self.policy.act_batch(views), strict=True)
        return [self.best_bid(view) if view.is_bidding else move for view, move in moves]


def auction(rules, count, guesses=DEALS):
    agent = SearchedAuction(int(guesses))
    evaluate(SearchedAuction(1), "pretrained", deals=1, rules=rules)  # This compiles and loads everything.
    began = time.process_time()
    result = evaluate(agent, "pretrained", deals=int(count), rules=rules, seed=FRESH_SEED)
    seconds, searches = (time.process_time() - began) / int(count), agent.best_bid.cache_info().misses
    # There is no interval if every deal was a tie, which happens when the search never disagrees.
    print(f"the searched auction gains {result['adp']:+.3f} ± {result['adp_ci'] or np.nan:.3f} points a game")
    print(f"{seconds:.2f} CPU-seconds and {searches / int(count):.1f} searches a deal")


if __name__ == "__main__":
    {"gain": gain, "analysis": analysis, "bids": bids, "auction": auction}[sys.argv[1]](*sys.argv[2:])
