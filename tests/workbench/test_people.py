import socket
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from workbench.operations.hosts import names_of
from workbench.projects.credentials import make_token
from workbench.projects.models import Guess, Project, SignInLink

PASSWORD = "a long secret"


def member(admin, name, project="survey"):
    (row,) = (row for row in admin.read(f"projects/{project}/members/")["results"] if row["name"] == name)
    return f"members/{row['id']}/"


def with_token(token, path="projects/"):
    return Client().get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"}).status_code


def sign_in(name, password, address="10.0.0.1"):
    return Client().post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


@pytest.fixture
def keyed(annotator):
    annotator.post("/account/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    return annotator


def test_a_role_changes_at_once_and_a_removed_members_labels_stay(query, admin, annotator):
    annotator.vote(query, annotator.claim(query, 2), "yes")
    url = f"/api/v1/{member(admin, 'annotator')}"

    admin.patch(url, {"role": "expert"}, "application/json")
    assert len(annotator.labels(query)) == 2

    assert admin.delete(url).status_code == 204
    assert annotator.try_post(f"queries/{query}/claim/").status_code == 404
    assert len(admin.labels(query)) == 2


def test_a_reset_ends_the_password_sessions_and_tokens_and_gives_a_link(admin, keyed):
    token = make_token(keyed.person)
    link = admin.call(f"{member(admin, 'annotator')}reset/")["link"]

    assert (sign_in("annotator", PASSWORD), keyed.get("/account/").status_code, with_token(token)) == (200, 302, 401)
    assert Client().post(link).status_code == 302


def test_an_admin_cannot_reset_their_way_into_another_project(admin, owner, outsider, join):
    join("both", "annotator")
    join("both", "annotator", to=Project.objects.get(name="elsewhere"))
    outsider.delete(f"/api/v1/{member(outsider, 'outsider', 'elsewhere')}")
    for name in ("outsider", "owner"):
        admin.call("projects/survey/members/", name=name, role="admin")

    for name in ("both", "outsider", "owner"):
        assert admin.try_post(f"{member(admin, name)}reset/").status_code == 403
    assert owner.call(f"{member(admin, 'both')}reset/")["link"]


def test_tokens_are_listed_without_their_secrets_and_only_their_holder_revokes_them(annotator, admin):
    made = annotator.call("tokens/", name="nightly")
    assert with_token(made["token"]) == 200

    (listed,) = annotator.read("tokens/")["results"]
    assert listed["name"] == "nightly" and listed["last_used"] and made["token"] not in str(listed)
    assert admin.read("tokens/")["results"] == []
    assert admin.delete(f"/api/v1/tokens/{made['id']}/").status_code == 404

    annotator.post(f"/account/tokens/{made['id']}/revoke/")
    assert with_token(made["token"]) == 401


@pytest.mark.storage
def test_guessing_is_stopped_for_a_while_and_shuts_nobody_else_out(keyed):
    assert {sign_in(name, "wrong") for name in ("annotator", " ANNOTATOR") * 5} == {200}
    assert sign_in("annotator", PASSWORD) == 429
    assert sign_in("annotator", PASSWORD, address="10.0.0.2") == 302

    Guess.objects.update(created=F("created") - timedelta(minutes=16))
    assert sign_in("annotator", PASSWORD) == 302


@pytest.mark.parametrize("spread", [lambda n: (f"name {n}", "10.0.0.1"), lambda n: ("annotator", f"10.0.1.{n}")])
def test_guesses_spread_over_names_or_addresses_are_stopped_too(keyed, spread):
    for name, address in map(spread, range(100)):
        sign_in(name, "wrong", address)
    assert sign_in("annotator", PASSWORD) == 429


def test_the_log_says_who_changed_what_by_page_api_or_command(query, admin, expert, owner):
    token = {"Authorization": f"Bearer {make_token(expert.person)}"}
    Client().patch(f"/api/v1/queries/{query}/", {"guideline": "Round"}, "application/json", headers=token)
    admin.post(f"/{member(admin, 'expert')}", {"role": "annotator"})
    admin.try_post("projects/survey/members/", name="?", role="admin")
    call_command("adduser", "survey", "new", "--role", "expert")
    owner.call("addresses/", prefix="https://data.test/")

    log = [(row["person"], row["words"]) for row in admin.read("projects/survey/changes/")["results"]]
    assert log[-4:] == [
        ("expert", "Changed the guideline of the query “tanks”."),
        ("admin", "Made expert an annotator."),
        (None, "Added new as an expert."),
        (None, "Made a sign-in link for new."),
    ]
    assert "Allowed the address https://data.test/" in owner.get("/projects/survey/settings/changes/").text


def test_a_server_on_every_address_answers_to_its_own_names_and_links_to_a_reachable_one(monkeypatch):
    cards = [("127.0.0.1", socket.AF_INET), ("169.254.0.9", socket.AF_INET), ("fe80::1", socket.AF_INET6)]
    cards = [SimpleNamespace(address=one, family=family) for one, family in [*cards, ("10.1.2.3", socket.AF_INET)]]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"card": cards})
    assert names_of("0.0.0.0")[:4] == ["10.1.2.3", "169.254.0.9", "127.0.0.1", socket.gethostname()]


def test_adding_a_member_again_on_the_page_does_not_demote_them(admin, expert):
    assert admin.post("/projects/survey/settings/", {"name": "EXPERT", "role": "annotator"}).status_code == 400
    assert expert.person.memberships.get().role == "expert"


def test_the_page_tells_of_an_expired_link_and_offers_only_the_resets_that_are_allowed(admin, outsider):
    for name in ("new", "outsider"):
        admin.call("projects/survey/members/", name=name, role="annotator")
    SignInLink.objects.update(created=F("created") - timedelta(days=8))

    page = admin.get("/projects/survey/settings/").text
    assert (page.count("Link has expired"), page.count('name="reset"')) == (1, 1)


def test_a_spent_link_leads_home_for_whoever_is_still_signed_in(annotator):
    assert annotator.get("/sign-in/spent/").url == "/"
