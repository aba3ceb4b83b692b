"""Emulated time and heap, which are the same on any computer."""

import pytest

from tests.benchmarks import network_heap
from tests.support.network.broker import MOSQUITTO
from tests.support.pico import parts

LONGEST_DELAY_MS = 100

pytestmark = [parts.needs_pico, pytest.mark.skipif(not MOSQUITTO, reason="needs the mosquitto broker")]


def test_it_fits_a_pico_w_and_a_flood_does_not_hold_up_the_door():
    figures = network_heap.run(uses_tls=False)
    assert figures["peak_heap_bytes"] <= network_heap.PICO_W_HEAP_BYTES
    assert figures["flood_delay_ms"] <= LONGEST_DELAY_MS


@parts.needs_pico_w
def test_it_runs_on_a_pico_w_s_own_micropython():
    figures = network_heap.run(uses_tls=False, ballast_bytes=0, build=parts.pico_w())
    assert figures["peak_heap_bytes"] <= network_heap.PICO_W_HEAP_BYTES
    assert figures["flood_delay_ms"] <= LONGEST_DELAY_MS
