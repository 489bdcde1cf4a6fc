"""GeoJSON, with a feature for each item. One that has no place has a null geometry."""

from labeling.formats.columns import Table
from labeling.formats.folders import Folder
from labeling.formats.jsonl import write_array
from labeling.formats.samples import Snapshot


def write(snapshot: Snapshot, folder: Folder) -> None:
    table = Table(snapshot)
    features = (
        {"type": "Feature", "geometry": sample.footprint, "properties": dict(zip(table.fields, row, strict=True))}
        for sample, row in table
    )
    with folder.open("labels.geojson") as out:
        out.write(b'{"type":"FeatureCollection","features":')
        write_array(features, out)
        out.write(b"}\n")
