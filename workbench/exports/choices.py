"""What an admin asks of an export, and the labels and captions that this takes in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, FloatField, Q, QuerySet, Value, When
from django.db.models.functions import Least

from labeling.consensus import Source
from labeling.formats import FORMATS, Format, Kind
from labeling.teaching import BOUNDARY
from retrieval.training.splits import Scheme
from workbench.annotation.models import Label, Query
from workbench.captions.models import UNREVIEWED, Caption, ReviewState
from workbench.catalog.models import Item
from workbench.projects.models import Project
from workbench.teaching.standing import standing_labels

NO_SPLITS = "none"
EVEN_ODDS = Value(0.5)
PEOPLES_CONFIDENCE = Case(
    When(ruling__isnull=False, then=Value(1.0)),
    When(yes=0, no=0, then=F("imported_confidence")),
    When(lean=None, then=EVEN_ODDS),  # only people who do no better than guessing have voted
    default=1 - F("risk"),
    output_field=FloatField(),
)
# A yes that a surer class has turned into a no is a toss-up.
MODELS_CONFIDENCE = Case(When(says_yes=True, match=False, then=EVEN_ODDS), default=Least(F("sureness") + BOUNDARY, 1.0))


@dataclass(frozen=True)
class Choices:
    """As `ExportInput` settles them."""

    format: str
    queries: Sequence[int]  # with none, all
    sources: Sequence[str]
    least_confidence: float
    rejected: bool
    disputed: bool
    captions: bool
    images: str
    splits: str
    seed: int
    vectors: bool
    votes: bool
    real_names: bool
    licence: str
    model_captions: bool = False

    @property
    def writer(self) -> Format:
        return FORMATS[self.format]

    @property
    def has_model_labels(self) -> bool:
        return Source.MODEL in self.sources

    @property
    def scheme(self) -> Scheme | None:
        if self.splits == NO_SPLITS:
            return None
        _train, validation, test = map(int, self.splits.split("/"))
        return Scheme(validation, test, self.seed)


@dataclass(frozen=True)
class Selection:
    project: Project
    choices: Choices

    @property
    def queries(self) -> QuerySet[Query]:
        queries = self.project.queries.filter(replaced_by=None).order_by("id")
        return queries.filter(id__in=self.choices.queries) if self.choices.queries else queries

    @property
    def labels(self) -> list[QuerySet[Any]]:
        """People's, and then the model's if they are asked for. Each has a `confidence`."""
        peoples = Label.objects.filter(source__in=self.choices.sources).annotate(confidence=PEOPLES_CONFIDENCE)
        found: list[QuerySet[Any]] = [peoples if self.choices.disputed else peoples.filter(disputed=False)]
        if self.choices.has_model_labels:
            found.append(standing_labels().annotate(confidence=MODELS_CONFIDENCE))
        return [self._narrowed(labels) for labels in found]

    @property
    def captions(self) -> QuerySet[Caption]:
        """Where queries are chosen, only those of items that have a label in the export."""
        captions = Caption.objects.filter(self._usable, project=self.project).exclude(review_state=ReviewState.REJECTED)
        if not self.choices.captions:
            return captions.none()
        if not self.choices.model_captions:
            captions = captions.exclude(UNREVIEWED)
        return captions.filter(_among("item", self.labels)) if self.choices.queries else captions

    @property
    def items(self) -> QuerySet[Item]:
        return Item.objects.filter(_among("id", [*self.labels, self.captions]))

    @property
    def _usable(self) -> Q:
        return Q(item__unusable=False) if self.choices.writer.is_for_training else Q()

    def _narrowed(self, labels: QuerySet[Any]) -> QuerySet[Any]:
        queries = self.queries.exclude(key__text="") if self.choices.writer.kind == Kind.TEXTS else self.queries
        labels = labels.filter(self._usable, query__in=queries.values("id"))
        if least := self.choices.least_confidence:
            labels = labels.filter(Q(confidence__gte=least) | Q(confidence=None))
        return labels if self.choices.rejected else labels.filter(match=True)


def _among(field: str, tables: Sequence[QuerySet[Any]]) -> Q:
    first, *others = (table.order_by().values("item_id") for table in tables)
    return Q(**{f"{field}__in": first.union(*others, all=True) if others else first})
