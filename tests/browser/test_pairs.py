"""From two dates of one area to a map of the change. The imagery is synthetic."""

import json

import rasterio
from playwright.sync_api import expect

from tests.browser.conftest import all_saved, page_of_tasks
from tests.browser.test_accessibility import AXE, VIOLATIONS
from tests.samples import ground, write_scene


def violations(page):
    page.evaluate(AXE)
    return page.evaluate(VIOLATIONS)


def test_two_dates_become_judged_pairs_and_a_map(installation, open_link, tmp_path):
    for year, house in ((2019, None), (2022, (0, 0))):
        write_scene(tmp_path / f"dates/{year}.tif", ground(0, 256, house=house))
    installation.run("ingest", "town", tmp_path / "dates", "--chip", "64")
    installation.start()
    page = open_link(installation.link("town", "owner", "admin"))

    page.goto(f"{installation.address}/projects/town/imagery/pairs/")
    page.get_by_role("button", name="Compare dates").click()
    expect(page.get_by_text("16 pairs searchable")).to_be_visible()

    page.get_by_role("link", name="Search them").click()
    page.get_by_role("searchbox").press_sequentially("houses were torn down\n")
    expect(page.get_by_label("What was there")).to_have_value("houses")
    page.get_by_label("What was there").fill("trees")
    page.get_by_label("What is there now").fill("houses")
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("trees → houses")
    assert not violations(page)

    page.get_by_role("button", name="Label these").click()
    names = page_of_tasks(page)
    page.keyboard.press("z")
    panes, stage = page.locator("#viewer .pane"), page.locator("#viewer .stage")
    expect(panes).to_have_text(["Before 2019", "After 2022"])
    assert panes.first.bounding_box()["x"] < panes.last.bounding_box()["x"] and not violations(page)

    page.keyboard.press("Equal")
    transforms = panes.locator("img").evaluate_all("images => images.map(image => image.style.transform)")
    assert transforms[0] == transforms[1] and "scale(1.5)" in transforms[0]
    page.keyboard.press("m")
    assert panes.first.bounding_box() == panes.last.bounding_box() and stage.get_attribute("data-mode") == "swipe"
    page.keyboard.press("m")
    expect(panes.last).to_be_hidden()
    expect(panes.last).to_be_visible()
    with page.expect_response("**/change/?side=after") as heat:
        page.keyboard.press("h")
    assert heat.value.ok
    page.keyboard.press("z")

    built = {f"2019.tif..2022.tif#{x},{y}" for x in (0, 64) for y in (0, 64)} & set(names)
    for name in names:
        page.keyboard.press("y" if name in built else "n")
    page_of_tasks(page, after=names)
    all_saved(page)

    page.goto(f"{page.url}overview/")
    page.get_by_role("link", name="Map the change").click()
    page.get_by_label("Least score").fill("0")
    expect(page.locator("output")).to_contain_text("shown, 16")
    page.get_by_label("Least score").fill("1")
    expect(page.locator("output")).to_contain_text(f"shown, {len(built)}")
    assert not violations(page)

    files = {}
    for kind in ("GeoJSON", "GeoTIFF"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download {kind}").click()
        files[kind] = download.value.path()
    assert {one["properties"]["name"] for one in json.loads(files["GeoJSON"].read_text())["features"]} == built != set()
    with rasterio.open(files["GeoTIFF"]) as raster:
        assert raster.read(2)[4, 4] == 1 and 8.99 < raster.bounds.left < 9.01
