"""What a scan is good for. Only a usable one is compared; the others never count as a failed match."""

from sensor_drivers.viper import const

USABLE = const(0)
BLANK = const(1)  # no ridges: rain, sun or noise
SMUDGED = const(2)  # ridges too broken to trust: try again
PARTIAL = const(3)  # too little of a finger: try again
