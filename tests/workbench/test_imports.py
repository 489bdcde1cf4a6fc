import json
import shutil

import pytest
import shapely
from django.core.management import call_command

from tests.samples import terrain, write_images, write_pairs, write_raster
from tests.workbench.conftest import ingest, names, rows_in, run_jobs
from workbench.annotation.models import Query, Tally, Vote
from workbench.catalog.models import Cutting, Scene

ODD = '=储油罐 🛢 "round",\nnew\u2028line'


def labels_of(admin, project="survey"):
    """By query's text."""
    return {query["text"]: admin.labels(query["id"]) for query in admin.read(f"projects/{project}/queries/")["results"]}


def matches_of(admin):
    return {text: sorted(name for name, (match, _) in own.items() if match) for text, own in labels_of(admin).items()}


def disputed(admin):
    return sorted(row["name"] for row in admin.read("projects/survey/disputes/")["results"])


def task(image, *answers, **more):
    """Each answer is a choice, or all of an annotation."""

    def annotation(person, answer):
        result = [{"from_name": "choice", "type": "choices", "value": {"choices": [answer]}}]
        return answer if isinstance(answer, dict) else {"completed_by": person, "result": result, **more}

    return {
        "data": {"photo": image, "site": "north"},
        "annotations": [annotation(*one) for one in enumerate(answers, 1)],
    }


@pytest.mark.storage
def test_an_export_imports_into_a_new_project_as_the_same_labels(
    archive, admin, annotator, teammate, outsider, tmp_path
):
    for text, overlap in ((ODD, 2), ("ponds", None), ("ponds", 1)):
        query = admin.new_query(text, overlap=overlap)
        tasks = annotator.claim(query, 8)
        annotator.vote(query, tasks, lambda name: "yes" if name < "2" else "no")
        teammate.vote(query, teammate.claim(query, 4), lambda name: "yes" if name < "2" else "no")
        admin.call(f"queries/{query}/rulings/", item=tasks[-1]["item"], verdict="yes")
    admin.bring("crops.csv", "file,作物\n0-0.png,小麦\n1-1.png,水稻")
    annotator.call(f"items/{tasks[0]['item']}/captions/", text="=1+1 🛢")
    folder = admin.export(tmp_path / "first")

    # The copy's files have other names, so only their hashes can match.
    renamed = tmp_path / "renamed"
    renamed.mkdir()
    for path in archive.iterdir():
        shutil.copy(path, renamed / f"x{path.name}")
    ingest(outsider.person.memberships.get().project, renamed)
    for _ in range(2):
        call_command("import", "elsewhere", str(folder))

    def said(folder, file="labels.jsonl", keys=("query", "class_set", "match", "source", "confidence")):
        return sorted(
            json.dumps([row["name"].removeprefix("x"), *map(row.get, keys)]) for row in rows_in(folder / file)
        )

    second = outsider.export(tmp_path / "second", of="elsewhere")
    assert said(second) == said(folder) and len(said(folder)) > 20
    assert said(second, "captions.jsonl", ["caption", "review_state"]) == said(
        folder, "captions.jsonl", ["caption", "review_state"]
    )
    assert Query.objects.filter(project__name="elsewhere").count() == 5

    revisions = list(Query.objects.values_list("id", "revision"))
    report = admin.bring("labels.jsonl", (folder / "labels.jsonl").read_bytes())["report"]
    assert not any(row["new"] or row["disputed"] for row in report["queries"])
    assert sorted(revisions) == sorted(Query.objects.values_list("id", "revision"))
    call_command("verify")


def test_label_studio_tasks_become_labels_after_a_dry_run_that_changes_nothing(project, admin, tmp_path):
    ingest(project, write_images(tmp_path / "images", ["a (1).png", "北/b.png", *(f"{name}.png" for name in "cdefg")]))
    box = {"result": [{"from_name": "box", "type": "rectanglelabels", "value": {"x": 1, "rectanglelabels": ["Tank"]}}]}
    text = {"completed_by": {"id": 3}, "result": [{"from_name": "t", "type": "textarea", "value": {"text": ["a 🛢"]}}]}
    tasks = [
        task("/data/upload/1/0a1b2c3d-a_1.png", "Tank", "Tank"),
        task("/data/local-files/?d=images/%E5%8C%97/b.png", "No tank", text),
        task("https://bucket.example/images/c.png?X-Amz-Signature=1", "Tank", "No tank"),
        task("s3://bucket/d.png", "No tank", ground_truth=True),
        task("e.png", "Tank", was_cancelled=True),
        task("f.png", box),
        task("z.png", "Tank"),
    ]
    dry = admin.bring("project-1.json", json.dumps(tasks), dry_run=True)
    assert not Query.objects.exists() and dry["report"]["misses"][0]["name"] == "z.png"
    assert [row["count"] for row in dry["report"]["passed_over"]] == [1, 1]

    admin.call(f"imports/{dry['id']}/")
    run_jobs()
    [done], [foreseen] = admin.read(f"imports/{dry['id']}/")["report"]["queries"], dry["report"]["queries"]
    assert done | {"id": None} == foreseen and (done["new"], done["disputed"]) == (3, 1)
    expected = {"a (1).png": (True, "consensus"), "北/b.png": (False, "annotator"), "d.png": (False, "expert")}
    assert labels_of(admin) == {"Tank": expected} and disputed(admin) == ["c.png"]
    assert admin.read("projects/survey/captions/")["results"][0]["text"] == "a 🛢"


