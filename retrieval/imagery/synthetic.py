"""Draws made-up overhead scenes, for the demo and for tests. None of it is real imagery."""

from collections.abc import Callable, Iterator
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 384  # drawn larger than it is saved, so that it can be turned and cropped
SAVED_SIDE = 256
Colour = tuple[int, int, int]
GRASS, SOIL, CONCRETE, ASPHALT = (92, 112, 70), (150, 132, 104), (150, 148, 140), (78, 78, 80)
SHADOW, WHITE = (44, 46, 48), (226, 226, 220)


def scenes(count: int, *, seed: int = 0) -> Iterator[tuple[str, Image.Image]]:
    """Yields what each scene shows, and the scene."""
    dice = Random(seed)
    kinds = list(PAINTERS)
    for number in range(count):
        kind = kinds[number % len(kinds)]
        canvas = Image.new("RGB", (SIDE, SIDE))
        PAINTERS[kind](ImageDraw.Draw(canvas), dice)
        yield kind, _weather(canvas, dice)


def _weather(canvas: Image.Image, dice: Random) -> Image.Image:
    margin = (SIDE - SAVED_SIDE) // 2
    turned = canvas.rotate(dice.uniform(0, 360), Image.Resampling.BICUBIC)
    cropped = turned.crop((margin, margin, SIDE - margin, SIDE - margin)).filter(ImageFilter.GaussianBlur(0.6))

    noise = np.random.default_rng(dice.getrandbits(32))
    pixels = np.asarray(cropped, dtype=np.float32)
    for cells, strength in ((6, 6), (32, 4), (SAVED_SIDE, 4)):
        patches = Image.fromarray(noise.normal(0, strength, (cells, cells)).astype(np.float32))
        pixels = pixels + np.asarray(patches.resize(cropped.size, Image.Resampling.BICUBIC))[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _vary(colour: Colour, dice: Random, spread: int = 14) -> Colour:
    red, green, blue = colour
    light = dice.randint(-spread, spread)
    return red + light + dice.randint(-5, 5), green + light, blue + light + dice.randint(-5, 5)


def _ground(draw: ImageDraw.ImageDraw, colour: Colour, dice: Random) -> None:
    draw.rectangle((0, 0, SIDE, SIDE), _vary(colour, dice))


def _trees(draw: ImageDraw.ImageDraw, dice: Random, count: int) -> None:
    for _ in range(count):
        x, y, radius = dice.uniform(0, SIDE), dice.uniform(0, SIDE), dice.uniform(3, 7)
        draw.circle((x + 2, y + 2), radius, (26, 38, 28))
        draw.circle((x, y), radius, _vary((54, 84, 50), dice))


def _tanks(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    _ground(draw, dice.choice([SOIL, CONCRETE]), dice)
    step = dice.randint(58, 92)
    for left in range(0, SIDE, step):
        for top in range(0, SIDE, step):
            draw.rectangle((left, top, left + step, top + step), outline=(112, 108, 100), width=3)
            if dice.random() < 0.85:
                x, y, radius = left + step / 2, top + step / 2, step * dice.uniform(0.28, 0.37)
                for reach in range(8):
                    draw.circle((x + reach, y + reach * 0.7), radius, SHADOW)
                draw.circle((x, y), radius, _vary(WHITE, dice), outline=(168, 168, 164), width=2)
                draw.line((x, y, x - radius, y), (170, 170, 166), 2)


def _fields(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    left = 0
    while left < SIDE:
        width, top = dice.randint(35, 90), -dice.randint(0, 60)
        while top < SIDE:
            height = dice.randint(60, 150)
            crop = dice.choice([GRASS, SOIL, (66, 104, 62), (168, 158, 104), (116, 134, 76)])
            draw.rectangle((left, top, left + width, top + height), _vary(crop, dice), (170, 162, 136), 2)
            for row in range(left + 4, left + width - 2, 5):
                draw.line((row, top + 3, row, top + height - 3), _vary(crop, dice, 8))
            top += height
        left += width


def _forest(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    _ground(draw, (44, 62, 40), dice)
    _trees(draw, dice, dice.randint(2200, 3600))


def _river(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    _ground(draw, GRASS, dice)
    _trees(draw, dice, dice.randint(300, 1500))
    swing, bend, phase, width = dice.uniform(20, 55), dice.uniform(35, 70), dice.uniform(0, 6), dice.uniform(13, 26)
    for colour, radius in ((SOIL, width + 4), (_vary((58, 92, 108), dice), width)):
        for y in range(SIDE):
            draw.circle((SIDE / 2 + swing * float(np.sin(y / bend + phase)), y), radius, colour)


def _houses(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    _ground(draw, GRASS, dice)
    _trees(draw, dice, 350)
    for street in range(dice.randint(20, 60), SIDE, 96):
        draw.line((0, street, SIDE, street), ASPHALT, 13)
        for left in range(0, SIDE, 32):
            for top in (street - 36, street + 14):
                right, bottom = left + dice.randint(18, 25), top + dice.randint(16, 22)
                roof = dice.choice([(158, 92, 72), (128, 126, 128), (186, 176, 160)])
                draw.rectangle((left + 3, top + 3, right + 3, bottom + 3), SHADOW)
                draw.rectangle((left, top, right, bottom), _vary(roof, dice))
                draw.rectangle((left, top, right, (top + bottom) / 2), _vary(roof, dice, 30))


def _parking(draw: ImageDraw.ImageDraw, dice: Random) -> None:
    _ground(draw, ASPHALT, dice)
    fullness = dice.uniform(0.45, 0.9)
    for aisle in range(0, SIDE, 76):
        for top in (aisle, aisle + 26):
            for left in range(0, SIDE, 14):
                draw.line((left, top, left, top + 25), (190, 190, 186))
                if dice.random() < fullness:
                    paint = dice.choice([WHITE, WHITE, SHADOW, (160, 44, 40), (52, 78, 140), (164, 168, 172)])
                    draw.rounded_rectangle((left + 3, top + 2, left + 11, top + 22), 3, paint)
                    draw.rectangle((left + 4, top + 7, left + 10, top + 9), (30, 34, 40))


PAINTERS: dict[str, Callable[[ImageDraw.ImageDraw, Random], None]] = {
    "storage tanks": _tanks,
    "farmland": _fields,
    "forest": _forest,
    "a river": _river,
    "houses": _houses,
    "a parking lot": _parking,
}
