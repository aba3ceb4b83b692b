"""What a sensor sees besides a good print: things that are no finger, and touches that went wrong."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from host.lab.simulation.fingers import HEIGHT, WIDTH, Field, Image, clouds, to_image

PAPER, INK = 230, 40  # grey levels
GRAIN = 3  # grey levels of noise on every frame


def blank(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """Empty glass, unevenly lit."""
    random, shape = np.random.default_rng(seed), (height, width)
    return to_image(PAPER + 5 * clouds(random, shape, 120) + random.normal(0, GRAIN, shape))


def sun(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """A patch of glare that fades into shadow."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    distance = np.hypot(x - random.uniform(0, width), y - random.uniform(0, height))
    return to_image(90 + 260 * np.exp(-((distance / 150) ** 2)) + random.normal(0, GRAIN, x.shape))


def noise(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """Speckle, from single pixels up to the size of ridges, by the seed."""
    random = np.random.default_rng(seed)
    return to_image(128 + 70 * clouds(random, (height, width), random.uniform(0.7, 5)))


def stripes(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """Straight lines as far apart as ridges, such as cloth or a broken sensor gives."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    angle, period = random.uniform(0, np.pi), random.uniform(7, 11)
    wave = np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / period)
    return to_image(135 + 95 * wave + random.normal(0, GRAIN, x.shape))


def droplets(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """Rain on the glass: dark rims round paler middles."""
    random = np.random.default_rng(seed)
    y, x = np.ogrid[:height, :width]
    water = np.zeros((height, width))
    for _ in range(random.integers(15, 60)):
        distance = np.hypot(x - random.uniform(0, width), y - random.uniform(0, height))
        depth = random.uniform(3, 18) - distance
        water = np.maximum(water, np.clip(depth, 0, 1) * np.clip(1.5 - depth / 6, 0.35, 1))
    return to_image(blank(seed, width, height) - (PAPER - INK) * water)


def stuffed(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Image:
    """Clean ridges with a minutia every 18 px or so, several times a finger's share."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    place, spacing = x + 1j * y, 18
    centre = complex(random.uniform(0, width), random.uniform(0, 2 * height))
    wave = np.exp(2j * np.pi * abs(place - centre) / 9)
    for row in range(height // spacing):
        for column in range(width // spacing):
            spiral = place - spacing * complex(*((column, row) + random.uniform(0.2, 0.8, 2)))
            wave *= spiral if (row + column) % 2 else spiral.conj()
        wave /= abs(wave)
    return to_image(135 + 95 * wave.real + random.normal(0, GRAIN, x.shape))


NON_PRINTS: dict[str, Callable[..., Image]] = {
    make.__name__: make for make in (blank, sun, noise, stripes, droplets, stuffed)
}


def wet(image: Image, seed: int, amount: float = 0.5) -> Image:
    """Ridges swell and water fills the valleys in patches. At an `amount` of 1 hardly a valley is left."""
    random = np.random.default_rng(seed)
    darkest = float(np.percentile(image, 5))
    relief = np.clip((image - darkest) / max(float(np.percentile(image, 95)) - darkest, 1), 0, 1)
    flooded = np.clip(clouds(random, image.shape, 28) + 4.6 * amount**2 - 2.1, 0, 1)
    left = relief ** (1 + 2 * amount) * (1 - flooded) * (1 - 0.4 * amount)
    return to_image(darkest + (PAPER - darkest) * left + random.normal(0, GRAIN, image.shape))


def dry(image: Image, seed: int, amount: float = 0.5) -> Image:
    """Ridges fade and break into dots. At an `amount` of 1 only specks are left."""
    random = np.random.default_rng(seed)
    lightest = float(np.percentile(image, 95))
    skin = clouds(random, image.shape, 2.5) + 0.4 * clouds(random, image.shape, 45)
    touching = np.clip(skin + 2.1 - 3.2 * amount**1.5, 0, 1) * (1 - 0.6 * amount)
    return to_image(lightest - (lightest - image) * touching + random.normal(0, GRAIN, image.shape))


def few_greys(image: Image, levels: int = 9) -> Image:
    """Uses only the lightest `levels` of a module's 16 grey levels."""
    return to_image(255 - 17 * np.rint((255 - image) / 255 * (levels - 1)))


def marked(image: Image, sensor_seed: int) -> Image:
    """Adds what one worn sensor puts on every image: a ragged black band along an edge, and dirt."""
    return to_image(image * (1 - _dirt(sensor_seed, *image.shape)))


@lru_cache(maxsize=32)
def _dirt(sensor_seed: int, height: int, width: int) -> Field:
    random = np.random.default_rng(sensor_seed)
    y, x = np.ogrid[:height, :width]
    inward = (x, y, width - 1 - x, height - 1 - y)[random.integers(4)]
    ragged = 5 * clouds(random, (height, width), 4) + 4 * clouds(random, (height, width), 25)
    dirt: Field = np.clip(random.uniform(14, 24) + ragged - inward, 0, 1)
    for _ in range(25):
        offset = x - random.uniform(0, width) + 1j * (y - random.uniform(0, height))
        offset *= np.exp(1j * random.uniform(0, np.pi))
        half_length, radius = random.exponential(4), random.uniform(1.5, 4)
        distance = np.hypot(np.maximum(abs(offset.real) - half_length, 0), offset.imag)
        dirt = np.maximum(dirt, np.clip(radius - distance, 0, 1))
    return dirt
