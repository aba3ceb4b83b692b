"""Is one print larger than the other? Two sensors may differ in resolution, and the ridge periods show it."""

from device.formats.template import (
    CELL_BYTES,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    PHASE_VERSION,
    VERSION_AT,
    WAVE,
    WAVES_AT,
    WAVES_SIDE,
)
from device.recognition.matching.candidates import SAME_SIZE
from device.recognition.parameters import MAX_RESIZE, MIN_PERIOD_CELLS, PERIOD_STEP_CELLS, USUAL_RESIZE
from sensor_drivers.viper import const, micropython, ptr8

MEAN_BITS = const(4)  # fraction bits of a mean wave


@micropython.viper
def mean_wave(template: ptr8) -> int:
    """Over a lattice of cells. It is 0 for too few of them, or for minutiae without an image."""
    total = cells = 0
    row = 1
    while row < FIELD_SIDE:
        column = 1
        while column < FIELD_SIDE:
            cell = FIELD_AT + CELL_BYTES * (row * FIELD_SIDE + column)
            if template[cell + FLOW]:
                shared = WAVES_AT + (row >> 1) * WAVES_SIDE + (column >> 1)
                total += template[shared if template[VERSION_AT] == PHASE_VERSION else cell + WAVE]
                cells += 1
            column += PERIOD_STEP_CELLS
        row += PERIOD_STEP_CELLS
    return (total << MEAN_BITS) // cells if cells >= MIN_PERIOD_CELLS else 0


@micropython.viper
def likely_size(wave: int, probe_wave: int) -> int:
    """Of the probe. Periods vary by chance, so a difference is believed only by degrees."""
    if not (wave and probe_wave):
        return SAME_SIZE
    resize = wave * SAME_SIZE // probe_wave - SAME_SIZE
    extent = resize if resize > 0 else 0 - resize
    if extent < 2 * USUAL_RESIZE:
        extent = 2 * (extent - USUAL_RESIZE) if extent > USUAL_RESIZE else 0
    if extent > MAX_RESIZE:
        extent = MAX_RESIZE
    return SAME_SIZE + (extent if resize > 0 else 0 - extent)
