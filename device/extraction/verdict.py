"""The verdicts, for those who do not yet import them from the template."""

from device.matching.template import BLANK, PARTIAL, SMUDGED, USABLE

__all__ = ["BLANK", "PARTIAL", "SMUDGED", "USABLE"]
