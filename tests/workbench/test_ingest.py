import io
import shutil
import zipfile
from datetime import timedelta
from unittest.mock import Mock

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from PIL import Image

from retrieval.encoders import Encoder
from tests.samples import encoded, noise, write_images
from tests.workbench.conftest import ingest, names, run_jobs
from workbench.catalog import ingesting, recording, verifying
from workbench.catalog.archives import project_around, skipped_files, start_ingest
from workbench.catalog.models import VectorSet
from workbench.jobs import queueing
from workbench.jobs.models import Job, State
from workbench.jobs.progress import Progress
from workbench.jobs.running import run_step, take
from workbench.jobs.tasks import advance
from workbench.projects.projects import create_project

pytestmark = pytest.mark.storage


@pytest.fixture
def encoded_images(monkeypatch):
    """Grows by each image that reaches the encoder."""
    seen, encode = [], Encoder.encode_pixels
    monkeypatch.setattr(Encoder, "encode_pixels", lambda self, pixels: seen.extend(pixels) or encode(self, pixels))
    return seen


@pytest.fixture
def folder(tmp_path):
    return write_images(tmp_path / "flight", ["a.jpg", "b.png", "c.webp", "田/d.tif"])


@pytest.fixture
def one_batch_a_step(tmp_path, monkeypatch):
    monkeypatch.setattr(ingesting, "STEP_SECONDS", 0)
    monkeypatch.setattr(Encoder, "batch_size", 4)
    return write_images(tmp_path / "many", [f"{number}.png" for number in range(10)])


def item_names(project):
    return sorted(project.items.values_list("name", flat=True))


def upload(actor, **files):
    files = [SimpleUploadedFile(name.replace("_", "."), data) for name, data in files.items()]
    return actor.post("/api/v1/projects/survey/uploads/", {"files": files})


def test_a_folder_and_its_zip_give_the_same_items_from_one_encoding(project, folder, tmp_path, encoded_images):
    other = create_project(name="other")
    ingest(project, folder)
    ingest(other, tmp_path / shutil.make_archive(tmp_path / "flight", "zip", folder))

    assert item_names(project) == item_names(other) == ["a.jpg", "b.png", "c.webp", "田/d.tif"]
    assert len(encoded_images) == 4
    assert not list(verifying.faults(other))


def test_again_does_only_what_is_missing(project, folder, encoded_images):
    ingest(project, folder)
    write_images(folder, ["e.png"], first_seed=9)
    (folder / "a.jpg").touch()

    job = ingest(project, folder)
    assert (job.state, job.done, job.total) == (State.DONE, 5, 5)
    assert project.items.count() == len(encoded_images) == 5


def test_identical_files_are_encoded_once_and_keep_their_names(project, folder, expert, encoded_images):
    shutil.copy(folder / "b.png", folder / "copy.png")
    ingest(project, folder)

    like = [project.items.get(name="b.png").id]
    assert len(encoded_images) == 4
    assert sorted(names(expert.call("projects/survey/search/", like=like, top=2)["results"])) == ["b.png", "copy.png"]


def test_a_broken_file_is_listed_until_it_is_mended(project, folder, admin):
    (folder / "b.png").write_bytes(b"not an image")
    assert ingest(project, folder).state == State.DONE

    (row,) = admin.read("projects/survey/skipped/")["results"]
    assert row["path"] == "b.png"
    assert row["problem"] in admin.get("/projects/survey/imagery/skipped/").text

    write_images(folder, ["b.png"], first_seed=7)
    ingest(project, folder)
    assert (project.items.count(), skipped_files(project).count()) == (4, 0)


def test_a_second_folder_that_repeats_a_name_puts_its_own_in_front(project, tmp_path):
    ingest(project, write_images(tmp_path / "june", ["a.png"]))
    ingest(project, write_images(tmp_path / "july", ["a.png", "b.png"], first_seed=1))
    ingest(project, write_images(tmp_path / "august", ["c.png"], first_seed=3))
    ingest(project, write_images(tmp_path / "august", ["a.png"], first_seed=4))

    assert item_names(project) == ["a.png", "august/a.png", "c.png", "july/a.png", "july/b.png"]


