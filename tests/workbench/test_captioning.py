"""Runs against a mock endpoint, and what becomes of their captions. The imagery is synthetic."""

import base64
import io
import itertools
import json
import subprocess
import threading
import time
from zipfile import ZipFile

import pyarrow.parquet
import pytest
from PIL import Image

from retrieval.captioning import remote, requests
from retrieval.training.splits import Split
from tests.installation import PROGRAM, wait_for
from tests.mock_endpoint import MockEndpoint, Raw, completion, images_in
from tests.samples import write_pairs
from tests.workbench.conftest import ingest, rows_in, run_jobs
from workbench.captions.models import Caption
from workbench.operations.backups.writing import back_up
from workbench.training.answers import Trust
from workbench.training.material import material_of, trust_to_check

KEY, COUNT = "sk-very-secret", 12
RUNS = "projects/survey/captioning/runs/"
STILL = {"durable_change": False, "captions": ["a field with a barn"]}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(remote, "FIRST_PAUSE", 0.001)
    with MockEndpoint() as made:
        yield made


@pytest.fixture
def teacher(project, owner, server, tmp_path):
    write_pairs(tmp_path / "pairs", COUNT)
    ingest(project, tmp_path / "pairs")
    project.refresh_from_db()
    prices = {"input_price": 1000, "cached_price": 100, "output_price": 5000}
    owner.call("endpoints/", name="teacher", address=server.address, model="big-1", key=KEY, **prices)
    return server


def caption(person, server, **more):
    run = person.call(RUNS, **{"model": "teacher", "send_to": server.host} | more)
    run_jobs()
    return person.read(f"runs/{run['id']}/")


def in_turn(server, *replies):
    """And then as before."""
    usual, left = server.answer, list(reversed(replies))
    server.answer = lambda request: left.pop() if left else usual(request)


@pytest.mark.storage
def test_a_run_is_agreed_to_first_gives_no_hint_and_counts_its_cost(teacher, admin, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "of-another-service")
    admin.put("/api/v1/projects/survey/captioning/", {"instructions": "Seek roofs."}, "application/json")
    forecast = admin.read("projects/survey/captioning/forecast/?model=teacher&sample=4")
    assert (forecast["items"], forecast["images"], forecast["send_to"]) == (4, 8, teacher.host)
    assert teacher.host in admin.try_post(RUNS, model="teacher").json()["detail"] and not teacher.requests

    run = caption(admin, teacher, sample=4)
    assert (run["done"], run["input_tokens"], run["output_tokens"], run["cached_share"]) == (4, 4000, 80, 40)
    assert run["cost"] == pytest.approx(4 * 0.74) and run["cap"] == forecast["cap"]
    assert admin.read("projects/survey/captioning/forecast/?model=teacher")["cost"] == pytest.approx(8 * 0.74)

    first, *images = teacher.requests[0]["messages"][0]["content"]
    assert first["text"].startswith("Seek roofs.\n") and first["cache_control"] and len(images) == 2
    assert (
        len({json.dumps(one).replace(images_in(one)[0], "").replace(images_in(one)[1], "") for one in teacher.requests})
        == 1
    )
    assert not Image.open(io.BytesIO(base64.b64decode(images_in(teacher.requests[0])[0].partition(",")[2]))).getexif()
    assert (teacher.requests[0]["reasoning_effort"], teacher.requests[0]["max_tokens"]) == ("none", 400)
    assert teacher.headers[0]["authorization"] == f"Bearer {KEY}" and "openai-organization" not in teacher.headers[0]

    assert caption(admin, teacher, sample=4)["done"] == 0 and caption(admin, teacher)["done"] == 8
    assert len(teacher.requests) == len(set(map(images_in, teacher.requests))) == COUNT


def test_a_run_stops_short_of_its_cap_and_the_next_goes_on(teacher, admin):
    run = caption(admin, teacher, cap=6)
    assert "spending cap" in run["job"]["error"] and 0 < run["done"] < COUNT and run["cost"] <= 6
    assert caption(admin, teacher)["done"] == COUNT - run["done"] and len(teacher.requests) == COUNT


