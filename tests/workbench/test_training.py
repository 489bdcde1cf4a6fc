import json

import pytest
from django.db.models import F

from retrieval.training.examples import Examples
from tests.samples import ground, write_pairs
from tests.workbench.conftest import COUNTS, ingest, names, run_jobs
from workbench.jobs.models import Job
from workbench.jobs.queueing import STALLED_AFTER
from workbench.training import judging, learning, running
from workbench.training.running import TRAIN

QUICK = {"seeds": 1, "epochs": 1}


def upload(person, images):
    return person.bring("captions.json", json.dumps({"images": images}))


def train(person, **options):
    person.call("projects/survey/models/", **options)
    run_jobs()
    assert Job.objects.get(kind=TRAIN).error == ""
    return person.read("projects/survey/models/")["results"][-1]


def evaluate(person):
    person.call("projects/survey/evaluation/")
    run_jobs()
    return person.read("projects/survey/evaluation/")["figures"]


def scores(person, text="a house appears at the top right"):
    return [(one["name"], one["score"]) for one in person.call("projects/survey/search/", text=text, top=50)["results"]]


@pytest.mark.storage
def test_importing_again_changes_nothing_and_names_what_fits_no_item(captioned, admin, expert):
    caption = expert.read("projects/survey/captions/")["results"][0]
    assert (caption["author"], caption["source"], caption["review_state"]) == (None, "captions.json", "accepted")
    expert.call(f"captions/{caption['id']}/revisions/", action="edit", base=1, text="a barn")
    assert "captions.json" in expert.get("/projects/survey/captions/").text

    renamed = [image | {"filename": image["filename"].replace(".png", ".jpg")} for image in captioned]
    stranger = {"filename": "z.png", "sentences": ["a lake"]}
    report = upload(admin, [*renamed, stranger])["report"]
    assert (report["items"], report["captions"]["new"], report["misses"][0]["name"]) == (32, 0, "z.png")
    assert "z.png: No image of the project has this name" in upload(admin, [stranger])["job"]["error"]


def test_the_best_seed_is_used_and_can_be_rolled_back(captioned, admin, monkeypatch):
    untrained = scores(admin)
    # The tiny encoder's untrained search already reads "top right", so the first comparison is decided here.
    merits = iter([1, 2, 2, 1])
    monkeypatch.setattr(judging, "merit", lambda figures: next(merits))
    first = train(admin, seeds=2)
    assert first["in_use"] and first["seed"] == 1 and first["data"]["train"]["captions"] == 24
    assert first["figures"]["text_to_item"]["r1"] == 100 and first["figures"]["against"]["version"] == 0

    trained = scores(admin)
    assert trained != untrained and all(int(name.split("/")[1][:-4]) % 4 == 1 for name, _ in trained[:8])
    figures = evaluate(admin)
    assert (figures["version"], figures["mean_recall"], figures["over_seeds"]["r1"]["mean"]) == (1, 100, 100)

    monkeypatch.undo()
    assert "Model 1" in admin.get("/projects/survey/search/improve/").text

    for number, expected in ((0, untrained), (1, trained)):
        admin.call("projects/survey/models/in-use/", number=number)
        assert scores(admin) == expected
    assert admin.try_post("projects/survey/models/in-use/", number=3).status_code == 404

    moved = [image | {"split": "test"} for image in captioned[:4]]
    upload(admin, moved)
    assert evaluate(admin)["items"] == COUNTS["test"]


