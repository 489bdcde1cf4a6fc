from playwright.sync_api import expect

from tests.samples import write_images


def test_an_admin_sees_the_cost_and_switches_sub_windows_on(installation, open_link, tmp_path):
    installation.start(write_images(tmp_path / "survey", ["a.png", "b.png", "c.png"]))
    page = open_link(installation.owner_link())
    page.goto(f"{installation.address}/projects/survey/imagery/")
    expect(page.get_by_text("3 images searchable")).to_be_visible()

    page.get_by_role("link", name="Scales").click()
    windows = page.locator("#windows")
    expect(windows.get_by_role("cell")).to_contain_text(["Off", "0 of 3", "27", "KB", "under a minute"])

    windows.get_by_role("button", name="Switch on").click()
    expect(windows).to_contain_text("3 of 3")
    windows.get_by_role("button", name="Switch off").click()
    expect(windows.locator(".tag")).to_have_text("Off")
