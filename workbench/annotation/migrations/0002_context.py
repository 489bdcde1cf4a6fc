from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
        ("catalog", "0003_places"),
    ]

    operations = [
        migrations.AddField(
            model_name="query",
            name="context",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="query",
            name="filters",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="query",
            name="unlike",
            field=models.ManyToManyField(related_name="+", to="catalog.item"),
        ),
        migrations.AlterField(
            model_name="vote",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("yes", "Yes"),
                    ("no", "No"),
                    ("unsure", "Unsure"),
                    ("unusable", "Unusable"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=16,
            ),
        ),
    ]
