import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0007_pairs"),
        ("exports", "0002_model_labels"),
        ("projects", "0007_project_licence"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="export",
            name="model_labels",
        ),
        migrations.AddField(
            model_name="export",
            name="choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="export",
            name="file_name",
            field=models.TextField(default="labels.jsonl"),
        ),
        migrations.AddField(
            model_name="export",
            name="summary",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="Dealing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("validation", models.SmallIntegerField()),
                ("test", models.SmallIntegerField()),
                ("seed", models.IntegerField()),
                ("revision", models.BigIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.BinaryField()),
                ("split", models.SmallIntegerField(null=True)),
                (
                    "dealing",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="placements",
                        to="exports.dealing",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.item"),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="dealing",
            constraint=models.UniqueConstraint(fields=("project", "validation", "test", "seed"), name="dealing_once"),
        ),
        migrations.AddConstraint(
            model_name="placement",
            constraint=models.UniqueConstraint(fields=("dealing", "item"), name="item_placed_once"),
        ),
    ]
