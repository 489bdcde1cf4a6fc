import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from retrieval.encoders import DEFAULT_MODEL, encoder, find_checkpoint, load_encoder
from retrieval.encoders.prompts import prompts_for
from retrieval.errors import InputError
from retrieval.imagery.pictures import decode
from retrieval.imagery.synthetic import scenes
from retrieval.scoring import pull_of_keys
from tests.installation import ROOT
from tests.tiny_models import TEXTS, sample_images


def least_cosine(these, those):
    return (these * those).sum(axis=-1).min()


@pytest.fixture(scope="module")
def default_encoder():
    return load_encoder(find_checkpoint(DEFAULT_MODEL))


@pytest.mark.parametrize("family", ["clip", "siglip", "siglip2"])
def test_both_backends_agree_with_stock_transformers(family, build_model, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "cache_folder", lambda purpose: tmp_path)
    checkpoint = find_checkpoint(str(build_model(family)))
    expected = np.load(checkpoint.folder / "expected.npz")

    ours = load_encoder(checkpoint)
    images = ours.encode_pixels([ours.pixels(image) for image in sample_images(family)])
    texts = np.stack([ours.encode_prompt(text) for text in TEXTS])

    assert images.shape[1] == checkpoint.dimensions
    assert least_cosine(images, expected["images"]) > 0.999
    assert least_cosine(texts, expected["texts"]) > 0.999
    assert least_cosine(expected["half_images"], expected["images"]) > 0.999
    assert least_cosine(expected["half_texts"], expected["texts"]) > 0.999
    patches = ours.encode_patches(ours.pixels(sample_images(family)[0]))
    assert patches.shape == (4, 4, checkpoint.dimensions)
    assert least_cosine(patches, expected["half_patches"]) > 0.999
    # The bar above means something only if different inputs fall short of it.
    assert images[0] @ images[1] < 0.999
    assert patches[0, 0] @ patches[3, 3] < 0.999
    assert texts[0] @ texts[1] < 0.999


def test_the_default_encoder_finds_synthetic_tanks_in_both_languages(default_encoder):
    kinds, images = zip(*scenes(6), strict=True)
    vectors = default_encoder.encode_pixels([default_encoder.pixels(image) for image in images])

    for text in ("Storage Tanks", "储油罐"):
        assert kinds[np.argmax(vectors @ default_encoder.encode_text(text))] == "storage tanks"


def test_the_default_encoder_gives_the_reference_vectors_of_real_images(default_encoder, real_data):
    for name in ("rsicd", "eurosat"):
        reference = np.load(real_data / name / "vectors.npz")
        files = [(real_data / name / "images" / file).read_bytes() for file in reference["files"][:6]]
        pixels = [default_encoder.pixels(decode(data, side=default_encoder.decode_side).image) for data in files]

        # Looser than against float32: the reference was itself made and stored at low precision.
        assert least_cosine(default_encoder.encode_pixels(pixels), reference["vectors"][:6]) > 0.998


def test_a_text_that_is_cut_says_so(default_encoder):
    assert default_encoder.cuts("tanks " * 70)
    assert not default_encoder.cuts("tanks " * 50)


def test_a_long_strip_is_cropped_without_swelling(build_model):
    clip = load_encoder(find_checkpoint(str(build_model("clip"))))
    assert clip.pixels(Image.new("RGB", (2_000_000, 1))).shape == (32, 32, 3)


@pytest.mark.parametrize(
    ("typed", "prompt"),
    [
        (" Storage  TANKS\n", "an aerial photo of storage tanks"),
        ("A satellite image of a river", "an aerial photo of a river"),
        ("a thermal image of a port", "an aerial photo of a thermal image of a port"),
        ("oil tanks near 大庆", "an aerial photo of oil tanks near 大庆"),
        ("田んぼの写真", "an aerial photo of 田んぼの写真"),
        ("储油罐", "航拍储油罐"),
        ("NDVI 低的农田", "航拍ndvi 低的农田"),
        ("一张机场的卫星图像。", "航拍机场"),
        ("機場衛星遙感影像", "航拍機場"),
        ("遥感图像中的 河流", "航拍河流"),
        ("航拍的港口", "航拍港口"),
        ("卫星发射场", "航拍卫星发射场"),
        ("无人机航拍图", "航拍无人机航拍图"),
    ],
)
def test_a_text_goes_into_the_prompt_once(typed, prompt):
    assert prompts_for(typed)[0].full == prompt


def test_a_copy_has_the_same_version_and_other_weights_do_not(tiny_model, tmp_path):
    copy, tuned = shutil.copytree(tiny_model, tmp_path / "copy"), shutil.copytree(tiny_model, tmp_path / "tuned")
    weights = bytearray((tuned / "model.safetensors").read_bytes())
    weights[-1] ^= 1
    (tuned / "model.safetensors").write_bytes(weights)

    versions = [find_checkpoint(str(folder)).version for folder in (tiny_model, copy, tuned)]
    assert versions[0] == versions[1] != versions[2]


@pytest.mark.parametrize(("family", "cause"), [("bert", "CLIP or SigLIP"), ("clip", "no safetensors")])
def test_another_kind_of_model_or_a_pickled_one_is_refused(family, cause, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    (tmp_path / "pytorch_model.bin").write_bytes(b"pickle")

    with pytest.raises(InputError, match=cause):
        find_checkpoint(str(tmp_path))


def test_openvino_is_told_not_to_report_usage(tmp_path):
    script = "import retrieval.encoders.quiet_openvino, openvino_telemetry as t; assert not t.Telemetry().consent"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())


def test_labels_carry_over_between_synonyms_and_not_between_different_things(default_encoder, real_data):
    sample = np.load(real_data / "rsicd/vectors.npz")["vectors"][:2000].astype(np.float32)
    keys = np.stack([default_encoder.encode_text(text) for text in ("oil tanks", "a stadium", "a pond")])

    pulls, _ = pull_of_keys(default_encoder.encode_text("storage tanks"), keys, sample)
    assert (pulls > 0).tolist() == [True, False, False]
