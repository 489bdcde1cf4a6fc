import csv
import io
from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from labeling.formats.spreadsheets import csv_parts
from tests.workbench.conftest import finish_refreshes, run_jobs
from tests.workbench.test_audits import answer_audit, truth
from tests.workbench.test_classes import Classes
from workbench.annotation.assessing import assess_query
from workbench.annotation.models import ClassSet, Query, Vote
from workbench.annotation.records import Standing
from workbench.projects.models import Member

HOSTILE = '=HYPERLINK("x"), 油罐 🛢\n<img src=x onerror=alert(1)>'


def board(expert):
    return expert.read("projects/survey/dashboard/")


def verdict(page, heading):
    return page.partition(heading)[2].partition("</dd>")[0]


def sheet(expert, name):
    reply = expert.get(f"/api/v1/projects/survey/dashboard/{name}.csv")
    assert reply.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))


def test_a_querys_figures_follow_its_votes_and_rulings(archive, annotator, teammate, expert):
    query = expert.new_query(HOSTILE, overlap=2)
    assert board(expert)["queries"][0]["curve"] == [[0, 0]]
    assert "Nobody has labelled yet" in expert.get("/projects/survey/dashboard/").text

    # Krippendorff's example of two observers, whose alpha is 0.095.
    first = annotator.claim(query, 11)
    for person, tasks, answers in ((annotator, first, "01000000101"), (teammate, None, "1110010000")):
        verdicts = {
            task["name"]: "yes" if answer == "1" else "no" for task, answer in zip(first, answers, strict=False)
        }
        person.vote(query, tasks or person.claim(query, 10), verdicts.get)

    row = board(expert)["queries"][0]
    assert [row[name] for name in ("seen", "labels", "matches", "compared", "disputes")] == [11, 6, 1, 10, 4]
    assert row["agreement"] == pytest.approx(0.095, abs=0.001)
    assert (row["curve"][:3], row["curve"][-1]) == ([[0, 0], [1, 0], [2, 1]], [11, 1])

    expert.call(f"queries/{query}/rulings/", item=first[0]["item"], verdict="yes")
    assert board(expert)["disputes"] == [{"query": query, "cause": "split", "count": 3}]
    [cells] = sheet(expert, "queries")
    assert (cells["Query"], cells["Matches"], cells["Precision"]) == (f"'{HOSTILE}", "2", "")
    assert [cells["Disputes"] for cells in sheet(expert, "disputes")] == ["3"]

    page = expert.get("/projects/survey/dashboard/").text
    assert ("&lt;img src=x" in page, "<img src=x" in page, "Rule on 3 disputes" in page) == (True, False, True)

    Query.objects.filter(id=query).update(replaced_by=expert.new_query("anew"))
    after = board(expert)
    assert ([row["text"] for row in after["queries"]], after["disputes"], after["days"]) == (["anew"], [], [])


def test_a_decision_counts_once_however_many_votes_it_is(archive, annotator, expert):
    mild, severe = (expert.new_query(text, overlap=1) for text in ("mild", "severe"))
    annotator.vote(mild, annotator.claim(mild, 2), "yes")
    Vote.objects.update(created=F("created") - timedelta(days=3))

    classes = Classes(expert, queries=[mild, severe])
    assert [day["decisions"] for day in board(expert)["days"]] == [2]

    tasks = classes.claim(annotator, 4)
    classes.decide(annotator, tasks, "unsure")
    classes.decide(annotator, tasks, "2", seq=1)
    assert [cells["Decisions"] for cells in sheet(expert, "days")] == ["2", "4"]

    assert expert.delete(f"/api/v1/{classes.route}").status_code == 204
    assert [(row["decisions"], row["decisions_a_day"]) for row in board(expert)["people"]] == [(6, 3)]


def test_the_page_names_whom_to_retrain_and_only_an_admin_may_set_them_aside(archive, join, expert, admin):
    query = expert.new_query(overlap=4)
    for name in ("ann", "bob", "cy", "careless"):
        person = join(name, "annotator")
        matches = "012" if name != "careless" else "03"
        person.vote(
            query, person.claim(query, 60), lambda image, matches=matches: "yes" if image[0] in matches else "no"
        )

    finish_refreshes()
    assess_query(Query.objects.get(id=query))
    people = {row["name"]: row for row in board(expert)["people"]}
    assert people["careless"]["accuracy"]["high"] < people["ann"]["accuracy"]["low"]
    assert sheet(expert, "people")[2]["Standing"] == Standing(people["careless"]["standing"]).label

    page = admin.get("/projects/survey/dashboard/").text
    named = verdict(page, "Whom to retrain")
    assert ("careless" in named, "bob" in named) == (True, False)
    assert "is_set_aside" in page
    assert "is_set_aside" not in expert.get("/projects/survey/dashboard/").text
    assert expert.get("/api/v1/projects/survey/dashboard/other.csv").status_code == 404

    Member.objects.filter(person=person.person).delete()
    page = admin.get("/projects/survey/dashboard/").text
    assert ("careless" in verdict(page, "Whom to retrain"), page.count("(has left)")) == (False, 1)


def test_the_page_names_a_query_that_its_audit_lets_stop(project, archive, expert, annotator):
    query = expert.new_query(overlap=1)
    annotator.vote(query, annotator.claim(query, 60), truth)
    expert.call(f"queries/{query}/audits/")
    run_jobs()
    assert "Audit: 0 of" in expert.get("/projects/survey/dashboard/").text
    answer_audit(expert, query)

    row = board(expert)["queries"][0]
    assert (row["is_audited"], row["step"], row["recall"]["value"]) == (True, "stop", 1)
    page = " ".join(expert.get("/projects/survey/dashboard/").text.split())
    assert ">tanks</a>" in verdict(page, "Can stop")
    assert "Matches that are right: <b>100%</b>" in page

    expert.new_query("ponds", overlap=1)
    Query.objects.update(class_set=ClassSet.objects.create(project=project, name="round things"))
    assert "tanks" not in verdict(expert.get("/projects/survey/dashboard/").text, "Can stop")


@given(st.lists(st.text('=+-@＝ \t\r\n;,"a油'), min_size=1, max_size=3), st.sampled_from(",;"))
def test_no_text_becomes_a_formula_wherever_a_spreadsheet_splits_cells(texts, delimiter):
    written = b"".join(csv_parts([[-0.5, *texts]])).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter) for cell in row]

    assert not any(cell.lstrip(" ").startswith(tuple("=+-@＝")) for cell in cells[1:])
    [read] = csv.reader(io.StringIO(written, newline=""))
    assert [cell.replace("'", "") for cell in read] == ["-0.5", *texts]
