"""Builds the door from this board's parts, and runs it."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from cryptolib import aes
from machine import Pin

from device.access.clock import Clock
from device.board.panel import Panel
from device.board.pins import Output
from device.board.usb import Usb
from device.door import Door
from device.formats.messages import EXAMINE
from device.formats.settings import DoorSettings
from device.recognition.recognizer import Recognizer
from device.spare import LINE_AT
from sensor_drivers.reader import Reader
from sensor_drivers.ticks import sleep_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from sensor_drivers.line import Port

REST_MS = const(5)


def assemble(
    settings: DoorSettings,
    strike: Output,
    feed_watchdog: Callable[[], None],
    recognizer: Recognizer,
    uart: "Port",
    is_on_trial: Callable[[], bool] = bool,
) -> Callable[[], None]:
    """Returns one turn of the main loop. `bool`, here and elsewhere, is a function that gives False."""
    send_card = receiver = None
    if settings["wiegand"]:
        from device.board.wiegand import Wiegand

        send_card = Wiegand(settings["wiegand"]).send
    if settings["reader"]:
        from device.board.receiver import Receiver

        receiver = Receiver(settings["reader"])
    sys.modules.pop("rp2", None)  # its PIO assembler takes heap, and has done its work
    door = Door(
        settings,
        Panel(settings, strike, feed_watchdog),
        _clock(settings),
        recognizer,
        lambda idle: _reader(settings, uart, idle),
        send_card,
        aes,
        "",
        os.statvfs(".")[2],
        is_on_trial,
        receiver,
    )
    usb = Usb(sys.stdin.buffer, sys.stdout.buffer, recognizer.spare[LINE_AT:])
    idle = door.idle

    def answer(operation: int, body: memoryview) -> tuple[int, bytes]:
        """The self-test can release the strike, so only the cable leads to it."""
        if operation != EXAMINE:
            return door.operations.answer(operation, body)
        idle()
        from device.examination import examine

        idle()  # loading collects garbage, and so may the step
        result = examine(door, body)
        idle()
        return result

    def handle(message: memoryview) -> bytes:
        return door.link.handle(message, answer)

    def turn() -> None:
        if not (door.turn() | usb.serve(handle, idle)):
            sleep_ms(REST_MS)

    return turn


def _clock(settings: DoorSettings) -> Clock:
    if settings["clock_sda_pin"] is None:
        return Clock()
    from device.board.ds3231 import Ds3231, open_bus

    return Clock(Ds3231(lambda: open_bus(settings)))


def _reader(settings: DoorSettings, uart: "Port", idle: Callable[[], None]) -> Reader:
    touch = None if settings["touch_pin"] is None else Pin(settings["touch_pin"], Pin.IN).value
    power = None
    if settings["power_pin"] is not None:
        supply = Output(settings, "power")

        def power(is_on: bool) -> None:
            if not is_on:  # a TX line resting high would go on feeding the module, and keep it hung
                Pin(settings["sensor_tx_pin"], Pin.OUT, value=0)
            supply.set(is_on)

        power(False)
    return Reader(uart, idle, settings["sensor_family"], touch, power, settings["sensor_max_baud"])
