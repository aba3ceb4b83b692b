"""What lies under a door's topic."""

from sensor_drivers.viper import const

AVAILABILITY = const("/availability")
STATE = const("/state")
EVENT = const("/event")
COMMAND = const("/command")
REQUEST = const("/link/request")
REPLY = const("/link/reply")
CLAIM = const("/link/claim")

ONLINE = const(b"online")
OFFLINE = const(b"offline")
LONGEST_TOPIC_BYTES = const(128)  # of the door's own part

HOME_ASSISTANT = const("homeassistant")
HOME_ASSISTANT_STATUS = const("homeassistant/status")
