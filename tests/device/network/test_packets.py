import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.network import packets

LIMIT = 300


class Trickle:
    """A non-blocking stream that runs dry after each piece."""

    def __init__(self, data, piece):
        self.data, self.piece, self.allowed = data, piece, 0

    def readinto(self, space):
        count = min(len(space), self.allowed, len(self.data))
        space[:count], self.data = self.data[:count], self.data[count:]
        self.allowed = self.allowed - count if count else self.piece
        return count or None


def read_all(data, piece):
    stream = Trickle(data, piece)
    reader = packets.Unpacker(stream, memoryview(bytearray(LIMIT)))
    found = []
    for _ in range(3 * len(data) + 3):
        if packet := reader.read():
            found.append((packet[0], bytes(packet[1])))
    return found


@given(
    st.lists(st.tuples(st.text(max_size=9), st.sampled_from([0, 1, 120, 127, 290, 296, 700])), max_size=5),
    st.sampled_from([1, 2, 7, 10_000]),
)
def test_messages_survive_any_chunking_and_long_ones_are_skipped(sizes, piece):
    messages = [(topic.encode(), bytes([size % 256]) * size) for topic, size in sizes]
    encoded = [packets.publish(topic.decode(), payload, 0) for topic, payload in messages]
    found = [packets.topic_and_payload(memoryview(body)) for _, body in read_all(b"".join(encoded), piece)]
    assert found == [message for message, data in zip(messages, encoded, strict=True) if len(data) <= LIMIT]


@given(st.binary(max_size=60), st.sampled_from([1, 3, 100]))
def test_noise_raises_nothing_but_oserror(noise, piece):
    try:
        for first, body in read_all(noise, piece):
            assert len(body) <= len(noise) - 2
            packets.refusal(first, memoryview(body))
            topic, payload = packets.topic_and_payload(memoryview(body))
            assert len(topic) + len(payload) + 3 <= len(body)
    except OSError as error:
        assert "malformed" in str(error)


def test_properties_are_not_part_of_the_payload():
    body = b"\x00\x01a" + b"\x05\x02\x00\x00\x00\x3c" + b"UNLOCK"
    assert packets.topic_and_payload(memoryview(body)) == (b"a", b"UNLOCK")


@pytest.mark.parametrize(
    ("first", "body", "code"),
    [
        (packets.CONNACK, b"\x00\x00\x03\x22\x00\x8a", 0),
        (packets.CONNACK, b"\x00\x87\x00", 0x87),
        (packets.CONNACK, b"\x00\x01", 1),  # a broker that knows only MQTT 3
        (packets.PUBACK, b"\x00\x01", 0),
        (packets.PUBACK, b"\x00\x01\x10", 0),  # accepted, though nobody listens
        (packets.PUBACK, b"\x00\x01\x87\x00", 0x87),
        (packets.SUBACK, b"\x00\x01\x00\x00", 0),
        (packets.SUBACK, b"\x00\x01\x00\x87", 0x87),
    ],
)
def test_refusals(first, body, code):
    assert packets.refusal(first, memoryview(body)) == code
