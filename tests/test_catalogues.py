"""The translations are whole and compiled. `python locale/update.py` mends what it can: see docs/languages.md."""

import re
import runpy

import polib
import pytest

from tests.installation import ROOT

UPDATE = runpy.run_path(str(ROOT / "locale/update.py"))
CATALOGUES = sorted(ROOT.glob("locale/*/LC_MESSAGES/*.po"))
each_catalogue = pytest.mark.parametrize("catalogue", CATALOGUES, ids=lambda path: path.name)

PLACEHOLDER = re.compile(r"%\(\w+\)[\d.]*[a-z]|%[sd]|</?[a-z][^>]*>")
CALL = re.compile(r"""\bn?gettext\(\s*(["'])((?:(?!\1)[^\\])+)\1\s*[,)]""")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return UPDATE["extract"](tmp_path_factory.mktemp("sources"))


def translations(entries):
    return {(one.msgctxt, one.msgid): one.msgstr or one.msgstr_plural[0] for one in entries.translated_entries()}


@each_catalogue
def test_every_marked_string_has_a_translation(catalogue, marked):
    wanted = {(one.msgctxt, one.msgid) for one in polib.pofile(marked / catalogue.name)}
    untranslated = wanted - translations(polib.pofile(catalogue)).keys()
    assert wanted
    assert not untranslated


@each_catalogue
def test_a_translation_has_the_placeholders_and_tags_of_its_source(catalogue):
    for one in polib.pofile(catalogue).translated_entries():
        source, words = one.msgid_plural or one.msgid, one.msgstr or one.msgstr_plural[0]
        assert set(PLACEHOLDER.findall(words)) == set(PLACEHOLDER.findall(source)), source
        # Templates do not escape a translation, and put some inside attributes.
        if any(path.endswith(".html") for path, _ in one.occurrences):
            assert words.count('"') <= source.count('"'), source


@each_catalogue
def test_the_compiled_file_is_up_to_date(catalogue):
    assert translations(polib.mofile(catalogue.with_suffix(".mo"))) == translations(polib.pofile(catalogue))


@pytest.mark.parametrize(("name", "sources"), [("django.po", "workbench/**/*.py"), ("djangojs.po", "static/**/*.js")])
def test_no_string_is_marked_where_xgettext_cannot_see_it(name, sources, marked):
    """It passes over f-strings, and loses its way in nested template literals."""
    called = {match[2] for path in ROOT.glob(sources) for match in CALL.finditer(path.read_text("utf-8"))}
    assert called and not called - {one.msgid for one in polib.pofile(marked / name)}
