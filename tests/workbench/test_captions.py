import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.workbench.conftest import names
from tests.workbench.test_votes import side_by_side
from workbench.annotation.models import Query
from workbench.captions.languages import language_of
from workbench.captions.models import Caption, Loan, Revision
from workbench.captions.revising import revise, write
from workbench.catalog.models import Item
from workbench.errors import Refusal


def ask_for(expert, scope="imagery", **more):
    return expert.put("/api/v1/projects/survey/captions/plan/", {"scope": scope, **more}, "application/json")


def claim(actor, count=6):
    return actor.call("projects/survey/captions/claim/", count=count)["tasks"]


def describe(actor, item, text, **more):
    return actor.call(f"items/{item}/captions/", text=text, **more)


def act(actor, caption, action, **more):
    return actor.call(f"captions/{caption['id']}/revisions/", action=action, base=caption["revision"], **more)


def history(expert, caption):
    return [(one["kind"], one["author"], one["text"]) for one in expert.read(f"captions/{caption['id']}/")["revisions"]]


@pytest.fixture
def item(archive, project):
    return project.items.first().id


@pytest.fixture
def caption(item, annotator):
    return describe(annotator, item, "two tanks")["caption"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("两个白色油罐", "zh"),
        ("Two tanks near 北京", "en"),
        ("NDVI 很高", "zh"),
        ("白いタンク", "und"),
        ("Баки", "und"),
    ],
)
def test_the_script_tells_the_language(text, language):
    assert language_of(text) == language


def test_a_second_person_reviews_first_and_never_the_last_author(archive, annotator, teammate, expert):
    assert claim(annotator) == []
    ask_for(expert)
    first = claim(annotator, 1)[0]
    describe(annotator, first["item"], " two\ntanks ")
    assert [task["caption"] for task in claim(annotator)] == [None] * 6

    review, fresh = claim(teammate, 2)
    assert (review["item"], review["caption"]["text"], fresh["caption"]) == (first["item"], "two tanks", None)
    edited = act(teammate, review["caption"], "edit", text="三个油罐")["caption"]
    assert (edited["review_state"], edited["language"]) == ("waiting", "zh")
    assert teammate.try_post(f"captions/{edited['id']}/revisions/", action="accept", base=2).status_code == 409
    assert not any(task["caption"] for task in claim(teammate))

    assert act(annotator, claim(annotator, 7)[0]["caption"], "accept")["caption"]["review_state"] == "accepted"
    assert history(expert, edited) == [
        ("wrote", "annotator", "two tanks"),
        ("edited", "teammate", "三个油罐"),
        ("accepted", "annotator", "三个油罐"),
    ]


def test_a_lease_keeps_an_item_from_others_until_it_lapses_and_a_late_text_is_kept(query, annotator, teammate, expert):
    matches = annotator.claim(query, 3)
    annotator.vote(query, matches, "yes")
    annotator.vote(query, annotator.claim(query, 3), "no")
    assert ask_for(expert, "matches", query=query).json()["left"] == 3

    held = claim(annotator)
    assert set(names(held)) == set(names(matches))
    assert (claim(annotator), claim(teammate)) == (held, [])

    Loan.objects.update(lease_ends=timezone.now())
    assert claim(teammate) == held
    for person in (annotator, teammate):
        describe(person, held[0]["item"], f"by {person.person.name}")
    assert len(expert.read("projects/survey/captions/")["results"]) == 2

    Query.objects.filter(id=query).update(replaced_by=expert.new_query("white tanks"))
    assert expert.read("projects/survey/captions/plan/")["left"] == 0


def test_someone_alone_gets_each_usable_item_once_at_a_steady_cost(archive, annotator, teammate, expert):
    ask_for(expert)
    skipped, unusable = claim(annotator, 2)
    annotator.call("projects/survey/captions/skip/", item=skipped["item"])
    Item.objects.filter(id=unusable["item"]).update(unusable=True)

    seen, costs = [], set()
    while tasks := claim(annotator, 20):
        seen += names(tasks)
        for task in tasks:
            with CaptureQueriesContext(connection) as queries:
                write(item=Item.objects.get(id=task["item"]), person=annotator.person, text="a field")
            costs.add(len(queries))

    assert (len(seen), len(set(seen)), len(costs)) == (58, 58, 1)
    assert [task["name"] for task in claim(teammate, 100) if not task["caption"]] == [skipped["name"]]


def test_sending_again_changes_nothing_and_a_new_key_brings_a_text_back(item, caption, annotator, teammate, expert):
    describe(annotator, item, "three tanks")
    assert describe(annotator, item, "two tanks")["outcome"] == "unchanged"
    current = describe(annotator, item, "two tanks", key="new")["caption"]

    assert [act(teammate, current, "accept")["outcome"] for _ in range(2)] == ["saved", "unchanged"]
    assert [text for _, _, text in history(expert, caption)] == ["two tanks", "three tanks", "two tanks", "two tanks"]


