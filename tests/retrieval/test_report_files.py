import io
import zipfile
from datetime import date

import docx
import pytest
from docx.oxml import OxmlElement
from pypdf import PdfWriter

from retrieval.errors import InputError
from retrieval.reports.dating import clock_of
from retrieval.reports.documents import read_document
from retrieval.reports.reading import read_report
from tests.retrieval.test_report_sentences import READER

MARKDOWN = """# Weekly report
Date: 25 July 2024

## Field 3
On 12 July we found **leaf rust** on the maize. There was no sign of
smut. Aphids were present.

## Field 4
- Lodging yesterday.

| Zone | Date | Thing | Present |
|---|---|---|---|
| Block A | 2024-07-02 | blight | no |
"""
PLAIN = """Weekly report
Date: 25 July 2024

Field 3
On 12 July we found leaf rust on the maize. There was no sign of
smut. Aphids were present.
Field 4
1. Lodging yesterday.

Block A, 2 July: no blight.
"""
MEANT = [
    "+leaf rust 2024-07-12 Field 3 maize",
    "-smut 2024-07-12 Field 3 maize",
    "+aphids 2024-07-12 Field 3 maize",
    "+lodging 2024-07-24 Field 4",
    "-blight 2024-07-02 Block A",
]


def read(data, name="report.txt", **answers):
    passages = read_document(data.encode() if isinstance(data, str) else data, name)
    clock = clock_of(passages, name, answers.get("written"), answers.get("day_first"))

    def line(mention):
        found = mention.setting.conditions
        said = (found.start or mention.setting.question, *found.zones, *found.attributes.get("crop", ()))
        return " ".join(["-+"[mention.seen] + mention.thing, *map(str, said)])

    return [line(mention) for reading in read_report(passages, READER, clock) for mention in reading.mentions]


def word_file():
    document, out = docx.Document(), io.BytesIO()

    def add_table(*rows):
        table = document.add_table(0, len(rows[0]))
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text

    add_table(("Scout", "Li"), ("Date", "25 July 2024"))
    document.add_heading("Field 3")
    document.add_paragraph("On 12 July we found leaf rust on the maize. No smut. Aphids were present.")
    document.add_heading("Field 4")
    document.add_paragraph("Lodging yesterday.", "List Bullet")
    add_table(("Zone", "Date", "Blight"), ("Block A", "2024-07-02", "0"))
    document.save(out)
    return out.getvalue()


def pdf_file(text):
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, out, content = PdfWriter(), io.BytesIO(), DecodedStreamObject()
    lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
    content.set_data(f"BT /F 10 Tf 14 TL 50 800 Td {lines} ET".encode())
    page = writer.add_blank_page(595, 842)
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = names(Font=names(F=font))
    page.replace_contents(content)
    writer.write(out)
    return out.getvalue()


def test_every_format_gives_the_same_reading():
    files = {"a.md": MARKDOWN, "a.txt": PLAIN.encode("utf-16"), "a.docx": word_file(), "a.pdf": pdf_file(PLAIN)}
    assert {name: read(data, name) for name, data in files.items()} == dict.fromkeys(files, MEANT)


def test_a_pdf_is_read_as_it_looks(monkeypatch):
    pages = iter(
        [
            "2024年7⽉25⽇\n⻄南⽚区⼩⻨发⻩。\n经技术⼈员逐块仔细调查，东北⽚区⽬前暂时还没有发现\n第 1 ⻚",
            "锈病。\n- 2 -",
        ]
    )
    monkeypatch.setattr("pypdf.PageObject.extract_text", lambda page: next(pages))
    writer, out = PdfWriter(), io.BytesIO()
    writer.add_blank_page(595, 842)
    writer.add_blank_page()
    writer.write(out)
    assert read(out.getvalue(), "a.pdf") == ["+发黄 2024-07-25 西南片区 小麦", "-锈病 2024-07-25 东北片区"]


@pytest.mark.parametrize("tags", [["w:ins"], ["w:smartTag"], ["w:sdtContent", "w:sdt"]])
def test_words_that_word_has_wrapped_are_read(tags):
    document, out = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("On 2024-07-12 we found ")
    inner = paragraph.add_run("no ").element
    paragraph.add_run("rust.")
    for wrapper in map(OxmlElement, tags):
        inner.addprevious(wrapper)
        wrapper.append(inner)
        inner = wrapper
    document.save(out)
    assert read(out.getvalue(), "a.docx") == ["-rust 2024-07-12"]


