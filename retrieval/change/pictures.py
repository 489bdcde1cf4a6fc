"""A pair as one picture."""

from PIL import Image, ImageDraw

LEAST_SIDE = 256  # so that the dates can be read
GAP, LETTERS = 1 / 64, 1 / 16  # shares of a side


def side_by_side(before: Image.Image, after: Image.Image, dates: tuple[str, str]) -> Image.Image:
    """The earlier on the left, at the later one's size. A date may be empty."""
    zoom = max(1, LEAST_SIDE // max(after.size))
    width, height = zoom * after.width, zoom * after.height
    gap, letters = max(2, round(GAP * width)), max(8, round(LETTERS * max(width, height)))

    both = Image.new("RGB", (2 * width + gap, height), "white")
    for image, left, date in zip((before, after), (0, width + gap), dates, strict=True):
        both.paste(image.resize((width, height)), (left, 0))
        corner = left + width - letters // 4, height - letters // 4
        style = {"anchor": "rd", "font_size": letters, "stroke_width": letters // 8, "stroke_fill": "black"}
        ImageDraw.Draw(both).text(corner, date, "white", **style)  # type: ignore[arg-type]
    return both