def test_rate_limits_time_outs_and_bad_replies_are_tried_again(teacher, admin, monkeypatch):
    monkeypatch.setattr(requests, "TIMEOUT_SECONDS", 2)
    monkeypatch.setattr(remote, "TRIES", 4)
    times, usual, waits = [], teacher.answer, [2.2]
    teacher.answer = lambda request: time.sleep(waits.pop() if waits else 0) or usual(request)
    in_turn(
        teacher,
        Raw(429, headers={"Retry-After": "0.3"}),
        Raw(503),
        Raw(200, b"<html>"),
        completion('{"captions": ["a"]}'),
    )
    answer = teacher.answer
    teacher.answer = lambda request: times.append(time.monotonic()) or answer(request)

    run = caption(admin, teacher, sample=1, cap=100)
    assert (run["job"]["error"], run["done"], len(times)) == ("", 1, 6) and times[1] - times[0] >= 0.3
    assert run["cost"] > 2 * 0.74 + 2 * 2  # The two requests whose cost is unknown count at their most.
    assert Caption.objects.count() == 2


def test_an_item_with_no_valid_answer_is_named_and_nothing_of_it_is_stored(teacher, admin):
    in_turn(teacher, *[completion('{"durable_change": true, "captions": ["a ro', "length")] * 3)
    run = caption(admin, teacher, sample=1, cap=100)
    assert (run["done"], run["missed"], Caption.objects.count()) == (0, 1, 0)
    assert "cut short" in admin.read(f"runs/{run['id']}/misses/")["results"][0]["problem"]

    teacher.answer = lambda request: Raw(200, {"choices": []})
    assert "no valid records" in caption(admin, teacher, cap=1000)["job"]["error"]


def test_items_that_always_fail_hold_up_no_others_and_an_old_run_stays_ended(teacher, admin, monkeypatch):
    monkeypatch.setattr(remote, "MOST_MISSES_IN_A_ROW", 2)
    usual, broken = teacher.answer, set()
    teacher.answer = lambda request: broken.add(images_in(request)) or Raw(500)
    first = caption(admin, teacher, sample=2, cap=100)
    assert first["missed"] == 2 and first["job"]["state"] == "failed"

    teacher.answer = lambda request: Raw(500) if images_in(request) in broken else usual(request)
    assert caption(admin, teacher, cap=100)["done"] == COUNT - 2

    sent = len(teacher.requests)
    admin.call(f"jobs/{first['job']['id']}/retry/")
    run_jobs()
    assert "replaced" in admin.read(f"runs/{first['id']}/")["job"]["error"] and len(teacher.requests) == sent


def test_a_saving_that_the_endpoint_refuses_is_left_out(teacher, admin):
    usual = teacher.answer

    def strict(request):
        if request["reasoning_effort"] == "none":
            return Raw(422, {"detail": [{"loc": ["body", "reasoning_effort"], "input": request}]})
        unknown = sorted(
            {"enable_thinking", "max_tokens", "cache_control"} & {*request, *request["messages"][0]["content"][0]}
        )
        return Raw(400, {"error": {"message": f"Unknown parameter: '{unknown[0]}'."}}) if unknown else usual(request)

    teacher.answer = strict
    assert caption(admin, teacher)["done"] == COUNT and len(teacher.requests) == COUNT + 4
    assert (
        teacher.requests[-1]["max_completion_tokens"] == 400 and teacher.requests[-1]["reasoning_effort"] == "minimal"
    )


