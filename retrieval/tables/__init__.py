"""Reads tables as people save them: into cells, and from there into what they say of files, zones and days."""

from retrieval.tables.cells import Cells
from retrieval.tables.formats import read_cells

__all__ = ["Cells", "read_cells"]
