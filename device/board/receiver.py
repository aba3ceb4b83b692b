"""Wiegand input: the frames of a card reader or keypad."""
# The PIO assembler supplies the names in `listen` while it runs.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"

from device.formats.settings import ReaderSettings
from device.formats.wiegand_frames import LEAST_FULL_WORD, PULSES_PER_WORD, SPOILT_WORD, unpack_pulses
from sensor_drivers.viper import const

MACHINE = const(1)  # Wiegand output has the first, and a radio takes any that is free
SILENCE_MS = const(25)  # ends a frame; the slowest readers leave 20 between bits
LOOK_STEPS = const(5)  # instructions in one look at the wires
LOOKS_BITS = const(12)  # a silence is two to the power of this many looks
LISTEN_HZ = const((LOOK_STEPS << LOOKS_BITS) * 1000 // SILENCE_MS)  # a look every 6 µs
MOST_WORDS = const(32)  # that wait: more than a card and two long PINs
MOST_PULSES = const(64)  # that are kept of a frame


class Receiver:
    """A PIO state machine catches the pulses and times the silence, whatever the processor is doing.

    Its FIFO holds eight keys or two cards. Each ends in a silence, so they take 200 ms or more to come.
    """

    def __init__(self, settings: ReaderSettings) -> None:
        import rp2
        from machine import Pin

        def listen() -> None:  # D0 is the input pin, and D1 the jump pin
            label("look")
            mov(osr, invert(pins))
            out(x, 1)
            jmp(x_dec, "pulse")
            jmp(pin, "silent")
            label("pulse")
            nop().delay(2)  # a spike is over by now, and the shortest pulse, of 20 µs, is not
            mov(osr, invert(pins))
            out(x, 1)
            jmp(pin, "d1_high")
            in_(x, 1)
            set(x, 1)  # type: ignore[call-overload]
            in_(x, 1)
            jmp("low")
            label("d1_high")
            jmp(not_x, "look")
            in_(x, 1)
            in_(null, 1)
            label("low")
            mov(osr, invert(null))
            wait(1, pin, 0)
            jmp(pin, "risen")
            jmp("low")
            label("risen")
            out(y, LOOKS_BITS).delay(31)  # a long cable's edge is slow
            label("silent")
            jmp(y_dec, "look")
            push()  # y has wrapped, so the next, empty frame is seven hours off

        program = rp2.asm_pio(
            out_shiftdir=rp2.PIO.SHIFT_RIGHT,
            autopush=True,
            push_thresh=2 * PULSES_PER_WORD,
            fifo_join=rp2.PIO.JOIN_RX,
        )(listen)
        d0, d1 = Pin(settings["d0"], Pin.IN, Pin.PULL_UP), Pin(settings["d1"], Pin.IN, Pin.PULL_UP)
        self._machine = rp2.StateMachine(MACHINE, program, freq=LISTEN_HZ, in_base=d0, jmp_pin=d1)
        self._machine.active(1)
        self._words: list[int] = []
        self._pulses = ""
        self.last = ""  # the latest frame, for the self-test

    def drain(self) -> None:
        """Empty the FIFO. It is quick whatever is on the wires."""
        words = self._words
        for _ in range(self._machine.rx_fifo()):
            word = self._machine.get()
            if len(words) >= MOST_WORDS:  # a flood: no piece of it may pass for a frame
                words[:] = [SPOILT_WORD]
            words.append(word)

    def take(self) -> str | None:
        """The oldest whole frame."""
        while self._words:
            word = self._words.pop(0)
            self._pulses = (self._pulses + unpack_pulses(word))[:MOST_PULSES]
            if word < LEAST_FULL_WORD:
                self.last, self._pulses = self._pulses, ""
                return self.last
        return None
