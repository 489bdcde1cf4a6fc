from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_outlines_clouds_and_stac"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(("unusable", True)), fields=["project"], name="items_unusable"),
        ),
    ]
