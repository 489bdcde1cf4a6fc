from playwright.sync_api import expect

from tests.mock_endpoint import MockEndpoint
from tests.samples import write_pairs


def test_the_owner_sends_a_sample_to_a_teacher_and_corrects_its_captions(installation, open_link, tmp_path):
    write_pairs(tmp_path / "pairs", 6)
    installation.env["no_proxy"] = "*"
    installation.run("ingest", "survey", tmp_path / "pairs")
    installation.start()
    page, project = open_link(installation.owner_link()), f"{installation.address}/projects/survey"

    with MockEndpoint() as teacher:
        teacher.answer = lambda request: {"durable_change": True, "captions": ["a <b>house</b> is built"]}
        page.goto(f"{installation.address}/endpoints/")
        fields = {
            "name": "teacher",
            "address": teacher.address,
            "model": "big-1",
            "input_price": "1",
            "output_price": "5",
        }
        for name, value in fields.items():
            page.locator(f"input[name={name}]").fill(value)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("No key")).to_be_visible()

        page.goto(f"{project}/captioning/")
        page.get_by_label("Sample").fill("3")
        expect(page.locator("#forecast")).to_contain_text(f"6 images of 3 items will go to {teacher.host}")
        assert not teacher.requests
        page.get_by_role("button", name="Send them").click()
        expect(page.locator(".run")).to_contain_text("3 of 3 captioned")
        expect(page.locator(".run")).to_contain_text("3,000 tokens in, 40% of them cached")

    page.get_by_role("link", name="Review them").click()
    for keys in (["Alt+x"], ["Alt+c", "Enter"]):
        expect(page.get_by_text("Written by the model big-1")).to_be_visible()
        expect(page.locator("#frame[data-image=loaded]")).to_be_visible()
        name = page.locator("#name").inner_text()
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#name")).not_to_have_text(name)
    page.wait_for_function("() => !Object.keys(localStorage).some(key => key.includes(':caption:'))")

    page.goto(f"{project}/captions/summary/")
    expect(page.locator("section")).to_contain_text("Changed 50%")
    expect(page.locator("section")).to_contain_text("Rejected 1")