def test_the_key_shows_nowhere_and_images_follow_no_redirect(teacher, owner, admin, tmp_path, caplog):
    with MockEndpoint() as elsewhere:
        replies = [Raw(status, {"error": {"message": f"Bad {KEY}"}}) for status in (401, 404)]
        in_turn(teacher, *replies, Raw(307, headers={"Location": f"{elsewhere.address}/chat/completions"}))
        errors = [caption(admin, teacher)["job"]["error"] for _ in range(3)]
    assert "key" in errors[0] and "404: Bad …" in errors[1] and "307" in errors[2] and not elsewhere.requests

    back_up(tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as backup:
        seen = b"".join(map(backup.read, backup.namelist()))
    pages = ("/endpoints/", "/api/v1/endpoints/", "/projects/survey/captioning/", f"/api/v1/{RUNS}")
    seen += b"".join(owner.get(page).content for page in pages) + caplog.text.encode()
    assert b"big-1" in seen and KEY.encode() not in seen


def test_only_the_owner_names_a_place_or_a_model_and_a_run_stays_with_its_own(teacher, owner, admin):
    assert admin.try_post(RUNS, model="someone/else").status_code == 403
    assert admin.try_post("projects/survey/models/", method="captioner", base="someone/else").status_code == 403
    endpoint = {"name": "Teacher", "model": "big-1", "input_price": 0, "output_price": 0}
    assert owner.try_post("endpoints/", address=f"http://a:{KEY}@{teacher.host}/", **endpoint).status_code == 400

    run = admin.call(RUNS, model="teacher", send_to=teacher.host)
    owner.call("endpoints/", address=teacher.address, **endpoint)
    run_jobs()
    assert "set anew" in admin.read(f"runs/{run['id']}/")["job"]["error"] and not teacher.requests


@pytest.mark.storage
def test_people_review_the_doubtful_first_and_only_what_they_pass_is_exported(
    teacher, admin, annotator, project, tmp_path
):
    teacher.answer = lambda request: STILL
    caption(admin, teacher)
    tasks = annotator.call("projects/survey/captions/claim/", count=3)["tasks"]
    most_changed = project.items.order_by("-pair__change").values_list("id", flat=True)[:3]
    assert {task["item"] for task in tasks} == set(most_changed) and tasks[0]["caption"]["model"] == "big-1"

    deeds = [
        {"action": "accept"},
        {"action": "edit", "text": "a shed appears", "is_changed": True},
        {"action": "reject"},
    ]
    for task, deed in zip(tasks, deeds, strict=True):
        annotator.call(f"captions/{task['caption']['id']}/revisions/", base=1, **deed)
    rows = rows_in(admin.export(tmp_path / "usual") / "captions.jsonl")
    assert {(row["caption"], row["durable_change"], row["model"]) for row in rows} == {
        (STILL["captions"][0], False, "big-1"),
        ("a shed appears", True, "big-1"),
    }

    folder = admin.export(tmp_path / "all", format="change_parquet", model_captions=True, splits="none")
    rows = pyarrow.parquet.read_table(folder / "train.parquet").to_pylist()
    assert [sum(row[name] for row in rows) for name in ("durable_change", "is_unreviewed")] == [1, COUNT - 3]
    assert {row["models"][0] for row in rows} == {"big-1"} and "big-1" in (folder / "DATACARD.md").read_text()

    assert admin.call("projects/survey/captioning/discard/", model="big-1") == {"discarded": COUNT - 3}
    admin.bring("captions.jsonl", (folder / "captions.jsonl").read_bytes())
    assert Caption.objects.filter(model="big-1", is_changed=False, review_state="waiting").count() == COUNT - 3


def test_captions_are_searched_summed_up_and_learned_from_where_people_wrote_none(teacher, admin, project):
    in_turn(teacher, *[STILL] * 3)
    caption(admin, teacher)
    found = admin.call("projects/survey/search/", filters={"words": "BARN field"})["results"]
    assert [one["captions"] for one in found] == [
        [{"text": "a field with a barn", "model": "big-1", "review_state": "waiting"}]
    ] * 3
    assert admin.get("/projects/survey/search/?by=words&value=barn", follow=True).text.count("Model: big-1") == 3
    assert admin.try_post("projects/survey/search/", context=[{"words": "barn"}]).status_code == 400

    (summary,) = admin.read("projects/survey/captions/summary/")
    assert (summary["changed"], summary["captions_an_item"], summary["events"][0]) == (75, 1.75, ["house built", 75])

    admin.call(f"items/{found[0]['item']}/captions/", text="a road is built")
    examples = {one.item: one for split in Split for one in material_of(project.vector_set)[split]}
    described, other = (examples[one["item"]] for one in found[:2])
    assert (described.answers, described.is_still) == ([["a road is built"]], False)
    assert (other.captions, other.is_still) == (STILL["captions"], True)
    assert trust_to_check(list(examples.values())) == Trust.MODEL  # One person's caption is too few.


def test_a_killed_command_asks_for_nothing_that_it_had_finished(installation, server, tmp_path):
    write_pairs(tmp_path / "pairs", COUNT)
    installation.run("ingest", "survey", tmp_path / "pairs")
    installation.run("endpoint", "own", server.address, "--model", "m", "--input-price", 0, "--output-price", 0)
    installation.env["no_proxy"] = "*"
    command, turns, killed = ["caption", "survey", "--model", "own", "--json"], itertools.count(), threading.Event()
    assert "--yes" in installation.attempt(*command).stderr and not server.requests

    server.answer = lambda request: (next(turns) < 5 or killed.wait(100)) and STILL
    with subprocess.Popen([*PROGRAM, *command, "--yes"], env=installation.env, stdout=subprocess.PIPE) as first:
        records = [json.loads(first.stdout.readline()) for _ in range(5)]
        wait_for(lambda: len(server.requests) == 11)
        first.kill()
    killed.set()

    records += map(json.loads, installation.run(*command, "--yes").splitlines())
    assert len({one.pop("name") for one in records}) == COUNT and records == [STILL] * COUNT
    assert len(server.requests) == 11 + COUNT - 5
