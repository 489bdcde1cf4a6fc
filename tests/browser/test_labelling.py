import pytest
from playwright.sync_api import expect

from tests.browser.conftest import all_saved, page_of_tasks
from tests.installation import Installation
from tests.samples import clustered_archive


class Bench:
    """A running server, a new query, and an admin's API access to look at what was stored."""

    def __init__(self, installation, admin):
        self.installation, self.admin = installation, admin
        self.query = admin.post("projects/survey/queries/", text="tanks", guideline="Round ones only")["id"]
        self.url = f"{installation.address}/queries/{self.query}/"

    def link(self):
        return self.installation.link("survey", "admin", "admin")

    def stored(self, page):
        all_saved(page)
        return {row["name"]: row["verdict"] for row in self.admin.rows(f"queries/{self.query}/votes/")}


@pytest.fixture(scope="module")
def served(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("labelling")
    images, vectors = clustered_archive(folder, 150, tiny_model)
    with Installation(folder, tiny_model) as installation:
        installation.run("ingest", "survey", images, "--vectors", vectors)
        installation.start()
        yield installation, installation.client("survey", "admin", "admin")


@pytest.fixture
def bench(served):
    return Bench(*served)


@pytest.fixture
def page(bench, open_link):
    page = open_link(bench.link())
    page.goto(bench.url)
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_exceptions_then_one_key_for_the_rest(page, bench):
    names = page_of_tasks(page)
    expect(page.locator(".guideline")).to_have_text("Round ones only")
    press(page, "n", "ArrowRight", "u", "a")

    page_of_tasks(page, after=names)
    assert bench.stored(page) == dict.fromkeys(names, "yes") | {names[0]: "no", names[2]: "unsure"}
    expect(page.locator(".progress")).to_contain_text("You found 10 in 12 seen")


def test_the_next_page_is_chosen_after_the_votes_and_its_images_were_fetched_before(page):
    names = page_of_tasks(page)
    fetched = "performance.getEntriesByType('resource').filter(e => e.name.includes('/image/')).length"
    page.wait_for_function(f"() => {fetched} === 12 + 24")

    events = []
    page.on("request", lambda request: request.url.endswith("/claim/") and events.append("claim sent"))
    page.on("response", lambda response: response.url.endswith("/votes/") and events.append("votes stored"))
    press(page, "r")
    page_of_tasks(page, after=names)
    assert events == ["votes stored", "claim sent"]


def test_a_double_press_does_not_judge_the_next_page(page, bench):
    names = page_of_tasks(page)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))

    press(page, "a")
    second = page_of_tasks(page, after=names)
    press(page, "a")
    assert page_of_tasks(page) == second
    page.clock.resume()
    assert set(bench.stored(page)) == set(names)


def test_undo_goes_back_across_a_page(page, bench):
    names = page_of_tasks(page)
    press(page, "y", "r")
    second = page_of_tasks(page, after=names)

    press(page, "Backspace")
    assert page_of_tasks(page, after=second) == names
    assert bench.stored(page) == {names[0]: "yes"}

    press(page, "Backspace", "n", "a")
    page_of_tasks(page, after=names)
    assert bench.stored(page) == dict.fromkeys(names, "yes") | {names[0]: "no"}


def test_keys_work_with_a_chinese_input_method_on(page, bench):
    names = page_of_tasks(page)
    keyboard = page.context.new_cdp_session(page)

    def compose(code):
        event = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        keyboard.send("Input.dispatchKeyEvent", event)

    compose("KeyZ")
    expect(page.get_by_role("dialog")).to_be_visible()
    for code in ("KeyZ", "KeyY", "KeyN", "KeyY", "Backspace", "KeyU"):
        compose(code)

    expect(page.get_by_role("dialog")).to_be_hidden()
    assert bench.stored(page) == dict(zip(names, ["yes", "no", "unsure"], strict=False))


def test_touch_and_mouse_do_all_that_keys_do(bench, open_link):
    page = open_link(bench.link(), has_touch=True, viewport={"width": 768, "height": 1024})
    page.goto(bench.url)
    names, tiles = page_of_tasks(page), page.locator(".tile")

    tiles.nth(3).get_by_label("Yes").tap()
    tiles.nth(5).get_by_label("Unsure").dblclick()
    tiles.nth(7).get_by_label("Yes").tap()
    page.get_by_role("button", name="Undo").tap()
    tiles.nth(1).get_by_label("Zoom").tap()
    expect(page.get_by_role("dialog")).to_contain_text(names[1])
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("button", name="The rest are no").tap()

    page_of_tasks(page, after=names)
    assert bench.stored(page) == dict.fromkeys(names, "no") | {names[3]: "yes", names[5]: "unsure"}


def test_the_focus_view_is_the_same_queue_one_image_at_a_time(page, bench):
    names = page_of_tasks(page)
    press(page, "y", "v", "a")
    assert page.locator(".tile[aria-current=true]").bounding_box()["width"] > 800
    assert bench.stored(page) == {names[0]: "yes"}

    press(page, *["n"] * 11)
    page_of_tasks(page, after=names)
    assert bench.stored(page) == dict.fromkeys(names, "no") | {names[0]: "yes"}


def test_an_image_that_has_not_loaded_gets_no_vote(bench, open_link):
    held = bench.admin.post(f"queries/{bench.query}/claim/", count=12)["tasks"]
    broken, slow = held[:2]

    page, stalled = open_link(bench.link()), []
    page.route(lambda url: url.endswith(broken["image"]), lambda route: route.abort())
    page.route(lambda url: url.endswith(slow["image"]), lambda route: stalled.append(route))
    page.goto(bench.url, wait_until="domcontentloaded")
    expect(page.locator(".tile[data-image=loaded]")).to_have_count(10)
    press(page, "y", "ArrowRight", "y", "a")

    expect(page.get_by_alt_text(held[2]["name"], exact=True)).to_have_count(0)
    assert set(bench.stored(page)) == {task["name"] for task in held[2:]}

    stalled[0].continue_()
    assert page_of_tasks(page)[0] == slow["name"]


