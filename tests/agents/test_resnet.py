import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from ddz_agents import evaluate, load
from ddz_agents.bridges import checkpoints, resnet_network
from ddz_agents.bridges.douzero import POSITIONS
from ddz_agents.bridges.resnet import CONSTANTS, PUBLISHED_SHA256, encode
from ddz_agents.specs.provenance import agent_digest
from ddz_env import Game, InputError, View
from ddz_env.files import file_digest

ROOT = Path(__file__).parents[2]
RECORDED = list(map(json.loads, (ROOT / "tests/data/resnet-values.jsonl").read_text().splitlines()))
LANDLORD, DOWN, UP = (f"resnet_{position}.ckpt" for position in POSITIONS)


@pytest.fixture(scope="module")
def views():
    return [View.from_history(r["hand"], r["moves"], bottom=r["bottom"], rules="rlcard") for r in RECORDED]


@pytest.fixture(scope="module")
def random_weights(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("resnet"), torch.Generator().manual_seed(0)
    for name in (LANDLORD, DOWN, UP):
        weights = {"bn1.num_batches_tracked": torch.tensor(7)}
        for key, shape in resnet_network.weight_shapes().items():
            noise = torch.rand(shape, generator=generator) - 0.5
            if len(shape) > 1:
                weights[key] = noise * 4 / noise[0].numel() ** 0.5
            else:
                weights[key] = noise + key.endswith(("weight", "running_var"))
        torch.save(weights, folder / name)
    return folder


@pytest.fixture(scope="module")
def agent(random_weights):
    return load(random_weights)


@pytest.fixture
def folder(random_weights, tmp_path):
    """The farmers' checkpoints, beside which a test puts the landlord's."""
    for name in (DOWN, UP):
        (tmp_path / name).hardlink_to(random_weights / name)
    return tmp_path


def plain_forward(weights, inputs, constants):
    """The network layer by layer in PyTorch, with nothing folded."""

    def convolve(units, convolution, norm, stride=1):
        kernel = weights[f"{convolution}.weight"]
        units = functional.conv1d(units, kernel, stride=stride, padding=kernel.shape[2] // 2)
        names = "running_mean", "running_var", "weight", "bias"
        return functional.batch_norm(units, *(weights[f"{norm}.{name}"] for name in names))

    units = convolve(torch.tensor(inputs).float(), "conv1", "bn1", 2).relu()
    for stage in ("layer1", "layer2", "layer3"):
        for block, stride in (f"{stage}.0", 2), (f"{stage}.1", 1):
            inner = convolve(units, f"{block}.conv1", f"{block}.bn1", stride).relu()
            if stride == 2:
                units = convolve(units, f"{block}.shortcut.0", f"{block}.shortcut.1", 2)
            units = (units + convolve(inner, f"{block}.conv2", f"{block}.bn2")).relu()
    units = torch.cat([torch.tensor([constants * 4] * len(inputs)), units.flatten(1)], 1)
    for layer in ("linear1", "linear2", "linear3", "linear4"):
        units = functional.leaky_relu(units @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"])
    return units[:, 0].numpy()


@pytest.mark.skipif(
    not os.environ.get("DDZ_RESNET"), reason="DDZ_RESNET names no folder of ResNet checkpoints"
)
def test_the_published_weights_give_the_original_programs_values(views):
    folder = Path(os.environ["DDZ_RESNET"])
    assert {each: file_digest(folder / f"resnet_{each}.ckpt") for each in POSITIONS} == PUBLISHED_SHA256
    for recorded, view, values in zip(RECORDED, views, load(folder).values(views), strict=True):
        by_move = dict(zip(map(str, view.legal_moves()), values.tolist(), strict=True))
        assert by_move == pytest.approx(recorded["values"], abs=1e-4)


def test_the_manual_gives_the_published_hashes():
    manual = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").rglob("*.md"))
    for position, digest in PUBLISHED_SHA256.items():
        assert f"| `resnet_{position}.ckpt` | `{digest}` |" in manual


def test_each_role_plays_the_best_move_of_its_own_plain_network(agent, random_weights, views, monkeypatch):
    monkeypatch.setattr(resnet_network, "_MOVES_AT_ONCE", 16)
    weights = [torch.load(random_weights / name, weights_only=True) for name in (LANDLORD, DOWN, UP)]
    views = views[:20]
    assert {view.seat for view in views} == {0, 1, 2}
    for view, values, move in zip(views, agent.values(views), agent.act_batch(views), strict=True):
        wanted = plain_forward(weights[view.seat], encode(view), CONSTANTS[POSITIONS[view.seat]])
        assert np.abs(values - wanted).max() < 0.01 * np.ptp(wanted)
        assert move == view.legal_moves()[wanted.argmax()] == agent.act(view)


@pytest.mark.parametrize("landlord", [0, 2])
def test_the_rows_of_the_input(landlord):
    moves = ["33", "44", "55", "pass", "pass", "6", "B"]
    view = View.from_history("3346789TJQKA22R", moves, landlord=landlord, bottom="3TK", rules="rlcard")
    passing, joker = encode(view)
    ones = [np.flatnonzero(row == 1).tolist() for row in joker]
    assert not passing[0].any() and ones[0] == [53] and (passing[1:] == joker[1:]).all()
    assert ones[1] == [16, 20 + 13, 37 + 14]
    assert ones[2] == [0, 1, 4, *range(12, 49, 4), 49, 53]
    assert joker[3].sum() == 17 + 14 and ones[3][:3] == [4, 8, 9]
    assert ones[4:8] == [[28, 40], [0, 1, 52], [8, 9, 12], [4, 5]]
    assert (joker[8:33] == -1).all() and joker[33:].min() == 0
    assert ones[33:] == [[52], [12], [], [], [8, 9], [4, 5], [0, 1]]


def test_the_input_has_the_latest_32_turns(views):
    view = next(view for view in views if len(view.history) > 33)
    assert encode(view)[0, 8:].sum(1).tolist() == [len(move.cards) for _, move in view.history[:-33:-1]]


def test_a_forced_move_needs_no_network(agent, monkeypatch):
    monkeypatch.setattr(resnet_network.Network, "__call__", None)
    assert str(agent.act(View.from_history("3456789TJQKA23456", ["BR"], rules="rlcard"))) == "pass"


def test_it_plays_a_match_with_the_heuristics_bids_after_pickling(agent):
    result = evaluate(pickle.loads(pickle.dumps(agent)), "random", deals=2, rules="happy", bidding=True)
    assert (result["games"], result["failed_moves"]) == (12, 0)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("classic", "only the rlcard rules"),
        ("rlcard,wild_cards=true", "no wild"),
        ("two-player", "no game for"),
    ],
)
def test_other_rules_are_refused(agent, rules, cause):
    with pytest.raises(InputError, match=f"DouZero-ResNet knows {cause}"):
        agent.act(Game.deal(0, rules, bidding=False).view())
    with pytest.raises(InputError, match=f"DouZero-ResNet knows {cause}"):
        evaluate(agent, deals=1, rules=rules)


def test_a_position_without_its_moves_is_refused(agent):
    hand = "456789TJQKA2456789T"
    view = View.from_position(hand, seat=0, played="3", cards_left=[19, 17, 17], rules="rlcard")
    with pytest.raises(InputError, match="needs every move so far"):
        agent.act(view)


def test_missing_and_mixed_files_are_refused(folder):
    with pytest.raises(InputError, match=f"has no {LANDLORD}$"):
        load(folder)
    with pytest.raises(InputError, match="name the folder"):
        load(folder / DOWN)
    (folder / "landlord.ckpt").touch()
    with pytest.raises(InputError, match="both DouZero and DouZero-ResNet"):
        load(folder)


def test_damaged_and_oversized_files_are_refused(folder, monkeypatch):
    whole = (folder / DOWN).read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", b"<!DOCTYPE html>", whole[:middle], flipped):
        (folder / LANDLORD).write_bytes(content)
        with pytest.raises(InputError, match=f"{LANDLORD} is damaged or incomplete"):
            load(folder)
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="1 MB at most"):
        load(folder)


