"""Borrows a door's reader, for the number of the next card."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from device.formats.capture import CLAIM_BYTES, pack_capture_request
from device.formats.messages import READ_CARD
from device.formats.wiegand_frames import CARD_FRAMES, unpack_card_frame
from host.errors import RidgelatchError, Unreachable
from host.link.client import CAPTURE_POLL_S, DoorClient


def next_card(
    client: DoorClient,
    on_ready: Callable[[], None],
    timeout_s: float,
    meanwhile: Callable[[], None] = lambda: None,
) -> int:
    """`meanwhile` may raise, to end the wait."""
    with lent_reader(client) as caught:
        on_ready()
        deadline = time.monotonic() + timeout_s
        while not (card := unpack_card_frame(frame := caught())):
            if time.monotonic() >= deadline or is_crossed(frame):
                raise Unreachable(f"door {client.name} {_trouble(frame, timeout_s)}")
            meanwhile()
            time.sleep(CAPTURE_POLL_S)
        return card[0]


@contextmanager
def lent_reader(client: DoorClient) -> Iterator[Callable[[], str]]:
    """Yields a function that gives the frame caught so far. However it ends, the reader goes back to work."""
    claim = secrets.token_bytes(CLAIM_BYTES)

    def caught(keeps: bool = True) -> str:
        return client.link.request(READ_CARD, pack_capture_request(keeps, claim)).decode()

    try:
        caught()
        yield caught
    finally:
        with suppress(RidgelatchError):  # the claim then lapses by itself
            caught(False)


def is_crossed(frame: str) -> bool:
    """Whether it would be a card's, were D0 and D1 the other way round."""
    return not unpack_card_frame(frame) and bool(
        unpack_card_frame(frame.translate(str.maketrans("01", "10")))
    )


def _trouble(frame: str, timeout_s: float) -> str:
    if not frame:
        return f"read no card in {timeout_s:g} s: try again, or check the reader's wires and their ground"
    if is_crossed(frame):
        return "has its reader's wires crossed: swap D0 and D1, or `d0` and `d1` in its file"
    if len(frame) not in CARD_FRAMES:
        return f"got {len(frame)} bits from its reader: set the reader to send 26, 32, 34 or 37"
    return "got a damaged number from its reader: check the wires and their ground, and try again"
