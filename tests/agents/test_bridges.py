import io
import json
import random
import shlex
import subprocess
import sys

import numpy as np
import pytest
import torch

from ddz_agents import AgentError, AsDouZeroAgent, AsRLCardAgent, evaluate, load
from ddz_agents.bridges.botzone import KEEP_RUNNING, BotzoneProgram, _transcript
from ddz_agents.bridges.botzone_bot import serve
from ddz_agents.bridges.douzero import POSITIONS, FromDouZero, codes_from_cards, douzero_deal, infoset
from ddz_agents.bridges.peers import whole_bottom
from ddz_agents.bridges.rlcard import FromRLCard, raw_state
from ddz_env import Game, InputError
from ddz_env.kernel import unplayed_bottom
from ddz_env.rules.deck import cards_of
from support import DDZ, random_walk


class Spy:
    """Plays as told, and keeps the view that it was given."""

    def act(self, view):
        self.view = view
        return self.move


def same_knowledge(view, real):
    facts = ("hand", "role", "unseen", "to_beat", "bombs", "bid")
    assert [getattr(view, fact) for fact in facts] == [getattr(real, fact) for fact in facts]
    assert [move for _, move in view.history] == [move for _, move in real.history]


def test_rlcard_states_and_views_correspond_both_ways():
    env, spy, rng = (
        pytest.importorskip("rlcard").make("doudizhu", config={"seed": 0}),
        Spy(),
        random.Random(0),
    )
    for _ in range(15):
        state, _ = env.reset()
        game = Game.from_hands(
            [each.initial_hand for each in env.game.players], state["raw_obs"]["seen_cards"], "rlcard"
        )
        while not game.is_over:
            ours, theirs = raw_state(game.view()), dict(state["raw_obs"])
            assert sorted(ours.pop("actions")) == sorted(theirs.pop("actions"))
            assert set(ours.pop("seen_cards")) >= set(theirs.pop("seen_cards"))  # RLCard drops both of a pair
            assert ours == theirs
            spy.move = rng.choice(game.legal_moves())
            state, _ = env.step(AsRLCardAgent(spy).eval_step(state)[0], raw_action=True)
            same_knowledge(spy.view, game.view())
            game.play(spy.move)


@pytest.mark.parametrize(
    ("left", "played", "whole"),
    [("55K", "", "55K"), ("K", "5", "55K"), ("5K", "335", "55K"), ("", "5", "555")],
)
def test_the_bottom_is_rebuilt_from_what_a_peer_shows(left, played, whole):
    assert sorted(whole_bottom(left, played)) == sorted(whole)


RLCARD_FACTORY = """
import numpy as np

class Agent:
    use_raw = False

    def eval_step(self, state):
        assert state["obs"].shape in ((790,), (901,))
        return np.random.choice(list(state["legal_actions"])), {}
"""


def test_an_rlcard_agent_gets_rlcards_observations_and_repeatable_chance(tmp_path):
    pytest.importorskip("rlcard")
    (tmp_path / "mine.py").write_text(RLCARD_FACTORY)
    spec = f"rlcard:{tmp_path / 'mine.py'}:Agent"
    assert evaluate(spec, deals=5, rules="rlcard") == evaluate(spec, deals=5, rules="rlcard")
    with pytest.raises(InputError, match="only the rlcard rules"):
        evaluate("rlcard-rule", deals=1)


def douzero_game(players, game):
    env = pytest.importorskip("douzero.env.game").GameEnv(dict.fromkeys(POSITIONS, players))
    env.card_play_init(douzero_deal(game))
    return env


