import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0007_pairs"),
        ("projects", "0006_pairs"),
        ("versions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Stated",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stated",
                        serialize=False,
                        to="catalog.item",
                    ),
                ),
                ("split", models.SmallIntegerField(null=True)),
                ("is_changed", models.BooleanField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("figures", models.JSONField()),
                ("created", models.DateTimeField(auto_now=True)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="versions.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phrase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("backbone_version", models.CharField(max_length=64)),
                ("digest", models.CharField(max_length=64)),
                ("values", models.BinaryField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("backbone_version", "digest"), name="phrase_once")],
            },
        ),
    ]
