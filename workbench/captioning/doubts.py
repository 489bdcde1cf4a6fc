"""How doubtful a model's answer is, which decides when people get to review it."""

from bisect import bisect
from statistics import fmean

from retrieval.captioning.asking import Answer
from workbench.catalog.models import Item, Pair
from workbench.projects.models import Project

PAIRS_MEASURED = 2000


class Doubts:
    def __init__(self, project: Project) -> None:
        pairs = Pair.objects.filter(vector_set__project=project).order_by("row")
        self._usual = sorted(pairs.values_list("change", flat=True)[:PAIRS_MEASURED])

    def about(self, item: Item, answer: Answer) -> float:
        """The mean of the model's own doubt, and of how far the encoder's score of change is from its decision."""
        signs = [] if answer.doubt is None else [answer.doubt]
        if answer.record and answer.record.durable_change is not None:
            signs.append(abs(answer.record.durable_change - bisect(self._usual, item.pair.change) / len(self._usual)))
        return fmean(signs or [0.5])
