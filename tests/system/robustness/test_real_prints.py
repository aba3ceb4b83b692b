"""The same rough treatment, given to real prints. Each case is held against those prints left untouched."""

from functools import cache

import numpy as np
import pytest
from PIL import Image

from host.lab.simulation import spoilers
from host.lab.simulation.fingers import HEIGHT, WIDTH, impression
from host.prints import engine
from host.prints.images import read_image
from tests.support.calibration import assert_calibrated
from tests.support.data import DATA, needs_data
from tests.support.sensors import bad_touches
from tests.system.robustness.door import Door, seen

pytestmark = needs_data

FINGERS = range(101, 111)
ENROLLED, TOUCHES = (1, 2, 3), (4, 5, 6, 7, 8)
PERIOD_PX = 8.4  # the mean of these scans, from their spectra


@cache
def scan(finger, number):
    return read_image(DATA / "original" / "fvc2002_db1b" / f"{finger}_{number}.tif")


def window(finger, number, degrees=0, period=PERIOD_PX, shift=(0, 0)):
    """What a module would see of a whole scan."""
    pixels = scan(finger, number)
    y, x = (axis.mean() for axis in np.nonzero(pixels < 128))
    turn = np.exp(1j * np.radians(degrees)) * PERIOD_PX / period
    corner = complex(x, y) - turn * complex(WIDTH / 2 + shift[0], HEIGHT / 2 + shift[1])
    matrix = (turn.real, -turn.imag, corner.real, turn.imag, turn.real, corner.imag)
    image = Image.fromarray(pixels).transform(
        (WIDTH, HEIGHT), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor=254
    )
    return np.array(image)


@cache
def door_of(take=window, **pose):
    return Door({finger: [take(finger, number, **pose) for number in ENROLLED] for finger in FINGERS})


@cache
def admitted(door, take=window, **pose):
    tally = door.tally([(finger, take(finger, number, **pose)) for finger in FINGERS for number in TOUCHES])
    assert tally.mistaken == 0
    return tally.admitted


def loss(door, take=window, **pose):
    """In points of first-touch acceptance. One touch is 2 points."""
    assert admitted(door_of()) >= 0.9
    return round(100 * (admitted(door_of()) - admitted(door, take, **pose)))


def spoiled(spoil, **how):
    return lambda finger, number: spoil(window(finger, number), finger * 10 + number, **how)


@pytest.mark.parametrize("degrees", [45, 90, 140, 180, 250])
def test_any_rotation(degrees):
    assert loss(door_of(), degrees=degrees) <= 6


@pytest.mark.parametrize("period", [6, 6.5, 7.5])
def test_fine_ridges(period):
    assert loss(door_of(period=period), period=period) <= 10


def test_coarse_ridges():
    """Enlarging a print also halves the skin in view, so it is held against that same skin unenlarged."""

    def same_skin(finger, number):
        top, left = (round(side * (1 - PERIOD_PX / 12) / 2) for side in (HEIGHT, WIDTH))
        return window(finger, number)[top:-top, left:-left].copy()

    assert loss(door_of(period=12), period=12) - loss(door_of(same_skin), same_skin) <= 10


@pytest.mark.parametrize("shift", [(60, 0), (-60, 0), (0, 60), (0, -60)])
def test_off_centre(shift):
    assert loss(door_of(), shift=shift) <= 10


def test_few_grey_levels():
    def take(finger, number):
        return bad_touches.few_greys(window(finger, number), 9)

    assert loss(door_of(take), take) <= 4


@pytest.mark.parametrize("spoil", [bad_touches.wet, bad_touches.dry])
def test_wet_and_dry(spoil):
    assert loss(door_of(), spoiled(spoil, amount=0.35)) <= 14


CLUMSY = {
    "fog": bad_touches.fogged,
    "hard press": lambda image, seed: bad_touches.pressed_hard(image),
    "twist": lambda image, seed: bad_touches.twisted(image, 10 if seed % 2 else -10),
    "residue": lambda image, seed: bad_touches.with_residue(image, impression(seed, 0)),
}


@pytest.mark.parametrize("name", CLUMSY)
def test_fog_residue_and_clumsy_presses(name):
    assert loss(door_of(), spoiled(CLUMSY[name])) <= 6


@pytest.mark.parametrize("sensor", range(2))
def test_band_and_dirt(sensor):
    def take(finger, number):
        return spoilers.marked(window(finger, number), sensor)

    assert loss(door_of(take), take) <= 10


@pytest.mark.parametrize("sensor", range(4))
def test_strangers_on_one_dirty_sensor_stay_within_the_calibration(sensor):
    paths = sorted((DATA / "module").glob("*/*_1.png"))
    scores = engine.compare_all([seen(spoilers.marked(read_image(path), sensor)) for path in paths])
    # Some sets were taken from the same volunteers, so strangers come from within a set.
    sets = np.array([path.parent.name for path in paths])
    assert_calibrated(scores[np.triu(sets[:, None] == sets, 1)])


@pytest.mark.parametrize("name", bad_touches.NON_PRINTS)
def test_what_is_no_finger_never_gets_in(name):
    assert not any(door_of().matches(bad_touches.NON_PRINTS[name](seed)) for seed in range(20))
