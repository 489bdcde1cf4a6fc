import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.samples import write_images
from tests.workbench.conftest import ingest, names
from workbench.annotation.models import Query


def search(actor, **asked):
    return actor.call("projects/survey/search/", **asked)["results"]


def test_results_are_ranked_and_their_parts_add_up(project, archive, expert):
    results = search(expert, text="tanks", like=[project.items.first().id], top=10)

    assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)
    for result in results:
        assert set(result["parts"]) == {"text", "example", "labels"}
        assert sum(result["parts"].values()) == pytest.approx(result["score"], abs=1e-4)


def test_an_item_finds_its_kind(project, archive, expert):
    results = search(expert, like=[project.items.get(name="3-3.png").id], top=12)
    assert {name[:2] for name in names(results)} == {"3-"}


def test_an_uploaded_image_finds_itself_from_the_page(project, expert, tmp_path):
    folder = write_images(tmp_path / "few", ["a.png", "b.png", "c.png"])
    ingest(project, folder)

    image = SimpleUploadedFile("mine.png", (folder / "b.png").read_bytes())
    page = expert.post("/projects/survey/search/upload/", {"image": image}, follow=True)
    assert page.context["results"][0]["name"] == "b.png"


def test_a_label_changes_search_at_once_and_so_does_its_correction(query, expert):
    before = search(expert, text="tanks", top=60)
    best = expert.claim(query, 1)
    expert.call(f"queries/{query}/rulings/", item=before[-1]["item"], verdict="yes")
    expert.vote(query, best, "no")

    after = names(search(expert, text="Tanks", top=60))
    assert (after[0], after[-1]) == (before[-1]["name"], best[0]["name"])

    expert.vote(query, best, "withdrawn", seq=1)
    assert names(search(expert, text="tanks", top=2))[1] == best[0]["name"]


def test_a_text_that_is_cut_says_so_on_the_page_and_in_the_api(archive, expert):
    text = "forest " * 100
    assert "left out" in expert.call("projects/survey/search/", text=text)["notice"]
    assert "left out" in expert.call("projects/survey/queries/", text=text)["notice"]
    assert "left out" in expert.get("/projects/survey/search/", {"text": text}).text


def test_a_project_without_imagery_has_no_results(expert):
    assert search(expert, text="tanks") == []
    assert "no imagery" in expert.get("/projects/survey/search/?text=tanks").text


def test_label_these_twice_goes_on_with_one_query(archive, expert):
    for text, overlap, guideline in [("tanks", "", "Round"), ("Tanks", "", "Not silos"), ("tanks", "2", "")]:
        expert.post("/projects/survey/label/new/", {"text": text, "overlap": overlap, "guideline": guideline})

    assert list(Query.objects.order_by("id").values_list("overlap", "guideline")) == [
        (None, "Round\nNot silos"),
        (2, ""),
    ]
