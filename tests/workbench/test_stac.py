import io
import json
import shutil
from unittest import mock

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from retrieval.errors import InputError
from retrieval.imagery.tiling import Window
from tests.file_server import serving
from tests.product_samples import LOSSLESS, stac_catalog, stac_item, write_json
from tests.samples import noise, terrain, write_raster
from tests.workbench.conftest import ingest, run_jobs
from tests.workbench.test_rasters import live
from workbench.catalog.addresses import allow
from workbench.catalog.archives import skipped_files
from workbench.catalog.images import picture_of, raster_of
from workbench.catalog.models import Cutting, VectorSet


def causes(project):
    return {file.path: file.problem for file in skipped_files(project)}


def upload(actor, *paths):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]
    reply = actor.post("/api/v1/projects/survey/uploads/", {"files": files})
    run_jobs()
    return reply.json()


@pytest.fixture
def catalog(tmp_path):
    """A scene of band files with a cloud mask, a visual one, a photo, and a link that leads nowhere."""
    root, assets = tmp_path / "catalog", {"thumbnail": "preview.png", "cloud": "mask.tif"}
    for seed, band in enumerate(["red", "green", "blue", "nir"]):
        values = terrain(1, 32, 64, seed)
        values[0, 0, 0] = 7
        write_raster(root / f"june/{seed}.tif", values)
        scaling = [{"scale": 0.0001, "offset": -0.1, "nodata": 7}]
        assets[f"band{seed}"] = {"href": f"./{seed}.tif", "eo:bands": [{"common_name": band}], "raster:bands": scaling}
    write_raster(root / "june/mask.tif", np.array([[[0, 1]]], np.uint8), pixel=320)
    write_raster(root / "july.tif", terrain(3, 16, 16).astype(np.uint8))
    for seed, name in enumerate(["june/preview.png", "photo.png"]):
        noise(seed).save(root / name)

    facts = {"platform": "pig\0eon", "eo:cloud_cover": 50, "instruments": ["a", "b"], "gsd": float("nan"), "x": {}}
    write_json(root / "june/item.json", stac_item("june-1", assets, **facts))
    items = [stac_item("july-1", {"visual": "july.tif"}), stac_item("photo-1", {"image": "photo.png"}), {"id": "odd"}]
    write_json(root / "more.json", {"type": "FeatureCollection", "features": items})
    write_json(root / "june/collection.json", stac_catalog(item=["item.json"], child=["../catalog.json"]))
    return write_json(
        root / "catalog.json", stac_catalog(child=["june/collection.json"], item=["more.json", "no.json"])
    )


@pytest.fixture
def server(tmp_path):
    write_raster(tmp_path / "served/open/a.tif", terrain(3, 16, 16))
    write_raster(tmp_path / "served/closed/a.tif", terrain(3, 16, 16, seed=1))
    with serving(tmp_path / "served") as started:
        yield started


@pytest.mark.parametrize("form", ["file", "folder", "zip", "file, then folder"])
def test_a_catalog_gives_dated_scenes_however_it_comes(form, project, catalog, admin, tmp_path):
    Cutting.objects.create(project=project, size=32)
    if form == "zip":
        upload(admin, tmp_path / shutil.make_archive(tmp_path / "packed", "zip", catalog.parent))
    for path in [catalog] * ("file" in form) + [catalog.parent] * ("folder" in form):
        call_command("ingest", "survey", str(path))

    rows, raster = live(admin), raster_of(project.items.get(name="june-1#0,0"))
    red = raster.read(Window(0, 0, 2, 1), ["RED"])[0, 0]
    assert sorted(rows) == ["july.tif", "june-1#0,0", "photo.png"]
    assert {row["taken"] for row in rows.values()} == {"2024-07-15T02:30:00Z"}
    assert rows["june-1#0,0"]["properties"] == {"platform": "pigeon", "eo:cloud_cover": 50, "instruments": "a, b"}
    assert rows["photo.png"]["footprint"]["coordinates"][0][0] == [9, 45]
    assert red.tolist() == [None, pytest.approx(terrain(1, 32, 64)[0, 0, 1] / 10_000 - 0.1, abs=1e-6)]
    assert sorted(causes(project)) == ["no.json", "odd"]
    assert {admin.get(row["image"]).status_code for row in rows.values()} == {200}
    call_command("verify")


