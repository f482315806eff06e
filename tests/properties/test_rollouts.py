from rollout_scores import played_scores, rollout_scores


def test_a_rollout_is_the_game_that_the_policy_would_play(walks, search):
    for walk in walks[1:3]:
        game = next(each for each in walk if len(each.history) > 2 and len(each.legal_moves()) > 1)
        moves = [*game.legal_moves()[:2], *game.legal_moves()[2:][-1:]]
        assert rollout_scores(search.policy, game, moves) == played_scores(search.policy, game, moves)


def test_so_is_a_rollout_from_the_auction_or_the_doubling(walks, search):
    for game in [each for each in walks[1] if each.is_bidding][::2]:
        moves = game.legal_moves()[:2]
        assert rollout_scores(search.policy, game, moves) == played_scores(search.policy, game, moves)
