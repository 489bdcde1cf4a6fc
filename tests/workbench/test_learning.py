"""Training on single images. The imagery is synthetic, and the tiny encoder knows nothing of its words."""

import io
import itertools
import json
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.cache import cache
from safetensors.numpy import save_file

from retrieval.imagery.synthetic import scenes
from retrieval.learning.heads import HEADS_FILE, SLOTS, slots_of
from retrieval.learning.lessons import Lessons
from retrieval.training.launching import News
from retrieval.vectors import normalise
from tests.workbench.conftest import ingest, names, run_jobs
from tests.workbench.test_training import evaluate, train, upload
from workbench.catalog.archives import start_ingest
from workbench.jobs.models import Job
from workbench.jobs.tasks import advance
from workbench.search.models import StoredIndex
from workbench.training import forgetting, judging, learning, of_images, offers
from workbench.training.habits import train_where_due
from workbench.training.of_images import searches_as_well
from workbench.versions.verifying import faults

WIDTH = 32


def draw(folder, count, seed=0):
    folder.mkdir(parents=True)
    for number, (kind, image) in enumerate(scenes(count, seed=seed)):
        image.resize((32, 32)).save(folder / f"{kind}-{seed}-{number}.png")
    return sorted(file.name for file in folder.iterdir())


def kind_of(name):
    return name.rpartition("/")[2].partition("-")[0]


@pytest.fixture
def captioned(project, admin, tmp_path):
    cache.clear()
    files = draw(tmp_path / "images", 72)
    ingest(project, tmp_path / "images")
    splits = ["train"] * 4 + ["val", "test"]
    images = [
        {"filename": name, "split": splits[number % 6], "sentences": [kind_of(name)]}
        for number, name in enumerate(files)
    ]
    upload(admin, images)
    return images


@pytest.fixture
def handed(monkeypatch):
    """In place of torch, heads that give the encoder's vectors times `signs`, and a record of the lessons."""

    class Handed(list):
        signs = np.ones(WIDTH)

    def pretend(folder, out, report, program):
        seen.append(Lessons(*map(np.array, vars(Lessons.load(folder)).values())))
        report(News(1, 0.5))
        weights = {"words": np.zeros((SLOTS, WIDTH))}
        for side, scale in (("image", seen.signs), ("text", np.ones(WIDTH))):
            weights |= {f"{side}_{name}": np.zeros(WIDTH) for name in ("centre", "bias")} | {f"{side}_scale": scale}
            weights |= {f"{side}_{name}": np.zeros((WIDTH, WIDTH)) for name in ("in", "out")}
        (out / "0").mkdir()
        save_file({name: one.astype(np.float32) for name, one in weights.items()}, out / "0" / HEADS_FILE)

    seen = Handed()
    monkeypatch.setattr(learning, "train_apart", pretend)
    return seen


@pytest.fixture
def always_better(monkeypatch):
    falling = itertools.count(0, -1)
    monkeypatch.setattr(judging, "merit", lambda figures: next(falling))
    monkeypatch.setattr(of_images, "searches_as_well", lambda figures, rival: True)


def found(person, text, top=9, **more):
    return names(person.call("projects/survey/search/", text=text, top=top, **more)["results"])


def stored(project):
    project.refresh_from_db()
    return project.vector_set.file.rows(project.vector_set.count).astype(np.float32)


def share_right(person, kinds):
    return np.mean([kind_of(name) == kind for kind in kinds for name in found(person, kind)])


