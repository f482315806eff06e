"""Positions as a program would report them to C, in text alone, and the views that Python makes of them."""

import random
from itertools import count, islice
from typing import NamedTuple

from ddz_env import Game, InputError, Position, legal_moves, move_table
from ddz_env.game.plays import move_of_play, read_play
from ddz_env.rules.cards import parse_cards

ROLES = ("landlord", "farmer_down", "farmer_up")
RANKS = "3456789TJQKA2BR"
PASSES, BIDS, CALLS = ["", "pass", "0"], ["1", "2", "bid 3"], ["call", "grab"]
DOUBLES = ["double", "redouble", "super double"]
_PARTS_OF_WORDS = """
10 20 30 BJ RJ CJ SJ S3 10h Kd (BWJ) (CJ) joker small little black big red
王炸 火箭 双王 大小王 小大王 小王 大王 小鬼 大鬼 王 大 小
pass 不出 不要 要不起 过 不叫 不抢 不加倍 不加 bid 一 二 两 三 分
call grab double super redouble 叫地主 叫 抢地主 抢 加倍 超级加倍 再加倍
"""
RUN_TOGETHER = "a joker and a jack: put spaces"  # what C alone reads, letter by letter
TYPED_PIECES = [
    *RANKS,
    *"XDSHC01tjbx ,-_;?、，；♠♥♢\ufe0f\ufeff\u3000\u00a0３Ｊｑ－é😀",
    *_PARTS_OF_WORDS.split(),
]


class _Starred(NamedTuple):
    """Any cards, with a wild that stands for any rank."""

    text: str
    cards: str

    def __str__(self):
        return self.text


def view_of(given):
    """As in C, an empty field is absent, but for `played` beside `left`; and so is a handicap of 0."""
    fields = {name: text for name, text in given.items() if text}
    if "left" in fields:
        fields = {"played": ""} | fields | {"left": [*map(_number, fields["left"].split(","))]}
    bombs, handicap = (_number(fields.get(name, "0")) for name in ("bombs", "handicap"))
    stake = _number(fields["stake"]) if "stake" in fields else None
    position = Position(
        **{"hand": ""} | fields | {"bombs": bombs, "handicap": handicap or None, "stake": stake}
    )
    if fields.get("moves", ",").strip()[-1:] not in ",":
        position = position.readings()[0]  # C has only the first
    return position.view()


def with_views(reports):
    return [(view_of(given), given) for given in reports]


def _number(text):
    return int(text) if text.isdecimal() else text


def _in_order(cards):
    return "".join(sorted(cards, key=RANKS.index))


def any_spending(rng, hand, move, rules, wild, to_beat=None):
    """Now and then, the same reading with a wild in place of a natural card that the hand holds."""
    if not wild or not move.cards or hand.count(wild) == move.cards.count(wild) or rng.random() < 0.6:
        return move
    if to_beat and "bomb" in to_beat.kind:  # a soft bomb might no longer beat it
        return move
    text, table = str(move), move_table(rules)
    at = rng.choice([at for at, name in enumerate(text) if name != "*"]) + 1
    try:
        play = read_play(table, text[:at] + "*" + text[at:], parse_cards(wild))
    except InputError:
        return move
    return move_of_play(table, play, parse_cards(wild))


def _wild_of(view):
    return {"wild": view.wild} if view.wild else {}


def _auction_of(rng, view, words):
    """The stake may stand beside the bids. So may the handicap of two players, or in their place."""
    bids, handicap = {"bids": ",".join(words)}, {"handicap": str(view.handicap)}
    if view.rules.players != 2:
        return rng.choice([bids, bids, bids | {"stake": str(view.bid)}])
    if view.is_bidding:
        return rng.choice([bids, bids | handicap])
    with_stake = handicap | {"stake": str(view.bid)}
    return rng.choice([bids, bids | handicap, handicap, with_stake]) if words else with_stake


def _hands_by_role(game):
    return [*game.hands[game.landlord :], *game.hands[: game.landlord]]


def _summary(rng, role, heaps, hands, trick, owner, bombs):
    """All by role."""
    before = (role - 1) % len(hands)
    return {
        "role": ROLES[role],
        "played": _in_order("".join(heaps)) if rng.random() < 0.7 else "/".join(map(_in_order, heaps)),
        "left": ",".join(str(len(hand)) for hand in hands),
        "to_beat": trick,
        "to_beat_by": ROLES[owner] if trick and (owner != before or rng.random() < 0.5) else "",
        "bombs": str(bombs),
    }


def without_history(rules, number, seed=0):
    """From games of random moves under rules given as text."""
    return list(islice(_without_history(rules, seed), number))


def _without_history(rules, first_seed):
    rng = random.Random(first_seed)
    for seed in count(first_seed):
        game, words = Game.deal(seed, rules, bidding=seed % 3 > 0), []
        heaps, owner, bombs = [""] * len(game.hands), 0, 0
        while not game.is_over:
            view, move = game.view(), rng.choice(game.legal_moves())
            move = any_spending(rng, view.hand, move, rules, view.wild, view.to_beat)
            if not view.is_bidding:
                role, hands = ROLES.index(view.role), _hands_by_role(game)
                told = {"hand": view.hand, "rules": rules} | _auction_of(rng, view, words) | _wild_of(view)
                told["bottom"] = view.bottom if rng.random() < 0.8 else ""
                yield told | _summary(rng, role, heaps, hands, str(view.to_beat or ""), owner, bombs)
                heaps[role] += move.cards
                owner, bombs = (
                    role if move.cards else owner,
                    bombs + ("bomb" in move.kind or move.kind == "rocket"),
                )
            game.play(move)
            words = [*words, *[str(move)] * view.is_bidding] if game.redeals == view.redeals else []


