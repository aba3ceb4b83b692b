"""The one exception that a driver raises, and its reasons. They double as a module's state of health."""

from sensor_drivers.viper import const

HEALTHY = const(0)
SILENT = const(1)
GARBLED = const(2)
REFUSED = const(3)  # a well-formed reply that reports a fault
PASSWORD = const(4)
UNKNOWN_LAYOUT = const(5)
# The reasons from here on mean that the module works, but cannot guard a door.
NO_IMAGES = const(6)
TOO_SMALL = const(7)
TOO_LARGE = const(8)


class SensorError(Exception):
    """Its one argument is a reason from this file."""
