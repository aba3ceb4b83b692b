"""Minutiae that come as a list, without an image."""

from device.formats.template import (
    ANGLE,
    CELL_BYTES,
    CELL_PX,
    FIELD_AT,
    FIELD_SIDE,
    FLOW,
    IS_FORK,
    MAX_CLARITY,
    MAX_MINUTIAE,
    POINT,
    QUALITY,
    SIDE_PX,
    X,
    Y,
    pack_best,
)
from device.recognition.geometry import ANGLE_MASK, TURN
from device.recognition.parameters import LISTED_QUALITY, OUTLINE_MARGIN_PX
from sensor_drivers.viper import const, micropython, ptr8, ptr16

# A listed minutia, as a driver gives it.
LISTED_X = const(0)
LISTED_Y = const(1)
LISTED_DEGREES = const(2)
LISTED_FORK = const(3)
LISTED_HALFWORDS = const(4)

FAR_INSIDE_PX = const(-1024)  # less than any point's reach


@micropython.viper
def store_listed(listed: ptr16, points: ptr16, template: ptr8, count: int) -> int:
    """Store the first listed minutiae that fit. Returns how many."""
    kept = 0
    for index in range(count):
        at = LISTED_HALFWORDS * index
        if listed[at + LISTED_X] < SIDE_PX and listed[at + LISTED_Y] < SIDE_PX and kept < MAX_MINUTIAE:
            point = kept * POINT
            points[point + X] = listed[at + LISTED_X]
            points[point + Y] = listed[at + LISTED_Y]
            points[point + ANGLE] = ((listed[at + LISTED_DEGREES] * TURN + 180) // 360) & ANGLE_MASK
            points[point + IS_FORK] = listed[at + LISTED_FORK]
            points[point + QUALITY] = LISTED_QUALITY
            kept += 1
    _outline(template, points, kept)
    return int(pack_best(points, template, kept, POINT))


@micropython.viper
def _outline(template: ptr8, points: ptr16, count: int) -> int:
    """In place of a field, mark as clear the cells within the smallest upright octagon round the points."""
    for cell in range(FIELD_SIDE * FIELD_SIDE):
        template[FIELD_AT + cell * CELL_BYTES + FLOW] = MAX_CLARITY
    for side in range(3 * 3):  # the eight ways outward, and no way at all, which cuts nothing off
        outward_x = side % 3 - 1
        outward_y = side // 3 - 1
        furthest = FAR_INSIDE_PX
        for point in range(count):
            reach = outward_x * points[point * POINT + X] + outward_y * points[point * POINT + Y]
            if reach > furthest:
                furthest = reach
        at = FIELD_AT + FLOW
        for row in range(FIELD_SIDE):
            reach = (outward_x + outward_y * (2 * row + 1)) * (CELL_PX // 2) - OUTLINE_MARGIN_PX
            for _ in range(FIELD_SIDE):
                if reach > furthest:
                    template[at] = 0
                reach += outward_x * CELL_PX
                at += CELL_BYTES
    return 0
