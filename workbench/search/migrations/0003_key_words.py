from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0002_weighting")]

    operations = [
        migrations.AddField(model_name="key", name="text", field=models.TextField(default="")),
        migrations.AddField(model_name="key", name="examples", field=models.JSONField(default=list)),
    ]