def test_code_in_a_checkpoint_does_not_run(folder):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(folder / "made"),)

    torch.save({"conv1.weight": MakesAFolder()}, folder / LANDLORD)
    with pytest.raises(InputError, match="not a plain PyTorch state dict"):
        load(folder)
    assert not (folder / "made").exists()


@pytest.mark.parametrize(
    ("name", "tensor", "cause"),
    [
        ("linear4.bias", None, "it has no linear4.bias"),
        ("linear4.bias", torch.zeros(3), r"linear4.bias has the shape \(3,\), not \(1,\)"),
        ("linear4.bias", torch.tensor([torch.nan]), "not finite"),
        ("linear5.bias", torch.zeros(1), "that network has no linear5.bias"),
    ],
)
def test_the_weights_of_another_network_are_refused(folder, name, tensor, cause):
    weights = torch.load(folder / DOWN, weights_only=True) | {name: tensor}
    torch.save({key: each for key, each in weights.items() if each is not None}, folder / LANDLORD)
    with pytest.raises(InputError, match=cause):
        load(folder)


def test_a_published_file_under_another_roles_name_is_refused(random_weights, monkeypatch):
    monkeypatch.setitem(PUBLISHED_SHA256, "landlord_up", file_digest(random_weights / DOWN))
    with pytest.raises(InputError, match=f"{DOWN} has the wrong name: it is the published {UP}"):
        load(random_weights)


def test_results_tell_checkpoints_apart(folder, random_weights):
    (folder / LANDLORD).hardlink_to(random_weights / UP)
    assert agent_digest(str(folder)) not in (None, agent_digest(str(random_weights)))
