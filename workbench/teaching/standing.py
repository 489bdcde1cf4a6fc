"""Which of the model's labels stand. It is decided as they are read, so it holds however old they are."""

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet, Value

from labeling.consensus import Source
from workbench.annotation.models import Label, Query, Tally
from workbench.catalog.models import OFFERED
from workbench.teaching.models import ModelLabel

TAUGHT = {"goal": Query.Goal.TEACH, "replaced_by": None}
IN_PEOPLES_HANDS = Q(match__isnull=False) | Q(disputed=True) | Q(yes__gt=0) | Q(no__gt=0)


def standing_labels() -> QuerySet[ModelLabel]:
    """Each has a `match` and a `source`, as a person's label does.

    In a class set, an item is no match if a person, or a surer model, has given it another class.
    """
    rival = Q(item=OuterRef("item"), query__class_set=OuterRef("query__class_set"))
    surer = Q(sureness__gt=OuterRef("sureness")) | Q(sureness=OuterRef("sureness"), query__lt=OuterRef("query"))
    taken = Exists(Label.objects.filter(rival, match=True)) | Exists(_unanswered().filter(rival, surer, says_yes=True))

    match = Q(says_yes=True) & (Q(query__class_set=None) | ~taken)
    offered = {f"item__{name}": value for name, value in OFFERED.items()}
    rows = _unanswered().filter(**offered)
    return rows.annotate(match=ExpressionWrapper(match, BooleanField()), source=Value(Source.MODEL.value))


def _unanswered() -> QuerySet[ModelLabel]:
    answered = Tally.objects.filter(IN_PEOPLES_HANDS, query=OuterRef("query"), item=OuterRef("item"))
    return ModelLabel.objects.filter(~Exists(answered), **{f"query__{name}": value for name, value in TAUGHT.items()})
