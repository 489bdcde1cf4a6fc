"""Backups, restored by real processes into homes of their own."""

import json
import shutil
import threading
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.test import override_settings

from tests.installation import Installation
from tests.samples import write_images
from tests.workbench.conftest import ingest
from workbench.annotation.models import Vote
from workbench.errors import Refusal
from workbench.operations.backups import writing
from workbench.operations.backups.layout import MANIFEST, tables_in

AWKWARD = '=玉米 "条斑病" 🌽\nline two'


@pytest.fixture(autouse=True)
def migrations_on_record(transactional_db):
    """The tests' database is made without them, and a backup lists them."""
    with override_settings(MIGRATION_MODULES={}):
        loader = MigrationLoader(connection)
    for migration in loader.disk_migrations.keys() - loader.applied_migrations.keys():
        MigrationRecorder(connection).record_applied(*migration)


def contents(path):
    """Rows in any order, and with JSON's keys in any order, as PostgreSQL keeps neither."""
    with ZipFile(path) as backup:
        entries = {name: backup.read(name) for name in backup.namelist() if name != MANIFEST}
    for name in entries:
        if name.startswith("rows/"):
            entries[name] = sorted(json.dumps(json.loads(row), sort_keys=True) for row in entries[name].splitlines())
    return entries


def rewritten(path, out, changes):
    with ZipFile(path) as source, ZipFile(out, "w") as target:
        for name, data in ({name: source.read(name) for name in source.namelist()} | changes).items():
            if data is not None:
                target.writestr(name, data)
    return out


def manifest_of(path):
    with ZipFile(path) as backup:
        return json.loads(backup.read(MANIFEST))


@pytest.fixture
def backup(tmp_path, query, annotator):
    annotator.vote(query, annotator.claim(query, 3), "yes")
    writing.back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def elsewhere(tmp_path, tiny_model, migrated_databases):
    """On PostgreSQL when the tests are."""
    (tmp_path / "elsewhere/home").mkdir(parents=True)
    with Installation(tmp_path / "elsewhere", tiny_model) as made:
        for file in migrated_databases:
            shutil.copy(file, made.home)
        yield made


@pytest.mark.storage
def test_a_running_sqlite_installation_moves_with_its_votes_and_its_imagery(installation, elsewhere, tmp_path):
    installation.env.pop("DATABASE_URL", None)
    images = write_images(tmp_path / "images", [f"田 {number}.png" for number in range(20)])
    installation.run("ingest", "survey", images)
    installation.start()
    admin = installation.client("survey", "admin", "admin")
    query = admin.post("projects/survey/queries/", text=AWKWARD)["id"]
    tasks = admin.post(f"queries/{query}/claim/", count=6)["tasks"]
    admin.post(f"queries/{query}/votes/", votes=[{"task": task["id"], "verdict": "yes"} for task in tasks[:4]])

    def seen():
        found = admin.post("projects/survey/search/", text="tanks", top=9)["results"]
        return admin.rows(f"queries/{query}/labels/"), [(result["name"], result["score"]) for result in found]

    before = seen()
    assert str(images) in installation.run("backup", tmp_path / "first.zip")
    installation.kill()
    moved = images.rename(tmp_path / "moved")

    assert f"{images} is not here" in elsewhere.run("restore", tmp_path / "first.zip")
    elsewhere.run("backup", tmp_path / "second.zip")
    assert contents(tmp_path / "second.zip") == contents(tmp_path / "first.zip")

    assert "0 added" in elsewhere.run("ingest", "survey", moved)
    elsewhere.start()
    admin.port = elsewhere.port
    assert seen() == before
    admin.post(f"queries/{query}/votes/", votes=[{"task": tasks[5]["id"], "verdict": "no"}])
    assert len(admin.rows(f"queries/{query}/labels/")) == 5
    elsewhere.run("verify")


@pytest.mark.storage
def test_a_vote_during_a_backup_neither_waits_nor_gets_half_in(tmp_path, query, annotator, monkeypatch):
    first, second = annotator.claim(query, 2)
    annotator.vote(query, [first], "yes")
    write_rows, voters = writing.write_rows, []

    def vote():
        annotator.vote(query, [second], "no")
        connection.close()

    def write_rows_while_voting(model, out):
        if not voters:
            voters.append(threading.Thread(target=vote))
            voters[0].start()
            voters[0].join()
        return write_rows(model, out)

    monkeypatch.setattr(writing, "write_rows", write_rows_while_voting)
    writing.back_up(tmp_path / "backup.zip")

    assert Vote.objects.count() == 2
    assert manifest_of(tmp_path / "backup.zip")["rows"]["rows/annotation_vote.jsonl"] == 1


