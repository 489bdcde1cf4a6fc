"""How near a captioner's records are to the right ones, in percent. An item may have several right answers."""

from collections import Counter
from collections.abc import Sequence
from math import exp, hypot, log
from statistics import fmean
from typing import Any

from sklearn.metrics import accuracy_score, f1_score, recall_score

from retrieval.captioning.asking import Record
from retrieval.metrics.words import rouge_l, words_in

ORDERS, LENGTH_SPREAD = (1, 2, 3, 4), 6


def compare(said: Sequence[Record], right: Sequence[Sequence[Record]]) -> dict[str, Any]:
    figures: dict[str, Any] = {"all": _of_words(said, right)}
    if said[0].durable_change is None:
        return figures

    truth, guesses = [bool(own[0].durable_change) for own in right], [bool(one.durable_change) for one in said]
    if changed := [at for at, is_changed in enumerate(truth) if is_changed]:
        figures["changed"] = _of_words([said[at] for at in changed], [right[at] for at in changed])
    return figures | {
        "accuracy": 100 * float(accuracy_score(truth, guesses)),
        "balanced_accuracy": 100 * float(recall_score(truth, guesses, labels=list(set(truth)), average="macro")),
        "f1": 100 * float(f1_score(truth, guesses, zero_division=0)),
    }


def token_f1(text: str, right: str) -> float:
    ours, theirs = Counter(words_in(text)), Counter(words_in(right))
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def cider(texts: Sequence[str], right: Sequence[Sequence[str]]) -> float:
    """CIDEr-D (Vedantam, Zitnick and Parikh 2015): 10 times the mean, over orders 1 to 4 and the right texts, of the
    clipped cosine between TF-IDF weights of n-grams, less a Gaussian penalty on the difference in length."""
    items_with = Counter(
        gram for own in right for gram in {gram for text in own for order in ORDERS for gram in _grams(text, order)}
    )

    def weights(text: str, order: int) -> dict[tuple[str, ...], float]:
        return {gram: count * log(len(right) / max(1, items_with[gram])) for gram, count in _grams(text, order).items()}

    def likeness(text: str, other: str, order: int) -> float:
        ours, theirs = weights(text, order), weights(other, order)
        shared = sum(min(ours[gram], theirs[gram]) * theirs[gram] for gram in ours.keys() & theirs.keys())
        penalty = exp(-((len(words_in(text)) - len(words_in(other))) ** 2) / (2 * LENGTH_SPREAD**2))
        return shared and penalty * shared / (hypot(*ours.values()) * hypot(*theirs.values()))

    pairs = zip(texts, right, strict=True)
    return 10 * fmean(fmean(likeness(text, other, order) for other in own for order in ORDERS) for text, own in pairs)


def _of_words(said: Sequence[Record], right: Sequence[Sequence[Record]]) -> dict[str, float]:
    """A record's captions are read as one text, against the right answer that is nearest."""
    texts, others = [" ".join(one.captions) for one in said], [[" ".join(one.captions) for one in own] for own in right]
    pairs = list(zip(texts, others, strict=True))
    return {
        "items": len(said),
        "captions": fmean(len(one.captions) for one in said),
        "right_captions": fmean(fmean(len(one.captions) for one in own) for own in right),
        "token_f1": 100 * fmean(max(token_f1(text, other) for other in own) for text, own in pairs),
        "rouge_l": rouge_l(texts, others),
        "cider": 100 * cider(texts, others),
    }


def _grams(text: str, order: int) -> Counter[tuple[str, ...]]:
    words = words_in(text)
    return Counter(tuple(words[at : at + order]) for at in range(len(words) - order + 1))
