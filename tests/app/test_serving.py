"""What both servers share: connections, their addresses, labels and the queue of slow work."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPResponse
from types import SimpleNamespace

import psutil
import pytest

from ddz_app.service import limits
from ddz_app.serving import http_connection, http_server, slow_queue
from ddz_app.serving.listener import Listener
from ddz_app.serving.offers import labels
from serving import Client, eventually, running_server, running_service
from support import DDZ, has_ended, without_compiling

POSITION = {"hand": "344566789TJQKA22B", "role": "farmer_down", "moves": ["33"]}
HEAD = (
    b"POST /v1/move HTTP/1.1\r\nHost: localhost\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
)
# It notes each call, and then thinks until the note is deleted.
THINKER = """
import os, pathlib, time

class Thinker:
    def act(self, view):
        note = pathlib.Path(__file__).with_name(f"{time.monotonic_ns()}.call")
        note.write_text(str(os.getpid()))
        while note.exists():
            time.sleep(0.02)
        return "pass"
"""
dual_stack = pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")


def request(**keys):
    body = json.dumps(POSITION | keys).encode()
    return HEAD % len(body) + body


def reply_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read().decode()


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def opened(port, sent=b""):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=30))
            connection.sendall(sent)
            return connection

        yield opened


@pytest.fixture(params=["table", "service"])
def start(request, tmp_path):
    """Starts each server in turn."""
    with ExitStack() as stack:
        yield lambda **flags: stack.enter_context(
            running_server(tmp_path, **flags) if request.param == "table" else running_service(**flags)
        )


@pytest.fixture
def thinker(tmp_path, monkeypatch):
    monkeypatch.setattr(slow_queue, "processes_that_fit", lambda _: 2)
    (tmp_path / "thinker.py").write_text(THINKER)
    return SimpleNamespace(
        spec=f"{tmp_path / 'thinker.py'}:Thinker",
        calls=lambda: sorted(path for path in tmp_path.glob("*.call") if path.stat().st_size),
    )


def test_a_connection_without_a_whole_request_is_closed(start, connect, monkeypatch):
    monkeypatch.setattr(http_connection, "REQUEST_SECONDS", 0.5)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.5)
    port, whole = start().port, request()
    refused_early = connect(port, HEAD.replace(b"localhost", b"evil.example") % 2)
    assert reply_on(refused_early)[0] == 403
    refused_early.sendall(b"{}")
    used = connect(port, whole)
    reply_on(used)
    used.sendall(b"G")
    for each in (refused_early, used, connect(port), connect(port, whole[:20]), connect(port, whole[:-1])):
        assert each.recv(100) == b""


def test_an_idle_connection_outlasts_that_limit_but_its_next_request_does_not(connect, monkeypatch):
    monkeypatch.setattr(http_connection, "REQUEST_SECONDS", 0.5)
    with running_service() as service:
        idle = connect(service.port, request())
        assert reply_on(idle)[0] == 200 and connect(service.port).recv(1) == b""
        assert connect(service.port).recv(1) == b"" and limits.IDLE_SECONDS > 60
        idle.sendall(request())
        assert reply_on(idle)[0] == 200
        idle.sendall(b"P")
        assert idle.recv(1) == b""


def test_an_offer_of_http_2_is_declined_and_the_request_is_answered_and_logged(connect, capfd):
    offer = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\nHost"
    whole = request().replace(b"Host", offer)
    with running_service(access_log=True) as service:
        expected, client = reply_on(connect(service.port, request())), connect(service.port)
        for cut in (0, 70, whole.index(b"{"), len(whole) - 3):
            client.sendall(whole[:cut])
            time.sleep(0.02)  # so that the parts arrive apart
            client.sendall(whole[cut:])
            assert reply_on(client) == expected and expected[0] == 200
    logged = capfd.readouterr()
    assert len(re.findall(r'^20.* 127.0.0.1:.* "POST /v1/move HTTP/1.1" 200', logged.out, re.M)) == 5
    assert not logged.err


def test_a_websocket_and_a_long_upload_outlast_that_limit(tmp_path, connect, monkeypatch):
    monkeypatch.setattr(http_connection, "REQUEST_SECONDS", 1)
    with running_server(tmp_path) as server:
        player = Client(server)
        upload = connect(server.port, HEAD.replace(b"/v1/move", b"/nowhere") % 500_001 + b" " * 500_000)
        assert connect(server.port).recv(1) == b""
        upload.sendall(b" ")
        assert reply_on(upload)[0] == 404 and player.ask("create", "seated")
        player.close()


def test_sockets_are_limited_and_send_without_delay(start, connect, monkeypatch):
    delays, made = [], http_connection.HttpConnection.connection_made

    def note_delay(self, transport):
        delays.append(
            not transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        )
        made(self, transport)

    monkeypatch.setattr(http_connection.HttpConnection, "connection_made", note_delay)
    monkeypatch.setattr(http_connection, "REQUEST_SECONDS", 600)
    monkeypatch.setattr(http_server, "MAX_SOCKETS", 5)
    port = start().port
    held = [connect(port) for _ in range(5)]
    for _ in range(2 * http_server.OPEN_REFUSALS):
        assert reply_on(connect(port, request())) == (503, '{"detail":"the server is full"}')
    assert delays == [False] * 5
    held[0].close()
    eventually(lambda: reply_on(connect(port, request()))[0] != 503)


@dual_stack
def test_two_colons_mean_every_address(start):
    port = start(host="::").port
    for address in ("127.0.0.1", "::1"):
        connection = HTTPConnection(address, port, timeout=30)
        connection.request("GET", "/nowhere", headers={"Host": f"192.0.2.7:{port}"})
        assert connection.getresponse().status == 404
        connection.close()


@dual_stack
@pytest.mark.parametrize(
    ("host", "own", "linked"),
    [
        ("::", ["::1", "2001:db8::7", "169.254.1.1", "192.0.2.7"], "192.0.2.7"),
        ("::", ["127.0.0.1", "fe80::7%eth0", "2001:db8::7"], "[2001:db8::7]"),
        ("0.0.0.0", ["127.0.0.1", "2001:db8::7"], None),
        ("::1", ["192.0.2.7"], None),
    ],
)
def test_the_link_for_friends_names_an_address_that_is_listened_on(monkeypatch, host, own, linked):
    def card(*addresses):
        families = {True: socket.AF_INET6, False: socket.AF_INET}
        return [SimpleNamespace(address=each, family=families[":" in each]) for each in addresses]

    states = {"unplugged": SimpleNamespace(isup=False), "eth0": SimpleNamespace(isup=True)}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"unplugged": card("192.0.2.1"), "eth0": card(*own)})
    with Listener(host, 0) as listener:
        assert listener.network_host() == linked


def test_a_label_of_ours_is_never_a_users():
    given = ["./hard", "runs/Easy", "a/run", "b/run", " EASY", "./random"]
    assert labels(given, ["hard", "easy"]) == {
        "hard (1)": "./hard",
        "Easy (2)": "runs/Easy",
        "run": "a/run",
        "run (4)": "b/run",
        "easy": "easy",
        "random (6)": "./random",
        "hard": "hard",
    }


def test_the_work_of_a_client_that_hangs_up_is_dropped(thinker, connect, caplog, monkeypatch):
    monkeypatch.setattr(slow_queue, "ABANDONED_SECONDS", 0.5)
    with running_service(agent=[thinker.spec]) as service:
        clients = [connect(service.port, request()) for _ in range(4)]
        (call,) = eventually(thinker.calls, 120)
        eventually(lambda: service.queue.calls == 4)
        for each in reversed(clients):
            each.close()
        assert service.http.post("/v1/move", json=POSITION | {"agent": "heuristic"}).status_code == 200
        assert thinker.calls() == [call] and has_ended(int(call.read_text())) and not caplog.text


def test_a_worker_that_dies_is_replaced_and_its_call_tried_once_more(thinker, connect, caplog):
    with running_service(agent=[thinker.spec]) as service:
        client = connect(service.port, request())
        for tries in (1, 2):
            eventually(lambda tries=tries: len(thinker.calls()) == tries, 120)
            psutil.Process(int(thinker.calls()[-1].read_text())).kill()
        assert reply_on(client)[0] == 500 and re.search("its process (was killed|ended with)", caplog.text)
        assert service.http.post("/v1/move", json=POSITION | {"agent": "heuristic"}).status_code == 200


def test_a_server_that_stops_answers_those_who_wait(thinker, connect, capfd, monkeypatch):
    monkeypatch.setattr(http_connection, "REQUEST_SECONDS", 600)  # a worker may take long to load
    with running_service(agent=[thinker.spec]) as service:
        clients = [connect(service.port, sent) for sent in (request()[:-1], request(), request())]
        (call,) = eventually(thinker.calls, 120)
        eventually(lambda: service.queue.calls == 2)
        service.stop()
        assert {reply_on(each) for each in clients} == {(503, '{"detail":"the server is stopping"}')}
        assert has_ended(int(call.read_text())) and capfd.readouterr().err == ""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("signals", [[signal.SIGINT] * 2, [signal.SIGTERM]])
def test_a_signal_stops_the_service_without_a_word(thinker, connect, signals):
    command = [*DDZ, "serve", "--port", "0", "--agent", thinker.spec]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            client = connect(int(re.search(r":(\d+)/", process.stdout.readline())[1]), request())
            eventually(thinker.calls, 120)
            for each in signals:
                process.send_signal(each)
                time.sleep(0.02)  # else two arrive as one
            assert reply_on(client)[0] == 503
            output, errors = process.communicate(timeout=30)
            assert (output, without_compiling(errors), process.returncode) == ("", "", 0)
        finally:
            process.kill()
