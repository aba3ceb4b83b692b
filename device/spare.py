"""Who borrows which part of the recognizer's memory between touches. The next touch overwrites it all."""

from device.formats.messages import MAX_LINE_BYTES
from device.formats.template import TEMPLATE_BYTES
from sensor_drivers.viper import const

# The store's template comes first, then a line from the USB port, then an enrolment's touch.
LINE_AT = const(TEMPLATE_BYTES)
CAPTURES_AT = const(LINE_AT + MAX_LINE_BYTES)