def test_imported_labels_teach_the_learner_and_are_not_asked_again(archive, admin, annotator):
    rows = [f"{number % 5}-{number}.png,{'yes' if number % 5 == 3 else 'no'}" for number in range(20)]
    admin.bring("a.csv", "\n".join(["image,tanks", *rows]))
    shown = names(annotator.claim(Query.objects.get(text="tanks").id, 6))
    assert all(name.startswith("3-") and int(name[2:-4]) >= 20 for name in shown)


@pytest.mark.storage
def test_a_contradiction_is_a_dispute_until_it_is_ruled_on_even_against_a_ruling(query, admin, annotator):
    voted, ruled, same = annotator.claim(query, 3)
    annotator.vote(query, [voted, same], "yes")
    admin.call(f"queries/{query}/rulings/", item=ruled["item"], verdict="yes")
    before = admin.labels(query)

    table = f"File;Label\n{voted['name']};No\n{ruled['name']};NO\n{same['name']};Yes"
    [row] = admin.bring("a.csv", table, query="Tanks")["report"]["queries"]
    assert (row["new"], row["known"], row["disputed"]) == (0, 1, 2) and admin.labels(query) == before
    assert disputed(admin) == sorted(names([voted, ruled]))
    assert "imported: no" in admin.get("/projects/survey/review/").text

    for dispute in admin.read("projects/survey/disputes/")["results"]:
        admin.call(f"disputes/{dispute['id']}/resolve/", verdict="yes")
    admin.bring("a.csv", table, query="tanks")
    assert disputed(admin) == []
    call_command("verify")


@pytest.mark.storage
def test_votes_are_kept_under_stand_ins_and_weighed(query, admin, annotator):
    [ours] = annotator.claim(query, 1)
    annotator.vote(query, [ours], "yes")
    items = sorted(set(Query.objects.get().project.items.values_list("name", flat=True)) - {ours["name"]})
    rows = [f"{name},{worker},{int(name < '2')}" for name in items for worker in ("annotator", "b", "c")]
    rows += [f"{name},contrary,{int(name >= '2')}" for name in items] + [f"{ours['name']},b,0"]

    for _ in range(2):
        admin.bring("votes.csv", "\n".join(["question,worker,answer", *rows]), query="tanks")
    assert Vote.objects.count() == 1 + len(rows) and Vote.objects.filter(task__person=annotator.person).count() == 1
    labels = admin.labels(query)
    assert all(labels[name] == (name < "2", "consensus") for name in items)
    assert Tally.objects.get(cause="import").item_id == ours["item"]
    call_command("verify")


def test_class_folders_make_a_class_set_that_a_later_file_adds_to(project, admin, annotator, tmp_path):
    classes = [f"crop {letter}" for letter in "abcdefghij"]
    images = write_images(
        tmp_path / "images", [*(f"train/{name}/1.png" for name in classes), "test/crop a/1.png", "x.png", "y.png"]
    )
    ingest(project, images)
    call_command("import", "survey", str(images))
    assert matches_of(admin)["crop a"] == ["test/crop a/1.png", "train/crop a/1.png"]

    admin.bring("more.csv", "file,class\nx.png,crop_k\ntrain/crop b/1.png,Crop A")
    [class_set] = admin.read("projects/survey/class-sets/")["results"]
    assert len(class_set["classes"]) == 11 and set(disputed(admin)) == {"train/crop b/1.png"}
    assert project.items.get(name="test/crop a/1.png").stated.split == 2

    [lent] = [
        one
        for one in annotator.call(f"class-sets/{class_set['id']}/claim/", count=20)["tasks"]
        if one["name"] == "y.png"
    ]
    annotator.call(f"class-sets/{class_set['id']}/votes/", votes=[{"task": lent["id"], "verdict": "11"}])
    assert matches_of(admin)["crop_k"] == ["x.png", "y.png"]


