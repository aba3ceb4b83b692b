import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.formats.template import BLANK
from device.recognition.geometry import BIAS, SINE_BITS, SINES, TURN, biased, to_polar
from device.recognition.recognizer import Recognizer
from host.lab.simulation.fingers import impression
from host.prints import engine


@given(st.integers(-20_000, 20_000), st.integers(-20_000, 20_000))
def test_polar_form(x, y):
    vector = biased([x, y])
    to_polar(vector, 1)
    assert abs(math.remainder(vector[0] - math.atan2(y, x) * TURN / math.tau, TURN)) < 1
    assert vector[1] == pytest.approx(math.hypot(x, y), rel=0.006, abs=0.6)


def test_sines():
    exact = np.sin(np.arange(len(SINES)) * math.tau / TURN)
    assert abs((np.array(SINES, int) - BIAS) / 2**SINE_BITS - exact).max() < 0.003


LONE = list(product(range(0, 360, 40), [6.5, 9, 12], [False, True]))


def lone_minutia(degrees, period, is_fork):
    y, x = np.mgrid[:200, :200]
    turned = (x - 101 + 1j * (y - 98)) * np.exp(-1j * np.radians(degrees))
    # One more line on the side that `turned` is positive, and it runs along the axis.
    new_line = np.cos(2 * np.pi * turned.imag / period + np.angle(turned))
    return engine.extract((128 + (100 if is_fork else -100) * new_line).astype(np.uint8))


def test_endings_are_told_from_forks():
    """On the finest ridges, a place that is 2 px out lies on the next line and gives the other type."""
    wrong = [case for case in LONE if lone_minutia(*case).minutiae[0].is_fork != case[2]]
    assert len(wrong) <= 2 and all(period == 6.5 for _, period, _ in wrong)


@pytest.mark.parametrize(("degrees", "period", "is_fork"), LONE)
def test_a_lone_minutia_is_found_with_its_place_direction_and_period(degrees, period, is_fork):
    found = lone_minutia(degrees, period, is_fork)
    [minutia] = found.minutiae
    assert math.dist(minutia[:2], (101, 98)) < 4.5  # about one node
    assert abs(math.remainder(minutia.degrees - degrees, 360)) < 8
    assert np.median(found.field.period_px[1:11, 1:11]) == pytest.approx(period, rel=0.03)


@pytest.mark.parametrize("period", [6, 7, 11, 13])
def test_the_filters_find_the_period_within_the_first_cells(period):
    y, x = np.mgrid[:96, :160]
    field = engine.extract(
        (128 + 100 * np.cos(math.tau * (0.6 * x + 0.8 * y) / period)).astype(np.uint8)
    ).field
    assert field.period_px[1, 1:9] == pytest.approx(period, rel=0.04)
    assert (field.clarity[1, 1:9] == 1).all()


@settings(max_examples=10)
@given(st.integers(1, 3000))
def test_the_size_of_the_chunks_and_the_last_scan_make_no_difference(chunk):
    image = impression(1, 1)
    recognizer = Recognizer()
    for data in (impression(2, 1).tobytes(), image.tobytes()):
        recognizer.begin_image(256, 288, 8, 500)
        for at in range(0, len(data), chunk):
            recognizer.feed(bytearray(data[at : at + chunk]), len(data[at : at + chunk]))
        recognizer.finish_image()
        recognizer.search(0, None, lambda: None)
    assert recognizer.export() == engine.extract(image).record


def test_an_unfinished_image_matches_nobody_even_after_a_good_one():
    image = impression(1, 1)
    enrolled = engine.extract(image).record
    recognizer = Recognizer()

    def touch(count):
        recognizer.begin_image(256, 288, 8, 500)
        recognizer.feed(bytearray(image.tobytes()), count)
        verdict = recognizer.finish_image()
        return verdict, recognizer.search(1, lambda _, into: into.__setitem__(slice(None), enrolled), list)

    assert touch(image.size)[1] == 0
    assert touch(image.size - 1) == (BLANK, -1)


@pytest.mark.parametrize(
    "shape", [(321, 100, 8, 500), (100, 31, 8, 500), (99, 99, 4, 500), (300, 99, 8, 450)]
)
def test_images_that_would_overrun_a_buffer_are_refused(shape):
    with pytest.raises(ValueError, match="unsupported"):
        Recognizer().begin_image(*shape)


def test_a_print_in_a_large_image_is_found_and_keeps_its_place():
    image = impression(1, 1)
    page = np.pad(image, ((500, 200), (100, 600)), constant_values=int(image.max()))
    alone, placed = engine.extract(image), engine.extract(page)
    pairs = engine.compare(alone, placed).pairs
    assert len(pairs) > 0.8 * len(alone.minutiae)
    shifts = [np.subtract(placed.minutiae[b][:2], alone.minutiae[a][:2]) for a, b in pairs]
    assert np.median(shifts, axis=0).tolist() == [100, 500]
