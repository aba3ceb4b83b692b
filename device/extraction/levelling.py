"""From raw rows to ridges of even brightness and contrast."""

from device.extraction.grid import LEVEL, MARGIN_PX, MAX_COLUMNS, NODE_BITS, NODE_PX, PIXEL_MASK, STRIDE
from sensor_drivers.viper import const, micropython, ptr8, ptr32

TALLY_BANDS = const(3)
TALLY_ROW = const(2 * MAX_COLUMNS)  # for each node, the sum of its pixels and of their squares
TALLY_WORDS = const(TALLY_ROW * TALLY_BANDS)
WINDOW_PIXELS = const(9 * NODE_PX * NODE_PX)

NOISE_FLOOR = const(2)  # grey levels; keeps a flat area from being amplified
DEVIATION = const(70)  # what one standard deviation becomes
CLIP = const(112)  # a black edge or a speck may weigh no more than a ridge


@micropython.viper
def smooth_row(row: ptr8, above: ptr32, pixels: ptr8, y: int, width: int) -> int:
    """A 3x3 binomial blur. It looks only back, so the image moves 1 px right and down."""
    at = y * STRIDE
    left = row[0]
    left_pair = left + left
    x = 0
    while x < width:
        value = row[x]
        pair = left + value
        across = left_pair + pair
        left = value
        left_pair = pair
        # One word a column: the last row's sum in the low half, the last two rows' in the high half.
        history = above[x] if y else across * 0x20001
        pair = (history & 0xFFFF) + across
        above[x] = pair << 16 | across
        pixels[at + x & PIXEL_MASK] = (history >> 16) + pair >> 4
        x += 1
    return 0


@micropython.viper
def tally_band(pixels: ptr8, tallies: ptr32, band: int, columns: int) -> int:
    slot = band % TALLY_BANDS * TALLY_ROW
    for column in range(columns):
        corner = band * STRIDE + column << NODE_BITS
        total = 0
        squares = 0
        row = corner
        while row < corner + NODE_PX * STRIDE:
            at = row & PIXEL_MASK  # a node's four pixels never straddle the ring's end
            a = pixels[at]
            b = pixels[at + 1]
            c = pixels[at + 2]
            d = pixels[at + 3]
            total += a + b + c + d
            squares += a * a + b * b + c * c + d * d
            row += STRIDE
        tallies[slot] = total
        tallies[slot + 1] = squares
        slot += 2
    return 0


@micropython.viper
def level_band(pixels: ptr8, tallies: ptr32, band: int, bands: int, columns: int) -> int:
    """Take away the mean of the 12x12 px round each node, and divide by their deviation."""
    above = (band - 1 if band else band) % TALLY_BANDS * TALLY_ROW
    here = band % TALLY_BANDS * TALLY_ROW
    below = (band + 1 if band + 1 < bands else band) % TALLY_BANDS * TALLY_ROW
    total = left_total = tallies[above] + tallies[here] + tallies[below]
    squares = left_squares = tallies[above + 1] + tallies[here + 1] + tallies[below + 1]
    for column in range(columns):
        right = 2 * (column + 1 if column + 1 < columns else column)
        right_total = tallies[above + right] + tallies[here + right] + tallies[below + right]
        right += 1
        right_squares = tallies[above + right] + tallies[here + right] + tallies[below + right]
        window = left_total + total + right_total
        mean = window // WINDOW_PIXELS
        variance = (left_squares + squares + right_squares) * WINDOW_PIXELS - window * window
        left_total = total
        total = right_total
        left_squares = squares
        squares = right_squares

        deviation = 0  # times WINDOW_PIXELS: the square root, a bit at a time
        bit = 1 << 14
        while bit > 32:
            if (deviation + bit) * (deviation + bit) <= variance:
                deviation += bit
            bit >>= 1
        gain = (DEVIATION * WINDOW_PIXELS << 8) // (deviation + NOISE_FLOOR * WINDOW_PIXELS)

        corner = band * STRIDE + column << NODE_BITS
        row = corner
        while row < corner + NODE_PX * STRIDE:
            at = row & PIXEL_MASK
            end = at + NODE_PX
            while at < end:
                value = (mean - pixels[at]) * gain >> 8
                if value > CLIP:
                    value = CLIP
                elif value < -CLIP:
                    value = -CLIP
                pixels[at] = LEVEL + value
                at += 1
            row += STRIDE
    return 0


@micropython.viper
def blank_beyond(pixels: ptr8, band: int, image_px: int, width: int) -> int:
    """Level the margins beside a band: all of its rows from `image_px` on, as far as a filter reaches."""
    for y in range(band << NODE_BITS, band + 1 << NODE_BITS):
        for at in range(y * STRIDE - MARGIN_PX, y * STRIDE):
            pixels[at & PIXEL_MASK] = LEVEL
        for at in range(y * STRIDE + image_px, y * STRIDE + width + MARGIN_PX):
            pixels[at & PIXEL_MASK] = LEVEL
    return 0
