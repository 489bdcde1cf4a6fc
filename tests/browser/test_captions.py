from playwright.sync_api import expect

from tests.browser.conftest import page_of_tasks
from tests.samples import clustered_archive


def test_captions_are_typed_through_an_input_method_a_reload_and_an_outage(
    installation, open_link, tiny_model, tmp_path
):
    images, vectors = clustered_archive(tmp_path, 8, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    page = open_link(installation.link("survey", "ann", "annotator"))
    owner = open_link(installation.owner_link())
    api = f"{installation.address}/api/v1"

    token = {"X-CSRFToken": next(one["value"] for one in owner.context.cookies() if "csrf" in one["name"])}
    query = owner.request.post(f"{api}/projects/survey/queries/", data={"text": "tanks"}, headers=token).json()["id"]
    page.goto(f"{installation.address}/queries/{query}/")
    page_of_tasks(page)
    page.keyboard.type("c near a yard")
    page.reload()
    expect(page.get_by_role("textbox", name="Caption")).to_have_value("tanks near a yard")
    page.get_by_role("button", name="Save").press("y")
    page.get_by_role("textbox", name="Caption").press("Enter")
    page.wait_for_function("() => !Object.keys(localStorage).some(key => key.includes(':caption:'))")

    owner.goto(f"{installation.address}/projects/survey/captions/")
    owner.get_by_text("Choose what to describe", exact=True).click()
    owner.get_by_label("Images to describe").select_option("imagery")
    owner.locator(".plan").get_by_role("button", name="Save").click()
    expect(owner.get_by_text("Describing all imagery: 7 left")).to_be_visible()
    assert page.request.get(f"{api}/queries/{query}/votes/").json()["results"] == []

    page.goto(f"{installation.address}/projects/survey/describe/")
    box, keyboard = page.get_by_role("textbox", name="Caption"), page.context.new_cdp_session(page)
    expect(box).to_be_focused()
    page.route("**/captions/**", lambda route: route.abort() if route.request.method == "POST" else route.fallback())
    keyboard.send("Input.imeSetComposition", {"text": "youguan", "selectionStart": 7, "selectionEnd": 7})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "油罐"})
    expect(box).to_have_value("油罐")

    page.keyboard.type("\nhalf a sent")
    expect(page.get_by_text("What you typed is kept in this browser.")).to_be_visible()
    page.reload()
    expect(box).to_have_value("half a sent")
    page.unroute("**/captions/**")
    page.keyboard.type("ence\n")
    expect(page.locator("#saving")).to_have_text("All saved")

    owner.goto(f"{installation.address}/projects/survey/describe/")
    expect(owner.get_by_role("textbox", name="Caption")).to_have_value("tanks near a yard")
    expect(owner.locator("#frame")).to_have_attribute("data-image", "loaded")
    owner.keyboard.press("Enter")
    expect(owner.get_by_role("textbox", name="Caption")).to_have_value("油罐")

    owner.goto(f"{installation.address}/projects/survey/captions/")
    owner.get_by_role("textbox", name="Caption of").first.fill("a whole sentence")
    owner.keyboard.press("Enter")
    expect(owner.locator(".caption").first.get_by_text("2 revisions")).to_be_visible()
    expect(owner.get_by_role("link", name="Accepted 2")).to_be_visible()
    captions = owner.request.get(f"{api}/projects/survey/captions/").json()["results"]
    assert [(one["text"], one["language"], one["review_state"]) for one in captions] == [
        ("tanks near a yard", "en", "accepted"),
        ("油罐", "zh", "waiting"),
        ("a whole sentence", "en", "accepted"),
    ]
