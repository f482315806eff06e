"""The shoot-out, over its protocol."""

import re

import pytest

from ddz_app.web import shootout
from penalty_env.lines import TOPICS
from serving import running_server


@pytest.fixture
def server(tmp_path):
    """One for each test, since a connection that closes late counts as a use of its match."""
    with running_server(tmp_path) as running:
        yield running


def test_a_shootout_refuses_repeats_and_bad_directions(client):
    me = client("/ws/penalty")
    assert me.ask("start", "error", opponent="/etc")["code"] == "not_offered"
    assert me.ask("start", "state", opponent="pretrained")["habits"] is None
    assert me.ask("kick", "error", number=0, direction="up")["code"] == "bad_message"
    assert me.ask("kick", "error", number=0)["code"] == "bad_kick"
    assert me.ask("kick", "state", number=0, direction="left")["kick"]["shot"] == "left"
    assert me.ask("kick", "error", number=0, direction="left")["code"] == "stale"


def test_the_commentary_says_left_or_right_only_for_a_kicks_direction():
    fragments = [english for lists in TOPICS.values() for each in lists for english, _ in each]
    assert fragments and not [text for text in fragments if re.search(r"\b(left|right)\b", text, re.I)]


def test_only_the_matches_used_last_are_kept(client, monkeypatch):
    monkeypatch.setattr(shootout, "KEPT_MATCHES", 2)
    players = [client("/ws/penalty") for _ in range(3)]
    first, second = (each.ask("start", "state")["token"] for each in players[:2])
    players[0].ask("kick", "state", number=0, direction="left")
    for _ in range(3):  # each takes the place of the one before
        players[2].ask("start", "state")
    returning = client("/ws/penalty")
    assert returning.ask("resume", "error", token=second)["code"] == "no_match"
    assert returning.ask("resume", "state", token=first)["number"] == 1
    assert players[1].ask("kick", "state", number=0, direction="left")["token"] == second
