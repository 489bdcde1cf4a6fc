import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0006_judge_earlier_votes"),
        ("catalog", "0007_pairs"),
    ]

    operations = [
        migrations.AddField(
            model_name="tally",
            name="imported_confidence",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="tally",
            name="imported_no",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="tally",
            name="imported_yes",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="tally",
            name="challenged",
            field=models.BooleanField(null=True),
        ),
        migrations.AlterField(
            model_name="task",
            name="item",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="catalog.item"),
        ),
    ]
