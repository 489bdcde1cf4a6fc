from playwright.sync_api import expect

from tests.file_server import serving
from tests.product_samples import stac_item, write_json
from tests.samples import terrain, write_images, write_raster


def test_the_owner_allows_an_address_and_a_skipped_item_comes_in(installation, open_link, tmp_path):
    write_raster(tmp_path / "served/a.tif", terrain(4, 64, 64))
    installation.run("ingest", "survey", write_images(tmp_path / "first", ["first.png"]))
    installation.start()
    owner = open_link(installation.owner_link())
    imagery = f"{installation.address}/projects/survey/imagery/"

    with serving(tmp_path / "served") as server:
        item = write_json(tmp_path / "item.json", stac_item("far-away", {"data": f"{server.address}/a.tif"}))
        owner.goto(imagery)
        owner.get_by_label("Choose files").set_input_files(item)
        owner.get_by_role("link", name="1 file skipped").click()
        expect(owner.get_by_role("row", name="far-away")).to_contain_text("owner has allowed")

        owner.get_by_role("link", name="allowed addresses").click()
        owner.get_by_label("Address").fill(server.address)
        owner.get_by_role("button", name="Allow").click()
        expect(owner.get_by_role("button", name="Remove")).to_be_visible()

        owner.goto(imagery)
        owner.get_by_role("row", name="uploads").get_by_role("button", name="Look for new files").click()
        expect(owner.get_by_role("figure", name="far-away").locator("img")).to_have_js_property("naturalWidth", 64)
