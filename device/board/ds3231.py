"""The DS3231 battery-backed clock, kept in UTC. A chip that is absent or has lost power gives no time."""

from typing import TYPE_CHECKING

from sensor_drivers.viper import const

if TYPE_CHECKING:
    from machine import I2C

ADDRESS = const(0x68)
TIME_REGISTER = const(0x00)
CONTROL_REGISTER = const(0x0E)
STATUS_REGISTER = const(0x0F)
OSCILLATOR_STOPPED = const(0x80)
RUN_ON_BATTERY = const(0x1C)  # the control register's value at power-on

YEAR_2000 = const(946_684_800)
DAY_S = const(86_400)


def _month_days(year: int, month: int) -> int:
    """Years count from 2000, and every fourth leaps until 2100."""
    return b"\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"[month - 1] + (month == 2 and year % 4 == 0)


class Ds3231:
    def __init__(self, bus: "I2C") -> None:
        self.bus = bus

    def read(self) -> int | None:
        try:
            registers = self.bus.readfrom_mem(ADDRESS, TIME_REGISTER, STATUS_REGISTER + 1)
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

    def write(self, now: int) -> None:
        days, seconds = divmod(now - YEAR_2000, DAY_S)
        weekday = (days + 5) % 7 + 1
        leap_cycles, days = divmod(days, 4 * 365 + 1)
        year, month = 4 * leap_cycles, 1
        if not 0 <= year < 100:
            return
        while days >= _month_days(year, month):
            days -= _month_days(year, month)
            year, month = year + month // 12, month % 12 + 1
        fields = (seconds % 60, seconds // 60 % 60, seconds // 3600, weekday, days + 1, month, year)
        try:
            self.bus.writeto_mem(ADDRESS, TIME_REGISTER, bytes(field + 6 * (field // 10) for field in fields))
            self.bus.writeto_mem(ADDRESS, CONTROL_REGISTER, bytes((RUN_ON_BATTERY, 0)))
        except OSError:
            pass  # the board keeps the time until it restarts, and then reports it unknown
