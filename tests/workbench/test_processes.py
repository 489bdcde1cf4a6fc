"""The commands, the web server and the worker as real processes."""

import io
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.installation import PROGRAM, ROOT, wait_for
from tests.samples import clustered_archive, exported_labels, write_images
from tests.services import has_ended


@pytest.fixture
def many(tmp_path):
    return write_images(tmp_path / "many", [f"{number}.png" for number in range(3000)])


def worker_of(installation):
    children = psutil.Process(installation.server.pid).children()
    return next((child for child in children if child.status() != psutil.STATUS_ZOMBIE), None)


def test_the_first_start_is_safe_and_stops_cleanly(new_installation):
    installation = new_installation
    installation.start()
    server, worker = psutil.Process(installation.server.pid), wait_for(lambda: worker_of(installation))

    assert [link.laddr.ip for link in server.net_connections() if link.status == "LISTEN"] == ["127.0.0.1"]
    assert installation.owner_link().startswith(installation.address)
    assert installation.home.stat().st_mode & 0o077 == (installation.home / "secret_key").stat().st_mode & 0o077 == 0
    assert "--port" in installation.attempt("serve", "--port", installation.port).stderr

    os.killpg(server.pid, signal.SIGINT)
    assert installation.server.wait(30) == 0
    assert has_ended(worker)
    assert "Traceback" not in installation.log.read_text()


def test_a_dead_worker_is_replaced_and_no_worker_outlives_its_server(installation):
    installation.start()
    first = wait_for(lambda: worker_of(installation))
    first.kill()
    second = wait_for(lambda: worker_of(installation) not in (None, first) and worker_of(installation))

    installation.server.kill()
    assert wait_for(lambda: has_ended(second))


def test_votes_and_an_ingest_outlive_a_killed_server(installation, many):
    installation.start(many)
    admin = installation.client("many", "admin", "admin")
    wait_for(lambda: admin.get("projects/many/items/")["results"])
    query = admin.post("projects/many/queries/", text="tanks")["id"]
    tasks = admin.post(f"queries/{query}/claim/", count=5)["tasks"]
    admin.post(f"queries/{query}/votes/", votes=[{"task": task["id"], "verdict": "yes"} for task in tasks])

    # Queued and then killed at once: the message may be lost, and the row is not.
    write_images(many, [f"late-{number}.png" for number in range(500)], first_seed=5000)
    installation.kill()
    installation.start(many)
    installation.kill()
    installation.start()

    wait_for(lambda: admin.get("projects/many/jobs/")["results"][0]["state"] == "done")
    assert len(admin.rows("projects/many/items/")) == 3500

    export = admin.post("projects/many/exports/", format="jsonl")["id"]
    download = wait_for(lambda: admin.get(f"exports/{export}/")["download"])
    assert {row["name"] for row in exported_labels(io.BytesIO(admin.send("GET", download)))} == {
        t["name"] for t in tasks
    }
    installation.run("verify")


def test_a_killed_ingest_command_goes_on_where_it_was(installation, many):
    killed = subprocess.Popen([*PROGRAM, "ingest", "survey", many], env=installation.env)
    wait_for(lambda: any(path.stat().st_size > 64 * 40 for path in installation.home.glob("vectors/*")))
    killed.kill()
    killed.wait()

    added = int(installation.run("ingest", "survey", many).split()[1])
    assert 0 < added < 3000
    assert "0 added, 0 skipped, 3000 searchable" in installation.run("ingest", "survey", many)
    installation.run("verify")


def test_on_a_cpu_no_command_imports_torch(installation, tmp_path, tiny_model):
    images, vectors = clustered_archive(tmp_path, 5, tiny_model)
    installation.env |= {"TERRASIFT_DEVICE": "cpu"}
    commands = [
        ["verify"],
        ["ingest", "survey", images, "--vectors", vectors],
        ["adduser", "survey", "someone", "--role", "expert"],
        ["export", "survey", "--format", "jsonl", "--out", tmp_path / "out"],
        ["search", "survey", "tanks", "--like", images / "0-0.png"],
    ]
    script = "import sys; from workbench.cli import main; main(); assert not {'torch', 'transformers'} & {*sys.modules}"
    for command in commands:
        done = subprocess.run([sys.executable, "-c", script, *command], env=installation.env, cwd=ROOT)
        assert done.returncode == 0, command


def test_a_mistake_gets_one_line_and_no_traceback(installation, tmp_path):
    images, vectors = clustered_archive(tmp_path, 5, "another/model")
    mistakes = [
        (["ingest", "survey", tmp_path / "missing"], "No such file"),
        (["ingest", "survey", images, "--vectors", vectors], "another/model"),
        (["ingest", "a/b", images], "project's name"),
        (["ingest", "survey", images, "--encoder", tmp_path], "not a model"),
        (["search", "survey", "tanks"], "no project named"),
        (["adduser", "survey", "someone", "--role", "boss"], "invalid choice"),
        (["export", "survey"], "--out"),
        (["serve", "--port", "99999"], "port 99999"),
        (["injest"], "no command"),
    ]
    for command, cause in mistakes:
        done = installation.attempt(*command)
        assert (done.returncode != 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1), done.stderr
        assert cause in done.stderr
