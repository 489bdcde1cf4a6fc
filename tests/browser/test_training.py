import json

from playwright.sync_api import expect

from tests.workbench.test_learning import draw, kind_of


def test_an_admin_improves_the_search_rolls_back_and_sees_texts_for_an_image(installation, open_link, tmp_path):
    files = draw(tmp_path / "survey", 48)
    images = [
        {"filename": name, "split": "train" if number % 3 else "val", "sentences": [kind_of(name)]}
        for number, name in enumerate(files)
    ]
    (tmp_path / "captions.json").write_text(json.dumps(images))
    installation.run("ingest", "survey", tmp_path / "survey")
    installation.run("import", "survey", tmp_path / "captions.json")
    installation.start()

    page = open_link(installation.owner_link())
    page.goto(f"{installation.address}/projects/survey/search/improve/")
    expect(page.locator("#duration")).to_contain_text("This should take")
    page.get_by_text("Other ways to train").click()
    page.get_by_label("Method").select_option("student")
    expect(page.locator("#other-duration")).to_contain_text("more than 32 images")

    page.get_by_role("button", name="Improve search").click()
    expect(page.locator("#model-1").get_by_role("img", name="Loss during training")).to_be_visible(timeout=180_000)
    unused = page.locator("tr", has=page.get_by_role("button", name="Use this one")).get_attribute("id")
    page.get_by_role("button", name="Use this one").click()
    expect(page.locator(f"#{unused}")).to_contain_text("In use")

    page.goto(f"{installation.address}/projects/survey/search/?text=tanks")
    page.locator("#result-1 a.name").click()
    expect(page.locator("#suggestions li")).to_have_count(len(set(map(kind_of, files))))