def test_a_label_stays_with_its_image_when_the_file_is_overwritten(project, folder, expert):
    ingest(project, folder)
    query = expert.new_query()
    tasks = expert.claim(query)
    expert.vote(query, tasks, "yes")

    write_images(folder, ["b.png"], first_seed=50)
    assert expert.get(next(task["image"] for task in tasks if task["name"] == "b.png")).status_code == 410
    ingest(project, folder)

    assert any(name.startswith("b.png (replaced ") for name in expert.labels(query))
    assert "b.png" not in expert.labels(query)
    assert names(expert.claim(query)) == ["b.png"]


def test_a_moved_archive_is_relinked_by_hash(project, folder, tmp_path, encoded_images):
    ingest(project, folder)
    moved = folder.rename(tmp_path / "moved")
    assert "relink" in next(verifying.faults(project))

    assert project_around(moved) == project
    ingest(project, moved)
    assert project.items.count() == len(encoded_images) == 4
    assert not list(verifying.faults(project))


def test_given_vectors_are_used_and_never_lent(project, folder, tmp_path, tiny_model, encoded_images):
    np.savez(tmp_path / "v.npz", files=["a.jpg", "b.png"], vectors=3 * np.eye(2, 32), model=str(tiny_model))
    ingest(project, folder, tmp_path / "v.npz")

    stored = VectorSet.objects.get()
    assert stored.file.rows(4)[stored.vectors.get(chip__items__name="b.png").row].tolist() == np.eye(32)[1].tolist()
    assert len(encoded_images) == 2

    ingest(create_project(name="other"), folder)
    assert len(encoded_images) == 4


def test_given_vectors_for_other_files_are_refused(project, folder, tmp_path, tiny_model):
    np.savez(tmp_path / "v.npz", files=["flight/a.jpg"], vectors=np.eye(1, 32), model=str(tiny_model))

    assert "relative to the ingested path" in ingest(project, folder, tmp_path / "v.npz").error
    assert not project.items.exists()


def test_vectors_of_two_model_versions_never_mix(project, folder):
    ingest(project, folder)
    VectorSet.objects.update(model_version="earlier")

    assert "has changed" in ingest(project, write_images(folder, ["e.png"], first_seed=9)).error


def test_images_are_searchable_as_they_arrive_and_a_cancel_keeps_them(project, admin, one_batch_a_step):
    job = start_ingest(project=project, path=one_batch_a_step)
    advance(job.id, job.kind)
    shown = admin.read(f"jobs/{job.id}/")
    assert (shown["done"], shown["total"]) == (4, 10)
    assert shown["seconds_left"] > 0
    assert len(admin.call("projects/survey/search/", text="tanks")["results"]) == 4

    assert admin.call(f"jobs/{job.id}/cancel/")["state"] == "cancelled"
    advance(job.id, job.kind)
    assert project.items.count() == 4

    admin.post(f"/archives/{job.subject}/ingest/")
    run_jobs()
    assert len(admin.call("projects/survey/search/", text="tanks")["results"]) == 10


def test_a_failure_between_the_vector_file_and_the_rows_loses_nothing(project, one_batch_a_step, monkeypatch):
    advance(start_ingest(project=project, path=one_batch_a_step).id, "ingest")
    with monkeypatch.context() as patch:
        patch.setattr(recording, "place_items", Mock(side_effect=OSError("No space left on device")))
        assert "No space left" in ingest(project, one_batch_a_step).error

    assert ingest(project, one_batch_a_step).state == State.DONE
    assert project.items.count() == VectorSet.objects.get().count == 10
    assert not list(verifying.faults(project))


def test_a_job_delivered_twice_runs_once(project, folder):
    job = start_ingest(project=project, path=folder)
    assert [take(job.id) is not None, take(job.id) is not None] == [True, False]


