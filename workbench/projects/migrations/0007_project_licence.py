from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0006_pairs"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="licence",
            field=models.TextField(default=""),
        ),
    ]
