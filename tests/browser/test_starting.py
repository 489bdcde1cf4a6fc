from playwright.sync_api import expect

from tests.browser.conftest import all_saved, page_of_tasks
from tests.samples import clustered_archive


def begin(page):
    expect(page.get_by_role("button", name="Begin")).to_be_enabled()
    page.keyboard.press("b")
    return page_of_tasks(page)


def test_start_moves_on_and_the_old_rhythm_answers_nothing_of_the_new_query(
    installation, open_link, tmp_path, tiny_model
):
    images, vectors = clustered_archive(tmp_path, 40, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    admin = installation.client("survey", "admin", "admin")
    silos, tanks = (
        admin.post("projects/survey/queries/", text=text, guideline=f"Round {text}")["id"]
        for text in ("silos", "tanks")
    )

    page = open_link(installation.owner_link())
    page.goto(f"{installation.address}/projects/survey/label/")
    page.get_by_role("button", name="Move “tanks” up").press("Enter")
    expect(page.locator("tr", has_text="tanks").locator(".order span")).to_have_text("1")
    expect(page.get_by_role("button", name="Move “tanks” up")).to_be_focused()

    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("dialog")).to_contain_text("Round tanks")
    begin(page)
    admin.send("PATCH", f"/api/v1/queries/{tanks}/work/", {"state": "paused"})
    page.keyboard.press("a")

    expect(page.get_by_role("dialog")).to_contain_text("Round silos")
    expect(page.locator(".tile[data-image=loaded]")).to_have_count(12)
    for key in ("a", "y", "Enter", "Space", "Escape", "Escape", "r", "b"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_visible()
    begin(page)
    all_saved(page)
    votes = (page.request.get(f"{installation.address}/api/v1/queries/{query}/votes/") for query in (tanks, silos))
    assert [len(reply.json()["results"]) for reply in votes] == [12, 0]

    page.goto(f"{installation.address}/queries/{tanks}/")
    expect(page.locator("#desk")).to_contain_text("This query is paused")
    page.get_by_role("button", name="Go there").click()
    expect(page.get_by_role("dialog")).to_contain_text("Round silos")
