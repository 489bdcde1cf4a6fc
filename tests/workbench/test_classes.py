import random
from collections import Counter
from functools import partial

import pytest

from tests.workbench.conftest import names, run_jobs
from tests.workbench.test_votes import side_by_side
from workbench.annotation.models import Query, Tally, Task
from workbench.annotation.queues import queue_of
from workbench.annotation.verifying import faults
from workbench.classes import merging

SETS = "projects/survey/class-sets/"


class Classes:
    """A class set, through the API."""

    def __init__(self, expert, **asked):
        made = expert.call(SETS, **asked)
        self.expert, self.id, self.route = expert, made["id"], f"class-sets/{made['id']}/"
        self.queries = [one["query"] for one in made["classes"]]

    def claim(self, actor, count=12):
        return actor.call(f"{self.route}claim/", count=count)["tasks"]

    def decide(self, actor, tasks, verdict, seq=0):
        say = verdict if callable(verdict) else lambda name: verdict
        votes = [{"task": task["id"], "verdict": say(task["name"]), "seq": seq} for task in tasks]
        return actor.call(f"{self.route}votes/", votes=votes)["standing"]

    def votes(self, actor, task):
        rows = Task.objects.filter(person=actor.person, item=task["item"]).values_list("query", "verdict")
        return [dict(rows).get(query, "") for query in self.queries]

    def labels(self, task):
        return [
            dict(Tally.objects.filter(item=task["item"]).values_list("query", "match")).get(q) for q in self.queries
        ]


def by_kind(name):
    """The archive's kinds 0, 1 and 2 are the classes."""
    return {"0": "1", "1": "2", "2": "3"}.get(name[0], "none")


def lent_in(query, actor, task):
    """The actor's task on the same item in another query."""
    return [next(lent for lent in actor.claim(query, 60) if lent["item"] == task["item"])]


def causes():
    return sorted(Tally.objects.filter(disputed=True).values_list("query", "cause"))


@pytest.fixture
def make(archive, expert, project):
    yield lambda **asked: Classes(expert, **asked)
    assert not list(faults(project))


@pytest.fixture
def classes(make):
    return make(texts=["mild", "severe", "healthy"], overlap=1)


def test_one_pass_labels_every_class_and_asks_about_each_item_once(classes, annotator, expert):
    seen = []
    while tasks := classes.claim(annotator):
        classes.decide(annotator, tasks, by_kind)
        seen += names(tasks)

    assert len(seen) == len(set(seen)) == 60
    for kind, query in enumerate(classes.queries):
        assert expert.labels(query) == {name: (name[0] == str(kind), "annotator") for name in seen}
        assert not annotator.claim(query)

    progress = annotator.read(f"{classes.route}progress/")
    assert (progress["seen"], progress["found"], progress["by_class"]) == (60, 36, [12, 12, 12])
    history = annotator.read(f"{classes.route}votes/")["results"]
    assert sorted((row["name"], row["verdict"]) for row in history) == sorted((name, by_kind(name)) for name in seen)
    for shown, cards in (("", 48), ("2", 12), ("none", 24), ("unsure", 0)):
        assert annotator.get(f"/{classes.route}history/?show={shown}").text.count("data-task=") == cards


def test_each_learner_learns_from_items_that_another_class_chose(classes, annotator):
    Query.objects.filter(id=classes.queries[2]).update(state="paused")
    tasks = sorted(classes.claim(annotator, 60), key=lambda task: task["item"] % 2)
    classes.decide(annotator, tasks[:30], by_kind)
    annotator.call(f"{classes.route}release/", tasks=[task["id"] for task in tasks[30:]])

    Query.objects.update(state="open")
    assert {name[0] for name in names(annotator.claim(classes.queries[2], 3))} == {"2"}


def test_with_small_pools_only_a_classs_own_choices_use_its_pool_up(make, annotator, settings):
    settings.POOL_SIZE = 30
    classes = make(texts=["mild", "severe", "healthy"], overlap=1)
    seen = classes.claim(annotator)
    classes.decide(annotator, seen, "none")
    for query in Query.objects.all():
        queue = queue_of(query)
        queue.catch_up(query)
        assert queue.rejections == 4

    while tasks := classes.claim(annotator, 24):
        classes.decide(annotator, tasks, by_kind)
        seen += tasks
    assert len(seen) == len(set(names(seen))) == 60


