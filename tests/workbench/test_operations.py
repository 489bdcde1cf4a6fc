import io
import logging
import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from tests.installation import ROOT
from tests.samples import write_images
from tests.workbench.conftest import ingest, run_jobs
from workbench import storage
from workbench.catalog.archives import start_ingest
from workbench.errors import Refusal
from workbench.jobs.models import Job, State, Worker
from workbench.jobs.tasks import advance
from workbench.jobs.workers import note_alive
from workbench.operations import devices, health


def test_the_status_shows_workers_queues_and_a_failure_that_can_be_retried(project, owner, tmp_path):
    note_alive("alive", queues=["encoding"], device="cpu")
    note_alive("dead", queues=["scoring"], device="cpu")
    Worker.objects.filter(name="dead").update(seen=timezone.now() - timedelta(minutes=1))
    images = write_images(tmp_path / "images", ["a.png"])
    job = start_ingest(project=project, path=images)
    images.rename(tmp_path / "away")

    status = owner.read("status/")
    assert [(one["name"], one["is_alive"]) for one in status["workers"]] == [("alive", True), ("dead", False)]
    queues = {one["name"]: (one["workers"], one["waiting"]) for one in status["queues"]}
    assert (queues["encoding"], queues["scoring"]) == ((1, 1), (0, 0))

    run_jobs()
    assert [one["id"] for one in owner.read("status/")["failed"]] == [job.id]
    assert "Try again" in owner.get("/status/").text

    (tmp_path / "away").rename(images)
    owner.call(f"jobs/{job.id}/retry/")
    run_jobs()
    assert not owner.read("status/")["failed"]
    assert project.items.count() == 1


def test_a_job_waits_while_the_storage_is_away(project, settings, tmp_path):
    settings.STORAGE_URL = str(shared := tmp_path / "shared")
    folder = {"BACKEND": "workbench.storage.SharedFolder", "OPTIONS": {"location": shared}}
    settings.STORAGES = {**settings.STORAGES, "shared": folder}
    shared.mkdir()  # as a share that is not mounted leaves it
    job = start_ingest(project=project, path=write_images(tmp_path / "images", ["a.png"]))
    for _ in range(10):
        advance(job.id, job.kind)
    assert Job.objects.get(id=job.id).state == State.QUEUED

    (shared / storage.MARK).touch()
    run_jobs()
    assert Job.objects.get(id=job.id).state == State.DONE

    # Another machine has only what the storage has.
    settings.HOME = tmp_path / "another"
    assert storage.listing(settings.HOME / "vectors")
    assert type(project).objects.get().vector_set.file.rows(1).any()


def test_without_a_scoring_worker_voting_goes_on_and_the_pages_say_so(query, expert, settings):
    expert.vote(query, expert.claim(query, 2), "yes")
    settings.ASKS_FOR_SCORING = True

    expert.vote(query, expert.claim(query, 3), "no")
    assert len(expert.labels(query)) == 5
    assert expert.try_post("projects/survey/search/", text="ships").status_code == 503
    assert "No scoring worker" in expert.get("/projects/survey/label/").text


def test_metrics_need_their_token_and_name_routes_and_not_paths(project, settings, tmp_path):
    ingest(project, write_images(tmp_path / "images", ["a.png"]))
    Client().get("/sign-in/a-secret/")
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 403

    settings.METRICS_TOKEN = "open"
    assert Client().get("/metrics", headers={"Authorization": "Bearer shut"}).status_code == 403
    text = Client().get("/metrics", headers={"Authorization": "Bearer open"}).text
    families = {family.name: family.samples for family in text_string_to_metric_families(text)}
    assert [(one.labels, one.value) for one in families["terrasift_vectors"]] == [({"project": "survey"}, 1)]
    assert "sign-in-link" in {one.labels["route"] for one in families["terrasift_request_seconds"]}
    assert "a-secret" not in text


def test_a_server_without_its_database_is_alive_and_not_ready(project, monkeypatch):
    def refuse():
        raise OperationalError

    assert Client().get("/readyz").status_code == 200
    monkeypatch.setattr(health, "_ask_database", refuse)
    assert (Client().get("/healthz").status_code, Client().get("/readyz").status_code) == (200, 503)


def test_one_person_past_the_rate_is_refused_and_others_are_not(annotator, expert, settings, monkeypatch):
    monkeypatch.setattr("workbench.middleware.monotonic", lambda: 15)
    settings.REQUESTS_A_MINUTE = 3
    replies = [annotator.get("/api/v1/projects/") for _ in range(4)]

    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert replies[-1]["Retry-After"] == "45"
    assert expert.read("projects/")

    monkeypatch.setattr("workbench.middleware.monotonic", lambda: 60)
    assert annotator.read("projects/")


def test_each_gpu_gets_one_worker(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    assert [devices.take_gpu(["GPU-a", "GPU-b"]) for _ in range(2)] == ["GPU-a", "GPU-b"]
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-b"
    with pytest.raises(Refusal, match="Each GPU"):
        devices.take_gpu(["GPU-a", "GPU-b"])


def test_behind_tls_the_deployment_checks_and_the_schema_are_clean(tmp_path):
    env = os.environ | {"TERRASIFT_HOME": str(tmp_path), "TERRASIFT_URL": "https://terrasift.example.org"}
    command = ["-m", "django", "check", "--deploy", "--fail-level=WARNING", "--settings=workbench.settings"]
    done = subprocess.run([sys.executable, *command], env=env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_role_without_a_teams_services_names_what_it_lacks(installation):
    assert "TERRASIFT_STORAGE" in installation.attempt("worker").stderr


def test_a_sign_in_link_that_fails_is_not_logged(project, monkeypatch):
    def refuse(*arguments, **options):
        raise OperationalError

    handler = logging.getHandlerByName("stderr")
    monkeypatch.setattr(handler, "stream", io.StringIO())
    with connection.execute_wrapper(refuse):
        assert Client().post("/sign-in/a-secret/").status_code == 503
    assert handler.stream.getvalue().endswith("/sign-in/.../\n")
