import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_teamwork"),
        ("catalog", "0006_messages"),
        ("projects", "0005_language"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Assessment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.BigIntegerField()),
                ("items", models.IntegerField()),
                ("panel", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="Voter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last_seen", models.DateTimeField()),
                ("waiting_from", models.BigIntegerField(default=0)),
                ("catalog_revision", models.BigIntegerField(default=0)),
                ("record", models.JSONField(null=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="tally",
            name="tallies_waiting_for_votes",
        ),
        migrations.RemoveField(
            model_name="tally",
            name="checked",
        ),
        migrations.AddField(
            model_name="tally",
            name="advice",
            field=models.CharField(default="ask_again", max_length=16),
        ),
        migrations.AddField(
            model_name="tally",
            name="agreeing",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="answer",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="tally",
            name="belief",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="tally",
            name="is_stranded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="tally",
            name="lean",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="tally",
            name="risk",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="was_disputed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="belief",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="is_gold",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("missing__gt", 0)), fields=["query", "revision", "id"], name="tallies_waiting"
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("advice", "break_tie")), fields=["query", "id"], name="tallies_tied"
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("ruling__isnull", False)), fields=["query", "id"], name="tallies_ruled"
            ),
        ),
        migrations.AddField(
            model_name="assessment",
            name="query",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.query"
            ),
        ),
        migrations.AddField(
            model_name="setaside",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="setaside",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="set_aside", to="projects.project"
            ),
        ),
        migrations.AddField(
            model_name="voter",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="voter",
            name="query",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="voters",
                to="annotation.query",
            ),
        ),
        migrations.AddConstraint(
            model_name="setaside",
            constraint=models.UniqueConstraint(fields=("project", "person"), name="set_aside_once"),
        ),
        migrations.AddConstraint(
            model_name="voter",
            constraint=models.UniqueConstraint(fields=("query", "person"), name="one_voter_for_a_person"),
        ),
    ]
