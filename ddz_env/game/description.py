"""A view as English or Chinese text. It is built from the view alone, so it reveals no hidden card."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from ..kernel import SEATS
from ..rules.cards import BOTTOM_SIZE, format_cards, parse_cards
from ..rules.moves import Kind, Move
from .knowledge import Knowledge
from .phrases import CHINESE_KINDS, OPTIONS

LANGUAGES = ("en", "zh")


def describe(view: Any, language: str) -> str:
    """Describe a `View`. The type is `Any` because the module of `View` imports this one."""
    code = language.strip().lower() if isinstance(language, str) else None
    if code not in LANGUAGES:
        raise InputError(f"unknown language {language!r:.60}: choose {' or '.join(LANGUAGES)}")
    words = _Description(view, is_chinese=code == "zh")
    parts = words.rules(), words.cards(), words.stake(), words.card_play(), words.turn()
    return "\n\n".join(filter(None, map("\n".join, parts)))


class _Description:
    """Each public method gives the lines of one paragraph."""

    def __init__(self, view: Any, is_chinese: bool) -> None:
        self._view: Knowledge = view
        self._seat, self._hand, self._unseen = view.seat, view.hand, view.unseen
        self._legal, self._is_chinese = view.legal_moves(), is_chinese
        seats = 2 if view._has_two_hands() else SEATS
        self._seats = [(self._seat + place) % seats for place in range(seats)]
        if self._seat == seats:  # this is the view of the empty seat, in an endgame with two hands
            self._seats = list(range(seats))

    def rules(self) -> Iterator[str]:
        game = self._say(
            "The game is Dou Dizhu: the landlord plays against the farmers, and the first empty hand wins "
            "for its side.",
            "这是一局斗地主：地主对农民，先出完牌的一方获胜。",
        )
        if self._view.rules.players == 2:
            game = self._say(
                "The game is Dou Dizhu: the landlord plays against the farmer.",
                "这是一局斗地主：地主对农民。",
            )
        bombs = self._say(" Each bomb or rocket doubles the stake.", "每个炸弹或王炸使分数翻倍。")
        yield game if self._view.rules.wild_cards else game + bombs
        yield self._say(
            "Ranks rise 3 4 5 6 7 8 9 T J Q K A 2 B R. T is the ten, B the small joker and R the big one.",
            "点数从小到大是 3 4 5 6 7 8 9 T J Q K A 2 B R。T 是 10，B 是小王，R 是大王。",
        )
        yield from (self._say(*OPTIONS[option]) for option in self._view.rules if option in OPTIONS)

    def cards(self) -> Iterator[str]:
        view = self._view
        yield self._role()
        if view.wild:
            yield self._line("The wild rank", "癞子", view.wild)
        yield self._line("Your hand", "你的手牌", self._hand)
        left = (f"{self._name(seat)} {view.cards_left[seat]}" for seat in self._seats)
        yield self._line("Cards left", "剩余张数", self._list(left))
        is_for_two = view.rules.players == 2
        if is_for_two:
            yield self._line("The handicap", "让牌数", str(view.handicap))
        if is_for_two and view.landlord is not None:
            to_go = view.cards_to_go[1 - view.landlord]
            yield self._line("Cards that the farmer must still play", "农民还要出的张数", str(to_go))
        if len(view.bottom) == BOTTOM_SIZE:
            yield self._line("Bottom cards, which the landlord took", "地主拿到的底牌", view.bottom)
        elif view.bottom:
            yield self._line("Among the bottom cards, which the landlord took", "地主的底牌中有", view.bottom)
        is_beyond_hands = len(self._unseen) > sum(view.cards_left) - len(self._hand)
        if is_for_two and view.is_bidding:
            yield self._line(
                "In the other hand, the bottom or set aside", "对手的手牌、底牌和不发的牌合起来", self._unseen
            )
        elif is_for_two and is_beyond_hands:
            yield self._line("In the other hand or set aside", "对手的手牌和不发的牌合起来", self._unseen)
        elif is_beyond_hands:
            yield self._line("In the other hands and the bottom", "其他人的手牌和底牌合起来", self._unseen)
        else:
            yield self._line("In the other hands together", "其他人的手牌合起来", self._unseen)

    def stake(self) -> Iterator[str]:
        view = self._view
        if auction := self._auction():
            yield self._line("Auction", "叫牌", self._list(auction))
        factors = [f"{self._name(seat)} x{view.doubles[seat]}" for seat in self._seats if view.doubles[seat]]
        if factors:
            yield self._line("Doubling", "加倍", self._list(factors))
        if view.landlord is None or view.is_over:
            return
        if view.bombs:
            yield self._line("Bombs and rockets played", "已出的炸弹和王炸", str(view.bombs))
        yield self._line(
            "Points that you stand to win or lose", "你目前的输赢分数", str(view.stakes[self._seat])
        )

    def card_play(self) -> Iterator[str]:
        view, history = self._view, self._view.history
        played = "".join(view.played)
        if sum(len(move.cards) for _, move in history) < len(played):
            # Without the history, who played which card may be only a guess.
            yield self._line("Played so far, by all", "所有人已出的牌", format_cards(parse_cards(played)))
            heading = self._say("The latest moves:", "最近的出牌：")
        else:
            heading = self._say("The moves so far, a trick to a line:", "出牌记录，每轮一行：")
        tricks: list[list[str]] = []
        owner = None
        for seat, move in history:
            if not tricks or seat == owner:
                tricks.append([])
            owner = seat if move.cards else owner
            tricks[-1].append(f"{self._name(seat)} {self._move(move)}")
        if tricks:
            yield heading
            yield from (f"- {self._list(trick)}" for trick in tricks)

    def turn(self) -> Iterator[str]:
        view = self._view
        if view.winner is not None:
            winner, score = self._name(view.winner), view.scores[self._seat]
            yield self._say(
                f"The game is over: {winner} went out. Your score is {score:+}.",
                f"本局结束：{winner}先出完牌。你的得分是 {score:+}。",
            )
            return
        if view.to_beat is not None and view.to_beat_seat is not None:
            cards, kind, owner = (
                str(view.to_beat),
                self._kind(view.to_beat.kind),
                self._name(view.to_beat_seat),
            )
            yield self._say(
                f"To beat: {cards} ({kind}), from {owner}", f"要压的牌：{owner}出的 {cards}（{kind}）"
            )
        if view.turn != self._seat:
            name = self._name(view.turn)
            yield self._say(
                f"It is the turn of {name}, so you have no move.", f"现在轮到{name}，你不用行动。"
            )
            return
        yield self._task() + self._say(" Your legal moves:", "你可以选择：")
        by_kind: dict[Kind, list[str]] = {}
        for move in self._legal:
            if move.cards:
                by_kind.setdefault(move.kind, []).append(str(move))
            else:
                yield f"- {self._move(move)}"
        for each, moves in by_kind.items():
            yield f"- {self._kind(each)}{self._say(': ', '：')}{self._list(moves)}"

    def _role(self) -> str:
        role = self._view.role_of(self._seat)
        if role is None:
            return self._say(
                "There is no landlord yet. Whoever wins the auction takes the three bottom cards, and leads.",
                "地主还没有确定。叫到地主的人拿三张底牌，并且先出牌。",
            )
        if role == "landlord":
            return self._say("You are the landlord.", "你是地主。")
        if len(self._seats) < SEATS:
            return self._say("You are the only farmer.", "你是唯一的农民。")
        if role == "farmer_down":
            return self._say(
                "You are the farmer who plays right after the landlord.", "你是农民，地主的下家。"
            )
        return self._say("You are the farmer who plays right before the landlord.", "你是农民，地主的上家。")

    def _task(self) -> str:
        view = self._view
        if view.phase == "bidding":
            return self._say("It is your turn in the auction.", "轮到你叫牌。")
        if view.phase == "doubling":
            return self._say("It is your turn in the doubling.", "轮到你决定是否加倍。")
        if view.to_beat is None:
            return self._say("It is your turn to lead.", "轮到你首出。")
        return self._say("It is your turn.", "轮到你出牌。")

    def _auction(self) -> list[str]:
        view = self._view
        turns = list(view.auction)
        if not turns:  # the order of the bids is not known
            turns = [(seat, self._bid(bid)) for seat, bid in enumerate(view.bids) if bid is not None]
        said, is_called = [], False
        for seat, move in turns:
            said.append(f"{self._name(seat)} {self._word(move, 'bidding', is_called)}")
            is_called |= move.kind is Kind.CALL and bool(view.auction)
        return said

    def _bid(self, bid: int) -> Move:
        if self._view.rules.auction == "points" and bid:
            return Move(Kind.BID, bid=bid)
        return Move((Kind.PASS, Kind.CALL, Kind.GRAB)[bid])

    def _name(self, seat: int) -> str:
        view = self._view
        is_next = seat == (self._seat + 1) % SEATS
        if seat == self._seat:
            return self._say("you", "你")
        if view.landlord is None and len(self._seats) < SEATS:
            return self._say("the other player", "对手")
        if view.landlord is None:
            return (
                self._say("the next player", "下家") if is_next else self._say("the previous player", "上家")
            )
        if seat == view.landlord:
            return self._say("the landlord", "地主")
        if self._seat != view.landlord:
            return self._say("your teammate", "队友")
        if len(self._seats) < SEATS:
            return self._say("the farmer", "农民")
        return (
            self._say("the next farmer", "下家农民")
            if is_next
            else self._say("the previous farmer", "上家农民")
        )

    def _move(self, move: Move) -> str:
        """A move of the current phase, spelled so that `Game.play` accepts it."""
        view = self._view
        if move.cards:
            return str(move)
        return self._word(move, view.phase, view.rules.auction != "points" and view.bid > 0)

    def _word(self, move: Move, phase: str, is_called: bool) -> str:
        if not self._is_chinese:
            return str(move)
        if move.kind is Kind.PASS:
            return {"bidding": "不抢" if is_called else "不叫", "doubling": "不加倍"}.get(phase, "不出")
        return f"{move.bid}分" if move.bid else CHINESE_KINDS[move.kind]

    def _kind(self, kind: Kind) -> str:
        return self._say("the host's own kind" if kind is Kind.FOREIGN else kind.value, CHINESE_KINDS[kind])

    def _line(self, english: str, chinese: str, value: str) -> str:
        return self._say(f"{english}: {value or 'none'}", f"{chinese}：{value or '无'}")

    def _list(self, entries: Iterable[str]) -> str:
        return self._say(", ", "，").join(entries)

    def _say(self, english: str, chinese: str) -> str:
        return chinese if self._is_chinese else english
