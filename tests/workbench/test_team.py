"""A web server and workers as real processes, which share the database, the broker and a bucket, and no folder."""

import io
import json
import os

import pytest

from tests.deployment import Deployment
from tests.installation import wait_for
from tests.samples import encoded, exported_labels, noise, write_images
from tests.services import Bucket

pytestmark = pytest.mark.team


@pytest.fixture
def site(tmp_path, tiny_model):
    assert os.environ.get("REDIS_URL"), "These tests need DATABASE_URL and REDIS_URL: see docs/development.md"
    more = {"TERRASIFT_EXACT_UP_TO": "100", "TERRASIFT_LOG": "json"}
    with Bucket(tmp_path / "bucket") as bucket, Deployment(tmp_path, tiny_model, **bucket.env, **more) as site:
        yield site


def upload(owner, numbers):
    files = [("files", (f"{number}.png", encoded(noise(number)))) for number in numbers]
    owner.upload("projects/survey/uploads/", files)


def vote(client, query, count):
    tasks = client.post(f"queries/{query}/claim/", count=count)["tasks"]
    client.post(f"queries/{query}/votes/", votes=[{"task": task["id"], "verdict": "yes"} for task in tasks])
    assert len(tasks) == count
    return tasks


def test_a_team_works_with_separate_homes_and_votes_on_without_a_scoring_worker(site):
    owner = site.client("survey", "owner", "admin")
    site.start_all(owner)

    def is_idle():
        return not owner.get("status/")["active"]

    # The web server takes the images, one worker encodes and indexes them, and the other searches.
    upload(owner, range(150))
    wait_for(is_idle)
    query = owner.post("projects/survey/queries/", text="tanks")["id"]
    tasks = vote(owner, query, 5)
    assert owner.send("GET", tasks[0]["image"])
    assert list(site.folder.glob("home-scoring/indexes/*"))

    upload(owner, [150])
    wait_for(is_idle)
    late = next(item["id"] for item in owner.rows("projects/survey/items/") if item["name"].endswith("150.png"))
    assert owner.post("projects/survey/search/", like=[late], top=1)["results"][0]["item"] == late

    site.kill_worker("scoring")
    tasks += vote(owner, query, 5)
    with pytest.raises(AssertionError, match=r"503.*No scoring worker"):
        owner.post("projects/survey/search/", text="ships")
    assert [one["name"] for one in owner.get("status/")["queues"] if not one["workers"]] == ["scoring"]
    tasks += vote(owner, query, 5)

    export = owner.post("projects/survey/exports/", format="jsonl")["id"]
    download = owner.send("GET", wait_for(lambda: owner.get(f"exports/{export}/")["download"]))
    assert {row["name"] for row in exported_labels(io.BytesIO(download))} == {task["name"] for task in tasks}
    site.run("verify")

    lines = [json.loads(line) for line in site.log.read_text().splitlines() if line.startswith("{")]
    assert {"route": "api:votes", "method": "POST", "status": 200}.items() <= next(
        line for line in lines if line.get("route") == "api:votes"
    ).items()


def test_a_restore_fills_the_storage_or_leaves_nothing_and_strangers_are_turned_away(tmp_path, tiny_model):
    with Deployment(tmp_path / "old", tiny_model) as old, Deployment(tmp_path / "new", tiny_model) as new:
        old.run("ingest", "survey", write_images(tmp_path / "images", ["a.png"]))
        old.run("backup", tmp_path / "backup.zip")

        (new.storage / "vectors").touch()
        assert "Cannot restore" in new.attempt("restore", tmp_path / "backup.zip").stderr
        (new.storage / "vectors").unlink()
        new.run("restore", tmp_path / "backup.zip")

        right = new.env | {"TERRASIFT_HOME": str(tmp_path / "empty")}
        for wrong, said in [
            ({}, "All is whole"),
            ({"TERRASIFT_STORAGE": ""}, "Set TERRASIFT_STORAGE"),
            ({"TERRASIFT_STORAGE": str(old.storage)}, "not this database's storage"),
            ({"TERRASIFT_HOME": str(old.home)}, "home of another installation"),
        ]:
            new.env = right | wrong
            done = new.attempt("verify")
            assert said in done.stdout + done.stderr