def test_nothing_of_the_test_split_reaches_training_or_acts_as_a_key(captioned, project, admin, tmp_path, monkeypatch):
    handed = []

    def stop(folder, *_):
        examples = Examples.load(folder)
        handed.append(
            {name: values.tobytes() for name, values in vars(examples).items()} | {"pairs": len(examples.sides)}
        )
        handed[-1]["files"] = sorted(file.name for file in folder.iterdir())
        raise running.Refusal("Seen.")

    def hand_over():
        admin.call("projects/survey/models/")
        run_jobs()
        return handed[-1]

    monkeypatch.setattr(learning, "train_apart", stop)
    first, figures = hand_over(), evaluate(admin)
    assert first["pairs"] == COUNTS["train"] and len(first["files"]) == 7

    # Rejecting the right answer to a test caption sinks it in a real search, and must not move its score.
    text = "a house appears at the top right."
    query, best = admin.new_query(text), next(name for name, _ in scores(admin, text) if name.startswith("test/"))
    admin.call(f"queries/{query}/rulings/", item=project.items.get(name=best).id, verdict="no")
    assert scores(admin, text)[-1][0] == best and evaluate(admin) == figures

    tests = [image | {"sentences": ["a secret lake"]} for image in captioned if image["split"] == "test"]
    ground(7, house=(0.5, 0.5)).save(tmp_path / "pairs/test/B/202.png")
    ingest(project, tmp_path / "pairs")
    upload(admin, tests)
    admin.call(f"queries/{query}/rulings/", item=project.items.get(name="test/200.png").id, verdict="yes")
    assert hand_over() == first

    admin.call(f"queries/{query}/rulings/", item=project.items.get(name="train/0.png").id, verdict="yes")
    assert hand_over() != first


def test_backbones_of_two_other_models_are_tuned_and_follow_new_imagery(
    captioned, project, owner, admin, tmp_path, build_model
):
    backbones = {"image_backbone": str(build_model("dinov2")), "text_backbone": str(build_model("bert"))}
    assert admin.try_post("projects/survey/models/", **backbones).status_code == 403

    version = train(owner, tuning_epochs=2, grid=2, **backbones)
    stored = project.versions.get()
    assert version["figures"]["text_to_item"]["r1"] == 100
    assert stored.grid_set.backbone == f"./models/{stored.uid}/image" and stored.grid_set.side == 2
    assert project.vector_set.grid_sets.values("backbone_version").distinct().count() == 3

    owner.call("projects/survey/models/in-use/", number=1)
    write_pairs(tmp_path / "pairs/new", 2, first_seed=400)
    ingest(project, tmp_path / "pairs")
    stored.grid_set.refresh_from_db()
    assert stored.grid_set.count == project.vector_set.vectors.count()
    assert "new/401.png" in [name for name, _ in scores(owner)[:9]]


def test_training_says_what_it_lacks(project, admin, tmp_path):
    assert "20 images with a caption" in admin.try_post("projects/survey/models/").json()["detail"]
    write_pairs(tmp_path / "pairs", 4)
    ingest(project, tmp_path / "pairs")
    assert "too little to learn from" in admin.try_post("projects/survey/models/").json()["detail"]

    admin.call("projects/survey/evaluation/")
    run_jobs()
    assert "no captions or matches" in admin.read("projects/survey/evaluation/")["job"]["error"]


def test_single_images_are_evaluated_too(archive, admin):
    images = [
        {"filename": name, "split": "test", "sentences": ["tanks"]}
        for name in names(admin.read("projects/survey/items/")["results"])
    ]
    upload(admin, images[:20])
    assert evaluate(admin)["text_to_item"] == {"r1": 5, "r5": 25, "r10": 50}


def test_a_training_restored_without_its_files_starts_anew(captioned, project, admin, monkeypatch):
    def stop(folder, *_):
        raise running.Refusal(f"Given {len(Examples.load(folder).sides)} pairs.")

    monkeypatch.setattr(learning, "train_apart", stop)
    admin.call("projects/survey/models/", **QUICK)
    project.versions.update(data={"digest": "of files that no backup holds"})
    run_jobs()
    assert Job.objects.get(kind=TRAIN).error == "Given 24 pairs."


def test_a_killed_training_goes_on_when_it_is_asked_for_again(captioned, project, admin):
    def after_a_kill(**options):
        Job.objects.filter(kind=TRAIN).update(state="running", touched=F("touched") - STALLED_AFTER)
        admin.call("projects/survey/models/", **options)
        return project.versions.get()

    admin.call("projects/survey/models/", **QUICK)
    assert admin.try_post("projects/survey/models/", **QUICK).status_code == 409
    project.versions.update(data={"digest": "kept"})
    assert after_a_kill(**QUICK).data
    Job.objects.filter(kind=TRAIN).update(state="cancelled")
    admin.call("projects/survey/models/", **QUICK)
    assert project.versions.get().data and not after_a_kill(seeds=2).data
