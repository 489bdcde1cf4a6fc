"""Makes an export's files."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from django.utils.translation import gettext_noop

from labeling.formats import Kind, jsonl, write_format
from labeling.formats.cards import CARD, card_of
from labeling.formats.columns import undecided
from labeling.formats.folders import Folder
from labeling.formats.manifests import Counts, write_manifest
from labeling.formats.samples import Imagery, Query, Sample, Snapshot
from labeling.formats.spools import ROWS_AT_ONCE
from retrieval.wording import _
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.exports.choices import Selection
from workbench.exports.dealing import deal
from workbench.exports.describing import agreement_in, audits_in, models_in
from workbench.exports.freezing import Frozen, freeze
from workbench.exports.people import Names, names_in, write_votes
from workbench.exports.pictures import Drawer, lost_items
from workbench.exports.previews import disputes_left_out
from workbench.exports.vectors import write_vectors
from workbench.jobs.progress import Progress
from workbench.reports.lookup import read_search
from workbench.snapshots import one_moment
from workbench.teaching.lookup import bring_up_to_date
from workbench.teaching.standing import TAUGHT

STAGE = gettext_noop("Writing labels")
MOST_COLUMNS = 600  # of labels: each brings two more, and a GeoPackage holds 2,000
NOTHING = _("These choices leave nothing to export.")

About = dict[str, Any]


def write_export(selection: Selection, folder: Folder, progress: Progress) -> About:
    """Returns what its manifest says, less the files."""
    project, choices = selection.project, selection.choices
    if choices.has_model_labels:
        for query in selection.queries.filter(**TAUGHT):
            bring_up_to_date(query, progress)
    audits = audits_in(selection)

    with one_moment():
        frozen, names, models = freeze(selection, folder, progress), names_in(selection), models_in(selection)
        queries, agreements = _queries_in(selection, frozen)
        left_out = {"disputes": disputes_left_out(selection)}
        if choices.votes:
            write_votes(selection, names, folder)

    snapshot, unfit = _snapshot_of(selection, frozen, queries, names, progress)
    counts = _write_files(selection, snapshot, folder, len(frozen.items), progress)

    in_all = counts.in_all()
    left_out |= {cause: len(items) for cause, items in unfit.items() if items}
    if snapshot.has_splits:
        left_out["bridging"] = len(frozen.items) - sum(map(len, unfit.values())) - sum(in_all["splits"].values())
    about = {
        **{"project": project.name, "of_pairs": project.of_pairs, "is_synthetic": project.synthetic},
        **{"choices": asdict(choices), "counts": in_all, "left_out": left_out, "models": models},
        "queries": [
            {**asdict(one), **counts.in_query(one.id), "agreement": agreements[one.id], "audit": audits.get(one.id)}
            for one in snapshot.queries
        ],
    }
    folder.write(CARD, card_of(about, choices.writer.loading))
    write_manifest(about, folder)
    return about


def _queries_in(selection: Selection, frozen: Frozen) -> tuple[list[Query], dict[int, Any]]:
    """Those with labels here, and the rest of their class sets. With them, each one's agreement."""
    chosen = list(selection.queries.select_related("key", "class_set").defer("key__values"))
    sets = {query.class_set_id for query in chosen if query.id in frozen.query_ids} - {None}
    kept = [query for query in chosen if query.id in frozen.query_ids or query.class_set_id in sets]

    queries = [Query(one.id, one.text, one.key.text, one.class_set.name if one.class_set else None) for one in kept]
    return queries, {query.id: agreement_in(query) for query in kept}


def _snapshot_of(
    selection: Selection, frozen: Frozen, queries: list[Query], names: Names, progress: Progress
) -> tuple[Snapshot, dict[str, set[int]]]:
    """With the items that it cannot hold, by cause."""
    project, choices, imagery = selection.project, selection.choices, Imagery(selection.choices.images)
    _check(selection, frozen, queries)
    by_id = _with_looks(selection, queries)

    needs_images = imagery != Imagery.REFERENCE or choices.writer.is_for_training or choices.scheme
    lost = lost_items(project.id, (row[0] for row in frozen.items)) if needs_images else set()
    unfit = {"lost": lost}
    if choices.writer.kind in (Kind.TABLE, Kind.CLASSES) and (
        len(frozen.captions) or any(one.class_set for one in queries)
    ):
        unfit["undecided"] = undecided(frozen.samples(by_id, names, lost), queries)

    without = set[int]().union(*unfit.values())
    total = len(frozen.items) - len(without)
    split_of = choices.scheme and deal(project, choices.scheme, frozen.samples(by_id, names, without), total, progress)

    def samples() -> Iterator[Sample]:
        for sample in frozen.samples(by_id, names, without):
            sample.split = split_of(sample.item) if split_of else None
            if sample.split or not (split_of and choices.writer.is_for_training):
                yield sample

    kind = {"of_pairs": project.of_pairs, "has_places": frozen.has_places, "has_splits": bool(split_of)}
    drawer = Drawer(imagery, progress, total)
    return Snapshot(project.name, choices.licence, samples, list(by_id.values()), imagery, drawer, **kind), unfit


def _check(selection: Selection, frozen: Frozen, queries: list[Query]) -> None:
    kind = selection.choices.writer.kind
    if not frozen.items and kind != Kind.RECORD:
        raise Refusal(NOTHING)
    if kind == Kind.TABLE and len({query.class_set or query.id for query in queries}) > MOST_COLUMNS:
        raise Refusal(_("A table holds up to %(most)s queries. Choose fewer, or export jsonl.", most=MOST_COLUMNS))


def _with_looks(selection: Selection, queries: list[Query]) -> Mapping[int, Query]:
    """A zone that has come since a query was made is still among its key's words."""
    project = selection.project
    if selection.choices.writer.kind != Kind.TEXTS:
        return {query.id: query for query in queries}

    looks = {one.id: one.look and read_search(project.id, one.look, keeps_verbs=project.of_pairs)[0] for one in queries}
    return {query.id: replace(query, look=looks[query.id]) for query in queries}


def _write_files(selection: Selection, snapshot: Snapshot, folder: Folder, total: int, progress: Progress) -> Counts:
    def reporting() -> Iterator[Sample]:
        for done, sample in enumerate(snapshot.samples()):
            if done % ROWS_AT_ONCE == 0:
                progress.report(STAGE, done, total)
            yield sample

    counts, watched = Counts(), replace(snapshot, samples=reporting)
    jsonl.write_labels(counts.of(reporting()), folder)
    if counts.captions:
        jsonl.write_captions(watched, folder)
    if selection.choices.vectors:
        write_vectors(vector_set_of(selection.project), watched, folder)

    # Where images are drawn, they report instead.
    write_format(selection.choices.writer, watched if snapshot.imagery == Imagery.REFERENCE else snapshot, folder)
    return counts
