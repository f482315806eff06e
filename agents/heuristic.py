"""The rule-based robot of subingwen's Qt Dou Dizhu course, with five repairs that keep its moves legal.

It is the fixed baseline, so the original's oddities are kept on purpose. A comment marks each oddity and each
repair. Here cards are a tuple of counts by rank, and a single, pair, triple or bomb is a rank held exactly
that often.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ddz_env import IllegalMoveError, Kind, Move, View, move_table
from ddz_env.game.views import HostedView, as_move, move_of, move_that_goes_out, nearest_allowed, require_turn
from ddz_env.rules.cards import ACE, BIG_JOKER, RANKS, SMALL_JOKER, TWO
from ddz_env.rules.moves import BOMBS

Cards = tuple[int, ...]
TEN, KING = RANKS.index("T"), RANKS.index("K")
SINGLE, PAIR, TRIPLE, BOMB = 1, 2, 3, 4
ROCKET = [SMALL_JOKER, BIG_JOKER]


class Reply(NamedTuple):
    rank: int
    cards: list[int]


class Heuristic:
    """Bids and plays from its own hand, the roles, the cards left and the move to beat."""

    def act(self, view: View) -> Move:
        require_turn(view)
        if isinstance(view, HostedView) and (going_out := move_that_goes_out(view)):
            return going_out  # the rules below would miss a house move that goes out
        table, hand = move_table(view.rules), _counts(view.hand)
        if view.is_bidding:
            text = say(view, hand)
        else:
            to_beat = view.to_beat
            text = _text(lead(view, hand) if to_beat is None else follow(view, hand, to_beat))
        if view.wild and (view.wild in text or isinstance(view, HostedView)):
            # The heuristic plays its wilds at face value, so the cards that it meant as a triple may be a
            # soft bomb.
            return nearest_allowed(view, move_of(view, table.id(as_move(view, text))))
        if isinstance(view, HostedView):
            return nearest_allowed(view, as_move(view, text))
        return table[table.id(text)]


# Terms


def _counts(text: str) -> Cards:
    return tuple(map(text.count, RANKS))


def _text(cards: Iterable[int]) -> str:
    return "".join([RANKS[rank] for rank in sorted(cards)])


def _minus(hand: Cards, cards: Iterable[int]) -> Cards:
    left = list(hand)
    for rank in cards:
        left[rank] -= 1
    return tuple(left)


def _groups(hand: Cards, size: int) -> list[int]:
    return [rank for rank, count in enumerate(hand) if count == size]


def _is_run(ranks: list[int]) -> bool:
    return ranks[-1] <= ACE and ranks[-1] - ranks[0] == len(ranks) - 1


def _kind_of(view: View, cards: str) -> Kind | None:
    """The kind of move that the rules make of the cards, or None if they make none."""
    table = move_table(view.rules)
    try:
        return table[table.id(cards)].kind
    except IllegalMoveError:
        return None


def _answers(view: View, cards: str, to_beat: Move) -> bool:
    """Whether the rules read the cards as the kind of move that is needed: `9999TTTT` may be a shuttle."""
    return _kind_of(view, cards) in (BOMBS if to_beat.kind in BOMBS else (to_beat.kind,))


def _is_opponent(view: View, seat: int) -> bool:
    return view.landlord in (view.seat, seat)


def _next_is_opponent_within(view: View, cards: int) -> bool:
    following = (view.seat + 1) % len(view.cards_left)
    if not view.cards_left[following]:  # the empty seat of a position with two hands
        following = 0
    return view.cards_left[following] <= cards and _is_opponent(view, following)


# The shapes of move that the heuristic knows


@lru_cache(maxsize=4096)
def is_ordinary(cards: Cards) -> bool:
    singles, pairs, triples, bombs = (_groups(cards, size) for size in (SINGLE, PAIR, TRIPLE, BOMB))
    match len(singles), len(pairs), len(triples), len(bombs):
        case (1, 0, 0, 0) | (0, 1, 0, 0) | (0, 0, 1, 0) | (1, 0, 1, 0) | (0, 1, 1, 0):
            return True
        case (length, 0, 0, 0):
            return length >= 5 and _is_run(singles)
        case (0, length, 0, 0):
            return length >= 3 and _is_run(pairs)
        case (0, 0, 2, 0) | (0, 2, 2, 0) | (2, 0, 2, 0):
            return _is_run(triples) and BIG_JOKER not in singles
    return False


def is_known(cards: Cards) -> bool:
    """Whether the cards are an ordinary shape, or a bomb or the rocket with or without kickers."""
    if is_ordinary(cards):
        return True
    if bombs := _groups(cards, BOMB):
        load = _minus(cards, [bombs[0]] * BOMB)
        return sum(load) < 2 or (sum(load) == 2 and not load[BIG_JOKER])
    return bool(cards[SMALL_JOKER] and cards[BIG_JOKER]) and sum(cards) <= 4


# The straight plan


def _straights(hand: Cards, usable: list[bool]) -> Iterator[range]:
    for start in range(ACE - 3):
        for end in range(start, ACE + 1):
            if not (usable[end] and hand[end]):
                break
            if end - start >= 4:
                yield range(start, end + 1)


@lru_cache(maxsize=4096)
def straight_plan(hand: Cards) -> tuple[tuple[range, ...], Cards]:
    """The cheapest plan's straights, in order, and the hand without them."""
    usable = [count in (SINGLE, PAIR) for count in hand]

    def plans(left: Cards, drawn: tuple[range, ...]) -> Iterator[tuple[tuple[range, ...], Cards]]:
        further = list(_straights(left, usable))
        if not further:
            yield drawn, left
        for straight in further:
            if not drawn or (straight.start, straight.stop) >= (drawn[-1].start, drawn[-1].stop):
                yield from plans(_minus(left, straight), (*drawn, straight))

    # Plans come in tie-breaking order, and min keeps the first of equals.
    return min(plans(hand, ()), key=lambda plan: sum(16 + rank for rank in _groups(plan[1], SINGLE)))


