"""The rest of the algorithm in a user's hands: the critic, the loss, shaping, roles and a callback."""

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import own_parts
from ddz_agents import load, train
from ddz_agents.custom.user_code import Parts
from ddz_agents.learning.learner import Learner
from ddz_agents.learning.model import ActorCritic
from ddz_agents.learning.rewards import Rewards
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.config import load_config
from ddz_agents.training.progress import TrainingError
from ddz_env import BatchedEnv, Game, InputError, load_rules
from support import ROOT
from tiny_runs import TINY, tensors, tiny_run

PARTS = ROOT / "tests" / "helpers" / "own_parts.py"


def model_of(parts=None, **options):
    config = load_config("smoke", TINY | {"games": 64} | options)
    return config, ActorCritic(config, parts or Parts(), torch.device("cpu"), torch.float32)


@pytest.mark.parametrize(
    "options",
    [
        {"critic": "blind", "gamma": 0.9, "epochs": 2, "shaping": own_parts.sheds_cards},
        {"critic": own_parts.Valuer, "loss": own_parts.GuessesHands, "roles": "farmer_up", "partner": "easy"},
        {"network": own_parts.Sized, "network_args": {"units": 20}, "loss": own_parts.GuessesHands},
    ],
    ids=["blind", "partner", "network"],
)
def test_a_run_that_its_callback_stops_resumes_exactly(tmp_path, options):
    def stops(report):
        if report.choices == 256:
            report.stop()

    options |= {"guard": False, "optimiser": "soap", "steps": 512}
    whole, parted = (
        tiny_run(tmp_path / "whole", **options),
        tiny_run(tmp_path / "parted", **options, callback=stops),
    )
    assert read_policy(parted / "policy.safetensors").header.choices == 256
    train(out=parted, resume=True, quiet=True, callback=stops)
    expected, got = tensors(whole), tensors(parted)
    assert expected.keys() == got.keys() and all(np.array_equal(expected[name], got[name]) for name in got)
    assert ("loss.own.head.weight" in got) == ("loss" in options)
    assert got["optimiser.updates"] == 16 * options.get("epochs", 1)
    assert load(parted).act(Game.deal(0).view())


def test_every_part_is_a_flag_and_works_with_two_ranks(tmp_path, printed):
    parts = {"network": "Sized", "critic": "Valuer", "loss": "GuessesHands", "shaping": "sheds_cards"}
    flags = [f"--{key}={PARTS}:{name}" for key, name in (parts | {"callback": "counts_games"}).items()]
    flags += [f"--features={PARTS}:sizes", f"--reward={PARTS}:loves_to_lose", "--check-deals", 10]
    flags += ["--roles", "landlord", "地主上家", "--partner", "heuristic"]
    flags += [
        "--gamma",
        0.99,
        "--epochs",
        2,
        "--no-guard",
        "--games",
        32,
        "--steps",
        4096,
        "--optimiser",
        "muon",
    ]
    flags += ["--network-args", "units=24", "name=wide", "also=[1, 2.5]"]
    printed("train", "--config", "smoke", "--ranks", 2, "--out", tmp_path, *flags)
    header = read_policy(tmp_path / "policy.safetensors").header
    assert header.network_args == {"units": 24, "name": "wide", "also": [1, 2.5]}
    assert (header.roles, header.partner, header.skills) == (["landlord", "farmer_up"], "heuristic", ())
    assert load(tmp_path, trust_code=True).act(Game.deal(0, bidding=False).view())
    counted = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("own/games")
    assert sum(point.value for point in counted) > 4096 / 40  # more than one rank's share
    with pytest.raises(InputError, match="trust"):
        train(out=tmp_path, resume=True, steps=8192)


def test_a_blind_critic_values_a_view_alike_whatever_is_hidden():
    view = Game.deal(3, bidding=False).view()
    envs = BatchedEnv.from_games([view.sample(0), view.sample(1)])
    for critic in ("blind", ""):
        _, model = model_of(critic=critic)
        torch.nn.init.normal_(model.critic.values.weight)
        first, second = model.values(model.critic_batch(envs))
        assert torch.equal(first, second) == (critic == "blind")


def test_a_users_critic_gets_the_hands_in_the_order_of_its_values():
    class Counts(own_parts.Valuer):
        def forward(self, inputs):
            assert (inputs.hands[:, 0].sum(1) == 20).all()
            return inputs.hands.sum(2)

    game = Game.deal(0, first_bidder=1)
    game.play("bid 3")
    envs, (_, model) = BatchedEnv.from_games([game]), model_of(Parts(critic=Counts))
    assert model.values(model.critic_batch(envs))[0, 0].tolist() == [17, 20, 17]


def test_a_loss_in_place_of_ours_decides_what_is_learned(tmp_path):
    def sizes(batch, outputs):
        others = batch.games.hands().sum((1, 2)) - batch.positions.observations()[:, :15].sum(1)
        assert batch.hidden_hands.sum((1, 2)).tolist() == others.tolist()
        assert batch.owners[batch.played].tolist() == list(range(len(batch.states)))
        return sign * outputs.log_probs.exp() @ torch.from_numpy(batch.positions.move_cards().sum(1)).float()

    views, played = [Game.deal(seed, bidding=False).view() for seed in range(30)], {}
    for sign in (1, -1):
        robot = load(tiny_run(tmp_path / str(sign), loss=sizes, loss_mode="replace", guard=False, steps=2048))
        played[sign] = np.mean([len(robot.act(view).cards) for view in views])
    assert played[-1] > 2 * played[1]


