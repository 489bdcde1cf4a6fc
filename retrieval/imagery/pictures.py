"""Turns a file's bytes into the upright RGB picture that both the encoder and people see."""

import io
import warnings
from dataclasses import dataclass

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from retrieval.errors import InputError

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF")
MAX_PIXELS = 160_000_000
SIDEWAYS = {5, 6, 7, 8}  # EXIF orientations that swap width and height
TOO_MANY_PIXELS = f"The image has more than {MAX_PIXELS // 10**6} megapixels."

# Pillow's own guard only warns at its limit. `_check` refuses there, before any pixel is unpacked.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    width: int  # of the upright original: `image` may be smaller
    height: int


def decode(data: bytes, *, side: int) -> Picture:
    """`side` is the least that the caller needs: a large JPEG is unpacked at a fraction of its size."""
    if not data:
        raise InputError("The file is empty.")

    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            _check(image)
            width, height = image.size
            # Pillow already reports a TIFF's size as upright.
            if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS:
                width, height = height, width

            image.draft("RGB", (side, side))
            ImageOps.exif_transpose(image, in_place=True)
            return Picture(_flatten(image), width, height)
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError("Not a JPEG, PNG, WebP or plain 8-bit TIFF image.") from error
    except Image.DecompressionBombError as error:
        raise InputError(TOO_MANY_PIXELS) from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        raise InputError(f"The image is damaged: {error}.") from error


def as_jpeg(image: Image.Image, *, side: int) -> bytes:
    """The image for a browser: no larger than `side`, and with no EXIF that could turn it again."""
    shown = ImageOps.contain(image, (side, side), Image.Resampling.LANCZOS) if max(image.size) > side else image
    out = io.BytesIO()
    shown.save(out, "JPEG", quality=92, subsampling=0)
    return out.getvalue()


def _check(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise InputError(TOO_MANY_PIXELS)

    # Pillow would clip deep samples to white, or keep only their high byte, which is black for most sensors.
    bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (8,))
    if max(bits) > 8 or image.mode.startswith(("I", "F")):
        raise InputError("The image has more than 8 bits a sample. Save it as 8-bit RGB.")


def _flatten(image: Image.Image) -> Image.Image:
    """Transparent pixels are no-data, and show as black whatever colour hides in them."""
    if not image.has_transparency_data:
        return image.convert("RGB")

    black = Image.new("RGBA", image.size, "black")
    return Image.alpha_composite(black, image.convert("RGBA")).convert("RGB")
