"""The emulator is an instrument: check each thing it measures against a case with a known answer."""

import hashlib
import random
import struct
import subprocess
import sys

import pytest

from tests.support.pico import parts
from tests.support.pico.pico import Pico, PicoError

pytestmark = parts.needs_pico

NOISE = random.Random(1).randbytes(4000)
RECEIVER = """
    import hashlib, machine, time
    uart = machine.UART(0, {baud}, rxbuf={buffer})
    uart.write(b"go")
    {meanwhile}
    time.sleep_ms(500)
    print(hashlib.sha256(uart.read()).digest().hex())
"""


@pytest.fixture
def pico():
    with Pico({"folder/note": b"kept"}) as pico:
        yield pico


def send_noise(pico, baud=921_600, buffer=4096, meanwhile=""):
    """Whether the board got all of it, and how long it was on the wire."""
    asked_at = []

    def answer(data, _):
        asked_at.append(pico.now)
        pico.write_uart(NOISE, baud)

    pico.on_uart = answer
    digest = pico.run(RECEIVER.format(baud=baud, buffer=buffer, meanwhile=meanwhile))
    return digest.strip() == hashlib.sha256(NOISE).hexdigest(), pico.last_byte_at - asked_at[0]


@pytest.mark.parametrize("baud", [115_200, 921_600])
def test_bytes_arrive_whole_and_at_wire_speed(pico, baud):
    assert send_noise(pico, baud) == (True, pytest.approx(len(NOISE) * 10_000 / baud, abs=0.1))
    assert pico.lost_bytes == 0


def test_a_full_buffer_loses_bytes(pico):
    whole, _ = send_noise(pico, buffer=1000)
    assert not whole
    assert pico.lost_bytes == len(NOISE) - 1000 - 32


def test_a_flash_write_during_an_upload_loses_bytes(pico):
    whole, _ = send_noise(pico, meanwhile="import rp2; rp2.Flash().ioctl(6, 300)")
    assert not whole and pico.lost_bytes > 0


def test_edges_carry_emulated_time_and_inputs_are_read(pico):
    pico.drive(3, 0)
    printed = pico.run("""
        import time
        from machine import Pin
        pin = Pin(15, Pin.OUT, value=1)
        time.sleep_ms(250)
        pin.off()
        print(Pin(2, Pin.IN, Pin.PULL_UP)(), Pin(3, Pin.IN, Pin.PULL_UP)())
    """)
    rise, fall = pico.edges[-2:]
    assert (rise.pin, rise.level, pico.level(15)) == (15, 1, 0)
    assert fall.at - rise.at == pytest.approx(250, abs=1.5)
    assert printed == "1 0\n"


def test_the_peak_counts_a_brief_buffer_and_no_garbage(pico):
    printed = pico.run("""
        import gc
        gc.collect()
        print(gc.mem_alloc())
        bytearray(50_000)
        for _ in range(300):
            bytearray(200)
    """)
    assert pico.peak_heap_bytes - int(printed) == pytest.approx(50_000, abs=1500)


def test_a_hungry_watchdog_resets_the_board_and_flash_survives(pico):
    pico.run("""
        import machine
        with open("new", "w") as file:
            file.write("written")
        machine.WDT(timeout=2000)
    """)
    assert pico.wait_until(lambda: pico.resets, timeout_ms=3000)
    assert pico.resets[0] - pico.feeds[-1] == pytest.approx(2000, abs=1)
    assert pico.run("import machine; print(machine.reset_cause() == machine.WDT_RESET)") == "True\n"
    assert pico.files() == {"folder/note": b"kept", "new": b"written"}


def test_an_unaligned_access_faults(pico):
    with pytest.raises(PicoError, match="unaligned"):
        pico.run("""
            @micropython.viper
            def load(words: ptr32) -> int:
                return words[0]
            load(memoryview(bytearray(8))[1:])
        """)


def test_the_short_cut_gives_the_results_and_times_of_plain_rp2040js(monkeypatch):
    script = """
        import hashlib, time

        @micropython.viper
        def churn(x: int, data: ptr8, halves: ptr16) -> int:
            for i in range(3000):
                x = (x * 69069 + (x >> (i & 31))) ^ int(uint(x) >> (i % 29)) ^ (i << (x & 15))
                data[i & 63] = x if x < i or uint(x) > uint(i << 20) else 0 - halves[i & 31]
            return x

        data = bytearray(64)
        with open("file", "w") as file:
            print(churn(1, data, data), 3**300, [i / 7 for i in range(-50, 50)], file=file)
        print(hashlib.sha256(data + open("file", "rb").read()).digest(), time.ticks_us())
    """

    def outcome():
        with Pico({}) as pico:
            return pico.run(script), pico.now, pico.files()

    quick = outcome()
    monkeypatch.setenv("PLAIN_RP2040JS", "1")
    assert outcome() == quick


def test_mpremote_works_on_the_serial_port(pico):
    with pico.serial_port() as port:
        command = [sys.executable, "-m", "mpremote", "connect", port, "cat", "folder/note"]
        assert subprocess.run(command, capture_output=True, timeout=120).stdout == b"kept"


def test_a_uf2_file_unpacks_to_its_flash_contents():
    blocks = [
        struct.pack(
            "<8I476sI", 0x0A324655, 0x9E5D5157, 0, 0x1000_0000 + start, 256, 0, 2, 0, data, 0x0AB16F30
        )
        for start, data in [(0, b"a" * 256), (512, b"b" * 256)]
    ]
    assert parts.unpack_uf2(b"".join(blocks)) == b"a" * 256 + b"\xff" * 256 + b"b" * 256
