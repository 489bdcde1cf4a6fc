"""Reads classes from the folders that images lie in."""

from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from retrieval.change.folders import is_side
from retrieval.errors import InputError
from retrieval.imagery.archives import open_archive
from retrieval.imagery.files import digest
from retrieval.imagery.products import defining_files
from retrieval.training.splits import SPLIT_WORDS
from retrieval.wording import _
from workbench.imports.readers.answers import Answer, Answers, Question
from workbench.imports.readers.readings import Options, Reading, Subject

HEADING = "class"


def read_folders(path: Path, options: Options, *, of_pairs: bool) -> Reading:
    """They may be renamed copies, so each is known by its hash as well as by its name."""
    contents = open_archive(path)
    entries = (entry for entry in contents.entries() if not entry.problem)
    subjects = (
        Subject((entry.path,), (digest(contents, defining_files(entry.parts) or [entry.path]),)) for entry in entries
    )
    return read_names(subjects, options, of_pairs=of_pairs)


def read_names(subjects: Iterable[Subject], options: Options, *, of_pairs: bool) -> Reading:
    """An image's class is the nearest folder that is neither a split nor a pair's side, as in train/forest/1.jpg."""
    reading, answers = Reading(_("Class folders")), Answers()
    placed = [(subject, subject.names[0].split("/")[:-1]) for subject in subjects]
    # Such as the one folder that a zip holds.
    levels = zip(*{tuple(folders) for _subject, folders in placed}, strict=False)
    wrapping = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))

    for subject, folders in placed:
        own = [folder for folder in folders[wrapping:] if not (of_pairs and is_side(folder))]
        classes = [folder for folder in own if folder.casefold() not in SPLIT_WORDS]
        if not classes:
            reading.passed_over[_("Images that are in no class’s folder")] += 1
            continue

        number = reading.number_of(subject)
        answers.add(Question(HEADING), Answer(number, classes[-1:]))
        if splits := [SPLIT_WORDS[folder.casefold()] for folder in own if folder not in classes]:
            reading.splits[number] = splits[0]

    if not reading.subjects:
        raise InputError(_("There are no images in two or more folders that are named for their classes."))
    answers.settle(reading, options)
    return reading