def test_two_people_editing_at_once_lose_nothing(caption, annotator, teammate, expert, admin):
    assert act(expert, caption, "edit", text="two white tanks")["caption"]["review_state"] == "accepted"
    late = act(teammate, caption, "edit", text="two round tanks")
    assert (late["outcome"], late["caption"]["text"]) == ("clashed", "two white tanks")
    assert act(admin, caption, "accept")["outcome"] == "outdated"
    assert "teammate wrote: two round tanks" in expert.get("/projects/survey/captions/").text

    review = claim(annotator)[0]["caption"]
    assert review["alternatives"] == ["two round tanks"]
    act(annotator, review, "edit", text="two round white tanks")
    assert claim(teammate)[0]["caption"]["alternatives"] == []


def test_an_expert_rejects_a_caption_and_its_item_is_described_anew(item, caption, annotator, teammate, expert):
    ask_for(expert)
    assert teammate.try_post(f"captions/{caption['id']}/revisions/", action="reject", base=1).status_code == 403
    act(expert, caption, "reject")
    assert act(teammate, caption, "edit", text="tanks")["caption"]["review_state"] == "rejected"

    assert item in [task["item"] for task in claim(annotator, 100) if not task["caption"]]
    assert describe(annotator, item, "a field")["caption"]["review_state"] == "waiting"


def test_whatever_the_order_no_text_is_lost_and_nobody_accepts_their_own(archive, project, annotator, teammate, expert):
    dice, people = random.Random(0), [actor.person for actor in (annotator, teammate, expert)]
    for item in project.items.all()[:6]:
        caption, typed = write(item=item, person=dice.choice(people), text="text").caption, {"text"}
        requests = []
        for step in range(12):
            action = dice.choice(["edit", "edit", "accept", "accept", "reject"])
            base = dice.randint(max(1, caption.revision - 1), caption.revision)
            request = {"person": dice.choice(people), "action": action, "base": base}
            request["text"] = f"text {step}" if action == "edit" else ""
            try:
                if revise(caption=caption, **request).outcome in ("saved", "clashed"):
                    requests.append(request)
            except Refusal:
                assert action != "edit"
            typed.add(request["text"] or "text")

            last = caption.revisions.last()
            if caption.review_state == "accepted":
                assert last.text == caption.text
                assert len({caption.first_author, caption.author, last.author}) > 1
            assert last.kind != "accepted" or last.author != caption.author

        for request in dice.sample(requests, len(requests)):
            revise(caption=caption, **request)
        assert caption.revision == caption.revisions.count() == len(requests) + 1
        assert set(caption.revisions.values_list("text", flat=True)) == typed


@pytest.mark.storage
def test_people_at_work_at_one_moment_share_no_item_and_lose_no_edit(caption, expert, join):
    ask_for(expert)
    people = [join(f"person {number}", "annotator") for number in range(4)]

    claims = side_by_side(*(lambda person=person: names(claim(person, 10)) for person in people))
    assert len({name for claimed in claims for name in claimed}) == 40

    edits = side_by_side(*(lambda one=one: act(one, caption, "edit", text=one.person.name) for one in people))
    assert sorted(edit["outcome"] for edit in edits) == ["clashed"] * 3 + ["saved"]
    assert Revision.objects.count() == 5


def test_experts_filter_the_list_and_texts_stay_text(item, caption, query, annotator, teammate, expert):
    markup = "<img src=x onerror=alert(1)> réservoir"
    other = describe(teammate, item, markup, language="fr", query=query)["caption"]
    assert act(expert, other, "edit", text=f"{markup}s")["caption"]["language"] == "fr"

    for asked, found in {"show=waiting": caption, "words=SERVOIR": other, "author=Expert": other}.items():
        assert [row["id"] for row in expert.read(f"projects/survey/captions/?{asked}")["results"]] == [found["id"]]
    page = expert.get("/projects/survey/captions/?language=fr").text
    assert ("&lt;img src=x" in page, markup in page, "two tanks" in page) == (True, False, False)


def test_bad_input_is_refused_in_a_line(item, caption, annotator, expert, outsider):
    foreign = outsider.call("projects/elsewhere/queries/", text="x")["id"]
    written, revised = f"items/{item}/captions/", f"captions/{caption['id']}/revisions/"
    cases = [
        (annotator.try_post(written, text="\u200b…"), "few words"),
        (annotator.try_post(written, text="a\0"), "Null"),
        (annotator.try_post(written, text="a" * 2001), "2000"),
        (annotator.try_post(written, text="a", language="<b>"), "language"),
        (annotator.try_post(written, text="a", query=foreign), "not in this project"),
        (annotator.try_post(revised, action="edit", base=1), "needs a text"),
        (annotator.try_post(revised, action="edit", base=2, text="a"), "no revision 2"),
        (ask_for(expert, "matches", query=foreign), "this project's queries"),
        (outsider.try_post("projects/elsewhere/captions/skip/", item=item), "no such image"),
        (outsider.try_post(revised, action="accept", base=1), "nothing here"),
    ]
    for reply, cause in cases:
        assert 400 <= reply.status_code < 500, cause
        assert cause in reply.json()["detail"]
    assert Caption.objects.get().revision == 1
