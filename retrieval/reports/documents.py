"""Opens a report's file: text, Markdown, Word, PDF or a table."""

import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from retrieval.errors import InputError
from retrieval.imagery.files import suffix_of
from retrieval.reports.passages import DATE_LABEL, Block, Passage, passages_of, rows_of, unwrapped
from retrieval.tables import read_cells
from retrieval.tables.cells import Cell, as_text
from retrieval.tables.dates import read_counted
from retrieval.tables.decoding import decode
from retrieval.tables.zips import opened_zip
from retrieval.wording import _

MAX_BYTES = 64 * 2**20  # photographs make Word files large
MAX_MARKUP_BYTES = 32 * 2**20
MAX_TEXT_BYTES = 2 * 2**20
MAX_PAGES = 500
MAX_SENTENCES = 10_000
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".parquet")
TOO_LONG = _(
    "A report holds at most %(most)s sentences or rows, and 2 MB of text. Split it.", most=f"{MAX_SENTENCES:,}"
)
# The library skips the text of tracked insertions, form fields and tagged dates. A table of contents stays out.
WRAPPERS = ".//w:ins | .//w:moveTo | .//w:smartTag | .//w:fldSimple | .//w:sdtContent | .//w:sdt[not(*/w:docPartObj)]"
# A PDF's font often gives a radical for the character that looks the same. Unicode normalises all but these.
RADICALS = str.maketrans(
    "⻉⻓⻋⻮⻜⻛⻣⻤⻁⻩⻅⻆⻰⻧⻢⻨⻔⺠⻦⻬⻘⻝⻙⻚⻥⻄⻗⻳⼾",
    "贝长车齿飞风骨鬼虎黄见角龙卤马麦门民鸟齐青食韦页鱼西雨龟户",
)
GLYPHS = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06]+")  # radicals and ligatures
NUMBERED = r"(?:[-–—] ?)?(?:page |第 ?)?\d{1,3}(?: ?页)?(?:(?: of | / |[ ,，/]{0,3}共 ?)\d{1,3}(?: ?页)?)?(?: ?[-–—])?"
PAGE_NUMBER = re.compile(rf"\A{NUMBERED}\n|\n{NUMBERED}\Z", re.IGNORECASE)


def read_document(data: bytes, name: str) -> list[Passage]:
    if len(data) > MAX_BYTES:
        raise InputError(_("A report's file is at most %(most)s MB.", most=MAX_BYTES >> 20))

    suffix = suffix_of(name)
    if suffix not in (*READERS, *TABLES):
        raise InputError(_("A report is text, Markdown, Word (.docx), PDF, CSV or Excel. Save it as one of those."))
    blocks = _table(data, name) if suffix in TABLES else READERS[suffix](data)

    passages = list(islice(passages_of(_limited(blocks)), MAX_SENTENCES + 1))
    if len(passages) > MAX_SENTENCES:
        raise InputError(TOO_LONG)
    if not passages and suffix == ".pdf":
        raise InputError(_("The file holds no text. A scan needs text recognition first."))
    if not passages:
        raise InputError(_("The file holds no text."))
    return passages


def _limited(blocks: Iterator[Block]) -> Iterator[Block]:
    size = 0
    for block in blocks:
        size += len(block.text)
        _check_length(size)
        yield block


def _check_length(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(TOO_LONG)


def _decoded(data: bytes) -> str:
    _check_length(len(data))
    return decode(data)[0]


def _text(data: bytes) -> Iterator[Block]:
    return unwrapped(_decoded(data))


def _markdown(data: bytes) -> Iterator[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def words(node: SyntaxTreeNode) -> str:
        leaves = (leaf for leaf in node.walk() if leaf.type in ("text", "code_inline", "softbreak", "hardbreak"))
        return "".join(leaf.content or "\n" * leaf.type.endswith("break") for leaf in leaves)

    # With no underlined headings, the fence that closes front matter does not make a heading of it.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("lheading")
    for node in SyntaxTreeNode(parser.parse(_decoded(data))).walk():
        if node.type == "heading":
            yield Block(words(node), int(node.tag[1]))
        elif node.type == "table":
            header, *rows = ([words(cell) for cell in row.children] for row in node.walk() if row.type == "tr")
            yield from rows_of(header, rows)
        elif node.type in ("paragraph", "fence", "code_block"):
            yield from unwrapped(words(node) if node.children else node.content)


def _word(data: bytes) -> Iterator[Block]:
    import docx
    from docx.table import Table

    with opened_zip(data) as archive:
        sizes = [(member.file_size, "/media/" in member.filename) for member in archive.infolist()]
    if (
        sum(size for size, _ in sizes) > 2 * MAX_BYTES
        or sum(size for size, media in sizes if not media) > MAX_MARKUP_BYTES
    ):
        raise InputError(TOO_LONG)

    try:
        document = docx.Document(io.BytesIO(data))
        for wrapper in document.element.body.xpath(WRAPPERS):
            for child in list(wrapper):
                wrapper.addprevious(child)

        levels = {style.style_id: _level(style.name or "") for style in document.styles}
        for part in document.iter_inner_content():
            if isinstance(part, Table):
                # A merged cell is given once for each column that it spans.
                header, *rows = [[cell.text.strip() for cell in row.cells] for row in part.rows] or [[]]
                yield from rows_of(header, rows)
            else:
                yield from (Block(line, levels.get(part._p.style, 0)) for line in part.text.splitlines())
    except Exception as error:  # the library names no errors of its own for a damaged file
        raise InputError(_("The file is damaged, or is not a Word document.")) from error


def _level(style: str) -> int:
    heading = re.fullmatch(r"heading (\d)|title", style, re.IGNORECASE)
    return int(heading[1] or 0) + 1 if heading else 0


def _pdf(data: bytes) -> Iterator[Block]:
    from pypdf import PdfReader

    try:
        pages = PdfReader(io.BytesIO(data)).pages
        texts = [page.extract_text() for page in pages] if len(pages) <= MAX_PAGES else None
    except Exception as error:  # a damaged file raises errors of every kind
        raise InputError(_("The file is damaged, has a password, or is not a PDF.")) from error

    if texts is None:
        raise InputError(_("A report has at most %(most)s pages. Split it.", most=MAX_PAGES))
    _check_length(sum(map(len, texts)))
    return unwrapped("\n".join(PAGE_NUMBER.sub("", _as_typed(text).strip()) for text in texts))


def _as_typed(text: str) -> str:
    return GLYPHS.sub(lambda glyphs: unicodedata.normalize("NFKC", glyphs[0].translate(RADICALS)), text)


def _table(data: bytes, name: str) -> Iterator[Block]:
    first = read_cells(data, name)
    for cells in (first, *(read_cells(data, name, sheet=sheet) for sheet in first.sheets if sheet != first.sheet)):
        if cells.overfull:
            raise InputError(
                _("Line %(line)s has more cells than the header. Put its text in quotes.", line=cells.overfull)
            )
        if len(cells.rows) > MAX_SENTENCES:
            raise InputError(TOO_LONG)
        if cells.rows:
            yield from rows_of(cells.columns, [list(map(_cell, cells.columns, row)) for row in cells.rows])


def _cell(column: str, cell: Cell) -> str:
    text = as_text(cell)
    if (day := read_counted(text)) and re.search(DATE_LABEL, column, re.IGNORECASE):
        return str(day)
    return "" if re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", text) else text


READERS = {".txt": _text, "": _text, ".md": _markdown, ".markdown": _markdown, ".docx": _word, ".pdf": _pdf}
SUFFIXES = tuple(filter(None, (*READERS, *TABLES)))
