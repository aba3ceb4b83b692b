"""What a sensor sees besides a good print: empty glass, weather and its own dirt."""

from functools import lru_cache

import numpy as np

from host.lab.simulation.fingers import HEIGHT, WIDTH, Surface, clouds, to_image
from host.prints.window import Pixels

PAPER, INK = 230, 40  # grey levels
GRAIN = 3  # grey levels of noise on every frame


def blank(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Pixels:
    """Empty glass, unevenly lit."""
    random, shape = np.random.default_rng(seed), (height, width)
    return to_image(PAPER + 5 * clouds(random, shape, 120) + random.normal(0, GRAIN, shape))


def sun(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Pixels:
    """A patch of glare that fades into shadow."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    distance = np.hypot(x - random.uniform(0, width), y - random.uniform(0, height))
    return to_image(90 + 260 * np.exp(-((distance / 150) ** 2)) + random.normal(0, GRAIN, x.shape))


def droplets(seed: int, width: int = WIDTH, height: int = HEIGHT) -> Pixels:
    """Rain on the glass: dark rims round paler middles."""
    random = np.random.default_rng(seed)
    y, x = np.ogrid[:height, :width]
    water = np.zeros((height, width))
    for _ in range(random.integers(15, 60)):
        distance = np.hypot(x - random.uniform(0, width), y - random.uniform(0, height))
        depth = random.uniform(3, 18) - distance
        water = np.maximum(water, np.clip(depth, 0, 1) * np.clip(1.5 - depth / 6, 0.35, 1))
    return to_image(blank(seed, width, height) - (PAPER - INK) * water)


def marked(image: Pixels, sensor_seed: int) -> Pixels:
    """Adds what one worn sensor puts on every image: a ragged black band along an edge, and dirt."""
    return to_image(image * (1 - _dirt(sensor_seed, *image.shape)))


@lru_cache(maxsize=32)
def _dirt(sensor_seed: int, height: int, width: int) -> Surface:
    random = np.random.default_rng(sensor_seed)
    y, x = np.ogrid[:height, :width]
    inward = (x, y, width - 1 - x, height - 1 - y)[random.integers(4)]
    ragged = 5 * clouds(random, (height, width), 4) + 4 * clouds(random, (height, width), 25)
    dirt: Surface = np.clip(random.uniform(14, 24) + ragged - inward, 0, 1)
    for _ in range(25):
        offset = x - random.uniform(0, width) + 1j * (y - random.uniform(0, height))
        offset *= np.exp(1j * random.uniform(0, np.pi))
        half_length, radius = random.exponential(4), random.uniform(1.5, 4)
        distance = np.hypot(np.maximum(abs(offset.real) - half_length, 0), offset.imag)
        dirt = np.maximum(dirt, np.clip(radius - distance, 0, 1))
    return dirt
