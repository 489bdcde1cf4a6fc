import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0007_pairs"),
        ("projects", "0006_pairs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("method", models.CharField(max_length=32)),
                ("options", models.JSONField()),
                ("text_backbone", models.TextField(default="")),
                ("text_backbone_version", models.CharField(default="", max_length=64)),
                ("data", models.JSONField(default=dict)),
                ("figures", models.JSONField(null=True)),
                ("seed", models.IntegerField(default=0)),
                ("in_use", models.BooleanField(default=False)),
                (
                    "grid_set",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="catalog.gridset"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "number"), name="versions_are_numbered"),
                    models.UniqueConstraint(
                        condition=models.Q(("in_use", True)), fields=("project",), name="one_version_in_use"
                    ),
                ],
            },
        ),
    ]
