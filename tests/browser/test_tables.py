from playwright.sync_api import expect

from tests.samples import clustered_archive


def test_an_admin_uploads_a_table_answers_its_question_and_puts_it_to_use(
    installation, open_link, tiny_model, tmp_path
):
    images, vectors = clustered_archive(tmp_path, 2, tiny_model)
    installation.run("ingest", "survey", images, "--vectors", vectors)
    installation.start()
    table = tmp_path / "调查.csv"
    table.write_text("文件名,日期,批次\n0-0.PNG,01/02/2024,12\n<b>lost</b>,03/04/2024,13\n", "gb18030")

    page = open_link(installation.link("survey", "ann", "admin"))
    page.goto(f"{installation.address}/projects/survey/imagery/tables/")
    page.get_by_label("Add a table").set_input_files(table)
    expect(page.get_by_role("button", name="Use this table")).to_be_disabled()

    page.get_by_label("1 February 2024").click()
    expect(page.get_by_role("cell", name="2024-04-03")).to_be_visible()
    expect(page.get_by_role("row", name="3 <b>lost</b> No file has this name.")).to_be_visible()

    with page.expect_navigation():
        page.get_by_label("Type of 批次").select_option("text")
    page.get_by_role("button", name="Use this table").click()
    expect(page.get_by_text("调查.csv is in use.")).to_be_visible()
    expect(page.get_by_label("Type of 批次")).to_have_value("text")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No tables yet.")).to_be_visible()
