from playwright.sync_api import expect

from tests.samples import clustered_archive, exported_labels


def test_an_admin_lets_the_model_finish_corrects_it_and_exports(installation, open_link, tiny_model, tmp_path):
    images, vectors = clustered_archive(tmp_path, 30, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    admin = installation.client("survey", "ann", "admin")
    installation.start()
    query = admin.post("projects/survey/queries/", text="tanks")["id"]
    tasks = admin.post(f"queries/{query}/claim/", count=26)["tasks"]
    votes = [{"task": task["id"], "verdict": "yes" if task["name"] < "1" else "no"} for task in tasks]
    admin.post(f"queries/{query}/votes/", votes=votes)

    page = open_link(installation.owner_link())
    page.goto(f"{installation.address}/queries/{query}/overview/")
    page.get_by_role("button", name="Let the model finish").click()
    page.get_by_role("link", name="Look through the model’s labels").click()
    expect(page.locator(".card")).to_have_count(4)
    page.wait_for_load_state()  # The cards are shown before their scripts have run.

    card = page.locator(".card").first
    card.get_by_role("button", name="Yes").press("Enter")
    expect(card).to_contain_text("Ruled: yes")
    expect(card.get_by_role("button", name="Yes")).to_be_focused()

    page.get_by_role("link", name="Export").click()
    page.get_by_label("With the model’s labels").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    sources = [row["source"] for row in exported_labels(download.value.path())]
    assert (len(sources), sources.count("expert"), sources.count("model")) == (30, 1, 3)
