"""Open a board's UART for a module."""

from __future__ import annotations

import sys
from typing import Any

import machine

from sensor_drivers.viper import const

RECEIVE_BUFFER_BYTES = const(16384)  # an RP2350 has memory to spare


def open_uart(number: int, tx_pin: int, rx_pin: int) -> Any:
    """A port for `Reader` or `discover`. Call its `deinit` when done."""
    tx, rx = machine.Pin(tx_pin), machine.Pin(rx_pin)
    if getattr(sys.implementation, "_machine", "").endswith("RP2040"):
        from sensor_drivers.rp2040_uart import DmaUart

        return DmaUart(number, tx, rx)
    return machine.UART(number, tx=tx, rx=rx, rxbuf=RECEIVE_BUFFER_BYTES)