# Bidding


def wanted_bid(hand: Cards) -> int:
    straights, rest = straight_plan(hand)
    points = (
        6 * hand[SMALL_JOKER]  # oddity: the big joker is worth nothing
        + 5 * len(straights)
        + 5 * hand.count(BOMB)
        + 3 * hand[TWO]  # oddity: 2s also count as a pair, triple or bomb
        + 4 * hand.count(TRIPLE)
        + rest.count(PAIR)
    )
    return sum(points >= needed for needed in (10, 18, 22))


def say(view: View, hand: Cards) -> str:
    """The move in the auction or the doubling. The heuristic never doubles.

    Under call and grab, it calls with a hand that is worth any bid, and grabs with one that is worth 3.
    """
    if view.phase == "doubling":
        return "pass"
    bid = wanted_bid(hand)
    if view.rules.auction == "points":
        return f"bid {bid}" if bid > view.bid else "pass"
    if view.bid:
        return "grab" if bid == 3 else "pass"
    return "call" if bid else "pass"


# Leading


def lead(view: View, hand: Cards) -> list[int]:
    # 1. Going out. Repair 1: only if that is a legal move.
    if is_known(hand) and _kind_of(view, view.hand):
        return [rank for rank, count in enumerate(hand) for _ in range(count)]

    # 2. Straight
    straights, rest = straight_plan(hand)
    if rest.count(SINGLE) < hand.count(SINGLE):
        return list(straights[0])

    # 3. Pair chain
    singles, pairs, triples = (_groups(hand, size) for size in (SINGLE, PAIR, TRIPLE))
    for length in range(len(pairs), 2, -1):
        for at in range(len(pairs) - length + 1):
            if _is_run(pairs[at : at + length]):
                return pairs[at : at + length] * PAIR

    # 4. Plane. Repair 5, here and below: attach only the kickers that the rules allow.
    for at in range(len(triples) - 1):
        if _is_run(plane := triples[at : at + 2]):
            for size, wings in ((PAIR, pairs[:2]), (SINGLE, singles[:2])):
                cards = plane * TRIPLE + wings * size
                if len(wings) == 2 and wings[-1] <= TEN and _kind_of(view, _text(cards)):
                    return cards
            return plane * TRIPLE

    # 5. Triple
    small = sorted(singles + pairs)
    if triples:
        body = [triples[0]] * TRIPLE
        loaded = (body + [rank] * hand[rank] for rank in small if triples[0] <= KING and rank <= ACE)
        return next((cards for cards in loaded if _kind_of(view, _text(cards))), body)

    # 6. Single or pair
    if small:
        rank = small[-1] if _next_is_opponent_within(view, 1) else small[0]
        return [rank] * hand[rank]

    # Repair 2: only bombs are left.
    return [hand.index(BOMB)] * BOMB


# Following


