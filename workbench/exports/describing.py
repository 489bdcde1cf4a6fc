"""What an export's manifest and data card say of the labels' quality and making."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count, F

from labeling.agreement import alpha
from workbench.annotation.models import Query
from workbench.audits.lookup import audits_of
from workbench.audits.readings import reading_of
from workbench.catalog.models import VectorSet
from workbench.exports.choices import Selection
from workbench.teaching.standing import TAUGHT
from workbench.versions.lookup import version_in_use

DECIMALS = 3


def audits_in(selection: Selection) -> dict[int, dict[str, Any]]:
    """By query id. Reading an audit moves it on, so this cannot be done inside `one_moment`."""
    found = {}
    for query in selection.queries.filter(audits__isnull=False).distinct():
        if (audit := audits_of(query)[1]) and (precision := (reading := reading_of(audit)).figures.precision):
            rounded = {name: round(value, DECIMALS) for name, value in asdict(precision).items()}
            found[query.id] = {**rounded, "is_outdated": reading.is_outdated, "with_model": reading.counts_the_model}
    return found


def agreement_in(query: Query) -> dict[str, Any] | None:
    shared = query.tallies.filter(yes__gt=1 - F("no")).values_list("yes", "no").annotate(items=Count("id"))
    rows = sorted(shared)
    if not rows:
        return None

    found = alpha([row[:2] for row in rows], [row[2] for row in rows])
    return {"alpha": found and round(found, DECIMALS), "items": sum(row[2] for row in rows)}


def models_in(selection: Selection) -> dict[str, Any]:
    project, version = selection.project, version_in_use(selection.project.id)
    return {
        "encoder": project.encoder,
        "encoder_version": VectorSet.objects.filter(project=project).values_list("model_version", flat=True).first(),
        "trained": version and {"number": version.number, "method": version.method},
        "captioners": sorted(selection.captions.exclude(model="").values_list("model", flat=True).distinct()),
        "has_model_labels": selection.choices.has_model_labels and selection.queries.filter(**TAUGHT).exists(),
    }
