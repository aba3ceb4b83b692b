"""Wiegand output: the board as a card reader for an existing access panel."""
# The PIO assembler supplies the names in `pulses` while it runs.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"

from array import array

from device.formats.settings import WiegandSettings
from sensor_drivers.viper import const

STEP_HZ = const(20_000)  # one step is one pulse: 50 µs
SLOTS_PER_WORD = const(16)
WORDS = const(4)  # 64 slots: the frame, then at least 60 ms of silence to end it
D0 = const(1)
D1 = const(2)


def frame(bits: int, facility: int, number: int) -> int:
    """The 26 or 34 bits to send, first bit highest: even parity, facility, number, odd parity."""
    payload, half = (facility << 16) | number, bits // 2 - 1
    even = bin(payload >> half).count("1") & 1
    odd = ~bin(payload & ((1 << half) - 1)).count("1") & 1
    return (even << (bits - 1)) | (payload << 1) | odd


class Wiegand:
    """A PIO state machine times the pulses, so flash writes and garbage collection cannot stretch them."""

    def __init__(self, settings: WiegandSettings) -> None:
        import rp2
        from machine import Pin

        self._settings = settings
        idle = 0 if settings["inverted"] else D0 | D1
        self._idle_word = 0xFFFFFFFF if idle else 0
        rest = rp2.PIO.OUT_HIGH if idle else rp2.PIO.OUT_LOW

        def pulses() -> None:  # 40 steps for each slot: 2 ms
            out(x, 2)
            mov(pins, x)
            set(pins, idle).delay(31)  # type: ignore[call-overload]
            nop().delay(5)

        program = rp2.asm_pio(
            out_init=[rest, rest],
            set_init=[rest, rest],
            out_shiftdir=rp2.PIO.SHIFT_RIGHT,
            autopull=True,
        )(pulses)
        d0 = Pin(settings["d0"])
        self._machine = rp2.StateMachine(0, program, freq=STEP_HZ, out_base=d0, set_base=d0)
        self._machine.active(1)

    def send(self, card: int) -> None:
        """Queues one card and returns at once. Its bits above the lowest 16, if any, are its own facility."""
        bits = self._settings["bits"]
        if card >> (bits - 2):
            return  # cut to fit, it would be somebody else's card
        value = frame(bits, (card >> 16) or self._settings["facility"], card & 0xFFFF)
        words = array("I", [self._idle_word] * WORDS)
        for slot in range(bits):
            line = D1 if (value >> (bits - 1 - slot)) & 1 else D0
            words[slot // SLOTS_PER_WORD] ^= line << (slot % SLOTS_PER_WORD * 2)
        self._machine.put(words)
