"""One cast for all the workbench's tests: an owner, an admin, an expert, two annotators and an outsider."""

import io
import json
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.samples import clustered_archive, write_pairs
from workbench.annotation.queues import refresher
from workbench.catalog.archives import start_ingest
from workbench.jobs.models import Job, State
from workbench.jobs.tasks import advance
from workbench.projects.members import add_member, site_owner
from workbench.projects.projects import create_project

COUNTS = {"train": 24, "val": 4, "test": 4}  # of the captioned pairs


class Actor(Client):
    """A signed-in person, with short ways to call the API."""

    def __init__(self, person):
        super().__init__()
        self.person = person
        self.force_login(person)

    def try_post(self, path, /, **body):
        return self.post(f"/api/v1/{path}", body, "application/json")

    def call(self, path, /, **body):
        reply = self.try_post(path, **body)
        assert reply.status_code < 300, reply.content
        return reply.json() if reply.content else None

    def read(self, path):
        reply = self.get(f"/api/v1/{path}")
        assert reply.status_code == 200, reply.content
        return reply.json()

    def claim(self, query, count=12):
        return self.call(f"queries/{query}/claim/", count=count)["tasks"]

    def vote(self, query, tasks, verdict, **more):
        """`verdict` is a word, or a function of the item's name."""
        say = verdict if callable(verdict) else lambda name: verdict
        votes = [{"task": task["id"], "verdict": say(task["name"]), **more} for task in tasks]
        return self.call(f"queries/{query}/votes/", votes=votes)

    def labels(self, query):
        return {row["name"]: (row["match"], row["source"]) for row in self.read(f"queries/{query}/labels/")["results"]}

    def new_query(self, text="tanks", **more):
        return self.call("projects/survey/queries/", text=text, **more)["id"]

    def bring(self, name, content, *, to="survey", **options):
        """Imports a file, and returns the import once its job has ended."""
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        reply = self.post(f"/api/v1/projects/{to}/imports/", {"file": file, **options})
        assert reply.status_code == 202, reply.content
        run_jobs()
        return self.read(f"imports/{reply.json()['id']}/")

    def export(self, folder, *, of="survey", **choices):
        """Downloads an export, and unpacks it."""
        started = self.call(f"projects/{of}/exports/", **choices)
        run_jobs()
        export = self.read(f"exports/{started['id']}/")
        assert export["download"], export["job"]["error"]
        ZipFile(io.BytesIO(self.get(export["download"]).getvalue())).extractall(folder)
        return folder


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def run_jobs():
    while job := Job.objects.filter(state=State.QUEUED).first():
        advance(job.id, job.kind)


def ingest(project, path, vectors=None):
    job = start_ingest(project=project, path=path, vectors=vectors)
    run_jobs()
    job.refresh_from_db()
    return job


def finish_refreshes():
    refresher.submit(lambda: None).result()


def names(tasks):
    return [task["name"] for task in tasks]


@pytest.fixture
def project(transactional_db, settings, tmp_path, tiny_model):
    settings.HOME, settings.ENCODER = tmp_path / "home", str(tiny_model)
    settings.HOME.mkdir()
    yield create_project(name="survey")
    finish_refreshes()


@pytest.fixture
def archive(project, tmp_path, tiny_model):
    """Sixty images in five kinds, searchable."""
    images, vectors = clustered_archive(tmp_path, 60, tiny_model)
    assert ingest(project, images, vectors).state == State.DONE
    return images


@pytest.fixture
def join(project):
    return lambda name, role, to=project: Actor(add_member(project=to, name=name, role=role).person)


@pytest.fixture
def owner(project):
    return Actor(site_owner())


@pytest.fixture
def admin(join):
    return join("admin", "admin")


@pytest.fixture
def expert(join):
    return join("expert", "expert")


@pytest.fixture
def annotator(join):
    return join("annotator", "annotator")


@pytest.fixture
def teammate(join):
    return join("teammate", "annotator")


@pytest.fixture
def outsider(join):
    """An admin, of another project."""
    return join("outsider", "admin", to=create_project(name="elsewhere"))


@pytest.fixture
def query(archive, expert):
    return expert.new_query()


@pytest.fixture
def captioned(project, admin, tmp_path):
    images = []
    for number, (split, count) in enumerate(COUNTS.items()):
        for name, text in write_pairs(tmp_path / "pairs" / split, count, first_seed=100 * number).items():
            images.append({"filepath": split, "filename": name, "split": split, "sentences": [{"raw": f" {text} ."}]})
    ingest(project, tmp_path / "pairs")
    project.refresh_from_db()
    assert admin.bring("captions.json", json.dumps({"images": images}))["report"]["captions"] == {"new": 32, "known": 0}
    return images
