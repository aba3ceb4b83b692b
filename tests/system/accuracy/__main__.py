"""Prints the figures in docs/accuracy.md that `ridgelatch evaluate` does not."""

from tests.system.accuracy.figures import (
    DOOR_SIZES,
    POINTS,
    impostors,
    rejections,
    strangers_merged,
    templates,
)

for small in (False, True):
    sensor, merged = "small" if small else "whole", strangers_merged(small)
    failures = templates(small).count(None)
    print(f"{sensor}: {failures} not enrolled, {sum(merged)} of {len(merged)} strangers merged")
    for size in DOOR_SIZES:
        searched, exhaustive = rejections(size, small)
        print(f"{sensor}, {size} fingers: {searched}% refused, {exhaustive}% with no short list")
for enrolled in (False, True):
    scores = impostors(enrolled)
    counts = ", ".join(f"{points}: {(scores >= points).sum()}" for points in POINTS)
    print(f"{len(scores)} impostors against a {'finger' if enrolled else 'print'}, at or above {counts}")
