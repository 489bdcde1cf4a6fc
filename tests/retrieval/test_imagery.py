import io
import os
import struct
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from retrieval.errors import InputError
from retrieval.imagery import files
from retrieval.imagery.archives import open_archive
from retrieval.imagery.pictures import as_jpeg, decode
from tests.samples import encoded, noise, write_images


def problems(path):
    return {entry.path: entry.problem for entry in open_archive(path).entries()}


def png_claiming(width, height, bits=8):
    data = bytearray(encoded(noise(0)))
    data[16:25] = struct.pack(">IIB", width, height, bits)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_an_image_is_turned_upright_once(format):
    image = Image.new("RGB", (60, 20))
    image.paste("white", (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6

    picture = decode(encoded(image, format, exif=exif), side=100)
    shown = Image.open(io.BytesIO(as_jpeg(picture.image, side=100)))

    assert (picture.width, picture.height) == shown.size == (20, 60)
    assert min(shown.getpixel((10, 5))) > 200
    assert not shown.getexif()


@pytest.mark.parametrize(("mode", "format"), [("L", "PNG"), ("P", "PNG"), ("1", "TIFF"), ("CMYK", "JPEG")])
def test_any_8_bit_mode_becomes_rgb(mode, format):
    picture = decode(encoded(Image.new("RGB", (8, 8), "white").convert(mode), format), side=8)
    assert picture.image.getpixel((4, 4)) == (255, 255, 255)


def test_a_tiffs_fourth_band_is_not_taken_for_transparency():
    picture = decode(encoded(Image.new("RGBA", (4, 4), (90, 100, 110, 40)), "TIFF"), side=4)
    assert picture.image.getpixel((0, 0)) == (90, 100, 110)


def test_a_very_thin_image_can_be_shown():
    assert Image.open(io.BytesIO(as_jpeg(Image.new("RGB", (5000, 1)), side=640))).size == (640, 1)


def test_colour_that_hides_under_transparency_is_not_seen():
    assert decode(encoded(Image.new("RGBA", (4, 4), (255, 0, 0, 0))), side=4).image.getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "Not a JPEG"),
        (encoded(noise(0), "GIF"), "Not a JPEG"),
        (encoded(noise(0, (64, 64)), "JPEG")[:1500], "damaged"),
        (png_claiming(13_000, 13_000), "megapixels"),
        (png_claiming(100_000, 100_000), "megapixels"),
        (encoded(Image.fromarray(np.full((4, 4), 3000, np.uint16)), "TIFF"), "more than 8 bits"),
        (encoded(Image.fromarray(np.full((4, 4), 3000, np.uint16)), "PNG"), "more than 8 bits"),
        (png_claiming(4, 4, bits=16), "more than 8 bits"),
    ],
    ids=["empty", "html", "gif", "cut", "large", "huge", "deep tiff", "deep png", "deep colour png"],
)
@pytest.mark.filterwarnings("ignore")
def test_a_file_that_would_be_misread_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data, side=256)


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF"]), st.integers(0, 400), st.binary(min_size=1, max_size=8))
@pytest.mark.filterwarnings("ignore")
def test_damage_gives_a_picture_or_a_refusal(format, offset, junk):
    data = encoded(noise(1), format)
    try:
        outcome = decode(data[:offset] + junk + data[offset + len(junk) :], side=24).image.mode
    except InputError:
        outcome = "refused"
    assert outcome in ("RGB", "refused")


def test_a_folder_lists_images_in_any_case_and_passes_over_the_rest(tmp_path):
    write_images(tmp_path, ["a.JPG", "田/b.Tiff", ".hidden/c.png", "._a.png", "d.gif"])
    (tmp_path / "notes.txt").write_text("not imagery")
    (tmp_path / "田/loop").symlink_to(tmp_path)

    found = problems(tmp_path)
    assert "GIF" in found.pop("d.gif")
    assert found == {"a.JPG": "", "田/b.Tiff": ""}


def test_odd_files_in_a_folder_are_listed_with_their_cause(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    (tmp_path / "dangling.png").symlink_to(tmp_path / "gone")
    (tmp_path / os.fsdecode(b"\xff.png")).write_bytes(b"")

    found = problems(tmp_path)
    assert "ordinary" in found["pipe.png"]
    assert "No such file" in found["dangling.png"]
    assert "UTF-8" in found["\\xff.png"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["田.png", "东北片区/玉米 01.png", "影像/a.png"])
def test_chinese_names_in_a_zip_that_does_not_say_its_encoding(name, encoding, tmp_path):
    raw = name.encode(encoding)
    placeholder = "x" * len(raw)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(placeholder, b"content")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(placeholder.encode(), raw))

    assert open_archive(tmp_path / "a.zip").read(name) == b"content"


def test_a_zip_cannot_name_a_place_outside_itself(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("../up.png", "/root.png", "windows\\fine.png", "__MACOSX/._fine.png"):
            archive.writestr(name, b"")

    refused = {name: bool(problem) for name, problem in problems(tmp_path / "a.zip").items()}
    assert refused == {"../up.png": True, "/root.png": True, "windows/fine.png": False}


def test_an_oversized_file_is_refused_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "big.png").write_bytes(bytes(2000))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "big.png", "big.png")

    for path in (tmp_path, tmp_path / "a.zip"):
        with pytest.raises(InputError, match="the limit"):
            open_archive(path).read("big.png")
