import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0007_pairs"),
        ("teaching", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="modellabel",
            name="item",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="catalog.item"),
        ),
    ]
