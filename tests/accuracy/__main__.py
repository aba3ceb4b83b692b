"""Prints the figures in docs/accuracy.md that `ridgelatch evaluate` does not."""

from tests.accuracy.figures import DOOR_SIZES, POINTS, impostors, rejections

for small in (False, True):
    for size in DOOR_SIZES:
        searched, exhaustive = rejections(size, small)
        sensor = "small" if small else "whole"
        print(f"{sensor}, {size} fingers: {searched}% refused, {exhaustive}% with no short list")
for enrolled in (False, True):
    scores = impostors(enrolled)
    counts = ", ".join(f"{points}: {(scores >= points).sum()}" for points in POINTS)
    print(f"{len(scores)} impostors against a {'finger' if enrolled else 'print'}, at or above {counts}")
