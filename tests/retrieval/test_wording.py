import copy
import json
import symtable
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from retrieval.errors import InputError
from retrieval.wording import _, about, cleaned, listed, packed, translated_by, unpacked

ROOT = Path(__file__).parents[2]
CHINESE = {"%(name)s: %(words)s": "%(name)s：%(words)s", "The file is empty.": "文件为空。"}


def look_up(pattern):
    return CHINESE.get(pattern, pattern)


@given(st.text() | st.sampled_from(["The file is empty.", "100%", "%(name)s", "{name}"]))
def test_a_users_text_is_never_translated_or_filled_in_however_a_message_travels(name):
    message = about(name, InputError(_("The file is empty.")))
    assert message == f"{name}: The file is empty."

    stored = json.loads(json.dumps(packed({"notes": [copy.deepcopy(message)], "cell": name})))
    assert unpacked(stored, look_up) == {"notes": [f"{name}：文件为空。"], "cell": name}
    assert translated_by(str, translated_by(look_up, message)) == message


def test_cleaning_reaches_the_details_of_inner_messages_and_leaves_the_patterns():
    message = cleaned(about("a", about("b", _("The file is empty."))), str.upper)
    assert translated_by(look_up, message) == "A：B：文件为空。"


def test_a_list_of_any_length_has_commas():
    for count in (0, 1, 2, 5000):
        parts = [str(number) for number in range(count)]
        assert unpacked(packed(listed(parts))) == ", ".join(parts)


def test_no_function_takes_the_name_that_makes_messages_for_a_throwaway():
    """Such a function would fail only when it came to refuse something."""

    def hiding(scope):
        if "_" in scope.get_identifiers() and (name := scope.lookup("_")).is_referenced() and not name.is_global():
            yield scope.get_name()
        for inner in scope.get_children():
            yield from hiding(inner)

    for path in (*ROOT.glob("retrieval/**/*.py"), *ROOT.glob("workbench/**/*.py")):
        if "retrieval.wording" in (source := path.read_text(encoding="utf-8")):
            assert not list(hiding(symtable.symtable(source, str(path), "exec"))), path
