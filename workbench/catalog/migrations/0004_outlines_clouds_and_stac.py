from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_cuts(apps: Any, schema_editor: Any) -> None:
    apps.get_model("catalog", "Scene").objects.update(keeps_cut=True)


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_places"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AllowedAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prefix", models.TextField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Outline",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.TextField()),
                ("polygon", models.BinaryField()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="chip",
            name="chip_once",
        ),
        migrations.AddField(
            model_name="chip",
            name="field",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="chip",
            name="outline",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="cutting",
            name="most_cloud",
            field=models.IntegerField(default=50),
        ),
        migrations.AddField(
            model_name="cutting",
            name="most_megapixels",
            field=models.IntegerField(default=70),
        ),
        migrations.AddField(
            model_name="file",
            name="clouded",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="file",
            name="stac",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="scene",
            name="keeps_cut",
            field=models.BooleanField(default=False),
        ),
        migrations.AddConstraint(
            model_name="chip",
            constraint=models.UniqueConstraint(
                fields=("scene", "x", "y", "width", "height", "rendering", "outline"), name="chip_once"
            ),
        ),
        migrations.AddField(
            model_name="outline",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="outlines",
                to="projects.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="outline",
            constraint=models.UniqueConstraint(fields=("project", "field"), name="field_once_in_a_project"),
        ),
        migrations.RunPython(keep_cuts, migrations.RunPython.noop),
    ]
