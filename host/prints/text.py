"""Bytes written as base64, hex or a list of numbers, as programs print them and people paste them."""

import base64
import json
import re

from host.errors import BadInput

MAX_TEXT_BYTES = 2_000_000

NOT_TEXT = re.compile(r"[^\s -~]|\AP[1-6]\s", re.ASCII)  # a PGM may be all text, and is left as it is
COMMENT = re.compile(r"^[ \t]*#.*|(?<!\S)// .*", re.MULTILINE)
ARRAY = re.compile(r"\{([^{}]*)\}")
LABELLED_HEX = re.compile(r"^[a-z]{0,9}[g-z]\w{0,20}[: \t]+(?=[0-9a-f]{64})", re.IGNORECASE | re.MULTILINE)
DUMP_LINE = re.compile(r"^[0-9a-f]{8}: ((?:[0-9a-f]{2,4} )+)", re.MULTILINE)  # from xxd
HEX_PREFIX = re.compile(r"(?<![0-9a-z])0x|\\x", re.IGNORECASE)
PUNCTUATION = re.compile(r"""[\s,;:'"\[\]()]+""")
OPENING = re.compile(r"""\A\s*(b['"]|"?data:[\w/.+-]*;base64,)""")  # of Python's bytes, or of a data URI
JSON_ESCAPES = {"\\/": "/", "\\n": "", "\\r": "", "\\u003d": "="}


def spelled_bytes(data: bytes) -> bytes:
    """The bytes that `data` spells. If it is no such text, `data` itself."""
    text = data[:MAX_TEXT_BYTES].decode(json.detect_encoding(data), errors="replace").replace("\xa0", " ")
    if NOT_TEXT.search(text):
        return data
    if len(data) > MAX_TEXT_BYTES:
        raise BadInput(f"its text is over {MAX_TEXT_BYTES // 10**6} MB. Give the print's own file.")
    text = OPENING.sub("", COMMENT.sub("", "\n".join(text.splitlines())))
    text, labels = LABELLED_HEX.subn("", text)
    if labels > 1:
        raise BadInput(f"it lists {labels} prints. Save each in a file of its own.")
    text = " ".join(DUMP_LINE.findall(text) or ARRAY.findall(text) or [text])
    return _from_numbers(text) or _from_base64(text) or data


def _from_numbers(text: str) -> bytes | None:
    text, prefixes = HEX_PREFIX.subn(" ", text)
    words = PUNCTUATION.sub(" ", text).split()
    # No print is without a digit from A to F in hex. Java lists its bytes with signs.
    if not prefixes and all(re.fullmatch(r"-?\d{1,3}", word) for word in words):
        numbers = list(map(int, words))
        return bytes(n % 256 for n in numbers) if all(-128 <= n < 256 for n in numbers) else None
    words = " ".join(words).replace("-", " ").split()
    if all(len(word) <= 2 for word in words):
        words = [word.zfill(2) for word in words]  # an Arduino prints no leading zero
    digits = "".join(words)
    if not re.fullmatch(r"[0-9a-fA-F]+", digits):
        return None
    if len(digits) % 2:
        raise BadInput("its hex has an odd number of digits, so some are missing. Copy it again.")
    return bytes.fromhex(digits)


def _from_base64(text: str) -> bytes | None:
    for escape, meaning in JSON_ESCAPES.items():
        text = text.replace(escape, meaning)
    letters = PUNCTUATION.sub("", text)
    try:
        parts = [part + "=" * (-len(part) % 4) for part in letters.split("=") if part]
        return b"".join(base64.b64decode(part, "-_", validate=True) for part in parts)
    except ValueError:
        return None