def test_a_header_with_a_figure_in_it_does_not_make_a_form():
    assert read("date,Field 3\n2024-07-03,rust\n", "a.csv") == ["+rust 2024-07-03 Field 3"]


def test_a_chinese_table_has_an_observation_in_each_row():
    table = "日期,地块,作物,情况\n2024/7/3,3,小麦,条锈病零星发生\n2024年7月5日,4号,玉米,\n2024/7/9,5,玉米,未见蚜虫\n"
    assert read(table.encode("gb18030"), "a.csv") == [
        "+条锈病 2024-07-03 3号地块 小麦",
        "-蚜虫 2024-07-09 5号地块 maize",
    ]


def test_marks_in_a_column_for_a_thing_are_not_sightings():
    table = """date,field id,rust,pest,remarks
45476,3,N,cereal aphid,none
2024-07-04,4,-,springtails,
2024-07-05,5,Y,#N/A,none
"""
    assert read(table, "a.csv") == [
        *("-rust 2024-07-03 Field 3", "+cereal aphid 2024-07-03 Field 3"),
        *("+springtails 2024-07-04 Field 4", "+rust 2024-07-05 Field 5"),
    ]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Rust on maize in Field 3. It was also seen in Field 4.", ["+rust @ Field 3 maize", "+rust @ Field 4"]),
        ("Field 3\nRust was seen.\nField 9\nSmut was seen.", ["+rust @ Field 3", "+smut @"]),
        ("Crop: maize\nSown: 2 May\nObservations\nRust was seen.", ["+rust @ maize"]),
        ("Not found:\n- rust\n- smut\nWatch for:\n- aphids\nFound:\n- slugs", ["-rust @", "-smut @", "+slugs @"]),
        (
            "Recommendations\nRemove the weeds.\nWe saw rust, so spray.\nField 3\nSmut is heavy.",
            ["+rust @", "+smut @ Field 3"],
        ),
        ("一、东北片区\n发现蚜虫。\n二、防治建议\n1. 大斑病：喷雾防治。\n2. 清除杂草。", ["+蚜虫 @ 东北片区"]),
        ("东北片区除条斑病外未发现锈病。", ["+条斑病 @ 东北片区", "-锈病 @ 东北片区"]),
        ("Rust:\nNone found.\nSmut:\nFound in Field 3.", ["-rust @", "+smut @ Field 3"]),
        ("一、东北片区\n玉米有锈病。\n二、其他\n发现蚜虫。", ["+锈病 @ 东北片区 maize", "+蚜虫 @"]),
    ],
)
def test_a_sentence_takes_from_what_came_before_as_a_reader_would(text, meant):
    assert read(text, written=date(2024, 7, 25)) == [line.replace("@", "2024-07-25") for line in meant]


@pytest.mark.parametrize(
    ("name", "text", "when"),
    [
        ("a.txt", "Rust was seen on 3 July.", "written"),
        ("a.txt", "Rust has been seen since July 2023. Smut was seen on 3 July.", "written"),
        ("scouting_2024_07_25.txt", "Rust was seen yesterday.", "2024-07-24"),
        ("a.txt", "2024年巡田记录\n7月3日发现锈病。", "2024-07-03"),
        ("a.txt", "12 July 2024\nRust was seen.\n\n14 July\nSmut was seen yesterday.", "2024-07-13"),
        ("a.txt", "Date: 03/04/2024\nRust was seen.", "order"),
        ("a.txt", "Date: 03/04/2024\nRust was seen on 25/03.\n\nSmut was seen.", "2024-04-03"),
    ],
)
def test_a_report_is_dated_by_its_own_words_or_else_asks(name, text, when):
    assert read(text, name)[-1].split()[-1] == when


def test_files_that_cannot_be_used_name_the_cause():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(40 * 2**20))

    for name, data, cause in [
        ("a.docx", bomb.getvalue(), "at most"),
        ("a.docx", word_file()[:2000], "damaged"),
        ("a.pdf", pdf_file(""), "text recognition"),
        ("a.txt", "Rust was seen.\n" * 10_001, "10,000 sentences"),
        ("a.doc", b"old", "Save it as"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(data, name)
