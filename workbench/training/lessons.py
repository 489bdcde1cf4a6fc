"""For single images: writes the training split, and nothing else, where the training's process reads it."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retrieval.encoders import Encoder
from retrieval.index import evenly
from retrieval.learning.everyday import PRACTISED
from retrieval.learning.heads import slots_of
from retrieval.learning.lessons import Lessons
from retrieval.training.examples import Raw
from retrieval.training.splits import Split
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import vacant_rows
from workbench.jobs.progress import Progress
from workbench.search.indexes import stored_vectors
from workbench.thesaurus.lookup import thesaurus_of
from workbench.training.material import Example, Material
from workbench.training.phrases import kept_vectors
from workbench.training.raw import gathered_pixels, prompts_of

OTHERS = 4096
HELD_OUT_SHARE, FEWEST_TO_HOLD_OUT, FEWEST_MATCHES = 0.2, 3, 5
MOST_IMAGES = 100_000


@dataclass(frozen=True)
class Syllabus:
    rows: list[int]
    texts: list[str]  # queries first, and then in an order that is as good as random
    links: list[tuple[int, int]]
    rejections: list[tuple[int, int]]


def held_out_queries(material: Material) -> list[str]:
    """Their labels are not learned from, and show whether later queries would lose. Those with fewest matches go."""
    counts = Counter(text for one in material[Split.TRAIN] for text in one.matches)
    texts = sorted(_shuffled(text for text, count in counts.items() if count >= FEWEST_MATCHES), key=counts.__getitem__)
    return texts[: max(1, int(HELD_OUT_SHARE * len(texts)))] if len(texts) >= FEWEST_TO_HOLD_OUT else []


def syllabus_of(vector_set: VectorSet, material: Material) -> Syllabus:
    """The thesaurus's rewordings of a text are positives too."""
    examples: Sequence[Example] = material[Split.TRAIN]
    examples, held_out = [examples[at] for at in evenly(len(examples), MOST_IMAGES)], set(held_out_queries(material))
    queries = _shuffled({text for one in examples for text in one.matches} - held_out)
    captions = _shuffled({text for one in examples for text in one.captions})

    numbers, thesaurus = dict[str, int](), thesaurus_of(vector_set.project_id)
    variants = {
        text: [numbers.setdefault(one, len(numbers)) for one in thesaurus.wordings(text)]
        for text in (*queries, *captions)
    }

    def linked(texts_of_each: Iterable[list[str]]) -> list[tuple[int, int]]:
        said = ((image, text) for image, texts in enumerate(texts_of_each) for text in texts)
        return sorted({(image, number) for image, text in said for number in variants.get(text, ())})

    links, rejections = (
        linked(one.matches + one.captions for one in examples),
        linked(one.rejections for one in examples),
    )
    return Syllabus([one.row for one in examples], list(numbers), links, sorted(set(rejections) - set(links)))


def hand_over(
    vector_set: VectorSet,
    material: Material,
    encoder: Encoder,
    folder: Path,
    progress: Progress,
    *,
    most_texts: int | None,
    with_raw: bool,
) -> list[int]:
    """Returns the rows that are learned from."""
    syllabus, others = syllabus_of(vector_set, material), unheld_rows(vector_set, material, OTHERS)
    texts = np.zeros((len(syllabus.texts), vector_set.dimensions), np.float32)
    texts[:most_texts] = kept_vectors(encoder, syllabus.texts[:most_texts], progress)

    Lessons(
        images=stored_vectors(vector_set, np.array(syllabus.rows)).astype(np.float16),
        texts=texts,
        slots=slots_of(syllabus.texts),
        links=np.array(syllabus.links),
        rejections=np.array(syllabus.rejections, dtype=np.int64).reshape(-1, 2),
        others=stored_vectors(vector_set, others),
        sensors=_sensors_at(vector_set, others),
        common=kept_vectors(encoder, PRACTISED, progress),
        common_slots=slots_of(PRACTISED),
    ).save(folder)

    if with_raw:
        pixels = gathered_pixels(vector_set, encoder, syllabus.rows, folder, progress)
        Raw(pixels, *prompts_of(encoder, syllabus.texts)).save(folder)
    return syllabus.rows


def unheld_rows(vector_set: VectorSet, material: Material, most: int) -> np.ndarray:
    """A seeded draw from the archive, without the items of the validation and test splits."""
    held = [one.row for split in (Split.VALIDATION, Split.TEST) for one in material[split]]
    rows = np.setdiff1d(np.arange(vector_set.count), np.r_[held, vacant_rows(vector_set)])
    return np.random.default_rng(0).permutation(rows)[:most]


def _sensors_at(vector_set: VectorSet, rows: np.ndarray) -> np.ndarray:
    """All photos count as one."""
    sensors = dict(vector_set.vectors.filter(row__in=rows.tolist()).values_list("row", "chip__scene__sensor"))
    return np.unique([sensors[row] or 0 for row in rows.tolist()], return_inverse=True)[1]


def _shuffled(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: (zlib.crc32(text.encode()), text))
