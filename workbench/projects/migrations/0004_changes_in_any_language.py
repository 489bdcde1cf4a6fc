from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0003_first_projects")]

    operations = [
        migrations.RenameField(model_name="change", old_name="words", new_name="pattern"),
        migrations.AddField(model_name="change", name="details", field=models.JSONField(default=dict)),
    ]
