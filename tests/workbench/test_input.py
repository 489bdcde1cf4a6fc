import json

import pytest
from django.core.management import call_command

from tests.samples import write_images
from tests.workbench.conftest import ingest
from workbench.paging import Cursor

pytestmark = pytest.mark.storage

MARKUP = "<img src=x onerror=alert(1)>"


def test_bad_bodies_get_one_line_that_names_the_cause(query, expert):
    search, queries, votes = "projects/survey/search/", "projects/survey/queries/", f"queries/{query}/votes/"
    cases = [
        (search, "{}", "Give a text"),
        (search, "[]", "Expected a dictionary"),
        (search, "{", "JSON parse error"),
        (search, "[" * 100_000, "nested too deeply"),
        (search, json.dumps({"text": "x" * 2_000_000}), "larger than 1 MB"),
        (search, '{"text": "a", "top": 0}', "top: "),
        (search, '{"like": [99999999999999999999]}', "like[0]: "),
        (queries, '{"text": "  "}', "text: "),
        (queries, '{"text": "broken \\ud83d emoji"}', "Surrogate"),
        (queries, '{"text": "a\\u0000b"}', "Null"),
        (queries, '{"text": "a", "overlap": 0}', "overlap: "),
        (queries, '{"text": "a", "goal": "other"}', "goal: "),
        (votes, '{"votes": [{"task": 1, "verdict": "yes"}, {"task": 1, "verdict": "maybe"}]}', "votes[1].verdict"),
        (votes, '{"votes": [null]}', "votes[0]: "),
        ("projects/survey/claim/", "{}", "nothing here"),
    ]
    for path, body, cause in cases:
        reply = expert.post(f"/api/v1/{path}", body, "application/json")
        assert 400 <= reply.status_code < 500, body[:50]
        assert cause in reply.json()["detail"]


def test_bad_addresses_are_no_server_error(query, expert):
    urls = [
        "/api/v1/queries/99999999999999999999999/",
        "/api/v1/projects/a%00b/queries/",
        f"/api/v1/queries/{query}/labels/?cursor=junk",
        f"/api/v1/queries/{query}/labels/?cursor=cD14",
        f"/queries/{query}/history/?before=x",
        "/projects/survey/search/?text=a&top=-1",
        "/projects/survey/search/?like=x",
    ]
    assert {expert.get(url).status_code for url in urls} == {400, 404}


def test_a_mistake_in_a_form_is_shown_on_its_page(owner):
    reply = owner.post("/new-project/", {"path": "/no/such"}, headers={"Referer": "http://testserver/projects/"})
    assert "Cannot open /no/such" in owner.get(reply["Location"]).text


def test_names_and_texts_stay_text_on_every_page(project, admin, annotator, tmp_path):
    folder = write_images(tmp_path / MARKUP, [f"{MARKUP}.png", f"{MARKUP}.gif"])
    ingest(project, folder)
    query = admin.new_query(MARKUP, guideline=MARKUP)
    annotator.vote(query, annotator.claim(query), "yes")
    admin.vote(query, admin.claim(query), "no")

    pages = ["imagery/", "imagery/skipped/", f"search/?text={MARKUP}", "label/", "review/"]
    urls = [f"/projects/survey/{page}" for page in pages]
    urls += [f"/queries/{query}/{page}" for page in ("", "history/", "labels/")]
    for url in urls:
        page = admin.get(url).text
        assert "&lt;img src=x" in page, url
        assert MARKUP not in page, url


def test_a_list_comes_in_pages(archive, expert, monkeypatch):
    monkeypatch.setattr(Cursor, "page_size", 25)
    url, sizes = "/api/v1/projects/survey/items/", []
    while url:
        page = expert.get(url).json()
        url, sizes = page["next"], [*sizes, len(page["results"])]

    assert sizes == [25, 25, 10]


def test_the_schema_is_valid_and_has_no_gaps(project, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", f"--file={tmp_path}/s.json")
    schema = json.loads((tmp_path / "s.json").read_text())

    reply = schema["paths"]["/api/v1/queries/{query}/labels/"]["get"]["responses"]["200"]["content"]
    listed = schema["components"]["schemas"][reply["application/json"]["schema"]["$ref"].rpartition("/")[2]]
    assert {"results", "next"} <= set(listed["properties"])


def test_the_migrations_match_the_models(project, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