def test_shaping_sees_each_game_to_its_end_and_gamma_discounts_only_the_reward():
    config, rng = load_config("smoke", {"gamma": 0.5, "objective": "wins"}), np.random.default_rng(0)
    envs = BatchedEnv(1, bidding=False, skip_obvious=True)
    rewards, batch = (
        Rewards(config, load_rules("classic"), Parts(shaping=own_parts.sheds_cards)),
        envs.reset(0),
    )
    total = np.zeros(3)
    while not batch.terminated[0]:
        batch, earned, discounts = rewards.step(envs, batch.random_actions(rng), played=True)
        total += earned[0, 0]
        assert discounts[0, :, 0].tolist() == ([0, 0] if batch.terminated[0] else [0.5, 1])
    game = envs.finished_game(0)
    assert total == pytest.approx(np.sign(game.scores) + np.array(list(map(len, game.played))) / 20, abs=1e-5)


def test_only_the_named_roles_learn():
    config, model = model_of(roles=["farmer_down"])
    steps = [
        step for minibatch in Learner(config, model, Parts(), [], False, 0, 1).play() for step, _ in minibatch
    ]
    for step in steps:
        is_farmer_down = [view.role == "farmer_down" for view in step.choices.positions.views()]
        assert step.learner_games.tolist() == np.flatnonzero(is_farmer_down).tolist()
    assert sum(len(step.learner_games) for step in steps) > 64


def test_the_partner_plays_the_other_farmer_and_opponents_the_landlord(tmp_path):
    class Notes:
        def __init__(self):
            self.roles = set()

        def act(self, view):
            self.roles.add(view.role)
            return view.legal_moves()[0]

    partner, opponent = Notes(), Notes()
    tiny_run(tmp_path, roles=["farmer_up"], partner=partner, opponents=[opponent, "snapshots"])
    assert (partner.roles, opponent.roles) == ({"farmer_down"}, {"landlord"})


def test_a_callback_gets_every_batch_and_the_games_that_were_played(tmp_path):
    reports, scores = [], []
    tiny_run(
        tmp_path,
        steps=2048,
        callback=reports.append,
        reward=lambda game, played: (played and scores.append(game.scores)) or game.scores,
    )
    assert [report.choices for report in reports] == list(range(256, 2049, 256))
    assert [game.scores for report in reports for game in report.games] == scores != []
    assert {"losses/entropy", "charts/SPS"} <= reports[0].figures.keys()


def test_a_callback_gets_the_current_policy_as_an_agent(tmp_path):
    agents, reports, views = [], [], [Game.deal(0, bidding=False).view()]
    options = {"steps": 512, "guard": False}
    run = tiny_run(tmp_path / "read", **options, callback=lambda report: agents.append(report.agent))
    unread = tiny_run(tmp_path / "unread", **options, callback=reports.append)
    first, last, saved, undisturbed = (
        agent.judge(views).logits.tolist() for agent in (agents[0], agents[-1], load(run), load(unread))
    )
    assert first != last == saved == undisturbed
    with pytest.raises(InputError, match="inside the callback"):
        reports[0].agent.act(views[0])


def test_without_the_guard_a_run_may_collapse(tmp_path):
    def certain(batch, outputs):
        return -100 * outputs.log_probs.exp().square().sum()

    options = {"loss": certain, "loss_mode": "replace", "learning_rate": 0.3, "steps": 2048}
    reports = []
    run = tiny_run(tmp_path / "free", **options, guard=False, callback=reports.append)
    assert min(report.figures["losses/entropy"] for report in reports) < 0.005
    assert read_policy(run / "policy.safetensors").header.rollbacks == 0
    guarded = tiny_run(tmp_path / "guarded", **options)
    assert read_policy(guarded / "policy.safetensors").header.rollbacks > 0
    with pytest.raises(TrainingError, match="not finite"):
        tiny_run(tmp_path / "nan", loss=lambda batch, outputs: outputs.logits.sum() * np.nan, guard=False)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"critic": "deaf"}, "is not blind, nor of the form"),
        ({"critic": own_parts.OneValue}, r"critic OneValue must return .* \[16, 3\], not \[16\]"),
        ({"loss": lambda batch, outputs: outputs.logits}, r"must return a tensor of shape \[\]"),
        ({"loss": lambda batch, outputs: 0, "roles": "farmer_up"}, "must return a tensor .*, not int"),
        ({"loss": lambda batch, outputs: torch.zeros(())}, "does not depend"),
        ({"shaping": lambda before, after: np.zeros(len(before))}, r"shaping .* of shape \[\d+, 3\]"),
        ({"callback": lambda: None}, "must take one argument"),
        ({"network": own_parts.Sized, "network_args": {"unit": 3}}, "network_args do not fit"),
        ({"network_args": {"units": 3}}, "network_args would have no effect"),
        ({"loss_mode": "replace"}, "loss_mode would have no effect"),
        ({"roles": "landlord", "bidding_share": 0.5}, "bidding_share would have no effect"),
        ({"roles": "bidder"}, "unknown role"),
        ({"partner": "heuristic"}, "a partner needs roles with one farmer"),
    ],
)
def test_a_faulty_part_is_refused_before_any_file_is_written(tmp_path, options, error):
    with pytest.raises(InputError, match=error):
        tiny_run(tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_an_opponent_gets_no_more_views_than_its_batch_size(tmp_path):
    class Slow:
        batch_size, act = 3, None

        def act_batch(self, views):
            sizes.add(len(views))
            return [view.legal_moves()[0] for view in views]

    sizes = set()
    tiny_run(tmp_path, opponents=[Slow()])
    assert max(sizes) == 3
