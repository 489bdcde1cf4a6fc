"""Excel and OpenDocument workbooks."""

import io
from dataclasses import replace
from typing import Any

from retrieval.errors import InputError
from retrieval.tables.cells import Cells, check_sheet, check_size
from retrieval.tables.grids import find_table
from retrieval.tables.zips import ZIP, opened_zip
from retrieval.wording import _

OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_workbook(data: bytes, sheet: str) -> Cells:
    """With no `sheet`, the first that holds a table and not just notes."""
    import python_calamine as calamine

    if data.startswith(ZIP):
        with opened_zip(data):
            pass

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        listed = [one for one in book.sheets_metadata if one.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets = tuple(one.name for one in listed)
        check_sheet(sheet, sheets)
        visible = [one.name for one in listed if one.visible == calamine.SheetVisibleEnum.Visible]

        best = Cells((), (), ())
        for name in [sheet] if sheet else visible:
            found = replace(find_table(enumerate(_grid(book, name), start=1)), sheet=name, sheets=sheets)
            if found.rows and len(found.columns) > 1:
                return found
            best = best if best.rows else found
        return best
    except calamine.PasswordError:
        raise InputError(_("The workbook has a password. Save a copy without it.")) from None
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, calamine.CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(_("The workbook cannot be read: %(cause)s", cause=str(error)[:200])) from None


def _grid(book: Any, name: str) -> list[list[Any]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []

    check_size(cells=sheet.total_height * sheet.total_width)
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    _fill_merged(grid, merged)
    return grid


def _fill_merged(grid: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A zone's name that is merged down its rows belongs to each of them."""
    height, width = len(grid), len(grid[0]) if grid else 0
    left_to_fill = height * width  # only ranges that overlap, in a damaged file, could use this up
    for (top, left), (bottom, right) in merged:
        if top < height and left < width and left_to_fill > 0:
            span = [grid[top][left]] * (min(right + 1, width) - left)
            for row in grid[top : bottom + 1]:
                row[left : left + len(span)] = span
                left_to_fill -= max(len(span), 1)
