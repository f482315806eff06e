"""Mock games with auctions of their own, which can only say yes or no to a move.

`benchmarks/host_auctions.py` uses them too.
"""

import random
from collections import Counter
from functools import lru_cache
from itertools import count

from hosts import BOMBS, PASS, RANKS, Host, NarrowHost, WideHost, beats, in_order, simple_player


class AuctionHost:
    """`auction` yields a seat with the words that it would accept, and is sent the word that is said."""

    cards, gives_log, has_a_person = Host(), True, False

    def __init__(self):
        self.leads = lru_cache(8)(lambda hand: {play.cards: play for play in self.cards.leads(hand)})

    def can_play(self, hand, trick, text):
        if text == "pass":
            return bool(trick.cards)
        play = self.leads(hand).get(text)
        return play is not None and (not trick.cards or beats(play, trick))


class FreeBids(AuctionHost):
    """Each seat bids 0 to 3, whatever was bid before. The highest bid wins, and the last of equal ones."""

    def auction(self):
        self.landlord, self.stake = None, 0
        for seat in range(3):
            word = yield seat, ("pass", "bid 1", "bid 2", "bid 3")
            if word != "pass" and int(word[-1]) >= self.stake:
                self.landlord, self.stake = seat, int(word[-1])


class OnlyGrabs(AuctionHost):
    """The seats speak once each, against the order of play, and all say grab. There is no log."""

    cards, gives_log = NarrowHost(), False

    def auction(self):
        self.landlord, self.stake = None, 0
        for seat in (0, 2, 1):
            if (yield seat, ("pass", "grab")) == "grab":
                self.landlord, self.stake = seat, max(2 * self.stake, 1)


class RoundsOfGrabs(AuctionHost):
    """After a call, those who have not passed grab in turn, up to 16. A person there likes house moves."""

    cards, has_a_person = WideHost(), True

    def auction(self):
        self.landlord, self.stake, waiting = None, 0, [0, 1, 2]
        while waiting and waiting != [self.landlord] and self.stake < 16:
            seat = waiting.pop(0)
            if (yield seat, ("pass", "grab" if self.stake else "call")) != "pass":
                self.landlord, self.stake = seat, max(2 * self.stake, 1)
                waiting.append(seat)


AUCTION_HOSTS = FreeBids, OnlyGrabs, RoundsOfGrabs


def play_whole_game(host, bidders, player, seed):
    """The scores by seat, the words and the plays. A bidder or the player takes a position's fields."""
    rng = random.Random(seed)
    while True:
        deck = rng.sample([*RANKS[:13] * 4, "B", "R"], 54)
        hands = [in_order(deck[at : at + 17]) for at in (0, 17, 34)]
        words = _hold_auction(host, bidders, hands)
        if host.stake:
            break
    hands[host.landlord] = in_order(hands[host.landlord] + "".join(deck[51:]))
    told = _auction_fields(host, words) | {"bottom": in_order(deck[51:])}
    log, trick, owner = [], PASS, host.landlord
    for turn in count(host.landlord):
        seat, hand = turn % 3, hands[turn % 3]
        trick = PASS if seat == owner else trick
        if host.has_a_person and seat == (seed + 1) % 3:
            partner_leads = bool(trick.cards) and host.landlord not in (seat, owner)
            play = simple_player(host.cards.allowed(hand, trick), hand, partner_leads)
        else:
            moves = ",".join(play.cards or "pass" for play in log)
            answer = _asked(player, told | {"hand": hand, "moves": moves}, host.can_play, hand, trick)
            play = host.leads(hand).get(answer, PASS)
        log.append(play)
        if play.cards:
            hands[seat], trick, owner = in_order((Counter(hand) - Counter(play.cards)).elements()), play, seat
        if not hands[seat]:
            won = host.stake * 2 ** sum(play.family in BOMBS for play in log)
            won *= 1 if seat == host.landlord else -1
            return [2 * won if each == host.landlord else -won for each in range(3)], words, log


def _hold_auction(host, bidders, hands):
    auction, words = host.auction(), []
    turn = next(auction)
    while turn:
        seat, choices = turn
        fields = _auction_fields(host, words) | {"hand": hands[seat]}
        words.append(_asked(bidders[seat], fields, choices.__contains__))
        try:
            turn = auction.send(words[-1])
        except StopIteration:
            turn = None
    return words


def _auction_fields(host, words):
    return {"bids": ",".join(words)} if host.gives_log else {"stake": host.stake}


def _asked(robot, fields, check, *state):
    answer = robot(fields | {"allowed": lambda text: check(*state, text)})
    assert check(*state, answer), f"the host refuses {answer!r} in {fields}"
    return answer


def bidding_match(host, robot, rival, seeds):
    """Each deal twice: one seat bids as `robot` against two that bid as `rival`, and then the reverse.

    `robot` plays the cards. A deal gives half the difference of that seat's scores, and both games.
    """
    for seed in seeds:
        seat, games = seed % 3, []
        for alone, others in ((robot, rival), (rival, robot)):
            bidders = [alone if each == seat else others for each in range(3)]
            games.append(play_whole_game(host, bidders, robot, seed))
        yield (games[0][0][seat] - games[1][0][seat]) / 2, games
