from zipfile import ZipFile

from playwright.sync_api import expect

from tests.samples import clustered_archive


def test_an_admin_imports_after_a_dry_run_exports_for_a_purpose_and_deletes(
    installation, open_link, tiny_model, tmp_path
):
    images, vectors = clustered_archive(tmp_path, 5, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    (table := tmp_path / "labels.csv").write_text("image,label\n0-0.png,yes\n1-1.png,no\n<b>lost</b>.png,no\n")

    page = open_link(installation.link("survey", "ann", "admin"))
    page.get_by_role("link", name="Export").click()
    page.get_by_role("link", name="import labels").click()
    page.wait_for_load_state()
    page.get_by_label("Choose a file").set_input_files(table)
    expect(page.get_by_role("alert")).to_contain_text("does not say what was sought")

    page.get_by_label("What was sought").fill("tanks")
    page.get_by_role("button", name="Read it again").click()
    expect(page.get_by_role("row", name="<b>lost</b>.png No image")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported.")).to_be_visible()

    page.goto(f"{installation.address}/projects/survey/export/")
    page.get_by_label("A spreadsheet").check()
    page.get_by_text("Format and choices").click()
    page.get_by_label("Rejected images").select_option("Matches only")
    expect(page.locator("#preview dd")).to_have_text(["1", "1", "csv"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    rows = ZipFile(download.value.path()).read("labels.csv").decode("utf-8-sig").splitlines()
    assert [row.split(",")[:2] for row in rows] == [["name", "tanks"], ["0-0.png", "yes"]]

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Delete the project").click()
    page.get_by_label("To confirm").fill("survey")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("The project survey is deleted.")).to_be_visible()
