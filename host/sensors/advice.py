"""What to tell the owner about each way in which a module fails."""

from sensor_drivers import errors
from sensor_drivers.sensor import MAX_HEIGHT_PX, MAX_WIDTH_PX, MIN_SIDE_PX

ADVICE = {
    errors.SILENT: "no module answers. Check its power and ground, and that TX and RX are crossed.",
    errors.GARBLED: "replies arrive damaged. Shorten the wires, check the ground, or lower the baud rate.",
    errors.REFUSED: "the module reports a fault. Cut its power for two seconds; replace it if this goes on.",
    errors.PASSWORD: "the module has a password. Clear it with the tool that set it, or replace the module.",
    errors.UNKNOWN_LAYOUT: "the module's minutiae are in an unknown layout. Use its images instead.",
    errors.NO_IMAGES: "the module will not send its images, so only it could decide. Use another model.",
    errors.TOO_SMALL: (
        f"the module's image is under {MIN_SIDE_PX} pixels a side, too small to tell fingers apart. "
        "Use a larger model."
    ),
    errors.TOO_LARGE: (
        f"the module's image is larger than the {MAX_WIDTH_PX}x{MAX_HEIGHT_PX} pixels that a door can take. "
        "Use another model."
    ),
}
