"""MicroPython's millisecond clock, which wraps around, on both runtimes."""

# mypy: disable-error-code="assignment, attr-defined"

import time

from sensor_drivers.viper import const

PERIOD_MS = const(1 << 30)

if not hasattr(time, "ticks_ms"):

    def ticks_ms() -> int:
        return int(time.monotonic() * 1000) % PERIOD_MS

    def ticks_add(ticks: int, delta_ms: int) -> int:
        return (ticks + delta_ms) % PERIOD_MS

    def ticks_diff(later: int, earlier: int) -> int:
        return (later - earlier + PERIOD_MS // 2) % PERIOD_MS - PERIOD_MS // 2

    def sleep_ms(duration_ms: int) -> None:
        time.sleep(duration_ms / 1000)

else:
    from time import sleep_ms, ticks_add, ticks_diff, ticks_ms  # noqa: F401
