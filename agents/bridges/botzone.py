"""Botzone's JSON protocol for FightTheLandlord2, from the judge's side: other programs as agents."""

import json
import os
import shlex
import shutil
import subprocess
from collections import defaultdict
from contextlib import closing, suppress
from typing import Any

from ddz_env import InputError, Move, Rules, View, move_table
from ddz_env.game.views import require_turn
from ddz_env.rules.cards import format_cards, parse_cards, without
from ddz_env.rules.deck import CARD_NAMES, cards_of, take_cards

from ..system.processes import kill_tree
from .peers import require_rules

KEEP_RUNNING = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"
MAX_LINE_BYTES = 1 << 20


def split_command(command: str, windows: bool) -> list[str]:
    """Split a command as a shell does, with either kind of quotes. On Windows a backslash is literal."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
    return list(words)


class BotzoneProgram:
    """A Botzone bot as an agent. Its command runs without a shell.

    The command is started for each turn, or once a game if the bot asks to keep running.
    """

    def __init__(self, command: str) -> None:
        try:
            self._command = split_command(command, windows=os.name == "nt")
        except ValueError as error:
            raise InputError(f"cannot read the command {command!r}: {error}") from None
        if not self._command or shutil.which(self._command[0]) is None:
            raise InputError(f"botzone:{command} names no program that can be run")

    def check_rules(self, rules: Rules) -> None:
        require_rules("a Botzone program", rules, "botzone")

    def new_seat(self) -> "_Seat":
        return _Seat(self._command)

    def act(self, view: View) -> Move:
        self.check_rules(view.rules)
        require_turn(view)
        with closing(self.new_seat()) as seat:
            return seat.act(view)


class _Seat:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._requests: list[Any] = []
        self._responses: list[Any] = []
        self._data: dict[str, Any] = {}

    def act(self, view: View) -> Move:
        requests, responses, hand = _transcript(view, self._responses)
        if (requests[:-1], responses) != (self._requests, self._responses):
            self.close()  # the game differs from what the program saw and played, so it must be sent again
        whole = {"requests": requests, "responses": responses, **self._data}
        answer = self._exchange(requests[-1] if self._process else whole)
        response = answer["response"]
        self._requests, self._responses = requests, [*responses, response]
        self._data = {"data": answer["data"]} if "data" in answer else {}

        table = move_table(view.rules)
        if view.is_bidding:
            if type(response) is not int or not 0 <= response <= 3:
                raise InputError(f"the program bid {response!r:.80}, not 0 to 3")
            return table[response]
        is_list = isinstance(response, list) and all(type(card) is int for card in response)
        if not is_list or len(set(response) & set(hand)) != len(response):
            raise InputError(f"the program played {response!r:.80}, but holds {sorted(hand)}")
        return table[table.id(cards_of(response))]

    def _exchange(self, message: Any) -> dict[str, Any]:
        if self._process is None:
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process = self._process
        assert process.stdin is not None
        with suppress(OSError):  # if the program has ended, the read below reports that
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
        line = _next_line(process)
        if not line:
            raise InputError(f"the program ended without an answer (exit status {process.wait()})")
        answer = None
        with suppress(ValueError):
            answer = json.loads(line)
        if not isinstance(answer, dict) or "response" not in answer:
            raise InputError(f'the program printed {line!r:.80}, not {{"response": ...}}')
        if _next_line(process) != KEEP_RUNNING.encode():
            self.close()
        return answer

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            if process.poll() is None:
                kill_tree(process.pid)
            with suppress(OSError), process:
                pass  # closes the pipes and collects the exit status


def _next_line(process: subprocess.Popen[bytes]) -> bytes:
    """The next line that is not blank; empty at the end."""
    assert process.stdout is not None
    while (line := process.stdout.readline(MAX_LINE_BYTES)) and not line.strip():
        pass
    return line.strip()


def _transcript(view: View, answers: list[Any]) -> tuple[list[Any], list[Any], list[int]]:
    """This seat's requests and responses so far, and the ids of the cards in its hand.

    A view has no suits, so they are made up. Where the program's own earlier `answers` fit, their suits are
    kept.
    """
    first = (view.landlord or 0) if view.first_bidder is None else view.first_bidder
    position, is_landlord = (view.seat - first) % 3, view.seat == view.landlord
    if not view.is_bidding and not view.bottom:
        raise InputError("a Botzone program must be told the bottom cards")
    dealt = parse_cards(view.hand) + parse_cards(view.played[view.seat])
    dealt = without(dealt, parse_cards(view.bottom)) if is_landlord else dealt
    deck = list(range(len(CARD_NAMES)))
    own, bottom = take_cards(format_cards(dealt), deck), take_cards(view.bottom, deck)

    requests: list[Any] = []
    responses: list[Any] = []
    if view.is_bidding or view.bids[view.seat] is not None:
        bids = [view.bids[(first + place) % 3] or 0 for place in range(position)]
        requests.append({"own": own, "bid": bids})
        if view.is_bidding:
            return requests, responses, own
        responses.append(view.bids[view.seat])

    hand = own + bottom * is_landlord
    shown: dict[int | None, list[int]] = defaultdict(list, {view.landlord: list(bottom)})
    opening = {"own": own, "publiccard": bottom, "landlord": ((view.landlord or 0) - first) % 3}
    opening |= {"pos": position, "finalbid": view.bid}
    turns: list[list[int]] = [[], []]
    for seat, move in view.history:
        if seat != view.seat:
            turns.append(take_cards(move.cards, shown[seat], deck))
            continue
        requests.append({**opening, "history": turns[-2:]})
        earlier: Any = answers[len(responses)] if len(responses) < len(answers) else None
        is_held = isinstance(earlier, list) and all(card in hand for card in earlier)
        fits = is_held and cards_of(earlier) == move.cards
        responses.append(earlier if fits else take_cards(move.cards, list(hand)))
        hand, opening = [card for card in hand if card not in responses[-1]], {}
        turns.append(responses[-1])
    requests.append({**opening, "history": turns[-2:]})
    return requests, responses, hand
