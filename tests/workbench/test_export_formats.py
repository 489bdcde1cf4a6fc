"""Each format is loaded with the library that its users would load it with."""

import csv
import io
import json

import geopandas
import numpy as np
import pandas
import pytest
import rasterio
from PIL import Image

from labeling.formats import FORMATS
from tests.samples import terrain, write_pairs, write_raster
from tests.workbench.conftest import ingest, rows_in, run_jobs
from workbench.catalog.models import Cutting

ODD = '=储油罐 🛢 "round",\nnew'
SPLITS = ("train", "validation", "test")


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda *names, **more: datasets.load_dataset(*map(str, names), cache_dir=str(tmp_path / "cache"), **more)


@pytest.fixture
def chips(project, admin, annotator, tmp_path):
    """A scene of 144 chips in five bands. By name, whether each of 100 is a match."""
    write_raster(tmp_path / "scenes/north.tif", terrain(5, 384, 384), nodata=0)
    Cutting.objects.create(project=project, size=32)
    ingest(project, tmp_path / "scenes")
    query = admin.new_query(ODD)
    annotator.vote(query, annotator.claim(query, 100), lambda name: "yes" if name.count("2") else "no")
    return {name: match for name, (match, _) in admin.labels(query).items()}


@pytest.fixture
def pairs(project, admin, annotator, tmp_path):
    """By name, the texts of each of 24 pairs."""
    captions = write_pairs(tmp_path / "pairs", 24)
    ingest(project, tmp_path / "pairs")
    admin.bring("a.csv", "\n".join(["file,caption", *map(",".join, captions.items())]))
    query = admin.new_query("houses built since 2020")
    admin.bring("b.csv", "file,label\n0.png,yes\n3.png,no", query="houses built since 2020")
    assert len(admin.labels(query)) == 2
    return {name: [text, *["houses built"] * (name == "0.png")] for name, text in captions.items()}


def samples_in(*shards):
    import webdataset

    return list(webdataset.WebDataset(list(map(str, shards)), shardshuffle=False).decode("pil"))


def test_tables_and_layers_have_a_row_for_each_chip_at_its_place(chips, admin, tmp_path):
    heading, expected = " ".join(ODD.split()), {name: "yes" if match else "no" for name, match in chips.items()}
    readers = {"parquet": geopandas.read_parquet, "geojson": geopandas.read_file, "geopackage": geopandas.read_file}
    for format, read in readers.items():
        [file] = set(admin.export(tmp_path / format, format=format).glob("labels.*")) - {
            tmp_path / format / "labels.jsonl"
        }
        table = read(file)
        assert dict(zip(table["name"], table[heading], strict=True)) == expected
        assert set(table[f"{heading}_source"]) == {"annotator"}
        corners = table.to_crs(32632).bounds
        assert list(corners["minx"]) == pytest.approx(list(500_000 + 10 * table["x"]), abs=0.1)

    data = (admin.export(tmp_path / "csv", purpose="spreadsheet") / "labels.csv").read_bytes()
    rows = list(csv.DictReader(io.StringIO(data.decode().removeprefix("\ufeff"), newline="")))
    assert data.startswith(b"\xef\xbb\xbf") and {row["name"]: row[f"'{heading}"] for row in rows} == expected
    assert float(rows[0]["longitude"]) == pytest.approx(9, abs=0.1)


def test_training_formats_have_every_match_and_its_image(chips, admin, tmp_path, load_dataset):
    from pycocotools.coco import COCO

    matches = {name for name, match in chips.items() if match}
    folder = admin.export(tmp_path / "imagefolder", purpose="classifier")
    splits = load_dataset(folder)
    assert len(splits) > 1 and splits["train"].features["label"].names == ["no", "yes"]
    assert {row["name"]: bool(row["label"]) for split in splits.values() for row in split} == chips
    assert load_dataset("imagefolder", data_dir=folder)["train"][0]["image"].size == (32, 32)

    folder = admin.export(tmp_path / "webdataset", purpose="image_text")
    samples = samples_in(*folder.glob("*/*.tar"))
    assert {sample["json"]["name"] for sample in samples} == matches
    assert {(" ".join(sample["txt"].split()), sample["jpg"].size) for sample in samples} == {
        (" ".join(ODD.split()), (32, 32))
    }
    assert sum(sum(json.loads(file.read_text()).values()) for file in folder.glob("*/sizes.json")) == len(matches)

    folder = admin.export(tmp_path / "open_clip", format="open_clip")
    table = pandas.concat(pandas.read_csv(file, sep="\t") for file in folder.glob("*.csv"))
    assert len(table) == len(matches) and set(table["title"]) == {f" {' '.join(ODD.split())}"}
    assert Image.open(folder / table["filepath"].iloc[0]).size == (32, 32)

    folder, found = admin.export(tmp_path / "coco", format="coco", rejected=True), {}
    for split in splits:
        coco = COCO(folder / f"annotations/captions_{split}.json")
        for image in coco.imgs.values():
            assert Image.open(folder / split / image["file_name"]).size == (image["width"], image["height"])
            found[image["name"]] = len(coco.getAnnIds(image["id"])), len(image["negatives"])
    assert found == {name: (match, not match) for name, match in chips.items()}

    folder = admin.export(tmp_path / "captions", format="captions")
    images = json.loads((folder / "captions.json").read_text(encoding="ascii"))["images"]
    assert {image["name"] for image in images} == matches and (folder / "images" / images[0]["filename"]).exists()
    assert images[0]["sentences"][0]["tokens"] == ["储", "油", "罐", "round", "new"]


