from typing import Any

from django.db import migrations, models
from shapely import total_bounds
from shapely.geometry import shape


def box_scenes(apps: Any, schema_editor: Any) -> None:
    for scene in apps.get_model("catalog", "Scene").objects.filter(chips__footprint__isnull=False).distinct():
        footprints = [shape(chip.footprint) for chip in scene.chips.all() if chip.footprint]
        if footprints:
            scene.west, scene.south, scene.east, scene.north = total_bounds(footprints).tolist()
            scene.save()


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_rasters"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="unusable",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="scene",
            name="east",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="scene",
            name="north",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="scene",
            name="properties",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="scene",
            name="south",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="scene",
            name="west",
            field=models.FloatField(null=True),
        ),
        migrations.RunPython(box_scenes, migrations.RunPython.noop),
    ]
