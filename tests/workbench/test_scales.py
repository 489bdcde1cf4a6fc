import numpy as np
import pytest
from django.core.management import call_command
from PIL import Image

from retrieval.encoders import Encoder
from retrieval.scales import WINDOWS
from retrieval.scoring import standing
from tests.samples import noise, terrain, write_images, write_raster
from tests.workbench.conftest import ingest, run_jobs
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.jobs.models import State
from workbench.jobs.tasks import advance
from workbench.projects.projects import create_project
from workbench.scales import blocks, encoding
from workbench.scales.lookup import scales_of
from workbench.scales.models import Block, ScaleSet
from workbench.scales.switching import job_of, set_scales
from workbench.scales.verifying import faults

pytestmark = pytest.mark.storage

ROUTE = "projects/survey/scales/"


@pytest.fixture
def photos(project, tmp_path):
    folder = write_images(tmp_path / "photos", [f"{number}.png" for number in range(7)])
    ingest(project, folder)
    return folder


@pytest.fixture
def encoded(photos, monkeypatch):
    """Each image that the encoder is given from now on."""
    seen, encode = [], Encoder.encode_pixels
    monkeypatch.setattr(Encoder, "encode_pixels", lambda self, pixels: seen.extend(pixels) or encode(self, pixels))
    return seen


def switch(project, *on):
    set_scales(project=project, on=on)
    run_jobs()
    return job_of(project)


def vector_set(project):
    return VectorSet.objects.get(project=project)


def test_an_admin_is_told_the_cost_and_then_gets_what_was_told(project, photos, admin):
    windows, context = admin.read(ROUTE)["scales"]
    assert (windows["on"], windows["vectors"], context["chips"]) == (False, 63, 0)
    assert windows["seconds"] > 0
    assert scales_of(vector_set(project)) is None

    assert admin.put(f"/api/v1/{ROUTE}", {"on": ["windows"]}, "application/json").status_code == 202
    run_jobs()
    now = admin.read(ROUTE)
    assert (now["job"]["state"], now["job"]["done"], now["scales"][0]["chips_left"]) == ("done", 63, 0)
    assert 0 <= windows["disk_bytes"] - ScaleSet.objects.get().file.path.stat().st_size < 1000
    assert not list(faults(project))


@pytest.mark.parametrize("body", [{}, {"on": "windows"}, {"on": ["tiles"]}, {"on": [None]}, ["windows"]])
def test_an_unknown_scale_is_refused(body, admin):
    assert admin.put(f"/api/v1/{ROUTE}", body, "application/json").status_code == 400
    assert not ScaleSet.objects.exists()


def test_a_part_of_an_image_finds_it_and_is_outlined(project, photos):
    pasted = noise(99)
    pasted.paste(Image.new("RGB", (12, 12), "red"), (12, 6))
    pasted.save(photos / "pasted.png")
    ingest(project, photos)
    switch(project, "windows")

    stored = vector_set(project)
    encoder, wholes = encoder_of(stored), stored.file.rows(stored.count).astype(np.float32)
    probe = encoder.encode_pixels([encoder.pixels(Image.new("RGB", (12, 12), "red"))])[0]
    rows = scales_of(stored).nearest(probe, 1)
    assert stored.vectors.get(row=rows[0]).chip.items.get().name == "pasted.png"

    _, boxes = scales_of(stored).best(rows, probe, standing(wholes, probe, wholes).min(keepdims=True))
    assert boxes.tolist() == [[0.5, 0.25, 0.5, 0.5]]


def test_nothing_is_encoded_twice(project, photos, encoded):
    switch(project, "windows")
    switch(project)
    assert scales_of(vector_set(project)) is None
    switch(project, "windows")

    other = create_project(name="other")
    ingest(other, photos)
    switch(other, "windows")
    assert (len(encoded), Block.objects.count()) == (63, 14)


def test_a_job_that_dies_between_file_and_rows_goes_on(project, photos, monkeypatch):
    monkeypatch.setattr(encoding, "STEP_SECONDS", 0)
    monkeypatch.setattr(Encoder, "batch_size", 16)
    job = set_scales(project=project, on=["windows"])
    advance(job.id, job.kind)
    early = len(scales_of(vector_set(project)).nearest(np.ones(32), 7))

    with monkeypatch.context() as broken:
        broken.setattr(blocks, "checksum", None)
        advance(job.id, job.kind)
    assert (early, job_of(project).state) == (2, State.FAILED)

    assert switch(project, "windows").state == State.DONE
    assert sorted(scales_of(vector_set(project)).nearest(np.ones(32), 9)) == list(range(7))
    assert not list(faults(project))


def test_a_changed_file_is_named_and_holds_up_no_other(project, photos):
    original = (photos / "3.png").read_bytes()
    noise(50).save(photos / "3.png")
    assert "3.png: The file has changed" in switch(project, "windows").error
    assert Block.objects.count() == 6

    (photos / "3.png").write_bytes(original)
    assert (switch(project, "windows").state, Block.objects.count()) == (State.DONE, 7)


def test_context_is_for_chips_of_larger_scenes_and_no_data_is_not_encoded(project, photos, tmp_path, encoded):
    values = terrain(3, 256, 512)
    values[:, :, :128] = 0
    ingest(project, write_raster(tmp_path / "scenes/one.tif", values, nodata=0).parent)

    encoded.clear()
    switch(project, "context")
    assert len(encoded) == 2
    switch(project, "context", "windows")
    assert len(encoded) == 2 + 9 * len(WINDOWS.boxes) - 3


def test_verify_finds_a_damaged_block(project, photos):
    switch(project, "windows")
    ScaleSet.objects.get().file.write(4, np.ones((1, 9 * 32)))
    assert [fault[:7] for fault in faults(project)] == ["Block 4"]


def test_the_command_tells_the_cost_and_encodes_only_when_asked(project, photos, capsys):
    call_command("scales", "survey")
    assert "windows: off, 0 of 7 chips. Left: 63 vectors" in capsys.readouterr().out

    call_command("scales", "survey", "--on", "windows")
    assert "windows: on, 7 of 7 chips." in capsys.readouterr().out
    call_command("scales", "survey", "--off", "windows")
    assert "windows: off, 7 of 7 chips." in capsys.readouterr().out


def test_later_imagery_gets_its_scales_from_a_worker_or_the_command(project, photos, encoded):
    switch(project, "windows")
    ingest(project, write_images(photos, ["late.png"], first_seed=20))
    assert Block.objects.count() == 8

    call_command("ingest", "survey", write_images(photos, ["later.png"], first_seed=30))
    assert (Block.objects.count(), len(encoded)) == (9, 2 + 9 * 9)
