"""The kinds of event that a door logs. The numbers are stored, so new kinds go at the end."""

from sensor_drivers.viper import const

BOOT = const(0)
GRANTED = const(1)
NO_MATCH = const(2)
OUTSIDE_HOURS = const(3)
EXPIRED = const(4)
TIME_UNKNOWN = const(5)
REPEATED_SCAN = const(6)
DURESS = const(7)
LOCKOUT = const(8)
LOCKOUT_ENDED = const(9)
EXIT = const(10)
EXIT_STUCK = const(11)
REMOTE_UNLOCK = const(12)
HELD_OPEN = const(13)
HELD_OPEN_CLEARED = const(14)
FORCED_OPEN = const(15)
FORCED_OPEN_CLEARED = const(16)
TAMPER = const(17)
TAMPER_CLEARED = const(18)
SENSOR_FAULT = const(19)
SENSOR_RECOVERED = const(20)
ROSTER_CHANGED = const(21)
TEMPLATES_ERASED = const(22)
CLOCK_SET = const(23)
ENROLMENT_SCAN = const(24)
STORAGE_FAULT = const(25)
OPENED = const(26)
POOR_TOUCH = const(27)
EVENTS_DROPPED = const(28)

# These reach the flash, the broker and the owner's eyes before any other.
ALARMS = bytes((DURESS, FORCED_OPEN, TAMPER, HELD_OPEN, LOCKOUT))

NAMES = (
    "boot",
    "granted",
    "no_match",
    "outside_hours",
    "expired",
    "time_unknown",
    "repeated_scan",
    "duress",
    "lockout",
    "lockout_ended",
    "exit",
    "exit_stuck",
    "remote_unlock",
    "held_open",
    "held_open_cleared",
    "forced_open",
    "forced_open_cleared",
    "tamper",
    "tamper_cleared",
    "sensor_fault",
    "sensor_recovered",
    "roster_changed",
    "templates_erased",
    "clock_set",
    "enrolment_scan",
    "storage_fault",
    "opened",
    "poor_touch",
    "events_dropped",
)