def test_the_highest_seq_stands_in_every_class_in_any_order(classes, annotator):
    dice = random.Random(0)
    spread = {"1": ["yes", "no", "no"], "3": ["no", "no", "yes"], "none": ["no"] * 3, "withdrawn": [""] * 3}
    spread |= {verdict: [verdict] * 3 for verdict in ("unsure", "unusable")}

    tasks = classes.claim(annotator)
    said = {task["id"]: dice.choices(list(spread), k=4) for task in tasks}
    votes = [{"task": task, "verdict": one, "seq": seq} for task in said for seq, one in enumerate(said[task])] * 2
    dice.shuffle(votes)
    for start in range(0, len(votes), 12):
        annotator.call(f"{classes.route}votes/", votes=votes[start : start + 12])

    assert [classes.votes(annotator, task) for task in tasks] == [spread[said[task["id"]][-1]] for task in tasks]


def test_a_refused_decision_stores_none_of_its_request(classes, annotator, teammate):
    own, theirs = classes.claim(annotator, 1)[0], classes.claim(teammate, 1)[0]
    for task, verdict, status in ((theirs, "1", 404), (own, "4", 400), (own, "yes", 400)):
        votes = [{"task": own["id"], "verdict": "2"}, {"task": task["id"], "verdict": verdict}]
        assert annotator.try_post(f"{classes.route}votes/", votes=votes).status_code == status
    assert not Tally.objects.exists()


def test_a_plain_yes_is_a_no_to_the_rest_until_it_is_taken_back(classes, annotator):
    mild, severe, healthy = classes.queries
    [task] = tasks = annotator.claim(mild, 1)
    annotator.vote(mild, tasks, "no")
    other = lent_in(severe, annotator, task)

    annotator.vote(severe, other, "yes")
    assert classes.labels(task) == [False, True, False]
    annotator.vote(mild, tasks, "withdrawn", seq=1)
    assert classes.votes(annotator, task) == ["no", "yes", "no"]

    annotator.vote(severe, other, "no", seq=1)
    assert classes.votes(annotator, task) == ["no", "no", ""]
    assert task["name"] in names(annotator.claim(healthy, 60))

    annotator.vote(mild, tasks, "yes", seq=9)
    annotator.vote(severe, other, "yes", seq=5)
    assert classes.labels(task) == [True, False, False]


def test_a_plain_withdrawal_takes_back_all_of_a_decision(classes, annotator):
    [task] = tasks = classes.claim(annotator, 1)
    classes.decide(annotator, tasks, "3")
    own = Task.objects.get(query=classes.queries[2]).id
    annotator.vote(classes.queries[2], [{**task, "id": own}], "withdrawn", seq=1)
    assert classes.labels(task) == [None] * 3


def test_no_mix_of_routes_leaves_a_yes_without_its_noes(classes, annotator):
    dice, tasks = random.Random(1), classes.claim(annotator, 4)
    for _ in range(30):
        task, seq = dice.choice(tasks), dice.randrange(8)
        if dice.random() < 0.3:
            classes.decide(annotator, [task], dice.choice(["1", "2", "none", "unsure", "withdrawn"]), seq)
        else:
            own = dice.choice(list(Task.objects.filter(item=task["item"]).order_by("query")))
            verdict = dice.choice(["yes", "yes", "no", "unsure", "withdrawn"])
            annotator.vote(own.query_id, [{**task, "id": own.id}], verdict, seq=seq)

        votes = classes.votes(annotator, task)
        assert "yes" not in votes or sorted(votes) == ["no", "no", "yes"]


def test_two_people_never_hold_one_fresh_item_through_two_classes(classes, annotator, teammate, expert, admin):
    plain = expert.claim(classes.queries[1], 5) + admin.claim(classes.queries[0], 5)
    first, second = classes.claim(annotator, 30), classes.claim(teammate, 30)
    assert len({*names(plain), *names(first), *names(second)}) == len(plain + first + second) == 60

    assert sorted(names(annotator.read(f"{classes.route}held/")["tasks"])) == sorted(names(first))
    annotator.call(f"{classes.route}release/", tasks=[task["id"] for task in first[:5]])
    assert sorted(names(classes.claim(teammate))) == sorted(names(first[:5]))


