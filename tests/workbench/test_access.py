"""Walks every route. A new route fails these tests until it is listed with the least role that may use it."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.urls import URLResolver, get_resolver

from retrieval.captioning.sources import DEFAULT_CAPTIONER
from retrieval.imagery.rendering import Rendering
from tests.samples import encoded, noise
from tests.workbench.conftest import run_jobs
from tests.workbench.test_reports import add_reports
from workbench.annotation.models import Tally
from workbench.audits.models import Audit
from workbench.catalog.addresses import allow
from workbench.projects.credentials import make_link, make_token
from workbench.projects.models import SignInLink
from workbench.tables.previews import examine
from workbench.tables.tables import add_table

RANKS = ["anyone", "signed in", "annotator", "expert", "admin", "owner"]
LEAST = {
    "anyone": "healthz readyz translations language sign-in sign-in-link",
    "signed in": """home projects account new-token sign-out api:projects api:schema api:docs
        revoke-token api:tokens api:token api:me""",
    "annotator": """project queries label history api:queries api:query api:claim api:held api:release api:votes
        api:progress api:image api:example-image api:looks api:dates api:look
        start api:start api:work-list rulings-against-me api:rulings-against-me api:guideline-examples api:flag
        api:my-flags describe api:claim-captions api:skip-caption api:write-caption api:revise-caption
        label-classes class-history api:class-sets api:class-set api:class-claim api:class-held api:class-release
        api:class-votes api:class-progress api:sides api:change""",
    "expert": """search search-by-upload ingest-status label-these guideline review labels api:search api:examples
        api:items api:labels api:disputes api:dispute-votes api:resolve api:rulings POST:api:queries PATCH:api:query
        api:map api:heat weights api:weights api:learn-weights api:tile api:base-map unusable api:unusable api:restore
        report thesaurus entry proposals proposal api:reports api:report api:thesaurus api:thesaurus-import api:entry
        api:proposals api:proposal api:accept-proposals api:dismiss-proposals
        overview query-controls meaning api:work api:meaning api:dismiss-new-images api:annotators
        more-cases api:next-disputes api:withdraw-ruling api:undo-ruling api:take-off api:flags
        outlook api:outlook api:audits api:audit api:finish-audit api:cancel-audit
        captions caption caption-plan api:captions api:caption api:caption-plan
        dashboard api:dashboard api:dashboard-table goal teaching model-labels correct-model-label api:teaching
        class-sets dissolve POST:api:class-sets DELETE:api:class-set
        change-map api:change-map improve api:models api:evaluation
        item api:suggestions api:read-texts api:training
        captioning instructions caption-summary api:captioning api:caption-summary api:runs api:run api:misses""",
    "admin": """imagery skipped ingest-again settings exports api:members api:jobs api:job api:cancel api:uploads
        api:retry encoder rasters api:cutting api:sensors api:sensor api:stretch api:preview api:skipped
        export-preview remove-export api:export-preview imports api:import delete-project api:deletion
        api:exports api:export api:download base-map PUT:api:base-map scales api:scales
        tables table remove-table table-chips api:tables api:table api:table-chips
        member changes api:member api:reset api:changes set-aside api:annotator
        reports remove-report POST:api:reports DELETE:api:report
        pairs api:pairs api:unmatched import api:imports POST:api:models api:model-in-use POST:api:evaluation
        training-duration POST:api:training api:training-estimate api:model-download api:student
        run-forecast api:run-forecast POST:api:runs api:cancel-run api:discard-captions""",
    "owner": """new-project demo api:demo api:ingest POST:api:projects addresses api:addresses api:address
        status api:status api:encoder metrics endpoints remove-endpoint api:endpoints api:endpoint""",
}
LEAST_RANK = {route: RANKS.index(rank) for rank, routes in LEAST.items() for route in routes.split()}


def routes(patterns=None, prefix="/", namespace=""):
    for pattern in patterns or get_resolver().url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern), f"{pattern.namespace}:")
        else:
            yield namespace + pattern.name, prefix + str(pattern.pattern)


@pytest.fixture
def subjects(project, query, admin, annotator):
    annotator.vote(query, annotator.claim(query, 1), "yes")
    export = admin.call("projects/survey/exports/")
    run_jobs()
    example = admin.post("/api/v1/projects/survey/examples/", {"image": SimpleUploadedFile("a.png", encoded(noise(0)))})
    rendering = str(Rendering(("1",), (0,), (1,)))
    return {
        "table": add_table(project=project, examined=examine({"a.csv": b"file\na.png"}, {}), in_use=False).id,
        "report": add_reports(admin, {"a.txt": "Rust was seen."})[0]["report"]["id"],
        "entry": admin.call("projects/survey/thesaurus/", term="rust")["id"],
        "proposal": admin.read("projects/survey/proposals/")["proposals"][0]["id"],
        "upload": admin.post("/api/v1/projects/survey/imports/", {"folders": True}).json()["id"],
        "member": annotator.person.memberships.get().id,
        **{"z": 0, "x": 0, "y": 0, "address": allow(prefix="https://data.test/").id},
        "sensor": project.sensors.create(name="made up", bands=["1"], rendering=rendering).id,
        **{"project": "survey", "query": query, "export": export["id"], "job": export["job"]["id"], "secret": "x"},
        **{"item": project.items.first().id, "archive": project.archives.get().id},
        **{"dispute": Tally.objects.get().id, "example": example.json()["id"]},
        "ruling": admin.call(f"queries/{query}/rulings/", item=Tally.objects.get().item_id, verdict="yes")["ruling"],
        "audit": Audit.objects.create(query_id=query, author=admin.person, size=20).id,
        "caption": annotator.call(f"items/{project.items.first().id}/captions/", text="a")["caption"]["id"],
        "class_set": admin.call("projects/survey/class-sets/", name="crops", texts=["wheat", "rice"])["id"],
        **{"person": annotator.person.id, "sheet": "queries"},
        "run": admin.call("projects/survey/captioning/runs/", model=DEFAULT_CAPTIONER)["id"],
        "endpoint": 1,
        "number": project.versions.create(number=1, method="heads", options={}, figures={}).number,
    }


@transaction.atomic
def without_trace(actor, method, url):
    """Some routes remove their subject."""
    reply = actor.generic(method, url, "{}", "application/json")
    transaction.set_rollback(True)
    return reply


@pytest.mark.parametrize("who", ["anyone", "outsider", "annotator", "expert", "admin"])
def test_every_route_turns_away_exactly_those_below_its_role(who, subjects, request):
    actor = Client() if who == "anyone" else request.getfixturevalue(who)
    subjects["token"] = 1 if who == "anyone" else actor.call("tokens/")["id"]
    rank = RANKS.index("signed in" if who == "outsider" else who)

    for name, pattern in sorted(routes(), key=lambda route: route[0] == "sign-out"):
        url = re.sub(r"<\w+:(\w+)>", lambda match: str(subjects[match[1]]), pattern)
        methods = ["GET"] if name == "sign-in-link" else ["GET", "POST", "PATCH", "PUT", "DELETE"]
        replies = {method: without_trace(actor, method, url) for method in methods}

        for method, reply in replies.items():
            sent_to_sign_in = name != "sign-out" or who == "anyone"
            sent_to_sign_in &= reply.get("Location", "").startswith("/sign-in/")
            is_refused = reply.status_code in (401, 403, 404) or sent_to_sign_in
            if reply.status_code != 405 and not (name == "sign-out" and method in ("PATCH", "PUT", "DELETE")):
                assert is_refused == (rank < LEAST_RANK.get(f"{method}:{name}", LEAST_RANK[name])), (method, url)
        assert any(reply.status_code != 405 for reply in replies.values()), url


def test_an_outsider_is_not_told_that_a_project_exists(outsider):
    assert [row["name"] for row in outsider.read("projects/")["results"]] == ["elsewhere"]
    assert b"survey" not in outsider.get("/projects/").content
    assert outsider.get("/api/v1/projects/survey/jobs/").content == outsider.get("/api/v1/projects/no/jobs/").content


def test_ids_from_another_project_are_no_use_in_ones_own(subjects, outsider, tmp_path):
    for borrowed in ({"like": [subjects["item"]]}, {"examples": [subjects["example"]]}):
        assert outsider.try_post("projects/elsewhere/queries/", text="x", **borrowed).status_code == 400

    own = outsider.call("projects/elsewhere/queries/", text="x")["id"]
    assert outsider.try_post(f"queries/{own}/rulings/", item=subjects["item"], verdict="no").status_code == 404


def test_a_link_signs_in_once_and_a_preview_does_not_spend_it(annotator):
    link, browser = make_link(annotator.person), Client()
    browser.get(link)

    assert browser.post(link).status_code == 302
    assert browser.get("/account/").status_code == 200
    assert Client().post(link).status_code == 403


def test_a_link_expires(annotator):
    link = make_link(annotator.person)
    SignInLink.objects.update(created=F("created") - timedelta(days=8))
    assert Client().post(link).status_code == 403


def test_nobody_has_a_password_until_they_set_one(owner):
    assert not Client().login(username="owner", password="")

    owner.post("/account/", {"new_password1": "a long secret", "new_password2": "a long secret"})
    assert Client().login(username="Owner", password="a long secret")


def test_an_admin_gets_no_link_into_someone_elses_account(admin, outsider):
    for _ in range(2):
        link = admin.call("projects/survey/members/", name="new", role="expert")["link"]
    assert Client().post(link).status_code == 302
    for name in ("new", "outsider", "OUTSIDER", "owner", "Ｏwner"):
        assert admin.call("projects/survey/members/", name=name, role="admin")["link"] is None


def test_a_token_works_and_a_cookie_alone_cannot_post(query, annotator):
    url = f"/api/v1/queries/{query}/claim/"
    forger = Client(enforce_csrf_checks=True)
    forger.force_login(annotator.person)

    assert forger.post(url).status_code == 403
    assert forger.post(url, headers={"Authorization": "Bearer wrong"}).status_code == 401
    token = {"Authorization": f"Bearer {make_token(annotator.person)}"}
    assert forger.post(url, {}, "application/json", headers=token).status_code == 200


def test_a_name_that_only_points_here_is_refused(project):
    assert Client().get("/healthz", headers={"Host": "rebound.example"}).status_code == 400


@pytest.mark.parametrize(
    ("role", "places"),
    [
        ("annotator", ["Label"]),
        ("expert", ["Search", "Label", "Review"]),
        ("admin", ["Imagery", "Search", "Label", "Review", "Export", "Settings"]),
    ],
)
def test_each_role_sees_only_its_places(role, places, join):
    page = join("someone", role).get("/", follow=True).text
    assert re.findall(r">(\w+)</a>", re.search(r"<nav.*?</nav>", page, re.S)[0]) == places
