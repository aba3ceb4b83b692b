"""Names and the time, asked over UDP. MicroPython's own look-ups block for seconds when nobody answers."""

import socket
from os import urandom
from select import POLLIN, poll
from typing import TYPE_CHECKING

from device.network.waiting import socket_address, until
from sensor_drivers.ticks import ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.waiting import Task

ANSWER_TIMEOUT_MS = const(2000)
LONGEST_ANSWER_BYTES = const(512)

DNS_PORT = const(53)
MULTICAST_DNS_ADDRESS = const("224.0.0.251")
MULTICAST_DNS_PORT = const(5353)
ONE_RECURSIVE_QUESTION = const(b"\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00")
DNS_HEADER_BYTES = const(12)
IPV4_RECORD = const(b"\x00\x01")
INTERNET_CLASS = const(b"\x00\x01")
NAME_POINTER = const(0xC0)
QUESTION_TAIL_BYTES = const(4)  # after its name: a type and a class
RECORD_HEAD_BYTES = const(10)  # after its name: those, a lifetime, and in the last two its data's length

NTP_BYTES = const(48)
NTP_4_CLIENT = const(b"\x23")
NTP_SERVER_MODE = const(4)
NTP_UNSYNCHRONISED = const(3)
NTP_WORST_STRATUM = const(15)
NTP_SECONDS_IN_1970 = const(2_208_988_800)


def name_server(name: str, usual: str) -> tuple[str, int]:
    """Whom to ask: names such as homeassistant.local are answered by their owners."""
    if name.endswith(".local"):
        return MULTICAST_DNS_ADDRESS, MULTICAST_DNS_PORT
    return usual, DNS_PORT


def resolve(name: str, server: tuple[str, int]) -> "Task[str]":
    """The IPv4 address of `name`, which may be one already."""
    if name.replace(".", "").isdigit():
        return name
    labels = b"".join([bytes([len(label)]) + label for label in name.encode().split(b".")])
    question = urandom(2) + ONE_RECURSIVE_QUESTION + labels + b"\x00" + IPV4_RECORD + INTERNET_CLASS
    answer = yield from _ask(server, question)
    address = address_in(answer) if answer[:2] == question[:2] else ""
    if not address:
        raise OSError("found no address for " + name)
    return address


def address_in(answer: bytes) -> str:
    """The first IPv4 address in a DNS answer, or ''."""
    questions = int.from_bytes(answer[4:6], "big")
    at = DNS_HEADER_BYTES
    while at < len(answer):
        size = answer[at]
        if 0 < size < NAME_POINTER:
            at += size + 1
            continue
        at += 2 if size else 1
        if questions:
            questions -= 1
            at += QUESTION_TAIL_BYTES
            continue
        kind, length = answer[at : at + 2], int.from_bytes(answer[at + 8 : at + 10], "big")
        at += RECORD_HEAD_BYTES + length
        if kind == IPV4_RECORD and length == 4 and at <= len(answer):
            return ".".join([str(part) for part in answer[at - 4 : at]])
    return ""


def ask_time(server: tuple[str, int]) -> "Task[int]":
    """Unix time according to an NTP server."""
    nonce, asked = urandom(8), ticks_ms()
    answer = yield from _ask(server, NTP_4_CLIENT + bytes(NTP_BYTES - 9) + nonce)
    if (
        len(answer) < NTP_BYTES
        or answer[24:32] != nonce  # a server echoes the time that it was sent
        or (answer[0] & 7) != NTP_SERVER_MODE
        or (answer[0] >> 6) == NTP_UNSYNCHRONISED
        or not 0 < answer[1] <= NTP_WORST_STRATUM
        or ticks_diff(ticks_ms(), asked) > ANSWER_TIMEOUT_MS  # it lay unread during a touch
    ):
        raise OSError("got no usable time from " + server[0])
    return (int.from_bytes(answer[40:44], "big") - NTP_SECONDS_IN_1970) & 0xFFFFFFFF  # NTP wraps in 2036


def _ask(server: tuple[str, int], question: bytes) -> "Task[bytes]":
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        udp.setblocking(False)
        udp.sendto(question, socket_address(server))
        watch = poll()
        watch.register(udp, POLLIN)
        yield from until(lambda: watch.poll(0), ANSWER_TIMEOUT_MS, "no answer from " + server[0])
        return udp.recv(LONGEST_ANSWER_BYTES)
    finally:
        udp.close()
