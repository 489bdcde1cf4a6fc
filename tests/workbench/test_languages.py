import re

from django.template import Context, Template
from django.test import Client
from django.utils import translation

from workbench.projects.credentials import make_token

CHINESE_BROWSER = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}


def language_of(client, path="/account/", **options):
    return re.search(r'<html lang="(.*?)"', client.get(path, **options).text)[1]


def test_the_browser_decides_until_the_person_chooses_and_their_choice_follows_them(annotator, teammate):
    assert (language_of(annotator), language_of(annotator, headers=CHINESE_BROWSER)) == ("en", "zh-hans")
    assert language_of(annotator, headers={"Accept-Language": "fr"}) == "en"

    annotator.post("/language/", {"language": "en"})
    elsewhere = Client(headers=CHINESE_BROWSER)
    elsewhere.force_login(annotator.person)
    assert (language_of(elsewhere), language_of(teammate, headers=CHINESE_BROWSER)) == ("en", "zh-hans")


def test_the_switch_works_before_signing_in_and_leads_only_to_this_site(project):
    visitor = Client()
    assert visitor.post("/language/", {"language": "zh-hans", "next": "https://other.test/"}).url == "/"
    assert language_of(visitor, "/sign-in/") == "zh-hans"
    assert visitor.post("/language/", {"language": "xx"}).status_code == 400


def test_a_token_gets_errors_in_its_holders_language_and_leaves_none_behind(annotator):
    script = Client(headers={"Authorization": f"Bearer {make_token(annotator.person)}"})

    def refusal_after(language):
        assert script.patch("/api/v1/me/", {"language": language}, "application/json").json()["language"] == language
        return script.get("/api/v1/projects/survey/members/").json()["detail"]

    assert refusal_after("zh-hans") == "此操作需要管理员权限，而你的角色是标注员。"
    assert translation.get_language() == "en"
    assert refusal_after("") == "This needs the role of admin; yours is annotator."


def test_the_log_is_in_its_readers_language_and_not_its_writers(admin, owner):
    admin.post("/language/", {"language": "zh-hans"})
    admin.call("projects/survey/members/", name="expert", role="expert")

    last = [reader.read("projects/survey/changes/")["results"][-1]["words"] for reader in (admin, owner)]
    assert last == ["添加了专家 expert。", "Added expert as an expert."]


def test_the_scripts_catalogue_is_kept_only_under_the_address_of_its_content(annotator):
    page = annotator.get("/account/", headers=CHINESE_BROWSER).text
    address = re.search(r'src="(/translations.js.*?)"', page)[1].replace("&amp;", "&")

    kept = Client().get(address)
    assert "immutable" in kept["Cache-Control"] and '"Copied."' in kept.text
    for other in ("/translations.js", f"{address}0", address.replace("zh-hans", "en"), "/translations.js?language=xx"):
        assert Client().get(other)["Cache-Control"] == "no-store"


def test_counts_are_grouped_in_chinese_and_ids_and_coordinates_are_not():
    with translation.override("zh-hans"):
        shown = Template("{{ id }} {{ x }} {{ id|intcomma }}").render(Context({"id": 1234567, "x": 11630.25}))
    assert shown == "1234567 11630.25 1,234,567"
