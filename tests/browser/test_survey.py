"""GeoTIFFs, a spreadsheet and a report become a query with results on a map. All of it is synthetic."""

import json
import re

import shapely
from playwright.sync_api import expect
from rasterio.warp import transform_geom

from tests.browser.conftest import page_of_tasks
from tests.samples import terrain, write_raster

SENTENCE = "7月中旬东北片区玉米出现条斑病"
WEST, NORTH, CHIP = 500_000, 5_000_000, 640


def zone(name, column, crop):
    area = shapely.box(WEST + column * CHIP, NORTH - 2 * CHIP, WEST + (column + 1) * CHIP, NORTH)
    return {
        "type": "Feature",
        "properties": {"名称": name, "作物": crop},
        "geometry": transform_geom("EPSG:32632", "EPSG:4326", area),
    }


def write_survey(folder):
    for seed, name in enumerate(("june.tif", "july.tif")):
        write_raster(folder / "scenes" / name, terrain(4, 128, 128, seed), corner=(WEST, NORTH))

    zones = [zone("<i>西北片区", 0, "水稻"), zone("东北片区", 1, "玉米")]
    (folder / "zones.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": zones}))
    (folder / "files.csv").write_text("文件名,日期\njune.tif,2026/6/15\njuly.tif,2026/7/16\n", "gb18030")
    (folder / "weather.csv").write_text("日期,湿度\n2026/6/15,55\n2026/7/15,88\n", "gb18030")
    (folder / "report.txt").write_text(f"报告日期：2026年7月22日\n{SENTENCE}。\n", "utf-8")


def test_a_report_becomes_results_on_a_map_that_narrows_them(installation, open_link, tmp_path):
    write_survey(tmp_path)
    installation.run("ingest", "survey", tmp_path / "scenes", "--chip", "64", "--metadata", tmp_path / "files.csv")
    installation.start()
    page, home = open_link(installation.owner_link()), f"{installation.address}/projects/survey"
    for name in ("zones.geojson", "weather.csv"):
        page.goto(f"{home}/imagery/tables/")
        page.get_by_label("Add a table").set_input_files(tmp_path / name)
        page.get_by_role("button", name="Use this table").click()
        expect(page.get_by_text(f"{name} is in use.")).to_be_visible()

    page.goto(f"{home}/reports/")
    page.get_by_label("Add reports").set_input_files(tmp_path / "report.txt")
    page.get_by_role("link", name="See the proposed queries").click()
    with page.expect_response(re.compile(r"/tiles/.*end=2026-07-16")):
        page.get_by_role("button", name="Preview").click()

    cards, markers = page.locator(".card"), page.locator("#map .rank")
    reasons = ["within the dates", "in 东北片区", "作物 is 玉米", "similar weather (湿度 88)", "the report report.txt"]
    expect(cards.first.locator("li")).to_contain_text(reasons)
    expect(markers).to_have_count(8)
    expect(page.locator("#map").get_by_text("<i>西北片区")).to_be_visible()

    cards.first.get_by_role("button", name="Why?").click()
    expect(cards.first.locator("img")).to_have_attribute("src", re.compile("/heat/"))
    expect(page.locator("#map .pointed")).to_have_text("1")

    # A box around the best result's marker keeps that ground, on both dates.
    marker = markers.first.bounding_box()
    page.get_by_title("Draw a box to search in").click()
    page.mouse.move(marker["x"] - 15, marker["y"] - 15)
    page.mouse.down()
    page.mouse.move(marker["x"] + 35, marker["y"] + 35, steps=3)
    page.mouse.up()
    expect(cards).to_have_count(2)
    expect(markers).to_have_count(2)

    kept = cards.locator(".name").all_inner_texts()
    colleague = open_link(installation.link("survey", "eve", "expert"))
    colleague.goto(page.url)
    expect(colleague.locator(".card .name")).to_have_text(kept)

    # The keyboard can do as much: Enter sets each corner of a box at the map's middle.
    colleague.get_by_role("link", name="Skip to the map").press("Enter")
    expect(colleague.locator("#map")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter", "Enter", "ArrowLeft", "ArrowUp"):
        before = colleague.url
        colleague.keyboard.press(key)
        if key.startswith("Arrow"):
            expect(colleague).not_to_have_url(before)
    colleague.keyboard.press("Enter")
    colleague.wait_for_url(lambda url: url.partition("#")[0] != page.url.partition("#")[0])

    page.get_by_role("button", name="Label these").click()
    assert page_of_tasks(page) == kept
