import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def open_link(browser):
    """Signs in, in a browser profile of its own. A script error, or a request to another host, fails the test."""
    contexts, faults = [], []

    def sign_in(link, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        context.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent))

        page = context.new_page()
        page.goto(link)
        page.wait_for_url(lambda url: "/sign-in/" not in url)
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert not faults


def page_of_tasks(page, after=()):
    """The names on the labelling page, once it has turned from those in `after` and its images have come."""
    for name in after[:1]:
        expect(page.get_by_alt_text(name, exact=True)).to_have_count(0)
    expect(page.locator("#desk[aria-busy=false] .tile").first).to_be_visible()
    expect(page.locator(".tile[data-image=loading]")).to_have_count(0)

    page.wait_for_timeout(320)  # A second "the rest" any sooner counts as a double press.
    return page.locator(".tile img").evaluate_all("images => images.map(image => image.alt)")


def all_saved(page):
    page.wait_for_function("() => !Object.keys(localStorage).some(key => key.includes(':vote:'))")