def test_heads_sharpen_search_new_queries_and_suggestions_and_can_be_rolled_back(
    captioned, project, admin, monkeypatch
):
    monkeypatch.setattr(forgetting, "LEAST_AGREEMENT", 0)  # The tiny encoder has nothing to forget.
    kinds = sorted({kind_of(image["filename"]) for image in captioned})
    untrained, before = share_right(admin, kinds), evaluate(admin)
    assert admin.read("projects/survey/training/estimate/")["seconds"] > 0

    version = train(admin)
    assert version["in_use"] and version["method"] == "heads" and version["curve"][-1][1] < version["curve"][0][1]
    assert share_right(admin, kinds) > max(0.6, 2 * untrained)
    after = evaluate(admin)
    assert after["version"] == 1 and after["mean_recall"] > before["mean_recall"]
    assert after["mean_recall"] == pytest.approx(
        np.mean([[*after[way].values()] for way in ("text_to_item", "item_to_text")])
    )

    query = admin.new_query(kinds[0])
    tasks = admin.claim(query, 5)
    assert names(tasks) == found(admin, kinds[0], 5)
    suggested = admin.read(f"items/{tasks[0]['item']}/texts/?top=2")["results"]
    assert len(suggested) == 2 and (suggested[0]["text"], suggested[0]["query"]) == (kinds[0], query)
    assert kinds[0] in admin.get(f"/items/{tasks[0]['item']}/").text

    packed = ZipFile(io.BytesIO(admin.get("/api/v1/projects/survey/models/1/download/").getvalue()))
    assert (
        packed.namelist() == ["model.json", f"0/{HEADS_FILE}"] and json.loads(packed.read("model.json"))["number"] == 1
    )
    assert admin.try_post("projects/survey/search/", text="a", rerank=True).status_code == 409

    admin.call("projects/survey/models/in-use/", number=0)
    assert share_right(admin, kinds) == untrained and not list(faults(project))


@pytest.mark.storage
def test_the_index_follows_new_imagery_which_is_found_meanwhile(
    captioned, project, admin, handed, always_better, settings, tmp_path
):
    assert train(admin)["in_use"]
    draw(tmp_path / "more", 3, seed=1)
    job = start_ingest(project=project, path=tmp_path / "more")
    advance(job.id, job.kind)
    meanwhile = found(admin, "tanks", 99)
    assert project.versions.get().count == 72 and len(meanwhile) == 75

    settings.EXACT_UP_TO = 30
    run_jobs()
    assert project.versions.get().count == 75 and sorted(found(admin, "tanks", 99)) == sorted(meanwhile)
    assert {one.made_for for one in StoredIndex.objects.all()} == {project.vector_set.uid, project.versions.get().uid}


def test_a_model_that_forgets_or_is_no_better_is_not_switched_in(captioned, admin, handed, request, monkeypatch):
    monkeypatch.setattr(judging, "merit", lambda figures: 1)
    assert not train(admin)["in_use"]

    request.getfixturevalue("always_better")
    handed.signs = -handed.signs
    version = train(admin)
    assert version["figures"]["untaught"]["forgets"] and not version["in_use"]
    assert "Worse on other searches" in admin.get("/projects/survey/search/improve/").text


def test_lessons_have_rewordings_and_rejections_and_nothing_that_is_held_out(captioned, project, admin, handed):
    own = [project.items.get(name=image["filename"]).id for image in captioned if image["split"] == "train"]
    admin.call("projects/survey/thesaurus/", term="rust", synonyms=["red spots"])
    for at, text in enumerate(("rust", "blight", "mildew")):
        query = admin.new_query(text)
        for item, verdict in zip(own[6 * at :], ["yes"] * 5 + ["no"], strict=False):
            admin.call(f"queries/{query}/rulings/", item=item, verdict=verdict)
    tests = [image | {"sentences": ["a secret lake"]} for image in captioned if image["split"] != "train"]
    upload(admin, tests)

    (held_out,) = train(admin, texts=3)["figures"]["untaught"]["queries"]
    (lessons,) = handed

    def images_of(text, pairs):
        rows = np.flatnonzero((lessons.slots == slots_of([text])).all(axis=1))
        return pairs[np.isin(pairs[:, 1], rows), 0].tolist()

    assert len(lessons.images) == len(lessons.others) == len(own) and lessons.texts.any(axis=1).sum() == 3
    assert not images_of(held_out, lessons.links) and not images_of("a secret lake", lessons.links)
    assert len(images_of("rust", lessons.links)) == 5 and len(images_of("rust", lessons.rejections)) == 1
    assert images_of("red spots", lessons.links) == images_of("rust", lessons.links)


