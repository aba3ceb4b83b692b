"""Check a door's [network] and [wiegand] tables, and put them in the form that the firmware reads."""

import base64
import difflib
import hashlib
import ipaddress
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from device.network.topics import LONGEST_TOPIC_BYTES
from host.errors import RidgelatchError

PLAIN_PORT = 1883
TLS_PORT = 8883
LONGEST_TEXT_BYTES = 128
LONGEST_ID_CHARACTERS = 40
LARGEST_CA_FILE_BYTES = 1_000_000
LARGEST_CERTIFICATE_BYTES = 2048

WORLDWIDE = "XX"
# Those of the radio's driver, in its cyw43_country.h.
COUNTRIES = (
    "AT AU BE BR CA CH CL CN CO CZ DE DK EE ES FI FR GB GR HK HU IL IN IS IT JP KE"
    " KR LI LT LU LV MT MX MY NG NL NO NZ PE PH PL PT SE SG SI SK TH TR TW US ZA"
).split()

# Each key's default; a type in its place means that the key is required.
NETWORK_KEYS: dict[str, Any] = {
    "wifi_name": str,
    "wifi_password": "",
    "country": WORLDWIDE,
    "broker": str,
    "port": PLAIN_PORT,
    "username": "",
    "password": "",
    "ca_file": "",
    "time_server": "",
    "time_port": 123,
    "remote_unlock": False,
    "home_assistant": True,
    "topic_prefix": "ridgelatch",
}
WIEGAND_KEYS: dict[str, Any] = {"d0": int, "d1": int, "bits": 26, "facility": 0, "inverted": False}
KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false"}


def check_network(table: Mapping[str, Any], folder: Path, door_name: str) -> dict[str, Any]:
    """`folder` is where a relative ca_file lies."""
    network = _filled("network", table, NETWORK_KEYS)
    ca_file, prefix = network.pop("ca_file"), network.pop("topic_prefix")
    if ca_file and "port" not in table:
        network["port"] = TLS_PORT
    for key, usual_case in (("broker", str.lower), ("time_server", str.lower), ("country", str.upper)):
        network[key] = usual_case(network[key])
    slug = _slug(door_name)
    network["topic"] = f"{prefix}/{slug}"
    network["id"] = f"{_slug(prefix)}_{slug}"
    key_bytes = len(network["wifi_password"].encode())
    host_rule = "must be a host name or an IPv4 address alone, such as 192.168.1.10"
    _require(
        "network",
        ("wifi_name", 1 <= len(network["wifi_name"].encode()) <= 32, "must be 1 to 32 bytes long"),
        ("wifi_password", key_bytes == 0 or 8 <= key_bytes <= 64, "must be 8 to 64 characters, or absent"),
        ("country", re.fullmatch("[A-Z]{2}", network["country"]), "must be two letters, such as DE"),
        ("broker", _is_host(network["broker"]), host_rule),
        ("time_server", not network["time_server"] or _is_host(network["time_server"]), host_rule),
        *((key, 0 < network[key] < 2**16, "must be from 1 to 65535") for key in ("port", "time_port")),
        *(
            (key, _is_short_text(network[key]), f"must be printable and at most {LONGEST_TEXT_BYTES} bytes")
            for key in ("username", "password")
        ),
        ("password", network["username"] or not network["password"], "needs a username"),
        (
            "remote_unlock",
            network["password"] or not network["remote_unlock"],
            "needs a broker with a username and password, or anyone on the network could open the door",
        ),
        (
            "topic_prefix",
            re.fullmatch(r"[\w-]+(/[\w-]+)*", prefix, re.ASCII),
            "must be letters, digits, - and _, with / between levels",
        ),
        ("topic_prefix", len(network["topic"]) <= LONGEST_TOPIC_BYTES, "is too long; shorten it"),
    )
    network["country"] = _known_country(network["country"])
    network["authority"] = _authority(folder / Path(ca_file).expanduser()) if ca_file else ""
    if ca_file:
        network["checked_at"] = int(time.time())  # the date by which a door with no clock judges certificates
    return network


def check_wiegand(table: Mapping[str, Any]) -> dict[str, Any]:
    wiegand = _filled("wiegand", table, WIEGAND_KEYS)
    facilities = 2**8 if wiegand["bits"] == 26 else 2**16
    _require(
        "wiegand",
        ("bits", wiegand["bits"] in (26, 34), "must be 26 or 34"),
        ("facility", 0 <= wiegand["facility"] < facilities, f"must be from 0 to {facilities - 1}"),
        ("d1", wiegand["d1"] == wiegand["d0"] + 1, f"must be the pin after d0, {wiegand['d0'] + 1}"),
    )
    return wiegand


def _filled(section: str, table: Mapping[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    for key in table:
        if key not in keys:
            close = difflib.get_close_matches(key, keys, 1)
            remedy = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(keys)}"
            raise RidgelatchError(f"[{section}] has no key {key!r}; {remedy}")
    for key, default in keys.items():
        kind = default if isinstance(default, type) else type(default)
        _require(
            section,
            (key, key in table or default is not kind, "is missing; add it"),
            (key, type(table.get(key, default)) is kind, f"must be {KINDS[kind]}"),
        )
    return {**keys, **table}


def _require(section: str, *rules: tuple[str, object, str]) -> None:
    for key, holds, complaint in rules:
        if not holds:
            raise RidgelatchError(f"[{section}] {key} {complaint}")


def _known_country(code: str) -> str:
    """The worldwide channels are legal in a country that the radio does not know."""
    code = "GB" if code == "UK" else code
    return code if code in COUNTRIES else WORLDWIDE


def _slug(name: str) -> str:
    """A name that is one topic level and one Home Assistant ID. Different names stay different."""
    plain = re.sub("[^A-Za-z0-9_-]+", "-", name).strip("-")[:LONGEST_ID_CHARACTERS]
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")


def _is_host(name: str) -> bool:
    if name.replace(".", "").isdigit():
        try:
            return bool(ipaddress.IPv4Address(name))
        except ValueError:
            return False
    return _is_short_text(name) and all(re.fullmatch("[a-z0-9_-]{1,63}", part) for part in name.split("."))


def _is_short_text(text: str) -> bool:
    return text.isprintable() and len(text.encode()) <= LONGEST_TEXT_BYTES


def _authority(path: Path) -> str:
    """The certificate in a PEM or DER file, as base 64."""
    remedy = "give the certificate of the authority that signed the broker's"
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_CA_FILE_BYTES)
        if b"-----BEGIN" in data:
            certificates = x509.load_pem_x509_certificates(data)
        else:
            certificates = [x509.load_der_x509_certificate(data)]
    except OSError as error:
        raise RidgelatchError(f"[network] ca_file {path} cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise RidgelatchError(f"[network] ca_file {path} holds no certificate; {remedy}") from error
    encoded = certificates[0].public_bytes(Encoding.DER)
    _require(
        "network",
        ("ca_file", len(certificates) == 1, f"{path} holds {len(certificates)} certificates; {remedy} alone"),
        ("ca_file", len(encoded) <= LARGEST_CERTIFICATE_BYTES, f"{path} is too large for a board's memory"),
    )
    return base64.b64encode(encoded).decode()