def test_douzero_infosets_and_views_correspond_both_ways():
    spy, rng = Spy(), random.Random(0)
    for seed in range(15):
        game = Game.deal(seed, "rlcard", bidding=False)
        env = douzero_game(AsDouZeroAgent(spy), game)
        while not game.is_over:
            ours, theirs = vars(infoset(game.view())), vars(env.game_infoset)
            assert ours.keys() == theirs.keys() and ours["all_handcards"] is None
            for key in ours.keys() - {"all_handcards", "legal_actions", "other_hand_cards"}:
                assert ours[key] == theirs[key], key
            assert ours["other_hand_cards"] == sorted(theirs["other_hand_cards"])
            spy.move = rng.choice(
                [m for m in game.legal_moves() if codes_from_cards(m.cards) in theirs["legal_actions"]]
            )
            env.step()
            same_knowledge(spy.view, game.view())
            assert unplayed_bottom(spy.view._public) == unplayed_bottom(game._public)
            game.play(spy.move)


def test_our_agent_plays_on_after_a_move_that_only_douzero_allows():
    class Odd:
        def act(self, state):
            first_move = not state.card_play_action_seq
            return codes_from_cards("3333BR") if first_move else AsDouZeroAgent(load("heuristic")).act(state)

    env = douzero_game(
        Odd(), Game.from_hands(["3333456789TJQKA222BR", "444555666777888TT", "999TJJJQQQKKKAAA2"], "456")
    )
    while not env.game_over:
        env.step()
    assert env.card_play_action_seq[1:3] == [[], []] and len(env.card_play_action_seq) > 4


def test_a_folder_of_douzero_checkpoints_plays_as_in_douzero(tmp_path):
    models = pytest.importorskip("douzero.dmc.models").model_dict
    from douzero.evaluation.deep_agent import DeepAgent

    torch.manual_seed(0)
    for position in POSITIONS:
        (tmp_path / f"{position}_weights_9.ckpt").write_text("an older checkpoint")
        torch.save(models[position]().state_dict(), tmp_path / f"{position}_weights_10.ckpt")
    ours, theirs = (
        load(tmp_path),
        {name: DeepAgent(name, tmp_path / f"{name}_weights_10.ckpt") for name in POSITIONS},
    )
    for game in random_walk(Game.deal(0, "rlcard", bidding=False)):
        assert codes_from_cards(ours.act(game.view()).cards) == theirs[POSITIONS[game.turn]].act(
            infoset(game.view())
        )
    torch.save(np.zeros(1), tmp_path / "landlord.ckpt")
    with pytest.raises(InputError, match="not a plain PyTorch state dict"):
        load(tmp_path)


def answer(agent, *messages, keep_running=False):
    out = io.StringIO()
    serve(
        agent, io.BytesIO("".join(json.dumps(each) + "\r\n" for each in messages).encode()), out, keep_running
    )
    return out.getvalue().splitlines()


def test_the_bot_on_a_transcript_written_from_the_protocol():
    own = [0, 1, 4, 8, 13, 17, 22, 26, 30, 33, 37, 41, 45, 48, 49, 52, 53]
    opening = {
        "own": own,
        "publiccard": [2, 5, 9],
        "landlord": 2,
        "pos": 0,
        "finalbid": 3,
        "history": [[], [6]],
    }
    spy = Spy()
    spy.move = "pass"
    assert answer(
        spy, {"requests": [{"own": own, "bid": []}], "responses": []}, opening, keep_running=True
    ) == [*('{"response": 0}', KEEP_RUNNING, '{"response": []}', KEEP_RUNNING)]
    assert (spy.view.role, str(spy.view.to_beat), spy.view.bids, spy.view.bottom) == (
        "farmer_down",
        "4",
        (0, None, 3),
        "345",
    )
    spy.move = "2"
    later = {"requests": [opening, {"history": [[], [38]]}], "responses": [[8]]}
    assert answer(spy, later) == ['{"response": [48]}']
    assert [str(move) for _, move in spy.view.history] == ["4", "5", "pass", "Q"]


@pytest.mark.parametrize(
    "message",
    [[], {"requests": []}, {"requests": [{"own": [99], "bid": []}]}, {"requests": [{"history": [[], []]}]}],
)
def test_the_bot_refuses_bad_requests(message):
    with pytest.raises(InputError):
        answer(load("heuristic"), message)


