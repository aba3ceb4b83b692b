"""Things that are no finger, and touches that went wrong, beyond those that a simulated module shows."""

import numpy as np
from PIL import Image, ImageFilter

from host.lab.simulation.fingers import HEIGHT, WIDTH, clouds, to_image
from host.lab.simulation.spoilers import GRAIN, PAPER, blank, droplets, sun

FOG = 170.0  # its grey level
PRESS_RADIUS_PX, STUCK_RADIUS_PX = 90, 40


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


def fogged(image, seed):
    """Condensation: it softens the ridges, and in patches leaves a fifth of their contrast."""
    random = np.random.default_rng(seed)
    mist = np.clip(0.6 + 0.15 * clouds(random, image.shape, 60), 0, 0.8)
    softened = np.array(Image.fromarray(image).filter(ImageFilter.GaussianBlur(1.2)))
    return to_image(softened + (FOG - softened) * mist + random.normal(0, GRAIN, image.shape))


def with_residue(image, earlier, strength=0.25):
    """The grease of an `earlier` touch shows on the bare glass, with this share of the finger's contrast."""
    (ink, glass), (earlier_ink, earlier_glass) = (np.percentile(each, (3, 97)) for each in (image, earlier))
    grease = np.clip((earlier_glass - earlier) / (earlier_glass - earlier_ink), 0, 1)
    is_bare = np.array(Image.fromarray(image).filter(ImageFilter.MinFilter(9))) > 0.8 * glass
    return to_image(image - strength * (glass - ink) * grease * is_bare)


def pressed_hard(image):
    """Towards the middle the ridges spread, until the valleys are nearly as black."""
    force = np.exp(-((abs(_from_middle(image)) / PRESS_RADIUS_PX) ** 2))
    spread = np.array(Image.fromarray(image).filter(ImageFilter.MinFilter(3)))
    greys = image + (spread - image.astype(float)) * force
    return to_image(greys - 0.6 * force * (greys - np.percentile(image, 2)))


def twisted(image, degrees):
    """The middle of the pad sticks to the glass while the finger turns round it."""
    place = _from_middle(image)
    slip = np.clip((abs(place) - STUCK_RADIUS_PX) / PRESS_RADIUS_PX, 0, 1)
    source = place * np.exp(1j * np.radians(degrees) * slip) - place[0, 0]
    rows, columns = np.rint(source.imag).astype(int), np.rint(source.real).astype(int)
    return np.asarray(image[rows.clip(0, len(image) - 1), columns.clip(0, image.shape[1] - 1)])


def _from_middle(image):
    y, x = (np.arange(length) - length / 2 for length in image.shape)
    return np.asarray(x + 1j * y[:, None])
