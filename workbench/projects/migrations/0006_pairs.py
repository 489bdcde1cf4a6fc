from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0005_language"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="of_pairs",
            field=models.BooleanField(default=False),
        ),
    ]
