"""The inverted file of a large project, and changing the encoder."""

import numpy as np
import pytest
from PIL import Image

from retrieval.inverted import InvertedFile
from tests.samples import write_images, write_pairs
from tests.workbench.conftest import ingest, names, run_jobs
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, rows_of
from workbench.jobs.models import Job, State
from workbench.operations.management.commands.verify import CHECKS
from workbench.search import indexes
from workbench.search.models import StoredIndex

pytestmark = pytest.mark.storage


def found(actor, **asked):
    return names(actor.call("projects/survey/search/", top=1000, **({"text": "tanks"} | asked))["results"])


def faults():
    return [fault for one in VectorSet.objects.all() for check in CHECKS for fault in check(one.project)]


@pytest.fixture
def large(project, settings, tmp_path):
    settings.EXACT_UP_TO = 30
    images = write_images(tmp_path / "images", [f"{number}.png" for number in range(40)])
    ingest(project, images)
    return images


def test_a_large_project_is_indexed_once_and_follows_new_and_removed_files(project, large, expert, monkeypatch):
    first = StoredIndex.objects.get()
    monkeypatch.setattr(InvertedFile, "trained", None)
    indexes._kept.cache_clear()
    assert len(found(expert)) == 40
    assert indexes.index_of(VectorSet.objects.get()).inverted is not None

    (large / "0.png").unlink()
    ingest(project, write_images(large, ["late.png"], first_seed=100))
    assert set(found(expert)) == {path.name for path in large.iterdir()}
    assert StoredIndex.objects.get() == first

    monkeypatch.undo()
    ingest(project, write_images(large, [f"more-{number}.png" for number in range(40)], first_seed=200))
    assert StoredIndex.objects.get().trained_on == 81
    assert not first.path.exists()


def test_a_damaged_index_is_made_anew_while_search_goes_on(large, expert):
    before, damaged = found(expert), StoredIndex.objects.get()
    damaged.path.write_bytes(damaged.path.read_bytes()[:-9])
    indexes._kept.cache_clear()

    assert found(expert) == before
    run_jobs()
    assert StoredIndex.objects.get().uid != damaged.uid
    assert found(expert) == before


@pytest.mark.parametrize("of_pairs", [False, True])
def test_another_encoder_takes_over_when_it_is_whole_and_labels_stay(of_pairs, project, owner, build_model, tmp_path):
    def add(first):
        if of_pairs:
            return write_pairs(tmp_path / "images", 6, first_seed=first)
        return write_images(tmp_path / "images", [f"{first + number}.png" for number in range(6)], first_seed=first)

    add(0)
    ingest(project, tmp_path / "images")
    query, old = owner.new_query("a house appears"), VectorSet.objects.get()
    owner.vote(query, owner.claim(query, 3), "yes")
    labels, before = owner.labels(query), found(owner)

    job = owner.call("projects/survey/encoder/", encoder=str(build_model("clip")))["id"]
    assert found(owner) == before
    run_jobs()
    assert Job.objects.get(id=job).state == State.DONE

    add(6)
    ingest(type(project).objects.get(), tmp_path / "images")
    new = VectorSet.objects.get()
    assert new.model_version != old.model_version
    assert not old.file.path.exists()
    assert owner.labels(query) == labels
    assert len(found(owner)) == 12
    assert len(owner.claim(query)) == 9
    assert not faults()
    assert owner.try_post("projects/survey/encoder/", encoder=str(build_model("clip"))).status_code == 409

    if not of_pairs:
        encoder, (row,) = encoder_of(new), rows_of(new, project.items.filter(name="0.png")).values()
        wanted = encoder.encode_pixels([encoder.pixels(Image.open(tmp_path / "images/0.png"))])[0]
        np.testing.assert_allclose(new.file.rows(new.count)[row], wanted, atol=5e-3)
