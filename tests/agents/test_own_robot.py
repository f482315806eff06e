import re

import numpy as np
import pytest
import torch

import ddz_agents
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_agents.training import own_robot
from ddz_env import BatchedEnv, Game, InputError
from support import DATA, ROOT

GAMES = [Game.deal(seed, "happy", bidding=seed % 2 == 0) for seed in range(6)]
VIEWS = [game.view() for game in GAMES]


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_a_saved_network_judges_as_it_did(features, tmp_path):
    torch.manual_seed(0)
    network = ddz_agents.policy_network(features, width=24, depth=1, move_width=40)
    ddz_agents.save_policy(tmp_path / "mine.safetensors", network, calibration_games=0)
    encoded = ddz_agents.encode(VIEWS, features)
    judged = ddz_agents.load(tmp_path / "mine.safetensors").judge(VIEWS)
    logits, win_logits = network(encoded)
    assert judged.logits == pytest.approx(logits.detach().numpy(), abs=1e-4)
    assert judged.win_chances == pytest.approx(win_logits.sigmoid().detach().numpy(), abs=1e-4)
    assert np.array_equal(encoded.legal, judged.legal) and np.array_equal(encoded.offsets, judged.offsets)


@pytest.mark.parametrize(
    ("init", "changes"),
    [("pretrained", {}), (DATA / "run-v1", {}), (DATA / "run-v1", {"features": "ddz-2+wild", "width": 200})],
)
def test_a_network_that_starts_from_a_stored_policy_judges_as_that_does(init, changes):
    network = ddz_agents.policy_network(init=init, **changes)
    logits, _ = network(ddz_agents.encode(VIEWS, network.features))
    assert logits.detach().numpy() == pytest.approx(ddz_agents.load(init).judge(VIEWS).logits, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"init": "heuristic"}, "is not a policy"),
        ({"init": 3}, "names a stored policy"),
        ({"init": "pretrained", "width": 8}, "may grow but not shrink"),
        ({"init": "pretrained", "depth": 9}, "cannot change"),
        ({"init": "pretrained", "features": "ddz-1"}, "cannot grow into ddz-1"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        ddz_agents.policy_network(**options)


def test_games_and_their_views_encode_alike_and_only_open_hands_tell_the_rest():
    envs = BatchedEnv.from_games(GAMES)
    others = BatchedEnv.from_games([view.sample(0) for view in VIEWS])
    for source in (envs, others):
        assert np.array_equal(ddz_agents.encode(source).states, ddz_agents.encode(VIEWS).states)
        assert np.array_equal(ddz_agents.encode(source).moves, ddz_agents.encode(VIEWS).moves)
    assert (ddz_agents.encode_open_hands(envs) != ddz_agents.encode_open_hands(others)).any(1).all()


def test_plain_arrays_make_a_robot_that_bids_only_if_it_says_so(tmp_path):
    weights = {name: each.astype(float) for name, each in read_policy(policy_file("hard")).weights.items()}
    path = tmp_path / "new" / "policy.safetensors"
    ddz_agents.save_policy(path, weights, rules=["classic", "happy"], calibration_games=20)
    assert read_policy(path).header.skills == () and read_policy(path).header.calibrated
    with pytest.raises(InputError, match="overwrite=True"):
        ddz_agents.save_policy(path, weights)
    ddz_agents.save_policy(path, weights, rules="happy", bidding=True, calibration_games=0, overwrite=True)
    assert ddz_agents.load(path.parent).act_batch(VIEWS) == ddz_agents.load("hard").act_batch(VIEWS)


def test_what_makes_no_robot_is_refused_and_nothing_is_written(tmp_path):
    network = ddz_agents.policy_network(width=16)
    weights = network.state_dict()
    for wrong, options, cause in (
        (torch.nn.Linear(2, 2), {}, "file.py:factory"),
        ([1], {}, "not a list"),
        (weights | {"win.bias": torch.zeros(2)}, {}, r"needs win.bias, of shape \[1\]"),
        (weights | {"win.bias": torch.tensor([torch.nan])}, {}, "not finite"),
        (weights | {"extra": torch.zeros(2)}, {}, "has no extra"),
        (weights | {"trunk.input.weight": torch.zeros(16, 5)}, {}, "reads 5 features"),
        (network, {"rules": "happy", "bidding": True}, r"needs the features ddz-2\+auction"),
    ):
        with pytest.raises(InputError, match=cause):
            ddz_agents.save_policy(tmp_path / "mine.safetensors", wrong, **options)
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="features='ddz-2'"):
        network(ddz_agents.encode(VIEWS, "ddz-1"))


def test_the_log_softmax_and_its_gradient_are_torchs_within_each_position():
    logits = torch.tensor([1500.0, 1499, -1500, 3, -2000, -2001], requires_grad=True)
    found = ddz_agents.log_softmax(logits, np.array([0, 0, 0, 1, 2, 2]))
    expected = torch.cat([each.log_softmax(0) for each in logits.split([3, 1, 2])])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each @ torch.arange(6.0), logits) for each in (found, expected))
    )
    with pytest.raises(InputError, match=r"both of shape \[m\], not \[6\]"):
        ddz_agents.log_softmax(logits, [0, 3, 4, 6])


def test_the_manuals_distillation_stays_finite_from_the_shipped_robots_weights():
    stored = read_policy(policy_file("pretrained"))
    header = stored.header
    network = ddz_agents.policy_network(
        header.features, width=header.width, depth=header.depth, move_width=header.move_width
    )
    network.load_state_dict({name: torch.tensor(stored.weights[name]) for name in network.state_dict()})
    envs = BatchedEnv(128, bidding=False, skip_obvious=True)
    envs.reset(seed=0)
    names = {"torch": torch, "ddz_agents": ddz_agents, "network": network, "envs": envs}
    names |= {"teacher": ddz_agents.load("pretrained"), "optimiser": torch.optim.Adam(network.parameters())}
    loop = re.search(
        r"for _ in range\(200\):\n(.*?)\n\n", (ROOT / "docs/from-games.md").read_text("utf-8"), re.S
    )[1]
    exec("for _ in range(10):\n" + loop.replace("encode(envs)", "encode(envs, network.features)"), names)
    assert names["logits"].abs().max() > 100  # exp overflows from 89 on
    assert names["loss"].isfinite() and all(each.isfinite().all() for each in network.parameters())


def test_a_file_that_appears_during_the_calibration_is_not_replaced(tmp_path, monkeypatch):
    path = tmp_path / "mine.safetensors"
    monkeypatch.setattr(own_robot, "calibrated", lambda policy, games: path.write_text("mine") and policy)
    with pytest.raises(InputError, match="appeared meanwhile"):
        ddz_agents.save_policy(path, ddz_agents.policy_network(width=16))
    assert path.read_text() == "mine" and ddz_agents.load(tmp_path / "mine-1.safetensors")
