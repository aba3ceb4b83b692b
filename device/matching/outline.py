"""A stand-in field for minutiae that come without an image."""

from device.matching.template import CELL_BYTES, CELL_PX, FIELD_AT, FIELD_SIDE, FLOW, MAX_CLARITY, POINT, X, Y
from sensor_drivers.viper import const, micropython, ptr8, ptr16

MARGIN_PX = const(4)
SIDES = const(8)


@micropython.viper
def outline(template: ptr8, points: ptr16, count: int) -> int:
    """Mark as clear the cells within the smallest upright octagon round the points."""
    for cell in range(FIELD_SIDE * FIELD_SIDE):
        template[FIELD_AT + cell * CELL_BYTES + FLOW] = MAX_CLARITY
    for side in range(SIDES + 1):
        outward_x = side % 3 - 1
        outward_y = side // 3 - 1
        furthest = -1024
        for point in range(count):
            reach = outward_x * points[point * POINT + X] + outward_y * points[point * POINT + Y]
            if reach > furthest:
                furthest = reach
        at = FIELD_AT + FLOW
        for row in range(FIELD_SIDE):
            reach = (outward_x + outward_y * (2 * row + 1)) * (CELL_PX // 2) - MARGIN_PX
            for _ in range(FIELD_SIDE):
                if reach > furthest:
                    template[at] = 0
                reach += outward_x * CELL_PX
                at += CELL_BYTES
    return 0
