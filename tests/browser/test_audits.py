from playwright.sync_api import expect

from tests.samples import clustered_archive


def test_an_expert_audits_a_query_and_rules_on_an_open_answer(installation, open_link, tmp_path, tiny_model):
    images, vectors = clustered_archive(tmp_path, 20, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    annotator = installation.client("survey", "annotator", "admin")
    query = annotator.post("projects/survey/queries/", text="tanks")["id"]

    page = open_link(installation.owner_link())
    page.goto(f"{installation.address}/queries/{query}/overview/")
    panel = page.locator("#audits")
    panel.get_by_role("button", name="Start an audit").click()
    expect(panel).to_contain_text("0 of 20 images checked")

    first, *others = annotator.post(f"queries/{query}/claim/", count=20)["tasks"]
    votes = [{"task": first["id"], "verdict": "yes"}, *({"task": task["id"], "verdict": "no"} for task in others)]
    annotator.post(f"queries/{query}/votes/", votes=votes)
    page.reload()
    expect(panel).to_contain_text("19 of 20 images checked")

    panel.get_by_role("button", name="Yes").press("Enter")
    expect(panel).to_contain_text("You can stop")