def at_any_table(rules, number, seed=0):
    """With `allowed`, from hosts that have no rules at all: any cards are a move, and anyone may pass."""
    return list(islice(_at_any_table(rules, seed), number))


def _at_any_table(rules, first_seed):
    rng = random.Random(first_seed)
    for seed in count(first_seed):
        game, words = Game.deal(seed, rules), []
        while (view := game.view()).is_bidding:
            word = str(rng.choice(game.legal_moves()))
            kind = _words_like(view)
            listed = ",".join([*rng.sample(kind, rng.randrange(len(kind))), word])
            told = {"hand": view.hand, "rules": rules, "allowed": listed}
            yield told | _auction_of(rng, view, words) | _wild_of(view)
            game.play(word)
            words = [*words, word] if game.redeals == view.redeals else []
        for given in _any_cards(rng, _hands_by_role(game), rules, view.wild, view.handicap or 0):
            told = given | {"bottom": view.bottom, "rules": rules}
            yield told | _auction_of(rng, view, words) | _wild_of(view)


def _words_like(view):
    if view.phase == "doubling":
        return PASSES + DOUBLES[: 2 + view.rules.super_double]
    return PASSES + (BIDS if view.rules.auction == "points" else CALLS)


def at_any_auction(rules, number, seed=0):
    """Around the first card, from hosts whose auctions have no rules at all. Some are faulty."""
    rng, reports = random.Random(seed), []
    for deal in range(number):
        game = Game.deal(deal, rules or "classic", bidding=False)
        landlord, farmer = game.hands[:2]
        kind = rng.choice([BIDS, CALLS, CALLS, BIDS + CALLS])
        bids = rng.choices([*kind, "pass", "pass", "?"], k=rng.choice([0, 0, 1, 2, 3, 4, 5, 9]))
        doubles = rng.choices([*DOUBLES, "pass", "?"], k=rng.choice([0, 0, 1, 2, 3, 4]))
        shown = {"bids": ",".join(bids + doubles), "bottom": rng.choice(["", game.bottom])} | _wild_of(game)
        words = ",".join(rng.sample(["pass", *rng.choice([BIDS, CALLS, CALLS])], rng.randint(1, 3)))
        doubling = {
            "allowed": ",".join(rng.sample(["pass", *DOUBLES], 2)),
            "role": rng.choice(["", "", *ROLES]),
        }
        turn = rng.choice(
            [
                {"hand": farmer, "bids": ",".join(bids), "allowed": words},
                {"hand": farmer, "bids": ",".join(bids), "allowed": words},
                {"hand": farmer, "stake": str(rng.randrange(5))},
                shown | doubling | {"hand": rng.choice([landlord, farmer])},
                shown | {"hand": landlord, "allowed": ",".join(landlord[-2:])},
                shown | {"hand": farmer, "moves": landlord[0], "allowed": f"pass,{farmer[-1]}"},
            ]
        )
        told = {"rules": rules, "stake": rng.choice(["", "", "", "0", "1", "2", "3", "8", "500"])}
        reports.append(told | {"handicap": rng.choice(["", "1", "3", "5"]) * bool(game.handicap)} | turn)
    return reports


def _any_cards(rng, hands, rules, wild, handicap):
    log, heaps, trick, owner = [], [""] * len(hands), "", 0
    while all(hands) and len(hands[1]) > handicap:
        role = len(log) % len(hands)
        hand, trick = hands[role], "" if role == owner else trick
        allowed = [_some_of(rng, hand) for _ in range(rng.choice([1, 3, 12]))]
        if wild:  # a host may tell the reading, or only the cards
            leads = legal_moves(hand, rules=rules, wild=wild)
            allowed += [
                any_spending(rng, hand, each, rules, wild) for each in rng.choices(leads, k=len(allowed))
            ]
            if wild in hand and (ranks := _some_of(rng, hand.replace(wild, ""))):
                allowed.append(_Starred(f"{ranks}{rng.choice(RANKS.replace(wild, ''))}*", ranks + wild))
            rng.shuffle(allowed)
        given = {"hand": hand, "allowed": ",".join(str(each) or "pass" for each in allowed)}
        yield given | {"moves": ",".join(log)}
        if heaps[0] and (trick or heaps[role]):
            yield given | _summary(rng, role, heaps, hands, trick, owner, 0)
        text, cards = str(allowed[0]), getattr(allowed[0], "cards", allowed[0])
        log.append(text or "pass")
        heaps[role] += cards
        for card in cards:
            hands[role] = hands[role].replace(card, "", 1)
        if cards:
            trick, owner = text, role


def spoiled(rng, given, other, letters=RANKS + "01,/"):
    """With one field left out, taken from another position, or changed in one place."""
    field = rng.choice(sorted({*given, "role"} - {"rules"}))
    text = given.get(field, "")
    at, new = rng.randrange(len(text) + 1), rng.choice([*letters, ""])
    changed = [text[:at] + new + text[at + 1 :], text[:at] + new + text[at:]]
    return given | {field: rng.choice(["", other.get(field, ""), *changed, *changed])}


def _some_of(rng, hand):
    """Neighbours in a sorted hand, which often make a move, or else any cards."""
    size = min(rng.choice([0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 9, 14]), len(hand))
    start = rng.randrange(len(hand) - size + 1)
    return hand[start : start + size] if rng.random() < 0.7 else _in_order(rng.sample(hand, size))
