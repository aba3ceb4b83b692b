"""Turns an image file into upright 8-bit grey pixels at 500 dpi."""

import io
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from host.errors import BadInput, RidgelatchError
from host.prints import ef01_files, iso, uploads, wsq_images
from host.prints.opening import contents_of
from host.prints.resolution import MAX_SIDE_PX, WORKING_DPI, Dpi, choose_dpi, to_working_scale
from host.prints.text import spelled_bytes
from host.prints.window import Pixels
from sensor_drivers.sensor import MIN_SIDE_PX

FORMATS = ("PNG", "BMP", "JPEG", "PPM", "TIFF")  # in Pillow's names; PPM includes PGM
SUFFIXES = (".png", ".bmp", ".jpg", ".jpeg", ".pgm", ".ppm", ".pnm", ".tif", ".tiff", ".wsq")
SIDEWAYS_ORIENTATIONS = range(5, 9)  # in EXIF
TIFF_WHITE_IS_ZERO = 0
TIFF_THUMBNAIL = 1
STDERR = 2

_silencing = threading.Lock()  # or one thread would put back the silence of another


class Decoded(NamedTuple):
    pixels: Pixels
    dpi: Dpi  # what the file was taken to be, before scaling
    raster: uploads.Raster | None = None  # if it had no header


def read_image(path: Path | str, dpi: float | None = None) -> Pixels:
    """For a simulated sensor, which can do nothing with minutiae."""
    with contents_of(path) as saved:
        data = unwrapped(saved)
        holds_minutiae = data.startswith(iso.MAGIC) or ef01_files.is_character_file(data)
        if holds_minutiae and not uploads.raster_of(data):
            raise BadInput("it holds only minutiae, and a sensor sees an image. Give the image.")
        return decode_image(data, dpi).pixels


def unwrapped(saved: bytes) -> bytes:
    """A file's bytes, out of the text or the packets that they may have been saved in."""
    return ef01_files.without_packets(spelled_bytes(saved))


def decode_image(data: bytes, dpi: float | None = None) -> Decoded:
    """A raw image is the last resort: any file may have its size, and its pixels may spell any header."""
    try:
        return _with_header(data, dpi)
    except RidgelatchError:
        if not (raster := uploads.raster_of(data)):
            raise
    if min(raster.width, raster.height) < MIN_SIDE_PX:
        raise BadInput(
            f"a module's image of {raster.width}x{raster.height} pixels shows too little of a finger. "
            "Use a module with a larger one."
        )
    chosen = choose_dpi(dpi, (raster.dpi, raster.dpi))
    return Decoded(_scaled(_on_white(Image.fromarray(raster.pixels(data))), chosen), chosen, raster)


def _with_header(data: bytes, dpi: float | None) -> Decoded:
    try:
        with _silencing, _quietly():
            return _decode(data, dpi)
    except RidgelatchError:
        raise
    except UnidentifiedImageError as error:
        raise BadInput(
            "not a kind of print that can be read. Give a PNG, BMP, TIFF, JPEG, PGM or WSQ image, a module's "
            "whole image or character file, or an ISO or ANSI record, with nothing else in the file."
        ) from error
    except Image.DecompressionBombError as error:
        raise BadInput("the image is far too large. Crop it to one finger.") from error
    except Exception as error:  # Pillow's decoders raise many kinds on damaged data
        raise BadInput(f"the image is damaged ({error}). Scan or copy it again.") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Keeps Pillow's warnings, and what libtiff writes straight to standard error, out of our one line."""
    terminal = os.dup(STDERR)
    try:
        with open(os.devnull, "wb") as nowhere, warnings.catch_warnings(action="ignore"):
            os.dup2(nowhere.fileno(), STDERR)
            yield
    finally:
        os.dup2(terminal, STDERR)
        os.close(terminal)


def _decode(data: bytes, given_dpi: float | None) -> Decoded:
    image: Image.Image
    if data.startswith(wsq_images.MAGIC):
        size, tagged = wsq_images.read_header(data)
        _working_size(size, choose_dpi(given_dpi, tagged))
        image = wsq_images.decode(data, size)
    else:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        tagged = (float(tag[0]), float(tag[1])) if (tag := image.info.get("dpi")) else None
    dpi = choose_dpi(given_dpi, tagged)
    _working_size(image.size, dpi)
    if image.format == "TIFF":
        _require_one_page(image)

    tags = image.getexif()
    if tags.get(ExifTags.Base.Orientation, 1) in SIDEWAYS_ORIENTATIONS:
        dpi = dpi[1], dpi[0]
    white_is_zero = tags.get(ExifTags.Base.PhotometricInterpretation) == TIFF_WHITE_IS_ZERO
    ImageOps.exif_transpose(image, in_place=True)
    grey = _from_deep(image, white_is_zero) if image.mode[0] in "IF" else _on_white(image)
    return Decoded(_scaled(grey, dpi), dpi)


def _scaled(grey: Image.Image, dpi: Dpi) -> Pixels:
    return np.array(grey.resize(_working_size(grey.size, dpi), Image.Resampling.LANCZOS))


def _working_size(size: tuple[int, int], dpi: Dpi) -> tuple[int, int]:
    width, height = to_working_scale(*size, dpi)
    if max(width, height) > MAX_SIDE_PX:
        raise BadInput(
            f"{size[0]}x{size[1]} pixels at {dpi[0]:.0f} dpi is too large: the limit is {MAX_SIDE_PX} a side "
            f"at {WORKING_DPI} dpi. Crop it to one finger, or give its true resolution with --dpi."
        )
    return max(width, 1), max(height, 1)


def _require_one_page(image: Image.Image) -> None:
    if getattr(image, "is_animated", False):
        image.seek(1)
        if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & TIFF_THUMBNAIL:
            raise BadInput("the TIFF has several pages. Save each print in a file of its own.")
        image.seek(0)


def _on_white(image: Image.Image) -> Image.Image:
    """Transparent parts are paper."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    grey = image.convert("L")
    holds_module_levels = np.asarray(grey).max() < 16
    return grey.point(lambda level: uploads.GREYS_PER_LEVEL * level) if holds_module_levels else grey


def _from_deep(image: Image.Image, white_is_zero: bool) -> Image.Image:
    """Keeps the top 8 of the bits in use, since 16-bit files often hold 8, 10 or 12."""
    levels = np.maximum(np.nan_to_num(np.asarray(image), posinf=0), 0)
    if image.mode == "F" and levels.max() <= 1:
        levels = np.rint(levels * 255)
    spare_bits = max(int(levels.max()).bit_length() - 8, 0)
    greys = (levels // 2.0**spare_bits).astype(np.uint8)
    return Image.fromarray(255 - greys if white_is_zero else greys)
