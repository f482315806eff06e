"""Real servers on loopback, in a thread, and a scripted client for the table."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from types import SimpleNamespace

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from ddz_app.commands import play, serve
from ddz_app.serving.listener import Listener
from ddz_app.web.suited import SuitedGame
from ddz_app.web.table import Table
from ddz_env.game.recording import to_record

UNTIMED = {"countdown": False}


@contextmanager
def in_thread(server):
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()

    def stop():
        server.should_exit = True
        thread.join(20)
        assert not thread.is_alive()

    try:
        yield stop
    finally:
        stop()


@contextmanager
def running_server(records, waits_until_warm=True, **flags):
    options = play.Play(records=records, **{"pace": 0} | flags)
    with Listener(options.host, 0) as listener:
        app, port = play.make_app(options, listener), listener.getsockname()[1]
        with in_thread(http := play.make_server(app, options, listener)):
            address, lobby = f"127.0.0.1:{port}", app.state.lobby
            eventually(lambda: lobby.is_warm.is_set() or not waits_until_warm, 300)
            yield SimpleNamespace(
                address=address, port=port, url=f"http://{address}", lobby=lobby, records=records, http=http
            )


def sweep(server, after_seconds):
    """On the server's own event loop, since robots go on with the games of the tables that it frees."""

    async def run():
        server.lobby.sweep(after_seconds)

    loop = eventually(lambda: getattr(server.http, "_accepting", None)).get_loop()
    asyncio.run_coroutine_threadsafe(run(), loop).result(10)


@contextmanager
def running_service(**flags):
    options = serve.Serve(**flags)
    with Listener(options.host, 0) as listener:
        app, port = serve.make_app(options), listener.getsockname()[1]
        with (
            in_thread(serve.make_server(app, options, listener)) as stop,
            httpx.Client(base_url=listener.url, trust_env=False, timeout=120) as http,
        ):
            yield SimpleNamespace(port=port, http=http, queue=app.state.slow_queue, stop=stop)


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Client:
    """It answers the server's pings in a thread, as a page does whatever its player is doing."""

    def __init__(self, server, path="/ws", **options):
        self._opening = connect(f"ws://{server.address}{path}", proxy=None, max_queue=None, **options)
        self.socket = self._opening.__enter__()
        self.heard, self.state, self._inbox = [], None, SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        try:
            while True:
                if (message := json.loads(self.socket.recv()))["type"] == "ping":
                    with suppress(ConnectionClosed):  # more may be waiting to be read
                        self.send("pong")
                else:
                    self._inbox.put(message)
        except ConnectionClosed as closed:
            self._inbox.put(closed)

    def receive(self):
        if isinstance(message := self._inbox.get(timeout=60), ConnectionClosed):
            raise message
        return message

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def until(self, type, condition=lambda message: True):
        while True:
            self.heard.append(message := self.receive())
            if message["type"] == "state":
                self.state = message
            if message["type"] == type and condition(message):
                return message

    def ask(self, type, answer, **fields):
        self.send(type, **fields)
        return self.until(answer)

    def game_when(self, condition):
        return self.until("state", lambda state: state["game"] and condition(state["game"]))["game"]

    def my_turn(self):
        """The next state in which this client is to act, or the game is over."""
        return self.game_when(lambda game: game["turn"] in (self.state["you"], None))

    def close(self):
        self._opening.__exit__(None, None, None)


def start_tables_from(monkeypatch, game, moves=()):
    """Every deal is this game, after these moves."""
    for move in moves:
        game.play(move)
    begin = Table._begin
    monkeypatch.setattr(Table, "_begin", lambda self, _, *args: begin(self, SuitedGame.replayed(game), *args))


def as_landlord(client, key=None, **settings):
    """A player alone at a new table, about to lead."""
    me = client()
    me.seat = me.ask("create", "seated", settings=UNTIMED | settings, key=key)
    me.send("ready")
    me.send("act", ply=me.my_turn()["ply"], bid=3)
    return me, me.my_turn()


def practise(me, game, turn=None, seat=0, **fields):
    """Play on from this turn of a game, or from where it stands. Returns the first state of that."""
    turn = len(list(game.decisions())) if turn is None else turn
    me.send("practise", record=to_record(game), turn=turn, seat=seat, **fields)
    return me.until("state", lambda state: state["game"] and state["game"]["practice"])


def play_out(*clients):
    """Auto-play finishes the game for them. Returns its last state."""
    for each in clients:
        each.send("auto", on=True)
    for each in clients:
        ending = each.game_when(lambda game: game["result"])
    return ending


def cards_in(value):
    """Every card number anywhere in a message."""
    if isinstance(value, dict):
        listed = [card for key in ("cards", "hand", "bottom") for card in value.get(key, [])]
        return set(listed).union(*map(cards_in, value.values()))
    return set().union(*map(cards_in, value)) if isinstance(value, list) else set()
