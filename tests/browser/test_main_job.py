"""From the first start to a download, with a real worker. The real images have the default encoder."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import all_saved, page_of_tasks
from tests.installation import Installation, wait_for
from tests.samples import exported_labels, terrain, write_images, write_raster


@pytest.fixture
def default_installation(tmp_path):
    with Installation(tmp_path) as made:
        yield made


def searchable(page):
    return int(page.locator("#ingest-status span").first.inner_text().split()[0].replace(",", ""))


def label_a_page(page, is_match, after=()):
    names = page_of_tasks(page, after)
    for name in names:
        page.keyboard.press("y" if is_match(name) else "ArrowRight")
    if not all(map(is_match, names)):
        page.keyboard.press("r")
    return names


def add_person(owner, name, role):
    owner.get_by_role("link", name="Settings").click()
    owner.get_by_label("Name").fill(name)
    owner.get_by_role("combobox", name="Role", exact=True).select_option(role)
    owner.get_by_role("button", name="Add person").click()
    return owner.locator(".secret").inner_text()


def downloaded(owner):
    owner.get_by_role("link", name="Export").click()
    with owner.expect_download(timeout=60_000) as download:
        owner.get_by_role("button", name="Download labels").click()
    return {row["name"]: row for row in exported_labels(download.value.path())}


def disagree_settle_and_download(owner, open_link, contested):
    second = open_link(add_person(owner, "李明", "annotator"))
    second.get_by_role("link", name="storage tanks").click()
    for _ in range(page_of_tasks(second).index(contested)):
        second.keyboard.press("ArrowRight")
    second.keyboard.press("n")
    all_saved(second)

    expert = open_link(add_person(owner, "expert", "expert"))
    expert.get_by_role("link", name="Review").click()
    expect(expert.locator(".case")).to_contain_text(re.compile("owner: yes.*李明: no", re.S))
    expect(expert.locator(".subject .picture")).to_have_attribute("data-image", "loaded")
    expert.wait_for_timeout(320)  # A key any sooner counts as a double press.
    expert.keyboard.press("y")
    expect(expert.get_by_text("No disputes")).to_be_visible()

    rows = downloaded(owner)
    assert (rows[contested]["match"], rows[contested]["source"]) == (True, "expert")
    return rows


def test_the_main_job_on_the_synthetic_demo(installation, open_link):
    installation.start()
    owner = open_link(installation.owner_link())
    owner.get_by_role("button", name="Try the synthetic demo").click(timeout=120_000)
    expect(owner.locator(".bar")).to_contain_text("Synthetic imagery")
    wait_for(lambda: searchable(owner) >= 32, 300)

    owner.keyboard.type("storage tanks\n")
    expect(owner.get_by_role("button", name="Label these")).to_be_focused()
    owner.keyboard.press("Enter")
    chosen = page_of_tasks(owner)[::5]
    first_page = label_a_page(owner, chosen.__contains__)
    page_of_tasks(owner, after=first_page)
    all_saved(owner)

    rows = downloaded(owner)
    assert {name: row["match"] for name, row in rows.items()} == {name: name in chosen for name in first_page}


def test_the_main_job_on_real_images_while_they_are_encoded(default_installation, open_link, real_data, tmp_path):
    truth = [json.loads(line) for line in (real_data / "rsicd/truth.jsonl").read_text().splitlines()]
    tanks = {row["file"].removeprefix("images/") for row in truth if row["label"] == "StorageTanks"}

    # Rich in tanks, so that the first few to be encoded have some.
    others = {path.name for path in (real_data / "rsicd/images").iterdir()} - tanks
    (tmp_path / "images").mkdir()
    for name in [*sorted(tanks)[:100], *sorted(others)[:400]]:
        shutil.copy(real_data / "rsicd/images" / name, tmp_path / "images")

    default_installation.start(tmp_path / "images")
    owner = open_link(default_installation.owner_link())
    wait_for(lambda: searchable(owner) >= 48, 400)

    owner.keyboard.type("storage tanks\n")
    expect(owner.locator("#ingest-status")).to_contain_text(re.compile(r"of 500\s+· .* left"))
    owner.get_by_role("button", name="Label these").press("Enter")
    first_page = label_a_page(owner, tanks.__contains__)
    second_page = label_a_page(owner, tanks.__contains__, after=first_page)
    page_of_tasks(owner, after=second_page)

    rows = disagree_settle_and_download(owner, open_link, min(tanks & set(first_page)))
    assert {name for name, row in rows.items() if row["match"]} == tanks & {*first_page, *second_page}
    assert len(tanks & set(first_page)) >= 3


def test_a_first_upload_then_a_folder_with_a_broken_file(installation, open_link, tmp_path):
    installation.start()
    owner = open_link(installation.owner_link())
    picked = write_images(tmp_path / "picked", [f"{number}.png" for number in range(60)])
    owner.locator("[data-upload]").set_input_files(sorted(picked.iterdir()))
    expect(owner.get_by_text("60 images searchable")).to_be_visible()

    folder = write_images(tmp_path / "folder", ["new.png"], first_seed=100)
    (folder / "broken.png").write_bytes(b"junk")
    owner.get_by_label("Folder or zip on the server").fill(str(folder))
    owner.keyboard.press("Enter")
    expect(owner.get_by_text("61 images searchable")).to_be_visible()

    owner.get_by_role("link", name="1 file skipped").click()
    expect(owner.get_by_role("row").last).to_contain_text("broken.pngNot a JPEG")


def test_the_api_can_be_browsed_and_tried_offline(installation, open_link):
    installation.start()
    owner = open_link(installation.owner_link())
    owner.goto(f"{installation.address}/api/v1/docs/")

    owner.get_by_placeholder("Filter by tag").fill("projects")
    owner.locator("#operations-projects-projects_list button").first.click()
    owner.get_by_role("button", name="Try it out").click()
    owner.get_by_role("button", name="Execute").click()
    expect(owner.locator(".live-responses-table")).to_contain_text('"results": []')


def test_an_admin_previews_and_changes_a_sensors_bands(installation, open_link, tmp_path):
    installation.run("ingest", "survey", write_raster(tmp_path / "scenes/a.tif", terrain(4, 64, 64)).parent)
    installation.start()
    owner = open_link(installation.owner_link())
    owner.get_by_role("link", name="Imagery").click()
    before = owner.locator(".card img").get_attribute("src")

    owner.get_by_role("link", name="Chips and colours").click()
    owner.get_by_label("Red band").select_option("4")
    preview = owner.locator(".previews img").first
    expect(preview).to_have_attribute("src", re.compile("bands=4"))
    expect(preview).to_have_js_property("naturalWidth", 64)

    owner.get_by_role("button", name="Use these colours").click()
    expect(owner.locator(".card img")).not_to_have_attribute("src", before)
