import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_key_words"),
        ("projects", "0004_changes_in_any_language"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="query",
            name="assignees",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="query",
            name="closed_at_item",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="query",
            name="rank",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="query",
            name="replaced_by",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="replaces", to="annotation.query"
            ),
        ),
        migrations.AddField(
            model_name="query",
            name="state",
            field=models.CharField(
                choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")], default="open", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="cause",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="tally",
            name="doubt",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="tally",
            name="unsure",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="wanted",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="wanted_for",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="task",
            name="set_aside",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="query",
            name="goal",
            field=models.CharField(choices=[("find", "Find"), ("teach", "Teach")], default="find", max_length=16),
        ),
        migrations.CreateModel(
            name="ClassSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="class_sets", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="query",
            name="class_set",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="queries", to="annotation.classset"
            ),
        ),
    ]
