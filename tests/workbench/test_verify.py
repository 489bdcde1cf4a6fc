import pytest
from django.core.management import call_command

from tests.workbench.conftest import run_jobs
from workbench.annotation.models import Tally, Task
from workbench.catalog.models import VectorSet
from workbench.exports.models import Export
from workbench.review.models import Ruling
from workbench.search.models import KeyedItem

pytestmark = pytest.mark.storage


@pytest.fixture
def labelled(archive, expert, annotator, teammate):
    """Five items with two votes each: two agreed, and three disputed, of which one is settled."""
    query = expert.new_query("储油罐 🛢", overlap=2)
    annotator.vote(query, annotator.claim(query, 5), "yes")
    tasks = teammate.claim(query, 5)
    teammate.vote(query, tasks[:2], "yes")
    teammate.vote(query, tasks[2:], "no")
    expert.call(f"queries/{query}/rulings/", item=tasks[2]["item"], verdict="no")
    return query


def overwrite_start(path):
    path.write_bytes(b"junk" + path.read_bytes()[4:])


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda archive: (archive / "0-0.png").unlink(), "0-0.png: Cannot read"),
        (lambda archive: overwrite_start(archive / "0-0.png"), "0-0.png: The file has changed"),
        (lambda archive: overwrite_start(VectorSet.objects.get().file.path), "Vector 0 of"),
        (lambda archive: VectorSet.objects.get().file.path.write_bytes(b""), "cut short"),
        (lambda archive: VectorSet.objects.get().vectors.filter(row=3).delete(), "has no vector"),
        (lambda archive: Task.objects.update(verdict="unsure"), "the vote that stands"),
        (lambda archive: Tally.objects.update(match=True), "does not follow from its votes"),
        (lambda archive: Tally.objects.filter(ruling=None).delete(), "votes and no tally"),
        (lambda archive: KeyedItem.objects.all().delete(), "search does not have"),
        (lambda archive: Ruling.objects.update(match=True), "latest ruling"),
        (lambda archive: overwrite_start(Export.objects.get().path), "file of export"),
    ],
)
def test_verify_passes_until_something_is_damaged(damage, fault, labelled, archive, admin, capsys):
    admin.call("projects/survey/exports/")
    run_jobs()
    call_command("verify")

    damage(archive)
    with pytest.raises(SystemExit, match="Faults found"):
        call_command("verify")
    assert fault in capsys.readouterr().out