def test_points_and_polygons_label_the_chips_at_their_place_and_date(project, admin, tmp_path):
    for seed, month in enumerate(("may", "july")):
        write_raster(
            tmp_path / f"scenes/{month}.tif", terrain(3, 64, 64, seed), crs="EPSG:4326", pixel=0.001, corner=(10, 50)
        )
    Cutting.objects.create(project=project, size=32)
    ingest(project, tmp_path / "scenes")
    for month, day in (("may", "2024-05-01"), ("july", "2024-07-01")):
        Scene.objects.filter(chips__items__name__startswith=month).update(taken=f"{day}T00:00Z")

    points = "lon,lat,date,label\n10.01,49.99,28/06/2024,yes\n10.02,49.99,28/06/2024,no\n"
    points += "10.04,49.99,13/01/2020,yes\n0.5,0.5,28/06/2024,no"
    report = admin.bring("a.csv", points, query="tanks")["report"]
    assert labels_of(admin) == {"tanks": {"july.tif#0,0": (True, "annotator")}}
    assert [(miss["name"], miss["cause"][:11]) for miss in report["misses"]] == [
        ("Line 4", "The imagery"),
        ("Line 5", "No chip is "),
    ]

    field = {
        "type": "Feature",
        "properties": {"area": 1.5},
        "geometry": shapely.box(10, 49.965, 10.064, 50).__geo_interface__,
    }
    layer = json.dumps({"type": "FeatureCollection", "features": [field]})
    assert "several dates" in admin.bring("a.geojson", layer, query="wheat")["job"]["error"]
    admin.bring("a.geojson", layer, query="wheat", date="2024-05-20")
    assert matches_of(admin)["wheat"] == ["may.tif#0,0", "may.tif#32,0"]
    assert "“dates” dmy" in admin.bring("b.csv", "lon,lat,date,crop\n10.01,49.99,01/05/2024,rice")["job"]["error"]


def test_pairs_are_found_by_either_image_and_coco_brings_captions(project, admin, tmp_path):
    write_pairs(tmp_path / "pairs", 3)
    ingest(project, tmp_path / "pairs")
    both = task("/data/local-files/?d=pairs/A/0.png", "Yes")
    both["data"]["later"] = "/data/local-files/?d=pairs/B/0.png"
    admin.bring("a.json", json.dumps([both, task("1.png", "No")]), query="houses")
    assert labels_of(admin) == {"houses": {"0.png": (True, "annotator"), "1.png": (False, "annotator")}}

    coco = {
        "images": [{"id": 7, "file_name": "2.jpg"}],
        "annotations": [{"id": 1, "image_id": 7, "caption": "a house"}],
    }
    assert admin.bring("captions_val.json", json.dumps(coco))["report"]["captions"]["new"] == 1
    assert project.items.get(name="2.png").stated.split == 1


def test_a_file_that_is_unclear_or_broken_names_its_cause_and_changes_nothing(archive, admin):
    own = (
        '{"name": "0-0.png", "sha256": "0", "window": [0, 0, 24, 24], "match": true, "source": "expert", "query": "a"}'
    )
    faults = [
        ("a.csv", "file,label\n0-0.png,yes", "Give the text of its query"),
        ("a.csv", "file,tanks\n0-0.png,yes\n1-1.png,no\n2-2.png,yse", "not all yes or no: no, yes, yse"),
        ("a.csv", "file,crop,soil\n0-0.png,rice,clay", "which column has the labels"),
        ("a.csv", "0-0.png,rice\n1-1.png,wheat", "Add a row of names"),
        ("a.csv", "", "empty"),
        ("a.csv", "file,query,label\n0-0.png,tanks,", "no labels or captions"),
        ("a.csv", "file,score\n0-0.png,0.9\n1-1.png,0.1", "has measures"),
        ("a.csv", "file,tanks,confidence\n0-0.png,yes,20", "confidence 20"),
        ("a.json", json.dumps([task("0-0.png", "Tank")])[:-9], "not valid JSON"),
        ("a.json", json.dumps([task("0-0.png", "Tank"), 5]), "Task 2 is not"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", f"{own}\n{own[:-5]}", "Line 2 is not"),
        ("a.jsonl", own, "no chip with this hash"),
        ("a.zip", "junk", "zip"),
    ]
    for name, content, cause in faults:
        assert cause in admin.bring(name, content)["job"]["error"], content[:80]
    assert not Query.objects.exists()


def test_what_people_put_beside_a_class_is_read_as_they_meant_it(archive, admin, tmp_path):
    admin.bring("a.csv", "file,label,worker\n0-0.png,wheat,ann\n0-0.png,rice,ann\n1-1.png,maize,ann\n2-2.png,wheat,ann")
    admin.bring("b.csv", "file,label\n3-3.png,wheat\n4-4.png,water\n0-5.png,town")
    admin.bring("c.csv", "file,class,correct\n1-6.png,dam,yes\n2-7.png,dam,no")
    admin.bring("d.csv", "file,cover\n3-8.png,pond\n4-9.png,forest", query="pond")
    assert matches_of(admin) == {
        **{"rice": ["0-0.png"], "maize": ["1-1.png"], "wheat": ["3-3.png"], "water": ["4-4.png"], "town": ["0-5.png"]},
        **{"dam": ["1-6.png"], "pond": ["3-8.png"]},
    }
    assert len(admin.read("projects/survey/class-sets/")["results"]) == 2

    admin.bring("e.csv", "file,dam\n1-6.png,no")
    assert labels_of(admin)["dam"]["1-6.png"] == (True, "annotator") and disputed(admin) == ["1-6.png"]

    votes = Vote.objects.count()
    admin.bring("votes.jsonl", (admin.export(tmp_path / "out", votes=True) / "votes.jsonl").read_bytes())
    assert Vote.objects.count() == votes
