import hashlib
import json
import shutil
import threading
from unittest.mock import Mock

import pandas
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from PIL import Image

from labeling.formats import jsonl
from tests.samples import encoded, noise
from tests.workbench.conftest import ingest, rows_in, run_jobs
from workbench.annotation.models import Vote
from workbench.exports import dealing, writing
from workbench.exports.models import Dealing, Export


@pytest.fixture
def labelled(archive, expert, annotator, teammate):
    """Five items with two votes each: two agreed, and three disputed, of which one is settled."""
    query = expert.new_query("储油罐 🛢", overlap=2)
    annotator.vote(query, annotator.claim(query, 5), "yes")
    tasks = teammate.claim(query, 5)
    teammate.vote(query, tasks[:2], "yes")
    teammate.vote(query, tasks[2:], "no")
    expert.call(f"queries/{query}/rulings/", item=tasks[2]["item"], verdict="no")
    return query


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def manifest_in(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.mark.storage
def test_api_and_command_export_one_row_for_each_label_with_a_manifest_and_a_card(labelled, admin, archive, tmp_path):
    waiting = admin.call("projects/survey/exports/")["id"]
    assert admin.get(f"/api/v1/exports/{waiting}/download/").status_code == 409
    files = files_in(admin.export(tmp_path / "api", licence="CC BY <4.0>"))
    call_command("export", "survey", "--out", str(tmp_path / "out"))
    assert files == files_in(tmp_path / "out")

    rows = rows_in(tmp_path / "out/labels.jsonl")
    assert len(rows) == 3 and {row["name"]: (row["match"], row["source"]) for row in rows} == admin.labels(labelled)
    for row in rows:
        assert (row["query"], row["archive"]) == ("储油罐 🛢", str(archive))
        assert hashlib.sha256((archive / row["path"]).read_bytes()).hexdigest() == row["sha256"]

    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["files"] == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert manifest["left_out"] == {"disputes": 2} and manifest["queries"][0]["agreement"]["items"] == 5
    card = files["DATACARD.md"].decode()
    assert (
        "| 储油罐 🛢 |  | 2 | 1 | expert 1, consensus 2 | -0.29 on 5 | not audited |" in card
        and r"CC BY \<4.0\>" in card
    )

    path = Export.objects.get(id=waiting).path
    assert admin.delete(f"/api/v1/exports/{waiting}/").status_code == 204 and not path.parent.exists()


@pytest.mark.storage
def test_the_preview_counts_what_the_choices_give(labelled, admin, annotator, tmp_path):
    lone = admin.new_query("ponds")
    tasks = annotator.claim(lone, 4)
    annotator.vote(lone, tasks, "yes")
    annotator.call(f"queries/{lone}/flags/", task=tasks[0]["id"], comment="a puddle?")

    cases = [
        ({}, 6),
        ({"disputed": True}, 7),
        ({"queries": [labelled]}, 3),
        ({"sources": ["expert"]}, 1),
        ({"rejected": False}, 5),
        ({"least_confidence": 0.9}, 3),
    ]
    for number, (choices, labels) in enumerate(cases):
        rows = rows_in(admin.export(tmp_path / str(number), **choices) / "labels.jsonl")
        preview = admin.call("projects/survey/exports/preview/", **choices)
        assert (preview["labels"], preview["items"]) == (labels, len({row["name"] for row in rows})), choices
        assert len(rows) == labels

    refused = [({"splits": "80/10/5"}, "make 100"), ({"format": "change_parquet"}, "single images")]
    refused += [({"queries": [999]}, "no query 999"), ({"format": "open_clip", "rejected": True}, "matches only")]
    for choices, cause in refused:
        assert cause in admin.try_post("projects/survey/exports/", **choices).json()["detail"]


def test_people_are_pseudonyms_unless_the_admin_says_otherwise(labelled, admin, annotator, project, tmp_path):
    annotator.call(f"items/{project.items.first().id}/captions/", text="a tank")
    folder = admin.export(tmp_path / "a", votes=True)
    votes, [caption] = rows_in(folder / "votes.jsonl"), rows_in(folder / "captions.jsonl")
    assert len(votes) == 10 and len({vote["annotator"] for vote in votes}) == 2
    assert caption["author"] == votes[0]["annotator"] and len(rows_in(folder / "rulings.jsonl")) == 1
    assert not any(b"teammate" in data for data in files_in(folder).values())

    named = rows_in(admin.export(tmp_path / "b", votes=True, real_names=True) / "votes.jsonl")
    assert {vote["annotator"] for vote in named} == {"annotator", "teammate"}


def test_a_class_set_is_one_column_and_a_table_can_give_the_place(archive, admin, tmp_path):
    admin.bring("crops.csv", "file,crop\n0-0.png,wheat\n1-1.png,rice\n2-2.png,none")
    admin.bring("more.csv", "file,label\n0-0.png,yes", query="name")
    (tmp_path / "t.csv").write_text("file,lon,lat,date\n0-0.png,116.5,39.25,2024-07-15")
    call_command("addtable", "survey", str(tmp_path / "t.csv"))

    table = pandas.read_csv(admin.export(tmp_path / "out", format="csv") / "labels.csv", index_col="name")
    assert dict(table["crop"]) == {"0-0.png": "wheat", "1-1.png": "rice", "2-2.png": "(none)"}
    assert list(table.loc["0-0.png", ["name (2)", "longitude", "taken"]]) == ["yes", 116.5, "2024-07-15"]


@pytest.mark.storage
def test_votes_that_come_meanwhile_are_stored_and_are_in_no_part_of_it(query, admin, annotator, tmp_path, monkeypatch):
    tasks, freeze = annotator.claim(query, 6), writing.freeze
    annotator.vote(query, tasks[:3], "yes")

    def vote():
        annotator.vote(query, tasks[3:], "yes")
        connection.close()

    def interrupted(selection, *more):
        assert selection.items.count() == 3
        (voter := threading.Thread(target=vote)).start()
        voter.join()
        return freeze(selection, *more)

    monkeypatch.setattr(writing, "freeze", interrupted)
    folder = admin.export(tmp_path / "out", votes=True)
    assert len(rows_in(folder / "labels.jsonl")) == len(rows_in(folder / "votes.jsonl")) == 3
    assert len(admin.labels(query)) == 6


@pytest.mark.storage
def test_splits_stay_put_as_labels_come_and_a_copy_joins_its_original(project, admin, tmp_path, monkeypatch):
    (images := tmp_path / "images").mkdir()
    for number in range(20):
        image = noise(number, (12, 12)).resize((48, 48), Image.Resampling.BICUBIC)
        image.save(images / f"{number}.png")
        image.resize((40, 40)).save(images / f"{number} copy.jpg")
    ingest(project, images)

    def splits(name, **choices):
        rows = rows_in(admin.export(tmp_path / name, **{"splits": "50/25/25", **choices}) / "labels.jsonl")
        return {row["name"]: row["split"] for row in rows}

    admin.bring("a.csv", "\n".join(["file", *(f"{number}.png" for number in range(20))]), query="tanks")
    first = splits("first")
    admin.bring("b.csv", "\n".join(["file", *(f"{number} copy.jpg" for number in range(20))]), query="tanks")

    # Another export deals just as this one has read.
    dealt, turns = dealing._keep, iter([1])
    monkeypatch.setattr(
        dealing, "_keep", lambda *given: (next(turns, 0) and Dealing.objects.update(revision=9), dealt(*given))[1]
    )
    second = splits("second")
    assert first.items() <= second.items() and len(set(first.values())) == 3
    assert all(second[f"{number} copy.jpg"] == first[f"{number}.png"] for number in range(20))
    assert splits("seeded", seed=1) != second

    stated = [
        {"filename": name, "split": split, "sentences": []}
        for name, split in (("0.png", "train"), ("0 copy.jpg", "test"))
    ]
    admin.bring("c.json", json.dumps(stated))
    assert splits("other shares") == second
    assert "0.png" not in splits("stated", format="imagefolder", splits="70/15/15")
    assert manifest_in(tmp_path / "stated")["left_out"]["bridging"] == 1


def test_an_image_that_cannot_be_read_fails_the_export_until_an_ingest_retires_it(
    labelled, admin, archive, project, tmp_path
):
    name = next(iter(admin.labels(labelled)))
    noise(99).save(archive / name)
    with pytest.raises(SystemExit, match=f"image of {name} cannot be read"):
        call_command("export", "survey", "--images", "shown", "--out", str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()

    ingest(project, archive)
    folder = admin.export(tmp_path / "out", images="shown")
    assert manifest_in(folder)["left_out"]["lost"] == 1 and len(list(folder.glob("images/*"))) == 2


def test_only_an_unedited_export_of_the_same_kind_is_ever_replaced(labelled, tmp_path, monkeypatch):
    def export(*options):
        call_command("export", "survey", "--out", str(out), *options)

    (out := tmp_path / "out").mkdir()
    (out / "labels.jsonl").write_text("mine")
    with pytest.raises(SystemExit, match=r"labels\.jsonl is in the way"):
        export()

    (out / "labels.jsonl").rename(out / "README.md")
    export("--images", "shown")
    (out / "images/mine.txt").write_text("mine")
    export("--no-rejected")
    before = files_in(out)
    assert set(before) == {"README.md", "images/mine.txt", "labels.jsonl", "DATACARD.md", "manifest.json"}

    with pytest.raises(SystemExit, match="holds another export"):
        export("--format", "csv")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="No space left"):
        patch.setattr(jsonl, "write_lines", Mock(side_effect=OSError(28, "No space left")))
        export()
    assert files_in(out) == before

    shutil.copy(out / "README.md", out / "DATACARD.md")
    with pytest.raises(SystemExit, match="has been edited"):
        export()


@pytest.mark.storage
def test_a_project_goes_only_when_it_is_named_and_takes_nothing_of_another(
    labelled, admin, outsider, archive, project, settings, tmp_path
):
    other = outsider.person.memberships.get().project
    ingest(other, archive, tmp_path / "vectors.npz")
    outsider.bring("a.csv", "file,crop,worker\n0-0.png,rice,ann\n1-1.png,wheat,ann", to="elsewhere")

    admin.bring("a.csv", "file,label,worker,caption\n0-0.png,rice,ann,a\n1-1.png,wheat,ann,b")
    admin.export(tmp_path / "out", format="imagefolder")
    admin.post("/api/v1/projects/survey/uploads/", {"files": [SimpleUploadedFile("new.png", encoded(noise(77)))]})
    run_jobs()
    loss = admin.read("projects/survey/deletion/")
    assert (loss["items"], loss["votes"], loss["uploads"], loss["kept"]) == (61, 14, 1, [str(archive)])

    assert admin.try_post("projects/survey/deletion/", confirm="yes").status_code == 400
    admin.call("projects/survey/deletion/", confirm="survey")
    assert admin.read("projects/")["results"] == [] and len(list(archive.iterdir())) == 60
    assert not files_in(settings.HOME / "exports") and not files_in(settings.HOME / "uploads")
    assert len(files_in(settings.HOME / "vectors")) == 1 and Vote.objects.count() == 4
    call_command("verify")