def test_a_chip_keeps_its_bands_their_depth_and_its_place_and_comes_with_its_vector(chips, admin, tmp_path):
    folder = admin.export(tmp_path / "out", format="parquet", images="chips", vectors=True)
    row = pandas.read_parquet(folder / "labels.parquet").iloc[-1]
    with rasterio.open(folder / row["image"]) as chip:
        assert (chip.read() == terrain(5, 384, 384)[:, row.y : row.y + 32, row.x : row.x + 32]).all()
        assert (chip.dtypes[0], chip.nodata, chip.crs) == ("uint16", 0, "EPSG:32632")
        assert chip.xy(0, 0, offset="ul") == (500_000 + 10 * row.x, 5_000_000 - 10 * row.y)

    vectors = pandas.read_parquet(folder / "vectors.parquet")
    assert set(vectors["name"]) == set(chips)
    assert np.linalg.norm(np.stack(vectors["vector"]), axis=1) == pytest.approx(1, abs=0.01)
    assert "not a file of its own" in refusal(admin, format="coco", images="reference")


def refusal(admin, **choices):
    started = admin.call("projects/survey/exports/", **choices)
    run_jobs()
    return admin.read(f"exports/{started['id']}/")["job"]["error"]


def test_pairs_keep_their_order_and_their_texts_lose_the_dates(pairs, admin, tmp_path, load_dataset):
    def is_red(image):
        return np.asarray(image)[:16, :16, 0].mean() > 150

    folder = admin.export(tmp_path / "change", format="change_parquet", rejected=True)
    table = pandas.concat(map(pandas.read_parquet, folder.glob("*.parquet"))).set_index("name")
    kept = {row["name"] for row in rows_in(folder / "captions.jsonl")}
    assert {name: list(texts) for name, texts in table["captions"].items()} == {name: pairs[name] for name in kept}
    assert len(kept) == 24 and list(table.loc["3.png", "negatives"]) == ["houses built"]
    assert list(table.loc[["0.png", "3.png"], "durable_change"]) == [True, False]

    first = table.loc["0.png"]
    [sample] = [one for one in samples_in(folder / first["image_shard"]) if one["__key__"] == first["sample_key"]]
    assert is_red(sample["after.jpg"]) and not is_red(sample["before.jpg"])

    folder = admin.export(tmp_path / "levir", purpose="image_text")
    images = {image["name"]: image for image in json.loads((folder / "captions.json").read_text())["images"]}
    assert {name: [one["raw"] for one in image["sentences"]] for name, image in images.items()} == pairs
    assert (images["0.png"]["changeflag"], images["3.png"]["changeflag"]) == (1, 0)
    assert is_red(Image.open(folder / "images" / images["0.png"]["filepath"] / "B" / images["0.png"]["filename"]))

    rows = load_dataset(admin.export(tmp_path / "folder", format="imagefolder", splits="none"))["train"]
    assert [(is_red(row["before"]), is_red(row["after"])) for row in rows if row["label"]] == [(False, True)]


def test_the_same_snapshot_gives_the_same_bytes_in_every_format(pairs, admin, tmp_path):
    for format in FORMATS:
        for turn in (1, 2):
            admin.export(tmp_path / f"{format}{turn}", format=format, votes=True, vectors=True)

    hashes = [export["sha256"] for export in admin.read("projects/survey/exports/")["results"]]
    assert hashes[::2] == hashes[1::2] and len(set(hashes)) == len(FORMATS)
