import shutil
import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.samples import clustered_archive, write_images
from tests.workbench.conftest import finish_refreshes, ingest, names, run_jobs
from workbench.annotation import pools, queues
from workbench.annotation.models import Query, Task
from workbench.catalog.archives import start_ingest

pytestmark = pytest.mark.storage


def kind_0(name):
    return "yes" if name.startswith("0-") else "no"


@pytest.fixture
def large(project, tmp_path, tiny_model, monkeypatch, settings):
    """An archive five times the size of a pool."""
    settings.POOL_SIZE = 100
    monkeypatch.setattr(queues, "ANSWERS_BETWEEN_POOLS", 12)
    images, vectors = clustered_archive(tmp_path, 500, tiny_model)
    ingest(project, images, vectors)
    return images


def test_the_first_page_is_the_search_and_the_next_has_learned(query, expert):
    found = expert.call("projects/survey/search/", text="tanks", top=60)["results"]
    first = expert.claim(query, 3)
    assert names(first) == names(found[:3])

    last_kind = found[-1]["name"][:2]
    expert.vote(query, first, "no")
    expert.call(f"queries/{query}/rulings/", item=found[-1]["item"], verdict="yes")

    assert all(name.startswith(last_kind) for name in names(expert.claim(query, 6)))
    assert list(Task.objects.order_by("id").values_list("reason", flat=True)) == ["search"] * 3 + ["likely"] * 6


def test_the_images_to_fetch_ahead_are_the_likely_next_page(query, annotator):
    upcoming = annotator.call(f"queries/{query}/claim/", count=12)["upcoming"]
    assert [task["image"] for task in annotator.claim(query)] == upcoming[:12]


def test_a_query_made_before_any_imagery_gets_it_as_it_arrives(project, expert, tmp_path):
    query = expert.new_query()
    assert expert.claim(query) == []

    ingest(project, write_images(tmp_path / "late", ["a.png", "b.png"]))
    assert sorted(names(expert.claim(query))) == ["a.png", "b.png"]


def test_a_pool_follows_the_matches_through_a_larger_archive(large, project, expert):
    query = expert.new_query(like=[project.items.get(name="0-0.png").id])
    assert len(pools.read_pool(Query.objects.get()).items) <= 100

    seen = []
    while sum(kind_0(name) == "yes" for name in seen) < 100:
        tasks = expert.claim(query)
        expert.vote(query, tasks, kind_0)
        seen += names(tasks)
        finish_refreshes()
    assert len(seen) < 170


def test_claims_that_outrun_a_spent_pool_wait_for_the_next(large, expert, monkeypatch):
    query, score_pool = expert.new_query(), queues.score_pool
    monkeypatch.setattr(queues, "score_pool", lambda *args, **kwargs: time.sleep(1) or score_pool(*args, **kwargs))

    for _ in range(6):
        expert.vote(query, expert.claim(query), "no")
    assert pools.read_pool(Query.objects.get()).revision > 0


def test_every_item_of_a_larger_archive_is_served_once_even_identical_files(large, project, expert):
    for number in range(150):
        shutil.copy(large / "0-0.png", large / f"copy-{number}.png")
    ingest(project, large)
    query = expert.new_query()

    seen = []
    while tasks := expert.claim(query, 40):
        expert.vote(query, tasks, kind_0)
        seen += names(tasks)
    assert len(seen) == len(set(seen)) == 650


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"junk")])
def test_the_queue_is_a_cache_that_a_restart_rebuilds(damage, query, annotator, settings):
    annotator.vote(query, annotator.claim(query, 20), kind_0)
    upcoming = annotator.call(f"queries/{query}/claim/", count=1)["upcoming"]

    queues._queues.clear()
    damage(next((settings.HOME / "pools").iterdir()))
    assert [task["image"] for task in annotator.claim(query, 3)] == upcoming[:3]


def test_a_long_dry_run_suggests_stopping_but_not_while_images_still_come(large, project, annotator, expert):
    query = expert.new_query()
    annotator.vote(query, annotator.claim(query, 2), "yes")
    for _ in range(8):
        assert not annotator.read(f"queries/{query}/progress/")["suggests_stopping"]
        annotator.vote(query, annotator.claim(query, 12), "no")

    progress = annotator.read(f"queries/{query}/progress/")
    assert (progress["seen"], progress["found"], progress["suggests_stopping"]) == (98, 2, True)
    assert {"variety", "hard"} < set(Task.objects.values_list("reason", flat=True))

    start_ingest(project=project, path=large)
    assert not annotator.read(f"queries/{query}/progress/")["suggests_stopping"]


def test_no_page_or_route_asks_the_database_more_as_votes_pile_up(archive, admin, annotator, teammate):
    query = admin.new_query(overlap=2)  # So that no dispute comes or goes by what is weighed in the background.
    pages = [f"/projects/survey/{page}" for page in ("imagery/", "search/?text=tanks", "label/", "review/", "export/")]
    pages += [f"{start}/queries/{query}/{page}/" for start, page in [("", "history"), ("", "labels")]]
    pages += [f"/api/v1/queries/{query}/{route}/" for route in ("labels", "votes", "progress")]
    pages += [f"/api/v1/projects/survey/{route}/" for route in ("disputes", "items", "queries", "exports")]

    def count_after(size):
        annotator.vote(query, annotator.claim(query, size), "yes")
        teammate.vote(query, teammate.claim(query, size // 2), "no")
        admin.call("projects/survey/exports/")
        run_jobs()
        finish_refreshes()
        with CaptureQueriesContext(connection) as asked:
            admin.vote(query, admin.claim(query, size), "yes")
            assert [admin.get(page).status_code for page in pages] == [200] * len(pages)
        return len(asked)

    assert count_after(2) >= count_after(16)


def test_a_pool_that_has_run_low_is_not_served_again_while_its_matches_have_neighbours(large, expert, monkeypatch):
    for name in ("ANSWERS_BETWEEN_POOLS", "ANSWERS_ON_THE_FIRST_POOL", "MAX_WAIT_SECONDS"):
        monkeypatch.setattr(queues, name, 1000)
    query, matches = expert.new_query(), []
    for _ in range(6):
        expert.vote(query, tasks := expert.claim(query), kind_0)
        matches.append(sum(kind_0(name) == "yes" for name in names(tasks)))

    # A pool holds about a fifth of the hundred.
    assert sum(matches) > 40, matches
