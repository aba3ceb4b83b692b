"""The door's side of the network: stay connected, pass on requests, report, and keep the time."""

from typing import TYPE_CHECKING, Any

from device.link.messages import MAX_MESSAGE_BYTES
from device.network import packets
from device.network.bookmark import Bookmark
from device.network.lookup import ask_time
from device.network.mqtt import Connection
from device.network.packets import AT_LEAST_ONCE, RETAIN
from device.network.radio import Radio
from device.network.reporter import Reporter
from device.network.timekeeper import believed
from device.network.topics import (
    AVAILABILITY,
    COMMAND,
    HOME_ASSISTANT_STATUS,
    LONGEST_TOPIC_BYTES,
    OFFLINE,
    ONLINE,
    REPLY,
    REQUEST,
)
from device.network.waiting import pause, until
from sensor_drivers.ticks import ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.waiting import Task

LARGEST_PACKET_BYTES = const(MAX_MESSAGE_BYTES + LONGEST_TOPIC_BYTES + 32)
FIRST_RETRY_MS = const(500)
LONGEST_RETRY_MS = const(30_000)
TIME_RETRY_MS = const(20_000)
TIME_EVERY_MS = const(3_600_000)
BOOKMARK_EVERY_MS = const(600_000)


class Network:
    def __init__(self, settings: dict[str, Any], door: Any) -> None:
        self._settings = settings
        self._network = network = settings["network"]
        self._door = door
        self._buffer = memoryview(bytearray(LARGEST_PACKET_BYTES))
        self._bookmark = Bookmark(door.log.next)
        self._radio = Radio(network)
        self._tls = None
        if network["authority"]:
            from device.network.secure import Tls

            self._tls = Tls(network)
        self._retry_ms = FIRST_RETRY_MS
        self._after_outage = False
        self._tasks = [self._stay_connected(), self._note_the_time()]
        if network["time_server"]:
            self._tasks.append(self._follow_time_server())
        self.trouble = "connecting"  # what is wrong with the broker's connection, or ""

    def poll(self) -> bool:
        """One short step of each task. True if there is more to do at once."""
        busy = False
        for task in self._tasks:
            busy = next(task) or busy
        return busy

    def _stay_connected(self) -> "Task[None]":
        while True:
            connection = None
            try:
                yield from self._radio.join()
                connection = Connection(self._buffer, self._tls)
                yield from self._log_in(connection)
                yield from self._converse(connection)
            except Exception as error:  # whatever the network does, the door goes on
                self.trouble = str(error) or repr(error)
                if connection:
                    connection.close()
            self._after_outage = True
            yield from pause(self._retry_ms)
            self._retry_ms = min(2 * self._retry_ms, LONGEST_RETRY_MS)

    def _log_in(self, connection: Connection) -> "Task[None]":
        network = self._network
        topic = network["topic"]
        address = yield from self._radio.resolve(network["broker"])
        if self._tls:
            from device.network.secure import set_calendar

            set_calendar(self._door.clock.now or max(self._lived_through(), network["checked_at"]))
        greeting = packets.connect(
            network["id"],
            network["username"],
            network["password"],
            topic + AVAILABILITY,
            OFFLINE,
            LARGEST_PACKET_BYTES,
        )
        yield from connection.open((address, network["port"]), greeting)
        yield from self._answer(connection, "the login")
        for wanted, name in (
            (network["home_assistant"], HOME_ASSISTANT_STATUS),
            (network["remote_unlock"], topic + COMMAND),
            (True, topic + REQUEST),
        ):
            if wanted:
                connection.subscribe(name)
                yield from self._answer(connection, name)
        connection.publish(topic + AVAILABILITY, ONLINE.encode(), AT_LEAST_ONCE | RETAIN)

    def _answer(self, connection: Connection, subject: str) -> "Task[None]":
        while connection.awaited:
            yield bool(connection.receive())
        if connection.refusal:
            raise OSError(f"the broker refused {subject} (reason {connection.refusal})")

    def _converse(self, connection: Connection) -> "Task[None]":
        reporter = Reporter(self._settings, self._door, self._bookmark, self._after_outage)
        self.trouble = ""
        connected = ticks_ms()
        while True:
            message = connection.receive()
            if isinstance(message, tuple):
                self._obey(message[0], message[1], connection, reporter)
            if connection.refusal:
                self.trouble = "the broker refuses some of the door's messages"
            # Two doors of one name throw each other off, and must not do so at full speed.
            if self._retry_ms > FIRST_RETRY_MS and ticks_diff(ticks_ms(), connected) > self._retry_ms:
                self._retry_ms = FIRST_RETRY_MS
            yield not connection.awaited and reporter.report(connection) or bool(message)

    def _obey(self, subject: bytes, payload: memoryview, connection: Connection, reporter: Reporter) -> None:
        door, topic = self._door, self._network["topic"]
        if subject == (topic + REQUEST).encode():
            reply = door.link.handle(payload)
            if reply:
                connection.publish(topic + REPLY, reply)
        elif subject == HOME_ASSISTANT_STATUS.encode():
            reporter.home_assistant_is(bytes(payload) != OFFLINE.encode())
        elif subject == (topic + COMMAND).encode() and self._network["remote_unlock"]:
            if bytes(payload) == b"UNLOCK":
                door.remote_unlock()
            elif bytes(payload) == b"LOCK":
                door.latch.relock()

    def _follow_time_server(self) -> "Task[None]":
        clock = self._door.clock
        while True:
            wait_ms = TIME_RETRY_MS
            try:
                yield from until(self._radio.is_up, TIME_EVERY_MS, "no Wi-Fi")
                address = yield from self._radio.resolve(self._network["time_server"])
                offered = yield from ask_time((address, self._network["time_port"]))
                time = believed(offered, clock.now, self._lived_through())
                if time:
                    clock.set(time)
                if clock.now:
                    wait_ms = TIME_EVERY_MS
            except Exception:  # the state's time_unknown tells of it
                pass
            yield from pause(wait_ms)

    def _note_the_time(self) -> "Task[None]":
        """The log shows only when something last happened, which may be before someone's access expired."""
        while True:
            yield from pause(BOOKMARK_EVERY_MS)
            if self._door.clock.now:
                self._bookmark.time = self._door.clock.now
                try:
                    self._bookmark.save()
                except OSError as error:
                    self.trouble = str(error)

    def _lived_through(self) -> int:
        return int(max(self._door.log.latest_time, self._bookmark.time))
