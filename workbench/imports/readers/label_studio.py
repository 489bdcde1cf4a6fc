"""Reads Label Studio's JSON: the choices and texts of each task's annotations. Predictions and drafts are not work."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from labeling.consensus import Source
from retrieval.errors import InputError
from retrieval.tables.cells import tidy
from retrieval.tables.matching import IMAGE_NAME
from retrieval.wording import _
from workbench.imports.readers.answers import Answer, Answers, Question, shown
from workbench.imports.readers.readings import Options, Reading, Subject, plain

UPLOADED = re.compile(r"(?:/data/)?upload/\d+/[0-9a-f]{8}-(.+)")
QUERY_KEYS = ("query", "question", "prompt")
# A text box of such a name is not for captions.
REMARKS = re.compile(r"comment|note|remark|reason|feedback|备注|说明", re.IGNORECASE)


def is_task(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("data"), dict)


def file_named(text: str) -> str:
    """The path in one of Label Studio's addresses. It puts eight random digits before an upload's name."""
    if not (text.startswith(("/data/", "upload/")) or "://" in text):
        return text

    try:
        address = urlsplit(text)
    except ValueError:
        return text
    path = parse_qs(address.query).get("d", [unquote(address.path)])[0]
    return found[1] if (found := UPLOADED.fullmatch(path)) else path


def read_label_studio(tasks: Iterable[Any], options: Options) -> Reading:
    reading, answers, controls = Reading(_("Label Studio JSON")), Answers(), set[str]()
    for number, task in enumerate(tasks, start=1):
        try:
            controls |= _read_task(task, reading, answers, options.column)
        except InputError:
            raise
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            cause = repr(error)[:200]
            raise InputError(
                _("Task %(number)s is not as Label Studio writes one: %(cause)s", number=number, cause=cause)
            ) from None

    if options.column and options.column not in controls:
        raise InputError(
            _(
                "There is no column %(name)s. The file has: %(known)s.",
                name=options.column,
                known=shown(sorted(controls)),
            )
        )
    answers.settle(reading, options)
    return reading


def _read_task(task: dict[str, Any], reading: Reading, answers: Answers, only: str) -> set[str]:
    """Returns the names of its controls."""
    data = {key.casefold(): tidy(value) for key, value in task["data"].items() if isinstance(value, str)}
    annotations = _latest_of_each_person(task.get("annotations") or task.get("completions") or [])
    if not annotations:
        reading.passed_over[_("Tasks that were skipped, or that nobody did")] += 1
        return set()

    subject = Subject(_images_in(data) or (f"#{task.get('id')}",))
    chosen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    truths = [one for one in annotations if one.get("ground_truth")]
    results = [result for annotation in truths or annotations for result in _results(annotation, reading)]
    for control, words, texts in (result for result in results if only in ("", result[0])):
        if words:
            chosen[control][words] += 1
        if REMARKS.search(control) and not only:
            reading.passed_over[_("Comments")] += len(texts)
        else:
            for text in texts:
                reading.describe(subject, text)

    query = next((data[key] for key in QUERY_KEYS if data.get(key)), "")
    for control, counts in chosen.items():
        for words, people in counts.items():
            source = Source.EXPERT if truths else Source.CONSENSUS if people > 1 else Source.ANNOTATOR
            answers.add(Question(control, query), Answer(reading.number_of(subject), words, source))
    return {control for control, *_ in results}


def _latest_of_each_person(annotations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Someone who answered twice has corrected themselves."""
    latest = {}
    for place, annotation in sorted(enumerate(annotations), key=lambda pair: str(pair[1].get("updated_at") or "")):
        person = annotation.get("completed_by")
        person = (person.get("id") or person.get("email")) if isinstance(person, dict) else person
        if annotation.get("result") and not annotation.get("was_cancelled"):
            latest[person or (place,), bool(annotation.get("ground_truth"))] = annotation
    return list(latest.values())


def _images_in(data: dict[str, str]) -> tuple[str, ...]:
    """The user named the keys, so the values must tell."""
    paths = [file_named(value) for value in data.values() if len(value) < 4000 and "\n" not in value]
    return tuple(path for path in paths if IMAGE_NAME.search(path.partition("#")[0]))


def _results(annotation: dict[str, Any], reading: Reading) -> Iterator[tuple[str, tuple[str, ...], list[str]]]:
    """Each control's name, with its choices or its texts."""
    for result in annotation["result"]:
        value, control = result.get("value") or {}, tidy(str(result.get("from_name") or "choice"))
        words = [*value.get("choices", ()), *value.get("taxonomy", ())]
        words = [tidy(str(word[-1] if isinstance(word, list) else word)) for word in words]
        texts = value.get("text", []) if result.get("type", "textarea") == "textarea" else []

        # What is said of a box is not said of the image.
        if value.keys() & {"x", "points", "rle", "start"} or not (words or texts):
            reading.passed_over[_("Boxes, outlines and other answers that are not a choice or a text")] += 1
        else:
            yield control, tuple(sorted(filter(plain, words))), [texts] if isinstance(texts, str) else texts
