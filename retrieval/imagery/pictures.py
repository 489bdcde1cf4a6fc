"""Turns a file's bytes into the upright RGB picture that both the encoder and people see."""

import io
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from retrieval.errors import InputError
from retrieval.imagery.exif import place_taken, time_taken
from retrieval.wording import _

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF")
MAX_PIXELS = 160_000_000
SIDEWAYS = {5, 6, 7, 8}  # EXIF orientations that swap width and height
NOT_A_PLAIN_TIFF = _("The TIFF has more than four bands or 8 bits a sample, or is damaged. Save it as 8-bit RGB.")
MASK_SHARE = 0.9
TOO_MANY_PIXELS = _("The image has more than %(most)s megapixels.", most=MAX_PIXELS // 10**6)

# Pillow's own guard only warns at its limit. `_check` refuses there, before any pixel is unpacked.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    width: int  # of the upright original: `image` may be smaller
    height: int
    taken: datetime | None
    place: dict[str, Any] | None


@dataclass(frozen=True)
class Header:
    pixels: int
    is_turned: bool = False
    taken: datetime | None = None
    place: dict[str, Any] | None = None


def read_header(stream: IO[bytes]) -> Header:
    """Unpacks nothing. A damaged file has no pixels here, and `decode` names its cause."""
    try:
        with Image.open(stream, formats=FORMATS) as image:
            # Pillow would unpack a PNG to look for EXIF behind its pixels.
            exif = Image.Exif() if image.format == "PNG" else image.getexif()
            is_turned = exif.get(ExifTags.Base.Orientation, 1) > 1
            return Header(image.width * image.height, is_turned, time_taken(exif), place_taken(exif))
    except Image.DecompressionBombError:
        return Header(2 * MAX_PIXELS)
    except Exception:
        return Header(0)


def decode(data: bytes, *, side: int) -> Picture:
    """`side` is the least that the caller needs: a large JPEG is unpacked at a fraction of its size."""
    if not data:
        raise InputError(_("The file is empty."))

    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            _check(image)
            width, height = image.size
            # Pillow already reports a TIFF's size as upright.
            if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS:
                width, height = height, width

            taken, place = time_taken(image.getexif()), place_taken(image.getexif())
            image.draft("RGB", (side, side))
            ImageOps.exif_transpose(image, in_place=True)
            return Picture(_flatten(image), width, height, taken, place)
    except InputError:
        raise
    except UnidentifiedImageError as error:
        is_tiff = data.startswith((b"II", b"MM"))
        raise InputError(NOT_A_PLAIN_TIFF if is_tiff else _("Not a JPEG, PNG, WebP or TIFF image.")) from error
    except Image.DecompressionBombError as error:
        raise InputError(TOO_MANY_PIXELS) from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        raise InputError(_("The image is damaged: %(cause)s.", cause=error)) from error


def as_jpeg(image: Image.Image, *, side: int) -> bytes:
    """The image for a browser: no larger than `side`, and with no EXIF that could turn it again."""
    out = io.BytesIO()
    shrunk(image, side).save(out, "JPEG", quality=92, subsampling=0)
    return out.getvalue()


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """A copy of at most `side` across. Pillow's own thumbnail of a thin strip has no pixels."""
    scale = min(1, side / max(image.size))
    width, height = (max(1, round(scale * edge)) for edge in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def _check(image: ImageFile.ImageFile) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise InputError(TOO_MANY_PIXELS)

    # Pillow would clip deep samples to white, or keep only their high byte, which is black for most sensors.
    bits = getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (8,))
    is_deep_png = image.format == "PNG" and ";16" in str(image.tile[0].args)
    if max(bits) > 8 or is_deep_png or image.mode.startswith(("I", "F")):
        raise InputError(_("The image has more than 8 bits a sample. Save it as 8-bit RGB."))


def _flatten(image: Image.Image) -> Image.Image:
    """Transparent pixels are no-data, and show as black whatever colour hides in them."""
    if not image.has_transparency_data or _alpha_is_a_band(image):
        return image.convert("RGB")

    black = Image.new("RGBA", image.size, "black")
    return Image.alpha_composite(black, image.convert("RGBA")).convert("RGB")


def _alpha_is_a_band(image: Image.Image) -> bool:
    """Or was never filled in: nobody saves a TIFF to hide all of it."""
    if image.format != "TIFF" or image.mode != "RGBA":
        return False

    alpha = image.getchannel("A")
    return not (alpha.getbbox() and is_mask(alpha.histogram()))


def is_mask(histogram: Iterable[int]) -> bool:
    """Some TIFFs call their near-infrared band alpha. A true mask is nearly all at its lowest or highest level."""
    counts = list(histogram)
    return counts[0] + counts[-1] >= MASK_SHARE * sum(counts)
