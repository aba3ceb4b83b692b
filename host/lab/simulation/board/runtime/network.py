"""A Pico W's `network` module, for a simulated board: its sockets are this computer's."""

STA_IF = 0
STAT_IDLE, STAT_GOT_IP = 0, 3
LOOPBACK = "127.0.0.1"


def country(code: str) -> None:
    pass


class WLAN:
    PM_NONE = 0x10

    def __init__(self, interface: int) -> None:
        self._active = self._joined = False

    def active(self, wanted: bool) -> None:
        self._active = wanted

    def config(self, pm: int) -> None:
        pass

    def connect(self, name: str, password: str) -> None:
        self._joined = self._active

    def disconnect(self) -> None:
        self._joined = False

    def isconnected(self) -> bool:
        return self._joined

    def status(self) -> int:
        return STAT_GOT_IP if self._joined else STAT_IDLE

    def ifconfig(self) -> tuple[str, str, str, str]:
        return LOOPBACK, "255.0.0.0", LOOPBACK, LOOPBACK
