from ddz_agents import arrange
from ddz_agents.features import plan
from ddz_agents.features.assumptions import assumptions_under
from ddz_env import Game
from ddz_env.rules.cards import parse_cards


def test_an_arrangement_plays_the_whole_hand_in_about_as_few_moves_as_the_plan(rules, seed):
    extra_moves = []
    for game in (Game.deal(seed + number, rules, bidding=False) for number in range(40)):
        hand, wild = game.hands[0], game.wild
        moves = arrange(hand, rules, wild=wild)
        assert sorted("".join(move.cards for move in moves)) == sorted(hand)
        for move in moves:
            game.copy().play(move)
        splits, wild_card = plan.new_splits(), parse_cards(wild or "")
        count = plan.keep_sparing(splits, plan.list_splits(parse_cards(hand), wild_card, splits), 0)
        planned, _ = plan.shortest_plan(splits, count, 0, wild_card, assumptions_under(rules).kickers)
        extra_moves.append(len(moves) - planned)
    # The plan's count lets a plane carry any mix of singles and pairs, which the rules do not.
    assert min(extra_moves) == 0 and max(extra_moves) <= 2 and extra_moves.count(0) >= 30