def test_an_item_that_comes_after_its_image_dates_the_same_item(project, admin, tmp_path):
    upload(admin, write_raster(tmp_path / "a.tif", terrain(3, 16, 16)))
    before, revision = live(admin)["a.tif"], VectorSet.objects.get().vacancy_revision
    assert upload(admin, write_json(tmp_path / "notes.json", {"a": 1})) == {"jobs": []}

    upload(admin, write_json(tmp_path / "a.json", stac_item("a", {"data": "D:\\scenes\\a.tif"}, platform="kite")))
    after = live(admin)["a.tif"]
    assert (after["id"], after["properties"], after["taken"][:10]) == (before["id"], {"platform": "kite"}, "2024-07-15")
    assert VectorSet.objects.get().vacancy_revision > revision


@pytest.mark.parametrize("packed", [False, True])
def test_an_upload_reaches_no_other_path_though_the_owners_own_file_may(packed, project, admin, tmp_path):
    secret = write_raster(tmp_path / "secret.tif", terrain(3, 16, 16))
    described = write_json(tmp_path / "secret.json", stac_item("secret", {"data": "secret.tif"}))
    hrefs = [
        str(secret),
        secret.as_uri(),
        "../" * 4 + "secret.tif",
        "..%2F" * 4 + "secret.tif",
        "..\\" * 4 + "secret.tif",
    ]
    items = [stac_item(f"try-{number}", {"data": href}) for number, href in enumerate(hrefs)]
    files = [
        write_json(tmp_path / "sent/items.json", {"type": "FeatureCollection", "features": items}),
        write_json(tmp_path / "sent/catalog.json", stac_catalog(item=[str(described)])),
    ]

    upload(admin, *([tmp_path / shutil.make_archive(tmp_path / "sent", "zip", files[0].parent)] if packed else files))
    assert not project.items.exists() and len(causes(project)) == 6

    ingest(project, files[1])
    assert list(live(admin)) == ["secret"]


def test_nothing_is_fetched_until_the_owner_allows_it_and_only_from_there(project, server, owner, admin, tmp_path):
    with serving(server.folder) as other:
        server.redirects = {"/open/moved.tif": "/open/a.tif", "/open/away.tif": f"{other.address}/open/a.tif"}
        hrefs = ["open/moved.tif", "open/away.tif", "closed/a.tif", "open/../closed/a.tif", "open/gone.tif"]
        for number, href in enumerate(hrefs):
            write_json(server.folder / f"open/{number}.json", stac_item(href, {"data": f"{server.address}/{href}"}))
        write_json(server.folder / "open/5.json", stac_item("local", {"data": (server.folder / "open/a.tif").as_uri()}))
        write_json(server.folder / "open/all.json", stac_catalog(item=[f"{number}.json" for number in range(6)]))
        sent = write_json(tmp_path / "catalog.json", stac_catalog(child=[f"{server.address}/open/all.json"]))

        upload(admin, sent)
        assert not server.asked and "owner has allowed" in causes(project)[f"{server.address}/open/all.json"]

        assert admin.try_post("addresses/", prefix=server.address).status_code == 403
        address = owner.call("addresses/", prefix=f"{server.address}/open")
        upload(admin, sent)
        assert list(live(admin)) == ["open/moved.tif"]
        assert not other.asked and all(path.startswith("/open/") for path in server.asked)

    expected = {hrefs[1]: "elsewhere", hrefs[2]: "allowed", hrefs[3]: "..", hrefs[4]: "404", "local": "http"}
    assert {name: word for name, word in expected.items() if word in causes(project)[name]} == expected

    image = live(admin)["open/moved.tif"]["image"]
    assert admin.get(image).status_code == 200
    owner.delete(f"/api/v1/addresses/{address['id']}/")
    assert admin.get(image).status_code == 410


