"""Which work "Start" gives, and when it moves someone on."""

from tests.workbench.test_assigning import advice, class_set, control
from workbench.teaching.models import Round


def answer(actor, query, count, verdict="yes"):
    actor.vote(query, actor.claim(query, count), verdict)


def move(actor, query=None, **more):
    told = advice(actor, query, **more)
    return told["work"] and told["work"]["query"], told["move"]


def test_start_follows_the_order_among_the_queries_that_have_work_for_this_person(archive, expert, annotator):
    paused, theirs, held, done, first, second = (expert.new_query(text, overlap=1) for text in "abcdef")
    control(expert, paused, state="paused")
    control(expert, theirs, assignees=["expert"])
    expert.claim(held, 60)
    answer(expert, done, 60)
    assert move(annotator) == (first, "start")
    assert move(annotator, done) == (first, "ran_out")
    assert move(annotator, first, spent=[first]) == (second, "ran_out")

    control(expert, second, position=1)
    assert annotator.get("/projects/survey/label/start/").url.startswith(f"/queries/{second}/?")

    for query in (first, second):
        control(expert, query, state="closed")
    assert move(annotator) == (None, None)
    assert "nothing for you" in annotator.get("/projects/survey/label/start/", follow=True).text


def test_opinions_that_this_person_can_give_come_first_and_a_dry_query_last(
    archive, expert, annotator, teammate, monkeypatch
):
    first, second = expert.new_query("a", overlap=1), expert.new_query("b", overlap=2)
    answer(teammate, second, 12)
    assert (move(annotator), move(teammate)) == ((second, "start"), (first, "start"))

    monkeypatch.setattr("labeling.stopping.LONG_DRY_RUN", 24)
    answer(teammate, first, 24, "no")
    assert move(teammate, first) == (second, "better")

    answer(teammate, second, 24, "no")
    assert (move(teammate, first), move(teammate, second)) == ((first, None), (second, None))


def test_a_query_whose_model_has_settled_gives_way(archive, expert, annotator):
    taught, second = expert.new_query("a", goal="teach"), expert.new_query("b")
    for changed, best in ((30, taught), (1, second)):
        Round.objects.update_or_create(query_id=taught, defaults={"matches": 100, "changed": changed})
        assert move(annotator) == (best, "start")


def test_nobody_is_taken_from_good_work_at_once_nor_sent_back(archive, expert, annotator, monkeypatch):
    monkeypatch.setattr("workbench.assigning.starting.LEAST_STAY", 10)
    first, second = (expert.new_query(text, overlap=1) for text in "ab")

    answer(annotator, second, 9)
    assert move(annotator, second) == (second, None)
    answer(annotator, second, 1)
    annotator.claim(second)
    assert move(annotator, second) == (first, "better") and annotator.read(f"queries/{second}/held/")["tasks"]

    assert annotator.call("projects/survey/start/", query=second)["work"]["query"] == first
    assert annotator.read(f"queries/{second}/held/")["tasks"] == []
    answer(annotator, first, 20)
    assert move(annotator, first) == (first, None)

    control(expert, first, state="paused")
    assert move(annotator, first) == (second, "stopped")


def test_a_class_set_is_one_piece_of_work_with_its_own_page(project, archive, expert, annotator, outsider):
    maize, rice = expert.new_query("maize"), expert.new_query("rice")
    made = class_set(project, maize, rice)

    work = advice(annotator)["work"]
    assert (work["class_set"], work["queries"], work["title"]) == (made, [maize, rice], "Crops")
    assert move(annotator, rice) == (maize, None)
    assert move(annotator, rice, spent=[rice]) == (None, None)
    assert annotator.get(f"/queries/{rice}/").url == work["page"]
    assert outsider.try_post("projects/elsewhere/start/", query=rice).status_code == 404