def test_what_waits_in_any_class_comes_first_and_only_for_as_many_as_the_overlap(make, annotator, teammate, expert):
    classes = make(texts=["mild", "severe", "healthy"], overlap=2)
    decided, lone = classes.claim(annotator, 5), annotator.claim(classes.queries[2], 6)
    classes.decide(annotator, decided, by_kind)
    annotator.vote(classes.queries[2], lone, "no")

    page = classes.claim(teammate)
    assert set(names(page[:11])) == set(names(decided + lone))
    classes.decide(teammate, page, by_kind)
    assert not set(names(classes.claim(expert, 60))) & set(names(decided))


def test_classes_take_turns_and_one_that_is_not_open_has_none(make, annotator, expert):
    classes = make(texts=list("abcdef"), overlap=1)
    Query.objects.filter(id=classes.queries[0]).update(state="closed")
    Query.objects.get(id=classes.queries[1]).assignees.add(expert.person)
    for _ in range(4):
        classes.claim(annotator)

    chosen = Counter(Task.objects.exclude(reason="rival").values_list("query", flat=True))
    assert chosen == dict.fromkeys(classes.queries[2:], 12)
    Query.objects.update(state="paused")
    assert not classes.claim(annotator)


@pytest.mark.parametrize("batch", [200, 2])
def test_existing_queries_keep_their_labels_and_a_yes_fills_the_gaps(
    make, annotator, teammate, expert, monkeypatch, batch
):
    monkeypatch.setattr(merging, "BATCH", batch)
    mild, severe = expert.new_query("mild", overlap=1), expert.new_query("severe", overlap=1)
    liked, also_liked, overruled, double, rejected = tasks = annotator.claim(mild, 5)
    annotator.vote(mild, tasks[:4], "yes")
    annotator.vote(mild, [rejected], "no")
    expert.call(f"queries/{mild}/rulings/", item=overruled["item"], verdict="no")
    teammate.vote(severe, lent_in(severe, teammate, double), "yes")
    teammate.call(f"queries/{severe}/release/", tasks=list(Task.objects.values_list("id", flat=True)))

    classes = make(queries=[mild, severe], texts=["healthy"])
    run_jobs()
    assert classes.labels(liked) == classes.labels(also_liked) == [True, False, False]
    assert classes.labels(overruled) == classes.labels(rejected) == [False, None, None]
    assert classes.labels(double) == [True, True, False]

    page = classes.claim(annotator, 60)
    assert set(names(page)) & set(names(tasks)) == {overruled["name"], rejected["name"]}
    again = [task for task in page if task["item"] == rejected["item"]]
    assert classes.decide(annotator, again, "1")[0]["verdict"] == "1"
    assert classes.decide(annotator, again, "2", seq=1)[0]["verdict"] == "2"
    assert classes.labels(rejected) == [False, True, False]


@pytest.mark.parametrize(("way_out", "overlap"), [("correction", None), ("dissolving", 1)])
def test_a_match_of_two_classes_is_a_dispute_for_as_long_as_it_is_one(make, annotator, expert, way_out, overlap):
    mild, severe = expert.new_query("mild", overlap=overlap), expert.new_query("severe", overlap=overlap)
    tasks = annotator.claim(mild, 1)
    annotator.vote(mild, tasks, "yes")
    annotator.vote(severe, lent_in(severe, annotator, tasks[0]), "yes")

    classes = make(queries=[mild, severe])
    assert causes() == [(mild, "classes"), (severe, "classes")]
    if way_out == "correction":
        annotator.vote(mild, tasks, "no", seq=1)
    else:
        expert.delete(f"/api/v1/{classes.route}")
    assert (causes(), classes.labels(tasks[0])) == ([], [way_out == "dissolving", True])


