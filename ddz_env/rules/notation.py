"""Parses cards and moves as people type them. Ambiguous text is refused, with the reason."""

import re
import unicodedata

from ..errors import InputError

MAX_TEXT = 1000
COMMA = re.compile("[,，、;；]")  # between the entries of a list
PASS_WORDS = ("", "PASS", "P", "不出", "不要", "要不起", "过", "不叫", "不抢", "不加倍", "不加")
_WORDS = {
    "call": ("CALL", "叫地主", "叫"),
    "grab": ("GRAB", "抢地主", "抢"),
    "double": ("DOUBLE", "加倍"),
    "super double": ("SUPERDOUBLE", "超级加倍"),
    "redouble": ("REDOUBLE", "再加倍"),
}

_RISING = "3456789TJQKA2BR"
_OUR_LETTERS = re.compile("[2-9TJQKA]*B?R?")
_SEPARATORS = re.compile(r"[\s,、♠♥♦♣♤♡♢♧\ufe0e\ufe0f\ufeff]+")
_JOKER_WORDS = {
    r"王炸|火箭|双王|大小王|小大王": " B R ",
    r"小王|小鬼|\(BWJ\)|(SMALL|LITTLE|BLACK)[\s_-]*JOKER": " B ",
    r"大王|大鬼|\(CJ\)|(BIG|RED)[\s_-]*JOKER": " R ",
}
_RLCARD_JOKERS = {"BJ": "B", "RJ": "R"}
_LETTER_JOKERS = ("B", "R", "X", "D")
_SPELLINGS = {"10": "T", "0": "T", "X": "B", "D": "R"}
_SUITED = re.compile(r"[SHDC](10|[02-9TJQKA])|(10|[02-9TJQKA])[SHDC]")
_PRINTED_LIST = re.compile(r"\[([^\[\]]*)\]")  # as Python or JSON writes one
_BID = re.compile(r"BID\s*(-?\d+)|叫?\s*(\d+|[一二两三])\s*分")
_NUMERALS = {"一": "1", "二": "2", "两": "2", "三": "3"}


def normalise(text: str) -> str:
    """Fold letter case, full-width forms and surrounding space."""
    if not isinstance(text, str):
        raise InputError(f"cards are written as text, such as '33344', not as {type(text).__name__}")
    if len(text) > MAX_TEXT:
        raise InputError(f"cards are written in at most {MAX_TEXT} characters, not {len(text)}")
    return unicodedata.normalize("NFKC", text).upper().strip()


def typed_bid(words: str) -> int | None:
    """The number in normalised text such as `BID 3` or `3分`."""
    found = _BID.fullmatch(words)
    return int(found[1] or _NUMERALS.get(found[2], found[2])) if found else None


def typed_word(words: str) -> str | None:
    """`call`, `grab`, `double`, `super double` or `redouble`, from normalised text."""
    joined = re.sub(r"[\s_-]+", "", words)
    return next((word for word, spellings in _WORDS.items() if joined in spellings), None)


def card_names(text: str) -> str:
    """One letter of `3456789TJQKA2BR` for each card typed, in the order typed."""
    words = normalise(text)
    if _OUR_LETTERS.fullmatch(words):
        return words
    if listed := _PRINTED_LIST.fullmatch(words):
        words = re.sub("['\"]", " ", listed[1])
    for pattern, names in _JOKER_WORDS.items():
        words = re.sub(pattern, names, words)
    if "JOKER" in words or "王" in words:
        raise InputError(f"which joker is meant in {text!r}? B is the small joker and R the big one")
    tokens = [token for word in _SEPARATORS.split(words) for token in _split_at_hyphens(word, text)]
    tokens = _with_coloured_joker(tokens, text)
    return "".join(_RLCARD_JOKERS.get(token) or _ranks(token, text) for token in _without_suits(tokens))


def may_have_a_suit(text: str) -> bool:
    """Whether this is a lone token such as `3D`, which may be a three of diamonds or a three and a joker."""
    tokens = [token for token in re.split(r"[\W_]+", normalise(text)) if token]
    return len(tokens) == 1 and bool(_SUITED.fullmatch(tokens[0]))


def _split_at_hyphens(word: str, text: str) -> list[str]:
    tokens = [token for token in word.split("-") if token]
    ends = [_respelled(token) for token in tokens]
    if len(ends) == 2 and len(ends[0]) == len(ends[1]) and all(len(set(end)) == 1 for end in ends):
        first, last = (_RISING.find(end[0]) for end in ends)
        if min(first, last) >= 0 and abs(last - first) > 1:
            raise InputError(f"{word!r} in {text!r} may be a range or just its ends: write every card")
    return tokens


def _with_coloured_joker(tokens: list[str], text: str) -> list[str]:
    """If `BJ` is present and no other card has a suit, read `CJ` as the big joker, and refuse `SJ`."""
    suited = [token for token in tokens if _SUITED.fullmatch(token)]
    if "BJ" not in tokens or "RJ" in tokens:
        return tokens
    if suited == ["SJ"]:
        raise InputError(f"SJ and BJ in {text!r} may be both jokers, or a jack and a joker: write B R or J B")
    return ["RJ" if token == "CJ" else token for token in tokens] if suited == ["CJ"] else tokens


def _without_suits(tokens: list[str]) -> list[str]:
    """Letters are suits only where two or more tokens all have one, so DouZero's `2D` is a 2 and a joker."""
    cards = [token for token in tokens if token not in _LETTER_JOKERS]
    if len(cards) < 2 or not all(_SUITED.fullmatch(token) or token in _RLCARD_JOKERS for token in cards):
        return tokens
    return [token.strip("SHDC") if _SUITED.fullmatch(token) else token for token in tokens]


def _respelled(token: str) -> str:
    for spelling, name in _SPELLINGS.items():
        token = token.replace(spelling, name)
    return token


def _ranks(token: str, text: str) -> str:
    names = _respelled(token)
    if token in ("20", "30"):
        raise InputError(f"{token!r} in {text!r} may be DouZero's code for a joker: write B, R or T")
    if "1" in names:
        raise InputError(f"'1' in {text!r} may be an ace or half a ten: write A or 10")
    if "*" in names:
        raise InputError(f"a star, as in {text!r}, belongs only in a move under rules with wild cards")
    for name in names:
        if name not in _RISING:
            hint = "; letters are suits only if every card has one, with spaces between" * (name in "SHC")
            raise InputError(f"{name!r} in {text!r} is not a card; the ranks are {' '.join(_RISING)}{hint}")
    # A few unsorted cards may end in BJ or RJ by chance, but a sorted hand does not.
    is_sorted_hand = len(names) > 5 and names[:-1] == "".join(sorted(names[:-1], key=_RISING.find))
    if "RJBJ" in names or "BJRJ" in names or (is_sorted_hand and names[-2:] in _RLCARD_JOKERS):
        raise InputError(f"BJ or RJ in {text!r} may be a joker, or a joker and a jack: put spaces around it")
    return names
