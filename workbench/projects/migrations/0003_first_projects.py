from typing import Any

from django.db import migrations


def note_first_projects(apps: Any, schema_editor: Any) -> None:
    for member in apps.get_model("projects", "Member").objects.order_by("-id"):
        apps.get_model("projects", "Person").objects.filter(id=member.person_id).update(first_project=member.project_id)


class Migration(migrations.Migration):
    dependencies = [("projects", "0002_people")]

    operations = [migrations.RunPython(note_first_projects, migrations.RunPython.noop)]
