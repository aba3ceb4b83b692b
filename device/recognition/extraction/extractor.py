"""Extraction in outline: level, orient, filter, then read minutiae and the field, as the rows arrive."""

from collections.abc import Callable

from device.formats.phases import PHASES_BYTES, RESOLUTION_AT, RESOLUTION_BITS
from device.formats.template import (
    BLANK,
    DPI,
    FROM_IMAGE,
    MINUTIAE_AT,
    PARTIAL,
    SIDE_PX,
    SMUDGED,
    TEMPLATE_BYTES,
    USABLE,
    VERDICT_AT,
    label,
    pack_best,
)
from device.recognition.buffers import Arena, fill_bytes, fill_halfwords, fill_words
from device.recognition.extraction.field import SUMS_HALFWORDS, SUMS_PLANE, add_to_field, store_field
from device.recognition.extraction.grid import (
    HALF_BITS,
    LEVEL,
    LOW_HALF,
    MARGIN_PX,
    MAX_COLUMNS,
    NODE_BITS,
    NODE_BYTES,
    NODE_MARGIN,
    NODE_PX,
    NODE_RING_MASK,
    NODE_ROW,
    PIXEL_BYTES,
    PIXEL_MASK,
    SCALE_BITS,
    STRIDE,
)
from device.recognition.extraction.levelling import (
    GREYS_BYTES,
    TALLY_WORDS,
    blank_beyond,
    level_band,
    smooth_row,
    take_pixels,
    tally_band,
)
from device.recognition.extraction.minutiae import FOUND, SURROUND_NODES, discount_breaks, find_minutiae
from device.recognition.extraction.orientation import (
    GRADIENT_WORDS,
    NO_GRADIENT,
    WINDOW_NODES,
    orient_band,
    square_gradients,
)
from device.recognition.extraction.phase import ACROSS_TAPS, filter_band, keep_phases, measure_slips
from device.recognition.extraction.residue import drop_residue
from device.recognition.extraction.tuning import STRIPS_WORDS, USUAL_TUNING, measure_waves, retune
from device.recognition.geometry import SINES
from device.recognition.parameters import (
    LOOK_DARKNESS,
    LOOK_SLIVER_CELLS,
    MAX_FOUND_MINUTIAE,
    MIN_FLOWING,
    MIN_MINUTIAE,
    REACH_NODES,
    SLIVER_CELLS,
    SLIVER_MINUTIAE,
    SMUDGED_NODES,
    SPECKLE_PERCENT,
)
from sensor_drivers.viper import const, micropython, ptr8, ptr16, ptr32

# Bands by which each stage trails the newest pixels.
LEVEL_LAG = const(1)
FILTER_LAG = const(LEVEL_LAG + REACH_NODES)
MINUTIAE_LAG = const(FILTER_LAG + SURROUND_NODES)

MIN_SIDE_PX = const(32)
MIN_DPI = const(400)
MAX_DPI = const(512)

