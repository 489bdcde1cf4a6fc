from playwright.sync_api import expect

PASSWORD = "a long secret"


def test_an_admin_invites_promotes_and_resets_someone_who_works_in_chinese(installation, open_link):
    installation.start()
    admin = open_link(installation.link("survey", "ada", "admin"))
    admin.on("dialog", lambda question: question.accept())

    admin.get_by_role("link", name="Settings").click()
    admin.get_by_label("Name").fill("李明")
    admin.keyboard.press("Enter")
    link = admin.locator(".secret").inner_text()
    admin.wait_for_load_state()
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("Copied.")).to_be_visible()

    # Neither a reload nor a look at the link spends it.
    admin.reload()
    expect(admin.get_by_text("Link not opened yet")).to_be_visible()
    admin.goto(link)
    admin.get_by_role("link", name="Stay as ada").click()

    member = open_link(link)
    member.get_by_role("button", name="中文").click()
    member.get_by_role("link", name="设置密码").click()
    for field in ("new_password1", "new_password2"):
        member.fill(f"[name={field}]", PASSWORD)
    member.get_by_role("button", name="保存密码").click()
    expect(member.get_by_text("密码已保存。")).to_be_visible()
    assert member.evaluate("gettext('Copied.')") == "已复制。"

    admin.get_by_role("link", name="Settings").click()
    row = admin.get_by_role("row", name="李明")
    row.get_by_role("combobox").select_option("expert")
    row.get_by_role("button", name="Change").click()
    expect(admin.get_by_text("李明 is now an expert.")).to_be_visible()

    row.get_by_role("button", name="Reset password").click()
    again = open_link(admin.locator(".secret").inner_text())
    expect(again.get_by_role("button", name="保存密码")).to_be_visible()
    member.reload()
    expect(member.get_by_role("heading", name="登录")).to_be_visible()

    admin.get_by_role("link", name="Changes").click()
    expect(admin.locator(".wide")).to_contain_text(["Reset the password of 李明.", "Made 李明 an expert."])
