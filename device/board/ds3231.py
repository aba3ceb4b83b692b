"""The DS3231 battery-backed clock, kept in UTC. A chip that is absent or has lost power gives no time.

Its registers hold decimal digits, four bits each, so a byte exceeds its number by six for each ten.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from device.formats.settings import DoorSettings
from sensor_drivers.ticks import sleep_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from machine import I2C


ADDRESS = const(0x68)
TIME_REGISTER = const(0x00)
CONTROL_REGISTER = const(0x0E)
STATUS_REGISTER = const(0x0F)
OSCILLATOR_STOPPED = const(0x80)
RUN_ON_BATTERY = const(0x1C)  # the control register's value at power-on

BUS_HZ = const(100_000)
BUS_TIMEOUT_US = const(10_000)
CLOCKS_PER_BYTE = const(9)

YEAR_2000 = const(946_684_800)
DAY_S = const(86_400)
MONTH_DAYS = const(bytes((31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)))


def _month_days(year: int, month: int) -> int:
    """Years count from 2000, and every fourth leaps until 2100."""
    return MONTH_DAYS[month - 1] + (month == 2 and year % 4 == 0)


def open_bus(settings: DoorSettings) -> "I2C":
    """A chip that was cut off in the middle of a byte holds SDA low until SCL moves on."""
    from machine import I2C, Pin

    sda = Pin(settings["clock_sda_pin"], Pin.IN, Pin.PULL_UP)
    scl = Pin(settings["clock_scl_pin"], Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)
    for edge in range(2 * CLOCKS_PER_BYTE):
        if edge % 2 == 0 and sda.value():
            break
        scl.value(edge % 2)
        sleep_ms(1)
    return I2C(settings["clock_i2c"], sda=sda, scl=scl, freq=BUS_HZ, timeout=BUS_TIMEOUT_US)


class Ds3231:
    def __init__(self, bus: Callable[[], "I2C"]) -> None:
        """`bus` opens the bus afresh for each use, so that neither a reset nor a failure leaves it stuck."""
        self.bus = bus

    def read(self) -> int | None:
        try:
            registers = self.bus().readfrom_mem(ADDRESS, TIME_REGISTER, STATUS_REGISTER + 1)
        except OSError:
            return None
        second, minute, hour, _, day, month, year = (byte - 6 * (byte >> 4) for byte in registers[:7])
        # Twelve-hour mode and the century bit, which this driver never sets, also land out of range.
        if registers[STATUS_REGISTER] & OSCILLATOR_STOPPED or not (
            second < 60 and minute < 60 and hour < 24 and year < 100 and 1 <= month <= 12
        ):
            return None
        if not 1 <= day <= _month_days(year, month):
            return None
        days = (
            365 * year + (year + 3) // 4 + sum(_month_days(year, past) for past in range(1, month)) + day - 1
        )
        return int(YEAR_2000 + days * DAY_S + hour * 3600 + minute * 60 + second)

    def write(self, now: int) -> bool:
        """Whether the chip took it."""
        days, seconds = divmod(now - YEAR_2000, DAY_S)
        weekday = (days + 5) % 7 + 1  # from Monday; 2000 began on a Saturday
        leap_cycles, days = divmod(days, 4 * 365 + 1)
        year, month = 4 * leap_cycles, 1
        if not 0 <= year < 100:
            return False
        while days >= _month_days(year, month):
            days -= _month_days(year, month)
            year, month = year + month // 12, month % 12 + 1
        fields = (seconds % 60, seconds // 60 % 60, seconds // 3600, weekday, days + 1, month, year)
        try:
            bus = self.bus()
            bus.writeto_mem(ADDRESS, TIME_REGISTER, bytes(field + 6 * (field // 10) for field in fields))
            bus.writeto_mem(ADDRESS, CONTROL_REGISTER, bytes((RUN_ON_BATTERY, 0)))
        except OSError:
            return False
        return self.read() in (now, now + 1)