def test_the_sweeper_revives_a_dead_workers_job_and_voids_its_lease(project, folder, monkeypatch):
    dead = take(start_ingest(project=project, path=folder).id)
    queueing.sweep()
    assert Job.objects.get().state == State.RUNNING

    monkeypatch.setattr(queueing, "STALLED_AFTER", timedelta(0))
    queueing.sweep()
    run_step(dead, then=State.RUNNING)
    assert Job.objects.get().state == State.QUEUED

    run_jobs()
    assert (Job.objects.get().state, project.items.count()) == (State.DONE, 4)


def test_a_job_is_sent_only_after_its_row_is_committed(project, folder, monkeypatch):
    sent = []
    monkeypatch.setattr(advance, "apply_async", lambda arguments, **options: sent.append(arguments[0]))
    with transaction.atomic():
        job = start_ingest(project=project, path=folder)
        assert not sent
    assert sent == [job.id]


def test_time_left_follows_the_rate(monkeypatch):
    progress, clock = Progress(), iter([0, 10])
    with monkeypatch.context() as patch:
        patch.setattr("workbench.jobs.progress.time.monotonic", lambda: next(clock))
        progress.report("Encoding", 100, 1100)
        progress.report("Encoding", 150, 1100)

    assert Job(seconds_left=progress.seconds_left).time_left == "about 3 min left"


def test_uploads_never_overwrite_and_the_same_upload_is_kept_once(project, admin):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("inside/z.png", encoded(noise(3)))

    for seed in (1, 1, 2):
        assert upload(admin, a_png=encoded(noise(seed)), set_zip=packed.getvalue()).status_code == 202
    run_jobs()
    assert item_names(project) == ["a (2).png", "a.png", "inside/z.png"]


def test_a_broken_zip_is_refused_and_a_sidecar_is_passed_over(project, admin):
    assert "not a whole zip" in upload(admin, a_zip=b"x").json()["detail"]
    assert not Job.objects.exists()

    assert upload(admin, a_png=encoded(noise(0)), a_tfw=b"1 0 0 -1").status_code == 202
    run_jobs()
    assert item_names(project) == ["a.png"]


def test_a_large_image_is_shown_small_unless_asked_for_in_full(project, admin):
    upload(admin, a_tif=encoded(noise(0, (1280, 800)), "TIFF"))
    run_jobs()

    url = admin.read("projects/survey/items/")["results"][0]["image"]
    replies = [admin.get(url + more, headers={"Accept": "image/*"}) for more in ("", "", "&full=1")]
    assert [Image.open(io.BytesIO(reply.content)).size for reply in replies] == [(640, 400), (640, 400), (1280, 800)]


def test_a_kept_thumbnail_does_not_hide_that_its_file_has_changed(project, admin, tmp_path):
    noise(0, (1280, 800)).save(tmp_path / "large.jpg")
    ingest(project, tmp_path / "large.jpg")
    url = project.items.get().image_url
    assert admin.get(url).status_code == 200

    noise(1, (1280, 800)).save(tmp_path / "large.jpg")
    assert admin.get(url).status_code == 410


def test_labels_follow_files_that_are_moved_deleted_and_put_back(project, folder, expert, tmp_path):
    ingest(project, folder)
    query = expert.new_query()
    expert.vote(query, expert.claim(query), lambda name: "yes" if name == "a.jpg" else "no")

    (folder / "a.jpg").rename(folder / "田/moved.jpg")
    (folder / "b.png").rename(tmp_path / "b.png")
    ingest(project, folder)
    assert expert.labels(query)["田/moved.jpg"][0]
    assert [file.path for file in skipped_files(project)] == ["b.png"]
    assert sorted(names(expert.claim(expert.new_query("other")))) == ["c.webp", "田/d.tif", "田/moved.jpg"]
    assert not list(verifying.faults(project))

    (tmp_path / "b.png").rename(folder / "b.png")
    ingest(project, folder)
    found = names(expert.call("projects/survey/search/", text="x")["results"])
    assert sorted(found) == sorted(expert.labels(query)) == item_names(project)
    assert not skipped_files(project).exists()


@pytest.mark.parametrize("order", [("田", ""), ("", "田")])
def test_a_folder_and_its_subfolder_give_each_file_one_item(project, folder, order):
    assert [ingest(project, folder / part).state for part in order] == [State.DONE] * 2
    assert project.items.count() == 4