# What ending an image spoils: the rows from its last band on, and the arrays that follow the pixels.
PIXEL_WORDS = const(PIXEL_BYTES // 4)
SPOILED_PIXEL_WORDS = const((FILTER_LAG * NODE_PX * STRIDE + MARGIN_PX) // 4)
SPOILED_ARRAY_WORDS = const(
    NODE_BYTES // 4
    + GRADIENT_WORDS
    + STRIPS_WORDS
    + (MAX_COLUMNS + SUMS_HALFWORDS + MAX_FOUND_MINUTIAE * FOUND) // 2
)
ASIDE_WORDS = const(SPOILED_PIXEL_WORDS + SPOILED_ARRAY_WORDS)


@micropython.viper
def clean_band(
    pixels: ptr8, tallies: ptr32, gradients: ptr32, greys: ptr8, band: int, bands: int, columns: int
) -> int:
    """The stages that work on pixels, once `band` has been blurred."""
    if band < bands:
        tally_band(pixels, tallies, band, columns)
    ready = band - LEVEL_LAG
    width = columns << NODE_BITS
    if ready >= bands:  # below the image, where the filters still reach
        blank_beyond(pixels, ready, 0, width)
        slot = ready % WINDOW_NODES * MAX_COLUMNS
        fill_words(gradients, slot, slot + columns, NO_GRADIENT)
    elif ready >= 0:
        level_band(pixels, tallies, greys, ready, bands, columns)
        blank_beyond(pixels, ready, width, width)
        square_gradients(pixels, gradients, ready, columns)
    return 0


@micropython.viper
def read_band(
    pixels: ptr8,
    gradients: ptr32,
    nodes: ptr8,
    tuning: ptr16,
    strips: ptr32,
    vectors: ptr16,
    profile: ptr16,
    sums: ptr16,
    normals: ptr8,
    phases: ptr8,
    sines: ptr16,
    band: int,
    columns: int,
) -> int:
    """The stages that work on nodes. Returns how many more of them show skin."""
    row = (band & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN
    orient_band(gradients, nodes, vectors, band, columns)
    filter_band(pixels, nodes, tuning, vectors, profile, sines, band, columns)
    measure_slips(nodes, tuning, sines, row, 1, columns - 1)
    if band & 1:
        keep_phases(nodes, phases, row, band, columns)
    if band:
        above = ((band - 1) & NODE_RING_MASK) * NODE_ROW + NODE_MARGIN
        measure_slips(nodes, tuning, sines, above, row - above, columns)
        measure_waves(nodes, tuning, strips, vectors, sines, above, columns - 1)
        retune(tuning, strips, columns)
        return int(add_to_field(nodes, sums, vectors, normals, above, band - 1, columns - 1))
    return 0


@micropython.viper
def set_aside(memory: ptr32, aside: ptr32, rows: int, is_back: int) -> int:
    """Copy out what ending the image after these rows would spoil, or copy it back."""
    first = (((rows - NODE_PX) * STRIDE - MARGIN_PX) >> 2) - SPOILED_ARRAY_WORDS
    at = 0
    while at < ASIDE_WORDS:
        place = PIXEL_WORDS + at if at < SPOILED_ARRAY_WORDS else (first + at) & (PIXEL_MASK >> 2)
        if is_back:
            memory[place] = aside[at]
        else:
            aside[at] = memory[place]
        at += 1
    return 0


class Extractor:
    """Fills `template` and `phases` from an image. Allocates nothing once built."""

    def __init__(self, arena: Arena, template: bytearray, phases: bytearray) -> None:
        self.template = template
        self.phases = phases
        self._memory = Arena(arena.free).words(PIXEL_WORDS + SPOILED_ARRAY_WORDS)
        self.pixels = arena.bytes(PIXEL_BYTES)
        self.nodes = arena.bytes(NODE_BYTES)
        self._gradients = arena.words(GRADIENT_WORDS)
        self._tuning = arena.halfwords(MAX_COLUMNS)
        self._strips = arena.words(STRIPS_WORDS)
        self._sums = arena.halfwords(SUMS_HALFWORDS)
        self._found = arena.halfwords(MAX_FOUND_MINUTIAE * FOUND)
        # Past its header the template lies idle until the last band is read, so the blur works there.
        idle = Arena(template)
        idle.bytes(MINUTIAE_AT)
        self._row = idle.bytes(SIDE_PX)
        self._above = idle.words(SIDE_PX)
        self._vectors = Arena(self._row).halfwords(2 * MAX_COLUMNS)  # needed only between rows
        self._tallies = arena.words(TALLY_WORDS)
        self._profile = arena.halfwords(2 * ACROSS_TAPS + 1)
        self._normals = arena.bytes(SUMS_PLANE)
        self._greys = arena.bytes(GREYS_BYTES)
        self.begin(SIDE_PX, SIDE_PX, 8, DPI)

    def begin(
        self, width: int, height: int, bits: int, dpi: int, watch: Callable[[int, int], None] | None = None
    ) -> None:
        """Pixels have 8 bits, or 4 with the left one in the high nibble.

        After each band, `watch` is told the rows to come and the skin so far, in nodes.
        """
        limit = SIDE_PX * min(dpi, DPI) // DPI
        fits = MIN_SIDE_PX <= width <= limit and MIN_SIDE_PX <= height <= limit
        if not (fits and MIN_DPI <= dpi <= MAX_DPI and (bits == 8 or bits == 4 and width % 2 == 0)):
            raise ValueError("unsupported image")
        self._width = width
        self._height = height
        self._bits = bits
        self._scale = (DPI << SCALE_BITS) // dpi
        self._x = self._y = self._count = self._skin = self._darkness = 0
        self._watch = watch
        fill_bytes(self.pixels, 0, PIXEL_BYTES, LEVEL)
        fill_bytes(self.nodes, 0, NODE_BYTES, 0)
        fill_bytes(self.template, 0, MINUTIAE_AT, 0)
        fill_words(self._gradients, 0, GRADIENT_WORDS, NO_GRADIENT)
        fill_halfwords(self._tuning, 0, MAX_COLUMNS, USUAL_TUNING)
        fill_words(self._strips, 0, STRIPS_WORDS, 0)
        fill_halfwords(self._sums, 0, SUMS_HALFWORDS, 0)
        fill_bytes(self.phases, 0, PHASES_BYTES, 0)
        self.phases[RESOLUTION_AT] = dpi >> RESOLUTION_BITS
        self.template[VERDICT_AT] = BLANK

    def feed(self, data: ptr8, count: int) -> None:
        """Take the image's next `count` bytes."""
        at = 0
        width = self._width
        while at < count and self._y < self._height:
            end = min(count, at + (width - self._x) * self._bits // 8)
            self._x = take_pixels(data, at, self._x, self._row, end, self._bits)
            at = end
            if self._x == width:
                y = self._y
                self._x = 0
                self._y = y + 1
                if (y >> NODE_BITS) < (self._height >> NODE_BITS):  # a last, partial band is dropped
                    smooth_row(self._row, self._above, self.pixels, y, width)
                    if y % NODE_PX == NODE_PX - 1:
                        self.advance(y >> NODE_BITS)
                        if self._watch:
                            self._watch(self._height - self._y, self._skin)

    def advance(self, band: int) -> None:
        """Move every stage on by one band."""
        bands = self._height >> NODE_BITS
        columns = self._width >> NODE_BITS
        if band < bands + FILTER_LAG:
            clean_band(self.pixels, self._tallies, self._gradients, self._greys, band, bands, columns)
        if FILTER_LAG <= band < bands + FILTER_LAG:
            self._skin += read_band(
                self.pixels,
                self._gradients,
                self.nodes,
                self._tuning,
                self._strips,
                self._vectors,
                self._profile,
                self._sums,
                self._normals,
                self.phases,
                SINES,
                band - FILTER_LAG,
                columns,
            )
        if band > MINUTIAE_LAG:
            self._count = find_minutiae(
                self.nodes, self.pixels, self._found, SINES, self._count, band - MINUTIAE_LAG, bands, columns
            )

    def look(self, template: bytearray, aside: ptr32) -> int:
        """Finish another template as if the image ended here, and leave the extraction as it was."""
        height = self._height
        count = self._count
        skin = self._skin
        self._height = self._y
        set_aside(self._memory, aside, self._y, 0)
        verdict = self._end(template, LOOK_SLIVER_CELLS)
        if verdict == USABLE and self._count * SMUDGED_NODES > self._skin:
            verdict = SMUDGED
        if self._darkness < LOOK_DARKNESS:
            verdict = BLANK
        set_aside(self._memory, aside, self._y, 1)
        self._height = height
        self._count = count
        self._skin = skin
        return verdict

    def finish(self) -> int:
        """Complete the template but for its centres and checksum, and return the verdict."""
        return self._end(self.template, SLIVER_CELLS)

    def _end(self, template: bytearray, sliver_cells: int) -> int:
        is_whole = self._y == self._height
        if is_whole:
            bands = self._height >> NODE_BITS
            for band in range(bands, bands + MINUTIAE_LAG - 1):  # a square takes two bands
                self.advance(band)
        fill_bytes(template, MINUTIAE_AT, TEMPLATE_BYTES, 0)
        if not is_whole:
            return BLANK
        held = min(self._count, MAX_FOUND_MINUTIAE)
        self._darkness = drop_residue(self._sums, self._greys, self._found, held)
        discount_breaks(self._found, held, self._scale)
        kept = pack_best(self._found, template, held, FOUND)
        cells = store_field(self._sums, template, self._normals, self._scale)
        return label(
            template,
            FROM_IMAGE,
            _verdict(self._count, kept, cells & LOW_HALF, cells >> HALF_BITS, sliver_cells),
        )


def _verdict(found: int, kept: int, cells: int, flowing: int, sliver_cells: int) -> int:
    if flowing < MIN_FLOWING + found * SPECKLE_PERCENT // 100:
        return BLANK
    if found > MAX_FOUND_MINUTIAE:
        return SMUDGED
    return PARTIAL if kept < (SLIVER_MINUTIAE if cells < sliver_cells else MIN_MINUTIAE) else USABLE
