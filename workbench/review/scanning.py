"""Examines a query's labels, a block at a time, so that one step costs the same at any size."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max

from labeling.doubts import Examination, Suspicion, Twins, centred, find_twins
from labeling.lessons import about_annotators, for_the_learner
from workbench.annotation.models import Query, Tally, Verdict
from workbench.review.labelled import JUDGED, Labelled, sample_of
from workbench.review.models import Scan

BLOCK = 2048
# How many earlier tallies a block is seen with: by the learner, and in the search for twins.
LEAD_IN, TWIN_REACH = 1024, 14_336
FINDINGS_KEPT = 200  # of each kind, in a block


class Block(NamedTuple):
    scan: Scan
    end: int  # the first id after it


def changed_blocks(query: Query) -> list[Block]:
    """Those that have waited longest come first."""
    scans = list(query.scans.only("query", "start", "revision").order_by("start"))
    if not query.revision or (scans and all(scan.revision >= query.revision for scan in scans)):
        return []

    ids = query.tallies.order_by("id").values_list("id", flat=True)
    scans = scans or [Scan.objects.get_or_create(query=query, start=0)[0]]
    while following := ids.filter(id__gte=scans[-1].start)[BLOCK : BLOCK + 1].first():
        scans.append(Scan.objects.get_or_create(query=query, start=following)[0])

    ends = [*(scan.start for scan in scans[1:]), (query.tallies.aggregate(last=Max("id"))["last"] or 0) + 1]
    changed = [block for block in map(Block, scans, ends, strict=True) if _has_changed(query, block)]

    unchanged = query.scans.exclude(id__in=[block.scan.id for block in changed])
    unchanged.filter(revision__gte=0, revision__lt=query.revision).update(revision=query.revision)
    return sorted(changed, key=lambda block: block.scan.revision)


def scan_block(query: Query, block: Block) -> None:
    """Takes no lock: a tally that changes meanwhile has a later revision, and its block is scanned again."""
    scan = block.scan
    own = query.tallies.filter(JUDGED, id__gte=scan.start, id__lt=block.end)
    scan.twins, scan.suspicions, scan.worths = [], [], []

    if query.overlap is None or own.filter(disputed=True).exists():
        earlier = query.tallies.filter(JUDGED, id__lt=scan.start).order_by("-id")
        reach = LEAD_IN if query.overlap else LEAD_IN + TWIN_REACH
        _examine(query, scan, Labelled.read(query, earlier, at_most=reach), Labelled.read(query, own))

    scan.revision = query.revision
    scan.save()


def _has_changed(query: Query, block: Block) -> bool:
    own = query.tallies.filter(id__gte=block.scan.start, id__lt=block.end)
    return block.scan.revision < query.revision and own.filter(revision__gt=block.scan.revision).exists()


def _examine(query: Query, scan: Scan, earlier: Labelled, own: Labelled) -> None:
    if not len(own):
        return

    sample, window = sample_of(query.project.vector_set), own + earlier[:LEAD_IN]
    examined = Examination(window.vectors(), window.labels, window.is_ruled, sample)
    if query.overlap is None:
        scan.twins = _twins(own + earlier, len(own), examined, sample)
        scan.suspicions = _suspicions(own, examined)

    found = [*(one.subject for one in scan.suspicions), *(tally for pair in scan.twins for tally in pair[:2])]
    positions = np.flatnonzero(own.is_disputed | np.isin(own.ids, found))
    scan.worths = _worths(query, own, positions, examined) if len(positions) else []


def _twins(labelled: Labelled, own_count: int, examined: Examination, sample: np.ndarray) -> list[Twins]:
    # Of a label outside its window the learner thinks neither well nor ill.
    gaps = np.pad(examined.gaps, (0, len(labelled) - len(examined.gaps)), constant_values=0.5)
    pairs = find_twins(centred(labelled.vectors(), sample), labelled.labels, gaps, count=own_count)

    unsettled = [pair for pair in pairs if not labelled.is_ruled[[pair.first, pair.second]].all()]
    likest = sorted(unsettled, key=lambda pair: -pair.likeness)[:FINDINGS_KEPT]
    return [Twins(int(labelled.ids[first]), int(labelled.ids[second]), likeness) for first, second, likeness in likest]


def _suspicions(own: Labelled, examined: Examination) -> list[Suspicion]:
    found = [one for one in examined.suspicions() if one.subject < len(own) and not own.is_ruled[one.subject]]
    strongest = sorted(found, key=lambda one: -one.gap)[:FINDINGS_KEPT]
    return [one._replace(subject=int(own.ids[one.subject])) for one in strongest]


def _worths(query: Query, own: Labelled, positions: np.ndarray, examined: Examination) -> list[tuple[int, float]]:
    some = own[positions]
    beliefs, reach = examined.beliefs[positions], examined.reach(positions)
    worths = for_the_learner(labels=some.labels, leads=some.leads, beliefs=beliefs, reach=reach)
    worths += _about_voters(query, some.items.tolist())
    return list(zip(some.ids.tolist(), worths.round(3).tolist(), strict=True))


def _about_voters(query: Query, items: Sequence[int]) -> list[float]:
    votes = query.tasks.filter(verdict__in=[Verdict.YES, Verdict.NO], set_aside=False)
    ruled = Tally.objects.filter(query=query, ruling__isnull=False).values("item")
    counts = Counter(dict(votes.filter(item__in=ruled).values_list("person_id").annotate(Count("id"))))

    ruled_votes = defaultdict(list)
    for item, person in votes.filter(item__in=items).values_list("item_id", "person_id"):
        ruled_votes[item].append(counts[person])
    return [about_annotators(ruled_votes[item]) for item in items]