def test_a_backup_is_private_and_replaces_no_file(backup):
    before = backup.read_bytes()
    with pytest.raises(Refusal, match="exists"):
        writing.back_up(backup)

    assert backup.read_bytes() == before
    assert backup.stat().st_mode & 0o077 == 0
    assert not any("session" in name or "secret" in name for name in contents(backup))


def test_a_backup_follows_links_and_names_what_is_lost(project, archive, settings, tmp_path):
    ingest(project, write_images(settings.HOME / "uploads/by hand", ["x.png"], first_seed=900))
    write_images(settings.HOME / f"uploads/{project.id + 1}", ["of a later project.png"])
    finished = project.versions.create(number=1, options={}, figures={})
    unfinished = project.versions.create(number=2, options={})
    write_images(unfinished.folder, ["scratch.png"])
    finished.folder.symlink_to(write_images(tmp_path / "big disk", ["weights.png"]))
    project.vector_set.file.path.unlink()

    assert writing.back_up(tmp_path / "backup.zip") == [project.vector_set.file.path]
    files = {name for name in contents(tmp_path / "backup.zip") if not name.startswith("rows/")}
    assert files == {"uploads/by hand/x.png", f"models/{finished.uid}/weights.png"}


def test_a_backup_that_fails_leaves_no_file(archive, tmp_path, monkeypatch):
    def fill_the_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writing.shutil, "copyfileobj", fill_the_disk)
    with pytest.raises(Refusal, match="No space left"):
        writing.back_up(tmp_path / "backups/backup.zip")
    assert list((tmp_path / "backups").iterdir()) == []


def test_a_restore_refuses_what_is_not_whole_and_replaces_nothing(backup, elsewhere, tmp_path):
    votes, manifest = "rows/annotation_vote.jsonl", manifest_of(backup)
    with ZipFile(backup) as source:
        fewer_votes = b"".join(source.read(votes).splitlines(keepends=True)[:-1])
        [vectors] = (name for name in source.namelist() if name.startswith("vectors/"))
    newer = json.dumps({**manifest, "migrations": [*manifest["migrations"], ["catalog", "9999_later"]]})
    (tmp_path / "short.zip").write_bytes(backup.read_bytes()[:-100])

    for path, cause in [
        (tmp_path / "short.zip", "is damaged"),
        (rewritten(backup, tmp_path / "fewer.zip", {votes: fewer_votes}), "does not have 3 rows"),
        (rewritten(backup, tmp_path / "bare.zip", {vectors: None}), "0 of its 1 files"),
        (rewritten(backup, tmp_path / "newer.zip", {MANIFEST: newer}), "A newer Terrasift"),
    ]:
        [line] = elsewhere.attempt("restore", path).stderr.splitlines()
        assert cause in line
        assert not (elsewhere.home / vectors).exists()

    # As a restore that was killed leaves it.
    (elsewhere.home / vectors).write_text("half")
    (elsewhere.home / "restoring.json").write_text(json.dumps([vectors]))

    strays = {"uploads/../../stray": "x", "uploads/../secret_key": "x"}
    assert "survey" in elsewhere.run("restore", rewritten(backup, tmp_path / "strays.zip", strays))
    assert not (elsewhere.home.parent / "stray").exists()
    assert (elsewhere.home / "secret_key").read_text() != "x"
    assert "replaces nothing" in elsewhere.attempt("restore", backup).stderr


def test_a_backup_from_before_a_migration_is_brought_up_to_date(backup, tmp_path, tiny_model):
    manifest = manifest_of(backup)
    later = [name for name, model in tables_in(apps).items() if model._meta.app_label == "training"]
    manifest["migrations"] = [key for key in manifest["migrations"] if key[0] != "training"]
    earlier = rewritten(backup, tmp_path / "earlier.zip", {MANIFEST: json.dumps(manifest), **dict.fromkeys(later)})

    with Installation(tmp_path / "new", tiny_model) as new:
        new.run("restore", earlier)
        new.run("backup", tmp_path / "again.zip")
    assert later
    assert contents(tmp_path / "again.zip") == contents(backup)