@pytest.mark.parametrize(("name", "has_ranges"), [("big.tif", True), ("big.tif", False), ("big.jp2", True)])
def test_a_remote_scene_shows_what_the_local_one_does(name, has_ranges, project, server, tmp_path):
    values = np.random.default_rng(0).integers(0, 256, (3, 512, 512), dtype=np.uint8)
    layout = {"tiled": True, "interleave": "pixel"} if name == "big.tif" else LOSSLESS
    size = write_raster(server.folder / name, values, **layout).stat().st_size
    server.has_ranges = has_ranges
    allow(prefix=server.address)

    with mock.patch.multiple("retrieval.imagery.remote", WHOLE_UP_TO=2**16, LEAST_RANGE=2**12):
        ingest(project, write_json(tmp_path / "a.json", stac_item("a", {"data": f"{server.address}/{name}?sig=1"})))
        server.sent.clear()
        picture = picture_of(project.items.get(name="a#256,256"))

    assert np.array_equal(picture, np.moveaxis(values[:, 256:, 256:], 0, -1))
    assert (sum(server.sent) < size / 3) == (has_ranges and name == "big.tif")


def test_a_server_that_stops_answering_is_named_as_the_cause(project, server, tmp_path, monkeypatch):
    monkeypatch.setattr("retrieval.imagery.remote.WHOLE_UP_TO", 2**19)
    path = write_raster(server.folder / "big.tif", terrain(3, 512, 512), tiled=True)
    allow(prefix=server.address)
    ingest(project, write_json(tmp_path / "a.json", stac_item("a", {"data": f"{server.address}/big.tif"})))

    raster = raster_of(project.items.first())
    path.unlink()
    with pytest.raises(InputError, match="stopped answering"):
        raster.read(Window(256, 256, 8, 8), ["1"])


def test_damaged_stac_files_are_listed_with_their_cause(project, tmp_path):
    whole = stac_item("a", {"data": "a.tif"})
    write_raster(tmp_path / "in/a.tif", terrain(3, 16, 16))
    (tmp_path / "in/cut.json").write_text(json.dumps(whole)[:80])
    (tmp_path / "in/deep.json").write_text('{"stac_version": ' + "[" * 100_000)
    write_json(tmp_path / "in/list.json", ["stac_version"])
    changes = [
        {"assets": []},
        {"properties": {}},
        {"properties": {"datetime": "July"}},
        {"geometry": 3},
        {"assets": {}},
        {"assets": {"data": {"href": "a.tif", "raster:bands": [{"scale": "n/a"}]}}},
    ]
    for number, change in enumerate(changes):
        write_json(tmp_path / f"in/{number}.json", {**whole, "id": f"\ud800{number}", **change})

    assert ingest(project, tmp_path / "in").state == "done"
    assert sorted(causes(project)) == [*"012345", "cut.json", "deep.json", "list.json"]
    assert project.items.get().name == "a.tif"


def test_an_address_in_place_of_a_path_is_refused_and_not_asked(owner, server):
    reply = owner.try_post("projects/survey/ingest/", path=f"{server.address}/catalog.json")
    assert "Save its STAC file" in reply.json()["detail"] and not server.asked


def test_the_allow_command_adds_lists_and_removes(project):
    def run(*arguments):
        call_command("allow", *arguments, stdout=(out := io.StringIO()))
        return out.getvalue().strip()

    assert run("https://Data.test/open") == run() == "https://data.test/open/"
    assert run("https://data.test/open/", "--remove") == "No address is allowed."


def test_real_items_are_read_when_their_assets_are_there(project, real_data, admin, tmp_path):
    ingest(project, real_data / "stac")
    assert sorted("no file" in cause for cause in causes(project).values()) == [False, False, True]

    start = "T46RER_20210908T042701"
    bands = [write_raster(tmp_path / f"{start}_B0{n}.jp2", terrain(1, 32, 32, n), **LOSSLESS) for n in (2, 3, 4, 8)]
    upload(admin, real_data / "stac/example-sentinel2.json", *bands)

    ((name, row),) = live(admin).items()
    assert "S2A_MSIL1C_20210908" in name and row["properties"]["eo:cloud_cover"] == 88.2972
    assert set(project.sensors.get().bands) == {"RED", "GREEN", "BLUE", "NIR"}
    assert max(project.sensors.get().colours.high) < 1
