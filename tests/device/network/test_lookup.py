import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.network.lookup import address_in, name_server
from device.network.timekeeper import believed
from tests.support.network.udp import answering, time_answer

QUESTION = b"\x06broker\x04test\x00\x00\x01\x00\x01"
ALIAS = b"\xc0\x0c\x00\x05\x00\x01\x00\x00\x00\x3c\x00\x04\x01a\xc0\x13"  # as long as an address
ADDRESS = b"\x01a\xc0\x13\x00\x01\x00\x01\x00\x00\x00\x3c\x00\x04\x7f\x00\x00\x09"
IN_2027, IN_2040 = 1_800_000_000, 2_210_000_000


def name_answer(question, records=ALIAS + ADDRESS):
    assert question[12:] == QUESTION
    return question[:2] + b"\x81\x80\x00\x01\x00\x02\x00\x00\x00\x00" + QUESTION + records


@pytest.fixture
def look_up(micropython):
    def run(call, answer):
        with answering(answer) as port:
            return micropython(f"""
                import time
                from device.network.lookup import ask_time, resolve
                server = ("127.0.0.1", {port})
                task = {call}
                try:
                    while True:
                        next(task)
                        time.sleep_ms(2)
                except StopIteration as done:
                    print(done.value)
                except OSError as error:
                    print(error)
            """).strip()

    return run


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        (name_answer, "127.0.0.9"),
        (lambda question: name_answer(question, b""), "found no address for broker.test"),
        (lambda question: name_answer(question)[:-1], "found no address for broker.test"),
        (
            lambda question: bytes([question[0] ^ 1]) + name_answer(question)[1:],
            "found no address for broker.test",
        ),
        (lambda question: None, "no answer from 127.0.0.1"),
    ],
)
def test_names(look_up, answer, result):
    assert look_up("resolve('broker.test', server)", answer) == result


def test_local_names_go_to_multicast_dns():
    assert name_server("homeassistant.local", "127.0.0.1") == ("224.0.0.251", 5353)
    assert name_server("broker.test", "127.0.0.1") == ("127.0.0.1", 53)


@given(st.binary(max_size=80))
def test_noise_gives_an_address_or_nothing(noise):
    for answer in (noise, bytes(12) + noise, bytes(12) + ADDRESS[:12] + noise):
        found = address_in(answer)
        assert found == "" or ipaddress.IPv4Address(found).packed in answer


@pytest.mark.parametrize("time", [IN_2027, IN_2040])
def test_the_time(look_up, time):
    assert look_up("ask_time(server)", lambda question: time_answer(question, time)) == str(time)


@pytest.mark.parametrize(
    "answer",
    [
        lambda question: time_answer(bytes(48), IN_2027),
        lambda question: time_answer(question, IN_2027, stratum=0),
        lambda question: time_answer(question, IN_2027, first=0xE4),
        lambda question: time_answer(question, IN_2027)[:42],
    ],
    ids=["another question", "go away", "unsynchronised", "short"],
)
def test_unusable_times(look_up, answer):
    assert look_up("ask_time(server)", answer) == "got no usable time from 127.0.0.1"


@given(st.integers(1, 50), st.none() | st.integers(1, 50), st.integers(0, 50))
def test_network_time_never_returns_to_the_past_or_moves_a_running_clock_far(offered, now, lived_through):
    time = believed(offered, now, lived_through)
    if now is None:
        assert time == (offered if offered >= lived_through else None)
    elif time is not None:
        assert time >= lived_through and abs(time - now) == 1 and abs(time - offered) < abs(now - offered)


def test_a_drifting_clock_is_nudged():
    assert [believed(offered, 100, 90) for offered in (95, 100, 5000)] == [99, None, 101]
