import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0006_messages"),
        ("projects", "0006_pairs"),
    ]

    operations = [
        migrations.CreateModel(
            name="GridSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("backbone", models.TextField(default="")),
                ("backbone_version", models.CharField(max_length=64)),
                ("side", models.IntegerField()),
                ("dimensions", models.IntegerField()),
                ("count", models.BigIntegerField(default=0)),
                ("is_followed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="pair",
                        serialize=False,
                        to="catalog.item",
                    ),
                ),
                ("row", models.BigIntegerField()),
                ("before_row", models.BigIntegerField()),
                ("after_row", models.BigIntegerField()),
                ("change", models.FloatField()),
                ("before_date", models.CharField(default="", max_length=10)),
                ("after_date", models.CharField(default="", max_length=10)),
                ("place", models.TextField(default="")),
                ("skips_dates", models.BooleanField(default=False)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="chip",
            name="chip_once",
        ),
        migrations.RemoveConstraint(
            model_name="item",
            name="item_name_once_in_a_project",
        ),
        migrations.AddField(
            model_name="chip",
            name="lattice",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="file",
            name="alignment",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="kind",
            field=models.SmallIntegerField(choices=[(0, "Chip"), (1, "Side"), (2, "Pair")], default=0),
        ),
        migrations.AddField(
            model_name="vectorset",
            name="pair_count",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddConstraint(
            model_name="chip",
            constraint=models.UniqueConstraint(
                fields=("scene", "x", "y", "width", "height", "rendering", "outline", "lattice"), name="chip_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("project", "name", "kind"), name="item_name_once_in_a_project"),
        ),
        migrations.AddField(
            model_name="gridset",
            name="vector_set",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="grid_sets",
                to="catalog.vectorset",
            ),
        ),
        migrations.AddField(
            model_name="pair",
            name="after",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.item"),
        ),
        migrations.AddField(
            model_name="pair",
            name="before",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.item"),
        ),
        migrations.AddField(
            model_name="pair",
            name="vector_set",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pairs",
                to="catalog.vectorset",
            ),
        ),
        migrations.AddConstraint(
            model_name="gridset",
            constraint=models.UniqueConstraint(fields=("vector_set", "backbone_version", "side"), name="grid_set_once"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(condition=models.Q(("skips_dates", True)), fields=["vector_set"], name="pairs_skipping"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("vector_set", "row"), name="one_pair_for_a_row"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("before", "after"), name="two_sides_make_one_pair"),
        ),
    ]