def test_a_reload_keeps_the_page_and_its_marks(page, bench):
    names = page_of_tasks(page)
    page.route("**/votes/", lambda route: route.abort())
    press(page, "y", "n")
    expect(page.locator("#saving")).to_contain_text("2 answers are kept in this browser")

    page.reload()
    page.unroute("**/votes/")
    assert page_of_tasks(page) == names
    expect(page.locator(".tile .mark")).to_have_text(["✓ Yes", "✕ No", *[""] * 10])
    assert bench.stored(page) == {names[0]: "yes", names[1]: "no"}


def test_verdicts_wait_out_a_dead_server(page, bench):
    names = page_of_tasks(page)
    bench.installation.kill()
    press(page, "y", "r")
    expect(page.locator("#saving")).to_contain_text("12 answers are kept in this browser")

    bench.installation.start()
    page_of_tasks(page, after=names)
    assert bench.stored(page) == dict.fromkeys(names, "no") | {names[0]: "yes"}


def test_verdicts_wait_for_the_next_sign_in(page, bench):
    names = page_of_tasks(page)
    page.context.clear_cookies()
    press(page, "a")
    expect(page.locator("#saving")).to_contain_text("You are signed out")

    page.goto(bench.link())
    page.wait_for_url("**/search/")
    assert bench.stored(page) == dict.fromkeys(names, "yes")


def test_a_long_dry_run_brings_the_hint_to_stop(page):
    names = ()
    for _ in range(8):
        names = page_of_tasks(page, after=names)
        expect(page.locator("#stop-hint")).to_be_hidden()
        press(page, "r")

    expect(page.locator("#stop-hint")).to_contain_text("No match in the last 96 images")
    expect(page.locator("#stop-hint")).to_be_visible()


def test_one_corrects_ones_history_and_an_expert_any_label(page, bench):
    names = page_of_tasks(page)
    press(page, "y", "y")
    all_saved(page)

    page.get_by_role("link", name="My answers").click()
    page.locator(".card").first.get_by_role("button", name="No", exact=True).click()
    assert bench.stored(page) == {names[0]: "yes", names[1]: "no"}

    page.goto(f"{bench.url}labels/")
    page.locator(".card").last.get_by_role("button", name="No", exact=True).click()
    expect(page.locator(".card").last).to_contain_text("ruled")
    labels = bench.admin.rows(f"queries/{bench.query}/labels/")
    assert [(row["match"], row["source"]) for row in labels] == [(False, "expert"), (False, "annotator")]


def test_the_rest_in_a_second_tab_does_not_unseat_answers_from_the_first(page, bench):
    names = page_of_tasks(page)
    other = page.context.new_page()
    other.goto(bench.url)
    assert page_of_tasks(other) == names

    press(page, "n", "n")
    all_saved(page)
    press(other, "a")

    expect(other.locator("#toast")).to_contain_text("otherwise in another tab")
    assert bench.stored(other) == dict.fromkeys(names, "yes") | dict.fromkeys(names[:2], "no")


def test_a_correction_made_elsewhere_shows_on_coming_back(page, bench):
    page_of_tasks(page)
    press(page, "y")
    all_saved(page)

    page.get_by_role("link", name="My answers").click()
    page.wait_for_url("**/history/")  # and for its scripts
    page.get_by_role("button", name="No", exact=True).click()
    page.get_by_role("link", name="Go on labelling").click()
    expect(page.locator(".tile .mark").first).to_have_text("✕ No")


def test_a_class_set_is_made_and_judged_by_number_keys_and_buttons(page, bench):
    page.goto(f"{bench.installation.address}/projects/survey/review/class-sets/")
    page.get_by_label("Type 2 to 50 classes").fill("mild\nsevere\nhealthy")
    page.get_by_role("button", name="Make the set").click()
    names = page_of_tasks(page)
    route = page.locator("#desk").get_attribute("data-route")

    def stored():
        all_saved(page)
        return {row["name"]: row["verdict"] for row in bench.admin.rows(f"{route}/votes/")}

    page.route("**/votes/", lambda route: route.abort())
    press(page, "2", "0", "u", "4", "1", "Backspace")
    page.reload()
    page.unroute("**/votes/")
    assert page_of_tasks(page) == names
    expect(page.locator(".tile .mark")).to_have_text(["2 severe", "0 None of them", "? Unsure", *[""] * 9])

    page.get_by_role("button", name="1 mild").click()
    press(page, "a", "3")
    page_of_tasks(page, after=names)
    decided = dict.fromkeys(names, "3") | dict(zip(names, ["2", "none", "unsure", "1"], strict=False))
    assert stored() == decided
    expect(page.locator("[data-found]")).to_have_text(["1", "1", "8"])

    page.get_by_role("link", name="My answers").click()
    page.wait_for_url("**/history/")
    page.get_by_role("group", name=names[0], exact=True).get_by_role("button", name="1 mild").click()
    assert stored() == decided | {names[0]: "1"}


def test_a_page_that_is_left_alone_asks_the_server_nothing(page):
    page_of_tasks(page)
    press(page, "y")
    expect(page.locator("#seen")).to_have_text("1")

    asked = []
    page.on("request", lambda request: "/progress/" in request.url and asked.append(request))
    page.wait_for_timeout(1000)
    assert len(asked) <= 1
