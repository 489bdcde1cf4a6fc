import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0007_pairs"),
        ("search", "0003_key_words"),
    ]

    operations = [
        migrations.AlterField(
            model_name="keyeditem",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="keyed", to="catalog.item"
            ),
        ),
    ]
