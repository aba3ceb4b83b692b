"""How often a client may ask, and how often a password may be guessed."""

import math
import threading
import time
from typing import TypeVar

REQUESTS_PER_S, BURST = 20, 300  # from one address
FREE_GUESSES = 4  # for one name; an address, which may be a whole office's, has four times as many
LONGEST_WAIT_S = 15 * 60
MOST_DOUBLINGS = 10
FORGIVEN_EVERY_S = 3600  # one wrong password, or slips would add up over the months
MOST_REMEMBERED = 10_000

Value = TypeVar("Value")


class RequestRate:
    def __init__(self) -> None:
        self._spent_until: dict[str, float] = {}
        self._lock = threading.Lock()

    def allows(self, address: str) -> bool:
        now = time.monotonic()
        with self._lock:
            until = max(self._spent_until.pop(address, now), now)
            is_allowed = until - now < BURST / REQUESTS_PER_S
            _remember(self._spent_until, address, until + is_allowed / REQUESTS_PER_S)
        return is_allowed


class Guesses:
    """Past the free ones, each wrong password doubles the wait. A guess is counted first, then judged."""

    def __init__(self) -> None:
        self._failures: dict[str, tuple[float, float]] = {}  # how many, and when the last was
        self._lock = threading.Lock()

    def wait_s(self, account: str, address: str) -> int:
        """How long to wait; or 0, and then this counts as a guess."""
        now = time.monotonic()
        keys = {f"account {account}": FREE_GUESSES, f"from {address}": 4 * FREE_GUESSES}
        with self._lock:
            counts, wait_s = {}, 0.0
            for key, free in keys.items():
                count, last = self._failures.get(key, (0, now))
                counts[key] = count = max(count - (now - last) / FORGIVEN_EVERY_S, 0)
                if (excess := math.ceil(count) - free) > 0:
                    wait_s = max(wait_s, last + min(2**excess, LONGEST_WAIT_S) - now)
            if not wait_s:
                for key, count in counts.items():
                    _remember(self._failures, key, (min(count + 1, keys[key] + MOST_DOUBLINGS), now))
        return math.ceil(wait_s)

    def forgive(self, account: str, address: str) -> None:
        """An address keeps its other failures, or one account would buy guesses at the rest."""
        with self._lock:
            self._failures.pop(f"account {account}", None)
            count, last = self._failures.get(f"from {address}", (1, 0))
            self._failures[f"from {address}"] = count - 1, last


def _remember(table: dict[str, Value], key: str, value: Value) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > MOST_REMEMBERED:
        del table[next(iter(table))]
