"""Synthetic tables for tests, in the formats that are not plain text."""

import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pyogrio.raw
import shapely

SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def workbook(sheets, merged=()):
    """`sheets` has rows of texts and numbers by name. `merged` has ranges such as "A2:A3"."""
    numbered = list(enumerate(sheets, start=1))
    listed = "".join(f'<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>' for number, name in numbered)
    return zipped(
        {
            "_rels/.rels": _relations([("book", "officeDocument", "xl/workbook.xml")]),
            "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _relations(
                (f"s{n}", "worksheet", f"worksheets/{n}.xml") for n, _ in numbered
            ),
            **{f"xl/worksheets/{number}.xml": _sheet(sheets[name], merged) for number, name in numbered},
        }
    )


def write_layer(path, columns, geometries=None, **options):
    """In the format that the path's suffix names."""
    arrays = [np.array(cells, dtype=object if isinstance(cells[0], str) else None) for cells in columns.values()]
    place = {"geometry_type": geometries[0].geom_type} if geometries else {}
    blobs = shapely.to_wkb(geometries) if geometries else None
    pyogrio.raw.write(str(path), blobs, arrays, list(columns), **place, **options)
    return path


def _relations(links):
    each = "".join(f'<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for id, kind, to in links)
    return f'<Relationships xmlns="{PACKAGE}">{each}</Relationships>'


def _sheet(rows, merged):
    body = "".join(f'<row r="{line}">{"".join(map(_cell, row))}</row>' for line, row in enumerate(rows, start=1))
    ranges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged)
    return (
        f'<worksheet xmlns="{SPREADSHEET}"><sheetData>{body}</sheetData><mergeCells>{ranges}</mergeCells></worksheet>'
    )


def _cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "<c/>" if value is None else f"<c><v>{value}</v></c>"
