"""Gives each tally the judgement from which its label follows, so that no label changes."""

from typing import Any

from django.db import migrations
from django.db.models import Count, F, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce


def judge(apps: Any, schema_editor: Any) -> None:
    Tally, Task, Voter = (apps.get_model("annotation", name) for name in ("Tally", "Task", "Voter"))
    unruled = Tally.objects.filter(ruling=None)

    unsure = Task.objects.filter(query=OuterRef("query"), item=OuterRef("item"), verdict="unsure").values("item")
    Tally.objects.update(unsure=Coalesce(Subquery(unsure.annotate(count=Count("id")).values("count")), 0))

    unruled.filter(yes__gt=0, no=0).update(lean=True, agreeing=F("yes"), answer=1)
    unruled.filter(yes=0, no__gt=0).update(lean=False, agreeing=F("no"), answer=0)
    unruled.filter(match__isnull=False, missing=0).update(advice="enough")
    unruled.filter(yes__gt=0, no__gt=0).update(advice="ask_expert", answer=F("yes") * 1.0 / (F("yes") + F("no")))
    unruled.filter(disputed=True).update(cause="split", was_disputed=True)
    unclear = unruled.filter(advice="ask_again", unsure__gte=2, query__overlap=None)
    unclear.update(disputed=True, cause="unsure", missing=0)
    for ruling in (False, True):
        Tally.objects.filter(ruling=ruling).update(advice="enough", answer=ruling)

    people = Task.objects.values("query_id", "person_id").annotate(last_seen=Max("lease_ends"))
    Voter.objects.bulk_create(Voter(**row) for row in people)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_reliability")]

    operations = [migrations.RunPython(judge, migrations.RunPython.noop)]
