from playwright.sync_api import expect

from tests.browser.conftest import all_saved, page_of_tasks
from tests.installation import wait_for
from tests.samples import terrain, write_raster


def test_other_looks_and_the_unusable_key(installation, open_link, tmp_path):
    write_raster(tmp_path / "scenes/early.tif", terrain(4, 256, 512))
    write_raster(tmp_path / "scenes/late.tif", terrain(4, 256, 512, seed=1))
    write_raster(tmp_path / "scenes/grey.tif", terrain(1, 64, 64), corner=(600_000, 5_000_000))
    installation.start(tmp_path / "scenes")
    page = open_link(installation.owner_link())
    owner = installation.client("scenes", "owner", "admin")
    wait_for(lambda: len(owner.rows("projects/scenes/items/")) == 5)
    query = owner.post("projects/scenes/queries/", text="fields")["id"]

    page.goto(f"{installation.address}/queries/{query}/")
    names = page_of_tasks(page)
    held = []
    page.route("**/look/*", lambda route: held.append(route))
    page.get_by_role("button", name="NDVI").click()
    for key in "yxa":
        page.keyboard.press(key)
    assert page.locator(".tile[data-image=loading]").count() == 5
    assert not any(page.locator(".mark").all_inner_texts())

    page.unroute("**/look/*")
    page_of_tasks(page)
    expect(page.locator("#looks .legend")).to_be_visible()
    expect(page.locator(".tile", has_text="No near-infrared band").get_by_alt_text("grey.tif")).to_be_visible()
    assert page.locator(".tile img[src*='colours=ndvi']").count() == 4

    page.get_by_alt_text("early.tif#0,0").dblclick()
    page.locator("#viewer").get_by_role("button", name="Surroundings").click()
    page.locator("#viewer").dispatch_event("keydown", {"key": "Process", "code": "KeyD"})
    expect(page.locator("#viewer .note")).to_have_text("No date: late.tif (2 of 2), for comparison.")
    expect(page.locator("#viewer .stage[data-image=loaded] img[src*='ndvi&around=true&scene=']")).to_be_visible()

    page.keyboard.press("x")
    all_saved(page)
    assert [row["name"] for row in owner.rows("projects/scenes/unusable/")] == ["early.tif#0,0"]
    expect(page.locator("img[src*='scene=']")).to_have_count(0)
    page.keyboard.press("Backspace")
    all_saved(page)
    assert not owner.rows("projects/scenes/unusable/") and page_of_tasks(page) == names
