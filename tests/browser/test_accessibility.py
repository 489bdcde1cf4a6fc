"""Opens every page that the URL configuration has, on a tablet, in both languages. The content is synthetic.

A page with a new kind of parameter needs a subject for it in `furnish`. Write users' text there in Chinese, so that
all English on a Chinese page is a leftover.
"""

import re
from importlib.resources import files

from django.urls import URLPattern, get_resolver

from tests.browser.test_survey import write_survey
from tests.installation import wait_for

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8")
TABLET_WIDTHS = (768, 1024)
# Addresses of a route that show more than its plain one.
VARIANTS = {"search": ["?text=7月东北片区的玉米&like={item}"]}

VIOLATIONS = """async (options) => {
    const found = await axe.run({ resultTypes: ["violations"], ...options });
    return found.violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""
# The markup is the same in both languages, so the second needs only the rules on colour and size.
RULES = {"en": {"rules": {"target-size": {"enabled": True}}}, "zh-hans": {"runOnly": ["color-contrast", "target-size"]}}
WORDS = """() => {
    document.querySelectorAll("script, style, noscript, code, kbd, [lang=en]").forEach((one) => one.remove());
    const all = [...document.querySelectorAll("*")];
    const texts = all.flatMap((one) => [...one.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE));
    const names = ["title", "aria-label", "placeholder", "alt", "data-confirm"];
    const attributes = all.flatMap((one) => names.map((name) => one.getAttribute(name) ?? ""));
    return [...texts.map((node) => node.data), ...attributes].map((text) => text.trim());
}"""
# Two words in a row, or one that stands alone as a button's does.
ENGLISH = re.compile(r"(?<![\w./-])[A-Za-z][a-z]+,? [a-z]{2,}\b(?![./]\w)|^[A-Z][a-z]+[.?:]?$")
# The product, a sensor and two language tags.
NAMES = {"Terrasift", "uint16, bands 3 2 1 of 4, pixels of 10", "en, zh"}


def furnish(installation, folder):
    """Gives each page something to show. Returns a value for each parameter of the routes."""
    write_survey(folder)
    (folder / "scenes/损坏.png").write_bytes(b"\x89PNG")
    installation.run("ingest", "调查", folder / "scenes", "--chip", "64", "--metadata", folder / "files.csv")
    installation.run("addtable", "调查", folder / "zones.geojson")
    installation.run("addreport", "调查", folder / "report.txt")
    owner = installation.client("调查", "owner", "admin")
    installation.start()

    project = "projects/调查"
    query = owner.post(f"{project}/queries/", text="玉米", guideline="成片的才算", overlap=2)["id"]
    tasks = owner.post(f"queries/{query}/claim/", count=4)["tasks"]
    vote(owner, query, tasks, ["yes", "yes", "yes", "unusable"])
    second = installation.client("调查", "李明", "annotator")
    vote(second, query, second.post(f"queries/{query}/claim/", count=3)["tasks"], ["yes", "no", "no"])
    owner.post(f"disputes/{owner.rows(f'{project}/disputes/')[0]['id']}/resolve/", verdict="no")

    owner.post(f"{project}/thesaurus/", term="条斑病", circumstances="湿度高于80")
    owner.post("addresses/", prefix="https://data.test/")
    second.post(f"items/{tasks[0]['item']}/captions/", text="一片玉米地")
    labels = f"file\tlabel\n{tasks[0]['name']}\t水田\n{tasks[1]['name']}\t旱地\n丢失.png\t旱地"
    upload = owner.upload(f"{project}/imports/", {"file": ("标签.csv", labels.encode())}, dry_run="true")["id"]
    export = owner.post(f"{project}/exports/", purpose="classifier")["id"]
    wait_for(lambda: owner.get(f"imports/{upload}/")["report"] and owner.get(f"exports/{export}/")["download"])
    return {
        "upload": upload,
        **{"project": "调查", "query": query, "item": tasks[0]["item"]},
        "table": owner.rows(f"{project}/tables/")[-1]["id"],
        "report": owner.rows(f"{project}/reports/")[0]["id"],
        "proposal": owner.get(f"{project}/proposals/")["proposals"][0]["id"],
        "caption": owner.rows(f"{project}/captions/")[0]["id"],
        "class_set": owner.post(f"{project}/class-sets/", name="作物", texts=["小麦", "水稻"])["id"],
        "secret": owner.post(f"{project}/members/", name="王芳", role="expert")["link"].split("/")[-2],
    }


def vote(client, query, tasks, verdicts):
    votes = [{"task": task["id"], "verdict": verdict} for task, verdict in zip(tasks, verdicts, strict=True)]
    client.post(f"queries/{query}/votes/", votes=votes)


def addresses(site, subjects):
    """The API's routes are included, and so are not among these. A route that takes only POST needs no subject."""
    for route in get_resolver().url_patterns:
        if isinstance(route, URLPattern):
            path = re.sub(r"<\w+:(\w+)>", lambda match: str(subjects.get(match[1], 0)), str(route.pattern))
            for variant in ["", *VARIANTS.get(route.name, ())]:
                yield f"{site}/{path}{variant.format(**subjects)}"


def is_a_page(page, address):
    reply = page.request.get(address, max_redirects=0)
    expected = (403,) if address.endswith("/metrics") else (200, 302, 405)
    assert reply.status in expected, f"{address} answers {reply.status}. Does it need a subject?"
    return reply.status == 200 and "<html" in reply.text()


def faults_of(page, address, language):
    page.goto(address)
    page.wait_for_function("() => !document.querySelector('[aria-busy=true], .htmx-request')")
    page.evaluate("() => document.querySelectorAll('details').forEach((one) => (one.open = true))")

    for width in TABLET_WIDTHS:
        page.set_viewport_size({"width": width, "height": 900})
        if page.evaluate("() => document.documentElement.scrollWidth") > width:
            yield f"scrolls sideways at {width} px"

    page.evaluate(AXE)
    yield from page.evaluate(VIOLATIONS, RULES[language])

    assert page.locator("html").get_attribute("lang") == language
    if language != "en":
        yield from {f"in English: {text}" for text in set(page.evaluate(WORDS)) - NAMES if ENGLISH.search(text)}


def test_every_page_passes_axe_fits_a_tablet_and_is_wholly_in_chinese(installation, open_link, tmp_path):
    subjects = furnish(installation, tmp_path)
    page = open_link(installation.link("调查", "owner", "admin"), has_touch=True)
    pages = [address for address in addresses(installation.address, subjects) if is_a_page(page, address)]
    assert len(pages) > 25

    faults = []
    for language, scheme in (("en", "light"), ("zh-hans", "dark")):
        page.set_extra_http_headers({"Accept-Language": language})
        page.emulate_media(color_scheme=scheme)
        for address in [*pages, f"{installation.address}/nowhere/"]:
            faults += [f"{address} ({language}, {scheme}) {fault}" for fault in faults_of(page, address, language)]
    assert not faults, "\n".join(faults)
