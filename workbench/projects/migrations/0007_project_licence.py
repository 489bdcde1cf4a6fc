import uuid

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
        migrations.AddField(
            model_name="project",
            name="salt",
            field=models.UUIDField(default=uuid.uuid4),
        ),
    ]
