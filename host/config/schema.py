"""The door file's tables: they give the firmware's settings, and can be written back from them."""

from collections.abc import Iterator
from typing import Annotated, cast

from pydantic import BeforeValidator, Field, SkipValidation

from device.formats.settings import DEFAULTS, MAX_STRIKE_MS, DoorSettings
from host.config.boards import BOARDS, Board, i2c_on, uart_on
from host.config.checks import COMPLAINTS, TomlTable, as_toml, must, one_of, seconds
from host.config.network import NetworkTable
from sensor_drivers.discovery import FAMILIES

FORMAT = 1
HOUR_S = 3600
BAUD_RATES = (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
PIN_KEYS = ("pin", "d0", "d1")  # how they end
LIGHTS = ("[feedback] green_pin", "[feedback] red_pin")

Pin = Annotated[
    SkipValidation[int], must(lambda pin: type(pin) is int, "a GPIO number without quotes, such as 13")
]
Level = Annotated[bool, one_of({"high": True, "low": False})]
Family = Annotated[str | None, one_of({"auto": None} | {family: family for family, *_ in FAMILIES})]
Baud = Annotated[int, one_of({rate: rate for rate in BAUD_RATES})]
StrikeTime = Annotated[int, seconds(0.1, MAX_STRIKE_MS / 1000)]
HeldOpenTime = Annotated[int, seconds(1, HOUR_S)]
LockoutTime = Annotated[int, seconds(30, HOUR_S)]
CapTime = Annotated[int, seconds(30, 12 * HOUR_S)]


class StrikeTable(TomlTable):
    strike_pin: Pin = Field(alias="pin")
    strike_active_high: Level = Field(DEFAULTS["strike_active_high"], alias="active")
    pull_up_fitted: bool = False
    strike_ms: StrikeTime = Field(DEFAULTS["strike_ms"], alias="seconds")
    relock_on_close: bool = DEFAULTS["relock_on_close"]
    continuous_duty: bool = DEFAULTS["continuous_duty"]

    def clashes(self) -> Iterator[str]:
        if not (self.strike_active_high or self.pull_up_fitted):
            yield (
                'active = "low" opens the door whenever the board resets, unless a resistor holds the pin'
                " high: fit 4.7 kOhm to 3.3 V and add pull_up_fitted = true, or use an active-high relay."
            )


class SensorTable(TomlTable):
    sensor_tx_pin: Pin = Field(alias="tx_pin")
    sensor_rx_pin: Pin = Field(alias="rx_pin")
    sensor_family: Family = Field(DEFAULTS["sensor_family"], alias="family")
    sensor_max_baud: Baud = Field(DEFAULTS["sensor_max_baud"], alias="max_baud")
    fast_path: object = Field(None, exclude=True)  # ignored: the first release's files have it
    touch_pin: Pin | None = None
    power_pin: Pin | None = None
    power_active_high: Level = Field(DEFAULTS["power_active_high"], alias="power_active")

    def clashes(self) -> Iterator[str]:
        if uart_on(self.sensor_tx_pin, self.sensor_rx_pin) is None:
            yield (
                f"tx_pin and rx_pin, {self.sensor_tx_pin} and {self.sensor_rx_pin}, are not a UART's:"
                " use 0 and 1, 4 and 5, 8 and 9, 12 and 13, 16 and 17, or 20 and 21."
            )


class ExitButtonTable(TomlTable):
    exit_pin: Pin = Field(alias="pin")
    exit_active_high: Level = Field(DEFAULTS["exit_active_high"], alias="active")
    exit_releases: bool = Field(DEFAULTS["exit_releases"], alias="releases")


class ContactTable(TomlTable):
    contact_pin: Pin = Field(alias="pin")
    contact_active_high: Level = Field(DEFAULTS["contact_active_high"], alias="active")
    held_open_ms: HeldOpenTime = Field(DEFAULTS["held_open_ms"], alias="held_open_seconds")
    forced_alarm: bool = DEFAULTS["forced_alarm"]


class TamperTable(TomlTable):
    tamper_pin: Pin = Field(alias="pin")
    tamper_active_high: Level = Field(DEFAULTS["tamper_active_high"], alias="active")


class FeedbackTable(TomlTable):
    green_pin: Pin | None = None
    red_pin: Pin | None = None
    buzzer_pin: Pin | None = None


class ClockTable(TomlTable):
    clock_sda_pin: Pin = Field(alias="sda_pin")
    clock_scl_pin: Pin = Field(alias="scl_pin")

    def clashes(self) -> Iterator[str]:
        if i2c_on(self.clock_sda_pin, self.clock_scl_pin) is None:
            yield (
                f"sda_pin and scl_pin, {self.clock_sda_pin} and {self.clock_scl_pin}, are not an I2C bus's:"
                " use an even pin and the next, such as 4 and 5."
            )


class LockoutTable(TomlTable):
    lockout_ms: LockoutTime = Field(DEFAULTS["lockout_ms"], alias="seconds")
    lockout_cap_ms: CapTime = Field(DEFAULTS["lockout_cap_ms"], alias="cap_seconds")

    def clashes(self) -> Iterator[str]:
        if self.lockout_cap_ms < self.lockout_ms:
            yield "cap_seconds is less than seconds: raise it."


class ModesTable(TomlTable):
    may_open: bool = DEFAULTS["may_open"]


class WiegandTable(TomlTable):
    d0: Pin
    d1: Pin
    bits: Annotated[int, one_of({26: 26, 34: 34})] = 26
    facility: int = 0
    inverted: bool = False

    def clashes(self) -> Iterator[str]:
        facilities = 2**8 if self.bits == 26 else 2**16
        if not 0 <= self.facility < facilities:
            yield f"facility must be from 0 to {facilities - 1}."
        if self.d1 != self.d0 + 1:
            yield f"d1 must be the pin after d0, {self.d0 + 1}."


class ReaderTable(TomlTable):
    d0: Pin
    d1: Pin


def _not_an_esp32(board: object) -> object:
    if str(board).strip().lower() == "esp32":
        raise ValueError(
            "ESP32 is not supported, because its USB port can lose what `flash` sends. Fit a Pico W:"
            ' set board = "pico_w", take the pins from `ridgelatch door new`, and install with --replace.'
        )
    return board


class DoorFile(TomlTable):
    format: Annotated[int, one_of({FORMAT: FORMAT})] = FORMAT
    name: str
    board: Annotated[Board, one_of(BOARDS), BeforeValidator(_not_an_esp32)]
    strike: StrikeTable | None = None
    sensor: SensorTable
    exit_button: ExitButtonTable | None = None
    contact: ContactTable | None = None
    tamper: TamperTable | None = None
    feedback: FeedbackTable | None = None
    clock: ClockTable | None = None
    lockout: LockoutTable | None = None
    modes: ModesTable | None = None
    network: NetworkTable | None = None
    wiegand: WiegandTable | None = None
    reader: ReaderTable | None = None

    def clashes(self) -> Iterator[str]:
        board = self.board
        if not self.strike:
            yield from self._strikeless_clashes()
        if self.network and not board.has_wifi:
            yield f"[network] needs Wi-Fi, which a {board.title} lacks: remove it, or correct board."
        elif self.network and self.network.authority and board.chip != "RP2350":
            yield (
                f"[network] ca_file needs a Pico 2 W, not this {board.title}: remove it."
                " The roster travels encrypted without it."
            )
        taken: dict[int, str] = {}
        for label, pin in self._pins():
            if objection := board.objection(pin, is_light=label in LIGHTS):
                yield f"{label} = {pin} is refused: on the {board.title} that pin {objection}."
            elif taken.setdefault(pin, label) != label:
                yield f"{label} = {pin} is already {taken[pin]}: give each its own pin."

    def _strikeless_clashes(self) -> Iterator[str]:
        network = self.network
        if self.modes and self.modes.may_open:
            yield "[modes] may_open needs a [strike] to open: add one, or remove it."
        if self.wiegand:
            return
        if not network:
            yield f"strike {COMPLAINTS['missing']} To report to Home Assistant instead, add [network]."
            return
        for is_wrong, complaint in (
            (not network.password, "needs a broker password, or anyone on the network could report an entry"),
            (not network.time_server, "needs a time_server, by which a late entry is told from a fresh one"),
            (network.remote_unlock, "has nothing for remote_unlock to open: remove that key"),
            (
                self.exit_button and self.exit_button.exit_releases,
                "has nothing for [exit_button] to release: remove that table, or set releases = false",
            ),
        ):
            if is_wrong:
                yield f"A door without [strike] only reports to Home Assistant, and {complaint}."

    def _pins(self) -> Iterator[tuple[str, int]]:
        for title, table in self.model_dump(include=set(self.tables()), exclude_none=True).items():
            yield from ((f"[{title}] {key}", table[key]) for key in table if key.endswith(PIN_KEYS))

    def settings(self, name: str) -> DoorSettings:
        settings = {**DEFAULTS, "name": name, "strike_pin": None}  # nothing is ever driven by default
        for title in self.tables().keys() - {"network", "wiegand", "reader"}:
            settings |= {key: value for key, value in getattr(self, title) or () if value is not None}
        for unsent in ("pull_up_fitted", "fast_path"):
            settings.pop(unsent, None)
        settings["sensor_uart"] = uart_on(self.sensor.sensor_tx_pin, self.sensor.sensor_rx_pin)
        if self.clock:
            settings["clock_i2c"] = i2c_on(self.clock.clock_sda_pin, self.clock.clock_scl_pin)
        settings["network"] = self.network and self.network.settings(name)
        settings["wiegand"] = self.wiegand and dict(self.wiegand)
        settings["reader"] = self.reader and dict(self.reader)
        return cast(DoorSettings, settings)


def text_of(settings: DoorSettings) -> str:
    """For a door that the first release installed: it kept the settings, but not the file or the board."""
    network, board = settings["network"], "pico"
    values = {
        **settings,
        "pull_up_fitted": not settings["strike_active_high"] or None,
    }
    if network:
        board = "pico2_w" if network["authority"] else "pico_w"
        ca_file = f"{settings['name']}-ca.pem" if network["authority"] else None
        values |= {**network, "authority": ca_file, "topic_prefix": network["topic"].rpartition("/")[0]}
    lines = [
        "# Written by `ridgelatch restore` from the settings that this door was installed with.",
        f"format = {FORMAT}",
        f"name = {as_toml(settings['name'])}",
        f'board = "{board}"  # a guess: `ridgelatch install` says if it is wrong',
    ]
    for title, table in DoorFile.tables().items():
        if title in ("wiegand", "reader"):  # they have keys in common
            values |= cast(dict[str, object], settings.get(title) or {"d0": None})
        if None not in [values.get(key) for key, field in table.model_fields.items() if field.is_required()]:
            keys = table.model_construct(None, **values).model_dump(exclude_none=True)
            lines += ["", f"[{title}]", *(f"{key} = {as_toml(value)}" for key, value in keys.items())]
    return "\n".join(lines) + "\n"
