import numpy as np
import pytest

from tests.workbench.conftest import names
from workbench.annotation.models import Query
from workbench.paging import Cursor
from workbench.teaching.lookup import archive_scores


def kind(number):
    return lambda name: "yes" if name.startswith(f"{number}-") else "no"


def teach(person, query, sought=0, pages=2):
    tasks = []
    for _ in range(pages):
        page = person.claim(query)
        person.vote(query, page, kind(sought))
        tasks += page
    return tasks


def by_model(labels):
    return {name: match for name, (match, source) in labels.items() if source == "model"}


@pytest.fixture
def taught(archive, expert, annotator):
    """A query for the first of five kinds, with 24 of its 60 items answered."""
    query = expert.new_query(goal="teach", overlap=1)
    teach(annotator, query)
    return query


def test_the_model_labels_the_rest_as_soon_as_it_is_read(taught, expert, monkeypatch):
    monkeypatch.setattr(Cursor, "page_size", 7)
    rows, address = [], f"queries/{taught}/labels/"
    while address:
        page = expert.read(address)
        rows, address = rows + page["results"], page["next"] and page["next"].partition("/api/v1/")[2]

    assert len(set(names(rows))) == len(rows) == 60
    assert [row["source"] for row in rows].count("model") == 36
    assert all(row["match"] is row["name"].startswith("0-") for row in rows)


@pytest.mark.parametrize("goal", ["find", "teach"])
@pytest.mark.parametrize("pool_size", [8192, 40])
def test_every_item_has_a_score_for_either_goal(goal, pool_size, archive, project, expert, settings):
    settings.POOL_SIZE = pool_size
    query = expert.new_query(goal=goal)
    assert len(archive_scores(Query.objects.get(id=query))[0]) == 60
    teach(expert, query, pages=3)

    items, scores = archive_scores(Query.objects.get(id=query))
    ids, item_names = zip(*project.items.order_by("id").values_list("id", "name"), strict=True)
    is_match = np.char.startswith(item_names, "0-")
    assert tuple(items) == ids
    assert scores[is_match].min() > scores[~is_match].max()
