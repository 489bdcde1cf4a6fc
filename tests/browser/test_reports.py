from playwright.sync_api import expect

from tests.samples import clustered_archive
from tests.workbench.test_reports import CHINESE, ENGLISH


def test_reports_become_a_query_through_the_pages(installation, open_link, tmp_path, tiny_model):
    images, vectors = clustered_archive(tmp_path, 20, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    page = open_link(installation.owner_link())

    page.goto(f"{installation.address}/projects/survey/reports/")
    files = {"巡田.txt": CHINESE, "week.md": ENGLISH}
    sent = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    page.get_by_label("Add reports").set_input_files(sent)
    page.get_by_role("link", name="See the proposed queries").click()
    expect(page.get_by_role("article")).to_have_count(3)

    page.get_by_role("link", name="Thesaurus", exact=True).click()
    page.get_by_label("New term").fill("streak disease")
    page.get_by_label("Its other names").fill("条斑病")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Other names of streak disease")).to_have_value("条斑病")

    page.get_by_role("link", name="From reports").click()
    streak = page.get_by_role("article", name="streak disease")
    expect(streak).to_contain_text("2 sentences in 2 reports")
    streak.get_by_label("What to look for").fill("streaked maize")
    page.get_by_label("All", exact=True).check()
    page.get_by_role("button", name="Accept").click()

    page.get_by_role("navigation", name="Places").get_by_role("link", name="Label").click()
    expect(page.locator("td.sought > a")).to_have_count(2)
    assert sorted(page.locator("td.sought > a").all_inner_texts()) == ["aphids", "streaked maize"]
