"""Features, sure wins, training and the shipped robot for two players."""

import hashlib

import numpy as np
import pytest
import torch

from ddz_agents import evaluate, policy_network, save_policy, train
from ddz_agents.features import handicap
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.policy.agent import Policy
from ddz_agents.policy.storage import read_policy
from ddz_agents.policy.sure_wins import sure_moves
from ddz_env import BatchedEnv, Game, InputError, Position
from ddz_env.envs.batched import state_records
from support import no_preference, random_walk

RULES = "two-player"
LAYOUT = FEATURE_SETS["ddz-2+auction+order+handicap"]
SMALL = {"steps": 512, "games": 64, "check_deals": 10, "calibration_games": 0, "ranks": 1, "quiet": True}


def games_under(rules, turns):
    envs, rng = BatchedEnv(40, rules, 0.7), np.random.default_rng(0)
    batch = envs.reset(0)
    for _ in range(turns):
        batch = envs.step(batch.random_actions(rng))
    return envs


def test_features_do_not_depend_on_which_seat_is_which():
    for seed in range(8):
        dealt = Game.deal(seed, RULES, bidding=False)
        hands = [dealt.hands[0], dealt.hands[1]]
        for card in dealt.bottom:
            hands[0] = hands[0].replace(card, "", 1)
        game = Game.from_hands(hands, dealt.bottom, RULES)
        mirror = Game.from_hands(hands[::-1], dealt.bottom, RULES, first_bidder=1)
        for word in ["call", *["grab"] * (seed % 4)]:
            game.play(word), mirror.play(word)
        for _ in random_walk(game, seed):
            for _, move in list(game.auction + game.history)[len(mirror.auction + mirror.history) :]:
                mirror.play(move)
            both = BatchedEnv.from_games([game, mirror])
            positions, critic = Positions.of(both), LAYOUT.encode_open_hands(both.table, state_records(both))
            for rows in (*LAYOUT.encode(positions), positions.history(6), critic.features):
                assert np.array_equal(*np.split(rows, 2))
            assert critic.places[0, 0] == critic.places[1, 1]


def test_the_layout_never_changes_and_only_adds_zeros_for_three():
    seen = b""
    for envs in (games_under(RULES, 2), games_under(RULES, 14)):
        seen += b"".join(
            each.tobytes()
            for each in (
                *LAYOUT.encode(Positions.of(envs)),
                *LAYOUT.encode_open_hands(envs.table, state_records(envs)),
            )
        )
    assert hashlib.sha256(seen).hexdigest()[:12] == "40096864b83d"
    positions = Positions.of(games_under("happy", 6))
    for plain, more in zip(
        FEATURE_SETS["ddz-2+auction+order"].encode(positions), LAYOUT.encode(positions), strict=True
    ):
        assert np.array_equal(more[:, : plain.shape[1]], plain) and not more[:, plain.shape[1] :].any()


@pytest.mark.parametrize(("landlord", "spared", "moves"), [(0, 1, 4), (1, 1, 3), (1, 2, 2), (1, 4, 1)])
def test_a_farmers_plan_leaves_out_what_the_handicap_spares(landlord, spared, moves):
    view = Game.from_position(["5799AA", "666888"], landlord=landlord, rules=RULES, handicap=spared).view()
    block = LAYOUT.encode(Positions.of([view]))[0][0, -handicap.STATE.size :]
    assert block[handicap.STATE["plan"]][handicap.PLAN["fewest"]].argmax() + 1 == moves


def test_a_card_that_may_be_set_aside_or_held_makes_no_win_sure():
    fields = {"role": "landlord", "left": [2, 3], "rules": RULES, "handicap": 1}
    gone = "566667777888899TTTTJJJJQQQKKKAA"
    views = [Position("5" + top, played=gone + other, **fields).view() for top, other in ("RB", "BA")]
    assert [sure_moves(*Positions.of([view]).arrays())[0] >= 0 for view in views] == [True, False]


@pytest.mark.parametrize("sure_wins", [False, True])
def test_a_farmer_goes_out_by_the_handicap_with_its_bomb(sure_wins):
    game = Game.from_position(["55556", "BR"], landlord=1, rules=RULES, handicap=3)
    assert str(Policy(no_preference, (), sure_wins).act(game.view())) == "5555"


@pytest.mark.parametrize(
    ("better", "worse"), [("hard", "pretrained-1"), ("pretrained-1", "heuristic"), ("heuristic", "random")]
)
def test_older_agents_play_and_the_shipped_robot_is_the_best(better, worse):
    result = evaluate(better, worse, rules=RULES, deals=400)
    assert result["wp"] - result["wp_ci"] > 0.5 and result["games"] == 800


def test_a_run_takes_the_features_that_its_rules_need(tmp_path):
    mixed = train("smoke", out=tmp_path / "mixed", rules=[RULES, "happy"], opponents=["heuristic"], **SMALL)
    header = read_policy(mixed / "policy.safetensors").header
    assert header.features == "ddz-3+auction+handicap" and {"grab in turn", "call and grab"} <= {
        *header.skills
    }
    with pytest.raises(InputError, match="the only farmer is farmer_down"):
        train("smoke", out=tmp_path / "none", rules=RULES, roles=["farmer_up"], **SMALL)


def test_a_users_parts_get_two_entries_by_seat(tmp_path):
    shapes = set()

    class Critic(torch.nn.Module):
        def __init__(self, size):
            super().__init__()
            self.values = torch.nn.Linear(15, 1)

        def forward(self, inputs):
            return self.values(inputs.hands)[..., 0]

    def shaping(before, after):
        return 0.1 * (before.moves_to_go_out() - after.moves_to_go_out())

    def loss(batch, outputs):
        shapes.add((batch.hidden_hands.shape[1:], batch.games.hands().shape[1:]))
        return 0 * outputs.logits.sum()

    parts = {"critic": Critic, "shaping": shaping, "loss": loss, "reward": lambda game: game.scores}
    train("smoke", out=tmp_path, rules=RULES, **parts, **SMALL)
    assert shapes == {((1, 15), (2, 15))}


@pytest.mark.parametrize("layout", ["ddz-2+auction", "ddz-2+wild", "ddz-2+handicap", "ddz-2+auction+wild"])
def test_a_saved_network_keeps_its_layout_though_another_has_as_many_inputs(tmp_path, layout):
    save_policy(tmp_path / "own.safetensors", policy_network(layout, width=8), calibration_games=0)
    assert read_policy(tmp_path / "own.safetensors").header.features == layout
