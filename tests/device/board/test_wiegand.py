from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.board.wiegand import frame
from host.link.roster import Roster
from tests.support.door_tables import check_wiegand
from tests.support.pico.parts import needs_pico
from tests.support.pico.pico import Pico
from tests.support.rig import flash
from tests.support.whole_door import enrolled, whole_door

D0, D1 = 6, 7


def test_frames_worked_out_by_hand():
    assert f"{frame(26, 1, 1):026b}" == "1" + "00000001" + "0000000000000001" + "0"
    assert f"{frame(26, 90, 324):026b}" == "0" + "01011010" + "0000000101000100" + "0"
    assert f"{frame(34, 0x8000, 3):034b}" == "1" + "1000000000000000" + "0000000000000011" + "1"


@given(st.sampled_from([26, 34]), st.integers(0, 2**32 - 1))
def test_the_first_half_is_even_and_the_second_odd(bits, card):
    card %= 2 ** (bits - 2)
    sent = f"{frame(bits, card >> 16, card & 0xFFFF):0{bits}b}"
    assert (len(sent), int(sent[1:-1], 2)) == (bits, card)
    assert (sent[: bits // 2].count("1") % 2, sent[bits // 2 :].count("1") % 2) == (0, 1)


@needs_pico
@pytest.mark.parametrize(("bits", "inverted"), [(26, False), (34, True)])
def test_pulses_on_a_pico_keep_time_while_flash_is_written(bits, inverted):
    settings = {"d0": D0, "d1": D1, "bits": bits, "facility": 90, "inverted": inverted}
    with Pico() as pico:
        pico.run(f"from device.board.wiegand import Wiegand; wiegand = Wiegand({settings})")
        ready = pico.now
        send_ms = pico.run(f"""
            import gc, time
            wiegand.send(1 << {bits - 2})
            wiegand.send(324)
            time.sleep_ms(100)
            started = time.ticks_ms()
            wiegand.send(0xFF_FFFE)
            print(time.ticks_diff(time.ticks_ms(), started))
            with open("busy", "wb") as file:
                file.write(bytes(5000))
            gc.collect()
            time.sleep_ms(300)
        """)
        edges = [edge for edge in pico.edges if edge.pin in (D0, D1) and edge.at > ready]
        assert (pico.level(D0), pico.level(D1)) == (not inverted, not inverted)
    assert int(send_ms) < 10
    pulses = list(zip(edges[::2], edges[1::2], strict=True))
    assert pulses[0][0].at < pico.flash_writes[0] < pulses[-1][0].at
    for start, end in pulses:
        assert (start.pin, start.level) == (end.pin, inverted)
        assert end.at - start.at == pytest.approx(0.050, abs=0.001)
    sent = "".join(str(start.pin - D0) for start, _ in pulses)
    assert sent == f"{frame(bits, 90, 324):0{bits}b}{frame(bits, 0xFF, 0xFFFE):0{bits}b}"
    intervals = [later.at - earlier.at for (earlier, _), (later, _) in pairwise(pulses)]
    assert intervals.pop(bits - 1) > 60
    assert intervals == pytest.approx([2.0] * len(intervals), abs=0.001)


def test_a_door_sends_the_card_of_whoever_it_admits(micropython_program, tmp_path):
    wiegand = check_wiegand({"d0": D0, "d1": D1, "facility": 90})
    with whole_door(tmp_path, model="module-f", wiegand=wiegand) as door:
        flash(door.client, Roster([enrolled(1)._replace(output_card=324), enrolled(2)], 1))
        assert [door.touch(door.scan(finger)) for finger in (3, 2, 1)] == ["no_match", "granted", "granted"]
        door.board.sync()
    sent = "".join(str(pin - D0) for pin, level in door.board.history if pin in (D0, D1) and not level)
    assert sent == f"{frame(26, 90, 324):026b}"
