from playwright.sync_api import expect

from tests.browser.conftest import page_of_tasks
from tests.samples import clustered_archive


def press(page, key):
    """As soon as a person could: a key any sooner counts as a double press."""
    expect(page.locator(".subject .picture")).to_have_attribute("data-image", "loaded")
    page.wait_for_timeout(320)
    page.keyboard.press(key)


def test_a_flag_outlasts_an_outage_and_comes_back_as_a_guideline_example(installation, open_link, tmp_path, tiny_model):
    images, vectors = clustered_archive(tmp_path, 12, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    page, owner = open_link(installation.owner_link()), installation.client("survey", "owner", "admin")
    query = owner.post("projects/survey/queries/", text="tanks")["id"]

    page.goto(f"{installation.address}/queries/{query}/")
    flagged = page_of_tasks(page)[0]
    page.route("**/flags/", lambda route: route.abort(), times=1)
    page.keyboard.press("q")
    page.keyboard.type("any silos?\n")
    expect(page.get_by_text("Not sent, and your comment is kept.")).to_be_visible()
    page.reload()
    expect(page.get_by_label("What is unclear?")).to_have_value("any silos?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sent to the experts.")).to_be_visible()
    assert not owner.rows(f"queries/{query}/labels/")

    other = next(task for task in owner.get(f"queries/{query}/held/")["tasks"] if task["name"] != flagged)
    owner.post(f"queries/{query}/flags/", task=other["id"])
    page.goto(f"{installation.address}/projects/survey/review/")
    if flagged != page.locator(".case").get_attribute("data-name"):
        press(page, "ArrowRight")
    expect(page.locator(".case")).to_contain_text("any silos?")

    page.route("**/rulings/", lambda route: route.abort(), times=1)
    page.keyboard.type("cSilos count.\nt")
    press(page, "y")
    expect(page.get_by_text("was not saved")).to_be_visible()
    expect(page.get_by_label("Note for the annotators")).to_have_value("Silos count.")

    press(page, "n")
    page.keyboard.press("Backspace")
    with page.expect_response(lambda reply: '"yes"' in (reply.request.post_data or "")):
        press(page, "y")
    if page.locator(".case").count():
        press(page, "ArrowRight")
    expect(page.get_by_text("Only those that you skipped are left.")).to_be_visible()
    assert [(row["name"], row["match"]) for row in owner.rows(f"queries/{query}/labels/")] == [(flagged, True)]

    page.goto(f"{installation.address}/queries/{query}/")
    expect(page.get_by_role("list", name="Guideline examples")).to_contain_text("Silos count.")

    page_of_tasks(page)
    page.locator(".guideline-examples .picture").click()
    page.keyboard.press("n")
    expect(page.locator(".tile.no")).to_have_count(0)
