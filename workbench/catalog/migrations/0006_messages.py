from django.db import migrations

from workbench.wording import MessageField


class Migration(migrations.Migration):
    dependencies = [("catalog", "0005_unusable_index")]

    operations = [migrations.AlterField("file", "problem", MessageField(default=""))]
