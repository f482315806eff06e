import asyncio
import os
import re
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from websockets.exceptions import InvalidStatus

from ddz_app.web.brains import CALLS_AT_ONCE, Brain
from ddz_env import read_records
from serving import Client, eventually
from support import DDZ, ROOT

posix = pytest.mark.skipif(os.name == "nt", reason="needs ulimit and POSIX signals")


@contextmanager
def server_process(tmp_path, *flags, open_files=4096):
    command = [*DDZ, "play", "--no-browser", "--port", "0", "--pace", "0", "--records", tmp_path, *flags]
    limited = ["sh", "-c", f'ulimit -n {open_files}; exec "$@"', "sh", *command]
    with subprocess.Popen(
        limited, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            address = re.search(r"http://(\S+)/ ", process.stdout.readline())[1]
            yield SimpleNamespace(address=address, process=process)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=15)[1]
        finally:
            process.kill()


def play_a_game(me):
    me.send("ready")
    me.game_when(lambda game: not game["result"])
    me.send("auto", on=True)
    me.game_when(lambda game: game["result"])


@posix
def test_the_stated_limit_on_connections_is_the_real_one(tmp_path):
    with server_process(tmp_path, open_files=160) as server, ExitStack() as stack:
        stated = int(re.search(r"room for (\d+) players", server.process.stdout.readline())[1])
        players = [Client(server) for _ in range(stated)]
        for player in players:
            stack.callback(player.close)
            assert player.ask("create", "seated")
        one_more = Client(server)
        assert one_more.until("goodbye")["code"] == "server_full"
        one_more.close()
        for _ in range(100):
            stack.enter_context(socket.create_connection(server.address.split(":")))
        with pytest.raises(InvalidStatus, match="503"):
            Client(server)
        play_a_game(players[0])
        eventually(lambda: list(tmp_path.glob("*.jsonl")))

        # Closing the terminal saves a game in progress.
        players[0].send("ready")
        players[0].my_turn()
        server.process.send_signal(signal.SIGHUP)
        assert server.process.wait(15) == 0
    assert sorted(game.is_over for game in read_records(tmp_path)) == [False, True]


@posix
def test_a_robot_that_never_closes_stops_neither_records_nor_ctrl_c(tmp_path):
    games = 5
    with server_process(
        tmp_path, "--robot", f"{ROOT / 'tests' / 'helpers' / 'faulty_agents.py'}:NeverCloses"
    ) as server:
        me = Client(server)
        me.ask("create", "seated")
        for _ in range(games):
            play_a_game(me)
        eventually(lambda: len(list(tmp_path.glob("*.jsonl"))) == games)
        me.close()


def test_a_robot_is_asked_again_however_often_it_has_hung():
    released = threading.Event()

    async def ask():
        brain = Brain("moody", None, think_seconds=0.05)
        for _ in range(3 * CALLS_AT_ONCE):
            with pytest.raises(RuntimeError, match="no answer"):
                await brain.think(released.wait)
        brain.think_seconds = 5
        return await brain.think(lambda: "an answer")

    assert asyncio.run(ask()) == "an answer"
    released.set()
