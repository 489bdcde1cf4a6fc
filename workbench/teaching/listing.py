"""A query's labels, people's and the model's, as one list."""

from dataclasses import dataclass
from typing import Any

from django.db.models import F, FloatField, QuerySet, Value
from django.db.models.functions import Cast

from workbench.annotation.models import Label, Query
from workbench.teaching.lookup import model_labels


@dataclass(frozen=True)
class Together:
    """Tables that one statement reads, so that no item shows twice. Django cannot filter a union, as paging must."""

    tables: tuple[QuerySet[Any, Any], ...]
    order: tuple[str, ...] = ()

    def filter(self, **conditions: Any) -> Together:
        return Together(tuple(table.filter(**conditions) for table in self.tables), self.order)

    def order_by(self, *order: str) -> Together:
        return Together(self.tables, order)

    def __getitem__(self, rows: slice) -> QuerySet[Any, Any]:
        first, *others = self.tables
        return first.union(*others, all=True).order_by(*self.order)[rows]


def all_labels(query: Query) -> Together:
    peoples = Label.objects.filter(query=query).annotate(sureness=Cast(Value(None), FloatField()))
    columns = ("item_id", "match", "source", "sureness")
    return Together(tuple(rows.values(*columns, name=F("item__name")) for rows in (peoples, model_labels(query))))
