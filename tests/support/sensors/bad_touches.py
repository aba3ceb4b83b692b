"""Things that are no finger, and touches that went wrong, beyond those that a simulated module shows."""

import numpy as np

from host.lab.simulation.fingers import HEIGHT, WIDTH, clouds, to_image
from host.lab.simulation.spoilers import GRAIN, PAPER, blank, droplets, sun


def noise(seed, width=WIDTH, height=HEIGHT):
    """Speckle, from single pixels up to the size of ridges, by the seed."""
    random = np.random.default_rng(seed)
    return to_image(128 + 70 * clouds(random, (height, width), random.uniform(0.7, 5)))


def stripes(seed, width=WIDTH, height=HEIGHT):
    """Straight lines as far apart as ridges, such as cloth or a broken sensor gives."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    angle, period = random.uniform(0, np.pi), random.uniform(7, 11)
    wave = np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / period)
    return to_image(135 + 95 * wave + random.normal(0, GRAIN, x.shape))


def stuffed(seed, width=WIDTH, height=HEIGHT):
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


NON_PRINTS = {make.__name__: make for make in (blank, sun, noise, stripes, droplets, stuffed)}


def wet(image, seed, amount=0.5):
    """Ridges swell and water fills the valleys in patches. At an `amount` of 1 hardly a valley is left."""
    random = np.random.default_rng(seed)
    darkest = float(np.percentile(image, 5))
    relief = np.clip((image - darkest) / max(float(np.percentile(image, 95)) - darkest, 1), 0, 1)
    flooded = np.clip(clouds(random, image.shape, 28) + 4.6 * amount**2 - 2.1, 0, 1)
    left = relief ** (1 + 2 * amount) * (1 - flooded) * (1 - 0.4 * amount)
    return to_image(darkest + (PAPER - darkest) * left + random.normal(0, GRAIN, image.shape))


def dry(image, seed, amount=0.5):
    """Ridges fade and break into dots. At an `amount` of 1 only specks are left."""
    random = np.random.default_rng(seed)
    lightest = float(np.percentile(image, 95))
    skin = clouds(random, image.shape, 2.5) + 0.4 * clouds(random, image.shape, 45)
    touching = np.clip(skin + 2.1 - 3.2 * amount**1.5, 0, 1) * (1 - 0.6 * amount)
    return to_image(lightest - (lightest - image) * touching + random.normal(0, GRAIN, image.shape))


def few_greys(image, levels=9):
    """Uses only the lightest `levels` of a module's 16 grey levels."""
    return to_image(255 - 17 * np.rint((255 - image) / 255 * (levels - 1)))