def test_the_judges_requests_rebuild_the_view_and_use_each_card_once():
    spy = Spy()
    for seed in range(25):
        for game in random_walk(Game.deal(seed, "botzone", bidding=seed % 5 > 0), seed):
            requests, responses, hand = _transcript(game.view(), [])
            spy.move = game.legal_moves()[-1]
            (line,) = answer(spy, {"requests": requests, "responses": responses})
            same_knowledge(spy.view, game.view())
            if not game.is_bidding:
                assert cards_of(json.loads(line)["response"]) == spy.move.cards
                played = [ids for request in requests for ids in request.get("history", [])]
                seen = [card for ids in (hand, *played, *responses) if isinstance(ids, list) for card in ids]
                assert len(seen) == len(set(seen))


def test_ddz_bot_through_the_judge_plays_as_the_agent_itself():
    program, game = (
        load("botzone:" + shlex.join([*DDZ, "bot", "heuristic", "--keep-running"])),
        Game.deal(2, "botzone"),
    )
    seat, heuristic, processes = program.new_seat(), load("heuristic"), set()
    while not game.is_over:
        move = heuristic.act(game.view())
        if game.turn == 1:
            assert seat.act(game.view()) == move
            processes.add(seat._process)
        game.play(move)
    seat.close()
    assert [process.poll() is not None for process in processes] == [True]


ONE_TURN_BOT = """
import json, sys
message = json.loads(input())
requests, turns = message["requests"], message.get("data", 0)
assert turns == len(message["responses"])
hand = requests[0]["own"] + requests[0]["publiccard"] * (requests[0]["pos"] == requests[0]["landlord"])
hand = [card for card in hand if not any(card in response for response in message["responses"])]
response = [] if any(requests[-1]["history"]) else hand[-1:]
print(sys.argv[1] if sys.argv[1:] else json.dumps({"response": response, "data": turns + 1}))
"""


@pytest.mark.parametrize(
    ("says", "cause"),
    [(None, None), ("hello", "printed"), ('{"response": [0, 0]}', "but holds"), ("", "without an answer")],
)
def test_a_program_that_exits_after_each_turn(tmp_path, says, cause):
    (tmp_path / "bot.py").write_text(ONE_TURN_BOT)
    spec = "botzone:" + shlex.join(
        [sys.executable, "-S", str(tmp_path / "bot.py"), *([] if says is None else [says])]
    )
    if cause is None:
        assert evaluate(spec, deals=1, rules="botzone", bidding=False)["wp"] == 0
    else:
        with pytest.raises(AgentError, match=cause):
            evaluate(spec, deals=1, rules="botzone", bidding=False)


def test_rlcards_rule_agent_needs_no_pip():
    pytest.importorskip("rlcard")
    script = """
import subprocess, sys, ddz_agents, ddz_env
def no_pip(command, **options):
    raise subprocess.CalledProcessError(1, command)
subprocess.check_output = no_pip
print(ddz_agents.load("rlcard-rule").act(ddz_env.Game.deal(0, "rlcard", bidding=False).view()).cards)
assert "rlcard.models" not in sys.modules, "a later import would find it empty"
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and done.stdout.strip(), done.stderr


@pytest.mark.parametrize(
    ("rules", "cause"),
    [("rlcard,wild_cards=true", "no wild cards"), ("two-player", "no game for two players")],
)
def test_bridges_refuse_the_variants(rules, cause):
    class Silent:
        eval_step = None

    view = Game.deal(0, rules, bidding=False).view()
    for agent in (
        FromDouZero(lambda position: None),
        FromRLCard(Silent()),
        BotzoneProgram(shlex.quote(sys.executable)),
    ):
        with pytest.raises(InputError, match=f"knows {cause}"):
            agent.act(view)
        with pytest.raises(InputError, match=f"knows {cause}"):
            evaluate(agent, deals=1, rules=rules)