def test_a_successor_keeps_the_key_and_its_recheck_is_one_decision_too(classes, annotator, expert):
    earlier, held = classes.claim(annotator, 2)
    classes.decide(annotator, [earlier], "none", seq=50)
    classes.queries[0] = expert.call(f"queries/{classes.queries[0]}/meaning/", text="faint", labels="recheck")["id"]
    assert [one["text"] for one in annotator.read(classes.route)["classes"]] == ["faint", "severe", "healthy"]

    classes.decide(annotator, [held], "1")
    assert classes.labels(held) == [True, False, False]

    [again] = classes.claim(annotator, 1)
    votes = [{"task": again["id"], "verdict": verdict, "seq": seq} for seq, verdict in enumerate("13")]
    annotator.call(f"{classes.route}votes/", votes=votes)
    assert classes.labels(earlier) == [False, False, True]

    annotator.call(f"queries/{classes.queries[0]}/flags/", task=again["id"])
    [case] = expert.read("projects/survey/disputes/next/?show=flags")["cases"]
    assert [choice["query"] for choice in case["choices"]] == classes.queries


def test_every_class_knows_its_learners_belief_and_which_task_is_gold(make, annotator, teammate, expert, monkeypatch):
    monkeypatch.setattr("workbench.annotation.gold.SHARE_WHILE_UNPROVEN", 1)
    classes = make(texts=["mild", "severe"])
    [ruled] = classes.claim(teammate, 1)
    for query, verdict in zip(classes.queries, ("yes", "no"), strict=True):
        expert.call(f"queries/{query}/rulings/", item=ruled["item"], verdict=verdict)

    classes.claim(annotator, 4)
    tasks = Task.objects.filter(person=annotator.person)
    assert [task.item_id for task in tasks if task.is_gold] == [ruled["item"]] * 2
    assert [task.belief is not None for task in tasks if not task.is_gold] == [True] * 6


@pytest.mark.storage
def test_people_who_work_at_the_same_moment_share_the_items_out(classes, annotator, teammate, expert):
    def work(actor):
        seen = []
        while tasks := classes.claim(actor):
            classes.decide(actor, tasks, by_kind)
            seen += names(tasks)
        return seen

    shares = side_by_side(*(partial(work, actor) for actor in (annotator, teammate, expert)))
    seen = [name for share in (*shares, work(annotator)) for name in share]
    assert len(seen) == len(set(seen)) == 60


def test_a_decision_that_arrives_after_the_set_was_dissolved_is_kept(classes, annotator, expert):
    tasks = classes.claim(annotator, 1)
    for _ in range(2):
        assert expert.post(f"/{classes.route}dissolve/").status_code == 302
    classes.decide(annotator, tasks, "2")

    assert classes.labels(tasks[0]) == [False, True, False]
    assert not classes.claim(annotator) and not expert.read(SETS)["results"]
    assert "was dissolved" in annotator.get(f"/{classes.route}", follow=True).text


def test_a_set_that_cannot_be_made_says_why_and_leaves_nothing_behind(classes, expert, outsider, project):
    one, two, fixed = expert.new_query("one"), expert.new_query("two"), expert.new_query("fixed", overlap=2)
    for query in (one, two):
        expert.call(f"queries/{query}/rulings/", item=project.items.first().id, verdict="yes")
    foreign = outsider.call("projects/elsewhere/queries/", text="x")["id"]

    for asked, cause in (
        ({"texts": ["a"]}, "2 to 50"),
        ({"texts": [f"crop {number}" for number in range(51)]}, "2 to 50"),
        ({"texts": ["a", "A"]}, "twice"),
        ({"texts": ["a", "2021-05-01"]}, "what is to be seen"),
        ({"texts": ["mild", "severe", "healthy"]}, "already"),
        ({"texts": ["a"], "queries": [classes.queries[0]]}, "in a class set already"),
        ({"texts": ["a"], "queries": [foreign]}, "no query"),
        ({"queries": [one, fixed]}, "same number of people"),
        ({"queries": [one, two]}, "Change one of the rulings"),
    ):
        assert cause in expert.try_post(SETS, **asked).json()["detail"]
    assert project.queries.count() == 6

    page = expert.post("/projects/survey/review/class-sets/", {"texts": "<b>only one"})
    assert page.status_code == 400 and "&lt;b&gt;only one</textarea>" in page.text