def follow(view: View, hand: Cards, to_beat: Move) -> list[int]:
    author = view.to_beat_seat
    assert author is not None
    from_opponent, author_holds = _is_opponent(view, author), view.cards_left[author]

    reply = _emergency(hand, to_beat) if from_opponent and author_holds <= 3 else None
    reply = reply or _normal_search(view, hand, to_beat)
    if reply is None:
        return []

    if not from_opponent:  # oddity: a partner's moves are routinely overtaken
        left = _minus(hand, reply.cards)
        return reply.cards if reply.rank < TWO or not any(left) or is_known(left) else []
    if reply.rank == TWO and reply.cards.count(TWO) == TRIPLE < len(reply.cards):
        return []
    if reply.cards == [TWO, TWO] and author_holds >= 10 and sum(hand) >= 5:
        return []
    return reply.cards


def _floor(to_beat: Move) -> int:
    """The rank that a reply must exceed. Any natural bomb beats a soft one, and none beats the four wilds."""
    return {Kind.SOFT_BOMB: -1, Kind.WILD_BOMB: TWO}.get(to_beat.kind, RANKS.index(to_beat.rank))


def _emergency(hand: Cards, to_beat: Move) -> Reply | None:
    bombs = _groups(hand, BOMB)
    if to_beat.kind in BOMBS:
        bombs = [rank for rank in bombs if rank > _floor(to_beat)]
    elif not is_ordinary(_counts(to_beat.reading)):
        bombs = []  # oddity: no bomb against a four with kickers, or an unknown shape
    if bombs:
        return Reply(bombs[0], [bombs[0]] * BOMB)
    return Reply(SMALL_JOKER, ROCKET) if hand[SMALL_JOKER] and hand[BIG_JOKER] else None


def _normal_search(view: View, hand: Cards, to_beat: Move) -> Reply | None:
    if to_beat.kind in (Kind.FOREIGN, Kind.ROCKET) or (
        to_beat.kind not in BOMBS and not is_ordinary(_counts(to_beat.reading))
    ):
        return None
    for searched in (straight_plan(hand)[1], hand):
        # Repair 4: illegal candidates are dropped before one is selected.
        replies = _candidates(searched, to_beat)
        found = [reply for reply in replies if _answers(view, _text(reply.cards), to_beat)]
        if found:
            return found[-1] if _next_is_opponent_within(view, 2) else found[0]
    return None


def _candidates(cards: Cards, to_beat: Move) -> list[Reply]:
    floor, size = _floor(to_beat), len(to_beat.cards)

    def higher(group: int) -> list[int]:
        return [rank for rank in _groups(cards, group) if rank > floor]

    def chains(width: int, length: int, ceiling: int) -> list[list[int]]:
        starts = range(floor + 1, ceiling - length + 2)
        return [list(range(at, at + length)) for at in starts if min(cards[at : at + length]) >= width]

    match to_beat.kind:
        case Kind.SINGLE | Kind.PAIR | Kind.TRIPLE | Kind.SOFT_BOMB | Kind.BOMB | Kind.WILD_BOMB:
            return [Reply(rank, [rank] * size) for rank in higher(size)]
        case Kind.TRIPLE_WITH_SINGLE | Kind.TRIPLE_WITH_PAIR:
            attachments = _groups(cards, size - TRIPLE)
            attachments += attachments[-1:] * len(cards)  # Repair 3: reuse the highest kicker
            return [
                Reply(rank, [rank] * TRIPLE + [attachment] * (size - TRIPLE))
                for rank, attachment in zip(higher(TRIPLE), attachments, strict=False)
            ]
        case Kind.STRAIGHT | Kind.PAIR_CHAIN:
            width = SINGLE if to_beat.kind is Kind.STRAIGHT else PAIR
            lowest = chains(width, size // width, KING)[:1]  # oddity: never up to the ace
            return [Reply(chain[0], chain * width) for chain in lowest]
        case Kind.PLANE:
            return [Reply(plane[0], plane * TRIPLE) for plane in chains(TRIPLE, 2, ACE)]
        case _:  # a plane with wings
            planes, wing_size = chains(TRIPLE, 2, ACE), (size - 2 * TRIPLE) // 2
            set_aside = list({rank for plane in planes for rank in plane}) * TRIPLE
            wings = _groups(_minus(cards, set_aside), wing_size)[:2]
            return [
                Reply(plane[0], plane * TRIPLE + wings * wing_size) for plane in planes if len(wings) == 2
            ]
