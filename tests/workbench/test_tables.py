import json
from datetime import date

import pytest
import shapely
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.sample_tables import workbook, write_layer
from tests.samples import terrain, write_images, write_raster
from tests.workbench.conftest import ingest, run_jobs
from workbench.catalog.models import File
from workbench.projects.models import Project
from workbench.tables import lookup
from workbench.tables.models import Table

pytestmark = pytest.mark.storage

# Inside the scene of `write_raster`.
FIELDS = [shapely.box(west, 4_999_000, west + 400, 4_999_400) for west in (500_200, 501_200, 600_000)]


def try_upload(actor, content, name="a.csv", **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return actor.post("/api/v1/projects/survey/tables/", {"files": file, **fields})


def upload(actor, content, name="a.csv", **fields):
    reply = try_upload(actor, content, name, **fields)
    assert reply.status_code == 201, reply.content
    return reply.json()


def change(actor, table, **changes):
    return actor.patch(f"/api/v1/tables/{table['id']}/", changes, "application/json")


def said(project):
    files = File.objects.filter(archive__project=project).values_list("id", "archive__prefix", "path")
    return {record.name: record for record in lookup.file_records(project.id, list(files)).values()}


def values(project):
    return {name: record.values for name, record in said(project).items()}


def causes(table):
    return {miss["line"]: miss["cause"] for miss in table["preview"]["unmatched"]["first"]}


@pytest.fixture
def photos(project, tmp_path):
    folder = write_images(tmp_path / "photos", ["north/a.png", "north/b.png", "south/b.png"])
    ingest(project, folder)
    return folder


@pytest.fixture
def fields(project, tmp_path):
    ingest(project, write_raster(tmp_path / "scenes" / "scene.tif", terrain(3, 200, 200)).parent)
    return write_layer(tmp_path / "fields.shp", {"field_id": ["007", "008", "far"]}, FIELDS, crs="EPSG:32632")


def test_a_draft_is_asked_about_and_counts_only_once_it_is_in_use(project, photos, admin):
    before = lookup.revision(project.id)
    table = upload(admin, "文件名,拍摄日期,经度,纬度,作物\nA.PNG,01/02/2024,116.5,39.5,玉米\n".encode("gb18030"))
    assert table["preview"]["questions"][0]["field"] == "dates"
    assert "dates=dmy for 1 February 2024" in change(admin, table, in_use=True).json()["detail"]

    assert change(admin, table, dates="dmy").json()["preview"]["is_ready"]
    assert (said(project), lookup.revision(project.id)) == ({}, before)

    assert change(admin, table, in_use=True).json()["in_use"]
    record = said(project)["north/a.png"]
    assert (record.day, record.geometry, record.values) == (
        date(2024, 2, 1),
        shapely.Point(116.5, 39.5),
        {"作物": "玉米"},
    )
    assert lookup.revision(project.id) != before


def test_the_preview_says_why_a_row_matched_no_image(photos, admin):
    table = upload(admin, "file,crop\na,rice\nb.png,rice\nc.png,rice\nsouth/b,rice\nsouth/b,maize\n")
    assert causes(table) == {
        3: "It fits several files, such as north/b.png and south/b.png.",
        4: "No file has this name.",
        5: "Line 6 names the same file.",
    }


def test_a_table_may_come_before_its_imagery_and_new_files_can_make_a_name_ambiguous(project, admin, tmp_path):
    upload(admin, "file,crop\na.png,rice\n", in_use=True)
    assert said(project) == {}

    ingest(project, write_images(tmp_path / "photos", ["north/a.png"]))
    assert values(project) == {"north/a.png": {"crop": "rice"}}

    ingest(project, write_images(tmp_path / "photos", ["south/a.png"], first_seed=1))
    assert said(project) == {}

    (tmp_path / "photos/north/a.png").unlink()
    ingest(project, tmp_path / "photos")
    assert list(said(project)) == ["south/a.png"]


def test_a_later_table_wins_a_column_and_a_replacement_keeps_its_place(project, photos, admin):
    first = upload(admin, "file,Crop,yield\na.png,rice,8\n", in_use=True)
    second = upload(admin, "file,crop\na.png,maize\n", in_use=True)
    assert values(project) == {"north/a.png": {"Crop": "maize", "yield": 8}}

    draft = upload(admin, "file,Crop,yield\na.png,wheat,9\n", replaces=first["id"])
    assert values(project)["north/a.png"]["yield"] == 8
    change(admin, draft, in_use=True)
    assert values(project) == {"north/a.png": {"Crop": "maize", "yield": 9}}

    assert admin.delete(f"/api/v1/tables/{second['id']}/").status_code == 204
    assert lookup.vocabulary(project.id).attributes == {"Crop": ("wheat",)}
    assert [table["id"] for table in admin.read("projects/survey/tables/")["results"]] == [draft["id"]]


def test_a_change_that_would_break_a_table_in_use_changes_nothing(project, photos, admin):
    table = upload(admin, "file,n\na.png,5\n", in_use=True)
    for broken in ({"kind": "observations"}, {"columns": {"m": {"type": "text"}}}, {"sheet": "x"}, {"crs": "/tmp/x"}):
        assert change(admin, table, **broken).status_code == 400
    assert values(project) == {"north/a.png": {"n": 5}}

    asked = admin.post(f"/tables/{table['id']}/", {"kind": "observations"}, follow=True)
    assert "needs a date column" in asked.text and asked.context["table"].replaces_id == table["id"]

    change(admin, table, columns={"n": {"type": "text"}})
    assert values(project) == {"north/a.png": {"n": "5"}}


def test_a_monthly_row_matches_an_image_of_any_day_in_its_month(project, photos, admin):
    book = workbook(
        {
            "photos": [["file", "date"], ["a", "2024-07-28"]],
            "weather": [["month", "rain"], ["2024-06", 1], ["2024-07", 2], ["2024-08", 3]],
        }
    )
    upload(admin, book, "a.xlsx", in_use=True)
    table = change(admin, upload(admin, book, "a.xlsx"), sheet="weather").json()
    assert causes(table) == {
        line: f"No image is dated within 15 days of 2024-{day}." for line, day in ((2, "06-15"), (4, "08-16"))
    }


def test_each_sheet_of_a_workbook_can_be_a_table(project, photos, admin):
    weather = [
        ["date", "zone", "rain"],
        ["2024-07-15", "north", 3],
        ["2024-07-15", "moon", 0],
        ["2023-01-01", "north", 1],
    ]
    book = workbook({"photos": [["file", "date", "zone"], ["a", "2024-07-16", "North"]], "weather": weather})
    upload(admin, book, "a.xlsx", in_use=True)
    table = change(admin, upload(admin, book, "a.xlsx"), sheet="weather", in_use=True).json()

    assert causes(table) == {3: "No zone has this name.", 4: "No image is dated within 3 days of 2023-01-01."}
    ((first, *_),) = lookup.observations(project.id)
    assert (first.name, first.day, first.values) == ("north", date(2024, 7, 15), {"rain": 3})
    assert list(said(project)) == ["north/a.png"]
    assert upload(admin, book, "b.xlsx", replaces=table["id"])["preview"]["sheet"] == "weather"


def test_a_refused_upload_stores_nothing(project, admin, outsider):
    theirs = Table.objects.create(project=Project.objects.get(name="elsewhere"), preview={})
    for content, fields in [("", {}), ("rain\n1", {"in_use": True}), ("file\na", {"replaces": theirs.id})]:
        assert try_upload(admin, content, **fields).status_code == 400
    assert not project.tables.exists()


def test_a_station_far_from_all_imagery_is_listed(project, photos, admin):
    weather = "date,lon,lat,rain\n2024-07-15,125.5,44.5,3\n2024-07-15,128,44,0\n"
    upload(admin, "file,date\na,2024-07-16\n", in_use=True)
    assert causes(upload(admin, weather)) == {}  # no image has a place

    upload(admin, "file,lon,lat\na,125,44\n", "b.csv", in_use=True)
    assert causes(upload(admin, weather)) == {3: "No image lies within 100 km."}


def test_zones_cut_the_chips_until_that_is_undone_or_they_are_removed(project, fields, admin):
    def cut_into():
        run_jobs()
        return sorted(project.items.filter(retired=False).values_list("chip__field", flat=True))

    parts = [SimpleUploadedFile(path.name, path.read_bytes()) for path in fields.parent.glob("fields.*")]
    table = admin.post("/api/v1/projects/survey/tables/", {"files": parts}).json()
    assert (table["name"], causes(table)) == ("fields.shp", {3: "No image lies here."})
    chips = f"tables/{table['id']}/chips/"
    assert admin.try_post(chips).status_code == 409

    change(admin, table, in_use=True)
    assert [zone.name for zone in lookup.zones(project.id)] == ["007", "008", "far"]
    for undo in (chips, f"tables/{table['id']}/"):
        assert admin.call(chips)["cuts_chips"] and cut_into() == ["007", "008"]
        admin.delete(f"/api/v1/{undo}")
        assert cut_into() == [""]


def test_addtable_previews_adds_once_and_cuts(project, fields, capsys):
    call_command("addtable", "survey", fields, "--preview", "--json")
    assert json.loads(capsys.readouterr().out)["unmatched"]["count"] == 1
    assert not project.tables.exists()

    for chips, items in [("polygons", 2), ("squares", 1)]:
        call_command("addtable", "survey", fields, "--chips", chips)
        assert (project.tables.count(), project.items.filter(retired=False).count()) == (1, items)


def test_ingest_checks_its_table_before_anything_is_stored(project, tmp_path):
    folder, table = write_images(tmp_path / "photos", ["a.png"]), tmp_path / "a.csv"
    table.write_text("name,date\na,01/02/2024\n")
    with pytest.raises(SystemExit, match=r"on line 2 mean\? Give --dates dmy for 1 February 2024, or --dates mdy"):
        call_command("ingest", "new", folder, "--metadata", table)
    assert not Project.objects.filter(name="new").exists()

    call_command("ingest", "survey", folder, "--metadata", table, "--dates", "mdy")
    assert said(project)["a.png"].day == date(2024, 1, 2)


def test_a_folders_table_names_only_its_files_and_is_replaced_by_the_next_run(project, tmp_path, capsys):
    for seed, (month, crop) in enumerate([("may", "rice"), ("june", "maize"), ("june", "wheat")]):
        folder = write_images(tmp_path / month, ["a.png"], first_seed=seed)
        (folder / "metadata.csv").write_text(f"file,crop\na.png,{crop}\nlost.png,{crop}\n")
        call_command("ingest", "survey", folder, "--metadata", folder / "metadata.csv")

    assert values(project) == {"a.png": {"crop": "rice"}, "june/a.png": {"crop": "wheat"}}
    assert project.tables.count() == 2
    assert "metadata.csv: 2 rows of files, of which 1 matched no image." in capsys.readouterr().out
