"""Names: how one is stored and found, and which could be other ways of writing the same person's."""

import heapq
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from host.errors import BadInput

MAX_NAME_BYTES = 64
MOST_SUGGESTIONS = 5
# Letters that Unicode does not split into a base and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "'": "", "\u2019": ""}
)
NO_ID = "none"
NOT_IDS = (NO_ID, "n/a", "#n/a", "#ref!", "tbd", "tba", "unknown")
WORD = re.compile(r"[^\W_]+")


def tidy_name(text: str, what: str = "name") -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split()).strip(" \ufeff\u200b")
    if not name:
        raise BadInput(f"The {what} is empty: give one.")
    if not any(letter.isalnum() for letter in name):
        raise BadInput(f'The {what} "{name[:20]}" has no letter or digit: give one that has.')
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise BadInput(f'The {what} "{name[:MAX_NAME_BYTES]}" holds a control character: type it again.')
    if len(name.encode()) > MAX_NAME_BYTES:
        raise BadInput(f'The {what} "{name[:20]}..." is over {MAX_NAME_BYTES} bytes: shorten it.')
    return name


def tidy_id(text: str) -> str:
    member_id = tidy_name(text, "member ID")
    if lookup(member_id) in NOT_IDS:
        raise BadInput(f'"{member_id}" stands for no member ID: give a real one, or leave it out.')
    return member_id


def lookup(name: str) -> str:
    """The same for names that differ only in case, spacing, invisible marks or the style of apostrophe."""
    if name.isascii():
        return " ".join(name.lower().split())
    folded = unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'")
    return " ".join(
        "".join(each for each in folded if unicodedata.category(each) not in ("Cf", "Cs")).split()
    )


def id_lookup(member_id: str | None) -> str:
    """Without leading zeros too, since a spreadsheet turns 007 into 7. Empty for no ID."""
    return re.sub(r"^0+(?=[0-9]+$)", "", lookup(member_id or ""))


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def plain_words(name: str) -> list[str]:
    """Without accents, case or punctuation."""
    folded = unicodedata.normalize("NFKD", name).casefold().translate(PLAIN_LETTERS)
    if not folded.isascii():
        folded = "".join(each for each in folded if unicodedata.category(each) not in ("Mn", "Mc", "Cf"))
    return WORD.findall(folded)


def resembling(name: str, names: Iterable[str]) -> list[str]:
    """Those that share a word with `name`, or nearly do, or have it for initials.

    One word is enough, since Bob Smith may be Robert Smith, and Ada Byron may have married.
    """
    ours = plain_words(name)
    joined, initials = "".join(ours), _initials(ours)

    @cache
    def is_shared(word: str) -> bool:
        return not word.isdigit() and any(_alike(word, each) for each in ours)

    def resembles(theirs: list[str]) -> bool:
        whole = "".join(theirs)
        return (
            any(map(is_shared, theirs))
            or whole in (joined, initials)
            or joined == _initials(theirs)
            or _alike(whole, joined)
        )

    return [each for each in names if resembles(plain_words(each))]


def nearest(name: str, names: Iterable[str]) -> list[str]:
    """The few that have most pairs of letters in common with `name`, best first."""
    ours = _letter_pairs(name)

    def distance(other: str) -> tuple[float, str]:
        theirs = _letter_pairs(other)
        return len(ours ^ theirs) / len(ours | theirs), other

    return heapq.nsmallest(MOST_SUGGESTIONS, names, distance)


class Misspellings:
    """Finds the names that another nearly equals. Sharing a surname is not enough.

    They are indexed, because a sheet may set thousands of new names against thousands of old ones.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._whole: dict[object, str] = {}
        self._but_one: dict[object, list[tuple[str, str]]] = defaultdict(list)
        for name in names:
            words = plain_words(name)
            self._whole |= dict.fromkeys([likeness(words), *_garbled(name)], name)
            for word, rest in _each_word(words):
                self._but_one[rest].append((word, name))

    def of(self, name: str) -> str | None:
        """One with a word more, a word less, a slip in one word, or nothing after it but a remark."""
        if not self._whole:
            return None
        words = plain_words(name)
        starts = [likeness(words[:end]) for end in range(len(words), 0, -1)]
        shorter = [rest for _, rest in _each_word(words) if rest]
        found = [self._whole.get(key) for key in (*starts, *_garbled(name), *shorter)]
        found += [other for _, other in self._but_one.get(likeness(words), ())[:1]]
        for word, rest in _each_word(words):
            found += [
                other
                for theirs, other in self._but_one.get(rest, ())
                if _alike(word, theirs) or (rest and (word == theirs[0] or theirs == word[0]))
            ]
        return next(filter(None, found), None)


def likeness(words: list[str]) -> str:
    """The same for `plain_words` in any order."""
    return " ".join(sorted(words))


def _each_word(words: list[str]) -> list[tuple[str, str]]:
    """With the likeness of the others. Numbers tell people apart, and so are never taken for slips."""
    return [(word, likeness(words[:at] + words[at + 1 :])) for at, word in enumerate(words) if word.isalpha()]


def _garbled(name: str) -> list[tuple[str]]:
    """What is left of it in a wrong encoding, or without its spaces, if that is enough to know it by.

    It comes in a tuple, so that as a key it never equals a `likeness`.
    """
    letters = re.sub(r"[^a-z0-9]", "", name.lower())
    return [(letters,)] if len(letters) > 4 and letters.isalpha() else []


def _letter_pairs(name: str) -> set[tuple[str, str]]:
    spaced = f" {' '.join(plain_words(name))} "
    return set(zip(spaced, spaced[1:], strict=False))


def _initials(words: list[str]) -> str:
    return "".join([word[0] for word in words])


def _alike(one: str, other: str) -> bool:
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if len(short) < 2:
        return not short.isascii() and short in long  # one character can be a whole name
    if long.startswith(short) or (short in long and (len(short) >= 4 or not short.isascii())):
        return True
    slips = min(len(long) // 3, 2)
    return (
        len(long) - len(short) <= slips
        and len(set(long).difference(short)) <= slips
        and _within(short, long, slips)
    )


def _within(one: str, other: str, slips: int) -> bool:
    """A slip is a letter dropped, added or changed, or two letters swapped."""
    while one and one[0] == other[:1]:
        one, other = one[1:], other[1:]
    if one == other or not slips:
        return one == other
    mended = (one[1:], other[:1] + one, other[:1] + one[1:], one[:2][::-1] + one[2:])
    return any(_within(each, other, slips - 1) for each in mended)