def test_training_is_offered_once_enough_is_new_and_can_start_by_itself(captioned, project, admin, handed, monkeypatch):
    monkeypatch.setattr(offers, "FEWEST_NEW", 50)
    assert admin.read("projects/survey/training/")["new"] == 72
    assert "72 new labels" in admin.get("/projects/survey/label/").text

    train_where_due()
    assert not project.versions.exists()
    admin.call("projects/survey/training/", by_itself=True)
    for _ in range(2):
        cache.clear()
        train_where_due()
        run_jobs()
    assert project.versions.get().figures and admin.read("projects/survey/training/")["new"] == 0


def test_a_cancelled_training_switches_nothing_and_can_go_on(captioned, project, admin, handed, always_better):
    job = admin.call("projects/survey/models/")["id"]
    admin.call(f"jobs/{job}/cancel/")
    run_jobs()
    assert not handed and admin.read("projects/survey/training/")["unfinished"]["number"] == 1

    admin.call(f"jobs/{job}/retry/")
    run_jobs()
    assert project.versions.get().in_use


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"method": "tff"}, "heads, experts, lora, student"),
        ({"grid": 4}, "heads has no option grid"),
        ({"method": "experts", "seeds": 2}, "one seed"),
    ],
)
def test_an_option_that_does_not_fit_is_named(asked, said, admin):
    assert said in admin.try_post("projects/survey/models/", **asked).json()["detail"]


def test_routed_experts_index_with_one_side_and_rerank_with_both(captioned, project, admin):
    version = train(admin, method="experts", epochs=10, loss="falling", alignment=True)
    assert version["figures"]["mean_recall"] > version["figures"]["against"]["mean_recall"]
    admin.call("projects/survey/models/in-use/", number=1)
    run_jobs()

    kinds = sorted({kind_of(image["filename"]) for image in captioned})
    assert share_right(admin, kinds) > 0.5 and not list(faults(project))
    one_sided, both = ([found(admin, kind, 30, rerank=rerank) for kind in kinds] for rerank in (False, True))
    assert one_sided != both and [one[20:] for one in one_sided] == [one[20:] for one in both]
    assert 'id="rerank"' in admin.get("/projects/survey/search/?text=tanks").text


def test_a_student_becomes_the_encoder_and_gives_way_to_its_teacher_again(captioned, project, admin, tmp_path):
    teacher, version = project.encoder, train(admin, method="student")
    assert version["curve"][-1][1] < version["curve"][0][1] / 1.5
    assert not version["in_use"] and admin.try_post("projects/survey/models/in-use/", number=1).status_code == 409

    teachers = stored(project)
    admin.call("projects/survey/encoder/student/", student=1)
    run_jobs()
    centred = (normalise(one - teachers.mean(axis=0)) for one in (teachers, stored(project)))
    assert 0.7 < np.multiply(*centred).sum(axis=1).mean() < 0.999

    draw(tmp_path / "more", 1, seed=1)
    ingest(project, tmp_path / "more")
    assert project.encoder == project.versions.get().encoder_name and len(found(admin, "tanks", 99)) == 73
    assert admin.get(f"/api/v1/items/{project.items.first().id}/heat/?text=tanks").status_code == 200
    assert "only heads" in admin.try_post("projects/survey/models/", method="lora").json()["detail"]

    admin.call("projects/survey/encoder/student/", student=0)
    run_jobs()
    project.refresh_from_db()
    assert project.encoder == teacher and not Job.objects.exclude(state="done").exists()


def test_a_gain_from_images_to_texts_alone_does_not_count():
    rival = {"text_to_item": {"r1": 75, "r5": 95, "r10": 100}, "mean_average_precision": 85.3}
    assert searches_as_well(rival | {"mean_average_precision": 86}, rival)
    assert not searches_as_well(rival | {"mean_average_precision": 78.7}, rival)
    assert not searches_as_well(rival | {"text_to_item": {"r1": 65, "r5": 100, "r10": 100}}, rival)
