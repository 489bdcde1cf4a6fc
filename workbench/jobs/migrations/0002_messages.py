from typing import Any

from django.db import migrations

from retrieval.wording import verbatim
from workbench.wording import MessageField


def keep_folder_names_as_they_are(apps: Any, editor: Any) -> None:
    ingests = apps.get_model("jobs", "Job").objects.filter(kind="ingest")
    for job, title in list(ingests.values_list("id", "title")):
        ingests.filter(id=job).update(title=verbatim(title))


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AlterField("job", "error", MessageField(default="")),
        migrations.AlterField("job", "stage", MessageField(default="")),
        migrations.AlterField("job", "title", MessageField()),
        migrations.RunPython(keep_folder_names_as_they_are, migrations.RunPython.noop),
    ]
