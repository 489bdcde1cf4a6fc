"""What Python says reaches each reader in their own language, whoever caused it to be said."""

import pytest
from django.utils import translation

from tests.workbench.conftest import ingest
from tests.workbench.test_context import SENTENCE, file_table, number
from tests.workbench.test_tables import try_upload, upload
from workbench.jobs.models import Job
from workbench.jobs.queueing import queue_job
from workbench.projects.languages import choose_language
from workbench.wording import PACKED


@pytest.fixture
def chinese(join):
    actor = join("管理员", "admin")
    choose_language(actor.person, language="zh-hans")
    return actor


def test_an_error_from_retrieval_and_a_tables_stored_notes_come_in_the_readers_language(chinese, admin):
    assert try_upload(chinese, "", "100% {a}.csv").json() == {"detail": "100% {a}.csv：表格为空。"}
    assert try_upload(admin, "", "100% {a}.csv").json() == {"detail": "100% {a}.csv: The table is empty."}

    table = upload(chinese, "file,Red\na.png,1\nb.png,2\nc.png,3\nd.png,none of it\n")
    assert table["preview"]["notes"] == ["在“Red”列中，第 5 行的 'none of it' 不是数字，已留空。"]
    assert table["preview"]["unmatched"]["first"][0]["cause"] == "没有同名的文件。"
    assert admin.read(f"tables/{table['id']}/")["preview"]["notes"] == [
        "In the column Red, 'none of it' on line 5 is not a number, and is left empty."
    ]


@pytest.mark.storage
def test_a_job_and_a_skipped_file_are_stored_in_nobodys_language(project, chinese, admin, tmp_path):
    folder = tmp_path / "Scales"  # which is also a job's title
    folder.mkdir()
    (folder / "a.gif").touch()
    (folder / "b.png").touch()
    with translation.override("zh-hans"):
        job = ingest(project, folder, tmp_path / "50%.npz")

    def words(actor):
        shown, skipped = actor.read(f"jobs/{job.id}/"), actor.read("projects/survey/skipped/")["results"]
        return shown["title"], shown["stage"], shown["error"].replace(str(tmp_path), ""), skipped[0]["problem"]

    assert words(chinese) == (
        *("Scales", "正在加载模型", "无法打开 /50%.npz：文件或文件夹不存在。"),
        "无法读取 GIF 文件。请另存为 JPEG、PNG、WebP 或 TIFF。",
    )
    assert words(admin) == (
        *("Scales", "Loading the model", "Cannot open /50%.npz: No such file or directory."),
        "GIF files cannot be read. Save it as JPEG, PNG, WebP or TIFF.",
    )


def test_a_plain_title_is_translated_if_it_is_known_and_else_kept_whatever_it_holds(project):
    for title, in_chinese in [("Scales", "尺度"), ("%(a)s {b} 5%", "%(a)s {b} 5%"), (PACKED, PACKED)]:
        job = queue_job(project=project, kind="any", subject=1, title=title)
        with translation.override("zh-hans"):
            assert job.title == in_chinese
            Job.objects.get().save()
        assert Job.objects.get().title == title


def test_two_readers_of_one_search_each_get_their_own_reasons_and_terms(archive, chinese, admin):
    upload(admin, file_table(), in_use=True)

    def why(actor):
        results = actor.call("projects/survey/search/", text=SENTENCE.replace("东北片区", ""), top=60)["results"]
        return next(result["why"] for result in results if number(result["name"]) == 38)

    assert why(chinese)[0].startswith("外观排名")
    assert why(chinese)[1:] == ["比日期范围早 2 天", "crop为水稻，而非玉米"]
    assert why(admin)[1:] == ["2 days before the dates", "crop is 水稻, not 玉米"]

    page = chinese.get("/projects/survey/search/", {"text": SENTENCE})
    assert "2026年7月11日 至 2026年7月20日" in page.text
