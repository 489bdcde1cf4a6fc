"""Reads an audit's answers against the labels as they now are. It is done on demand, so voting pays nothing for it."""

from dataclasses import asdict, dataclass
from functools import cached_property

from labeling.estimates import Figures, Sample, figures, views_to_find
from labeling.strata import Group
from workbench.annotation.models import Query
from workbench.audits.answers import answers_of, samples_of
from workbench.audits.forecasts import stamp_of
from workbench.audits.frames import count_unframed, groups_at_draw
from workbench.audits.models import Audit
from workbench.audits.running import advance

# An audit is outdated when labels outside its sample have changed: this share of those that people had made, or more.
OUTDATED_SHARE, OUTDATED_COUNT = 0.25, 24
PEOPLE_SAID = {Group.ACCEPTED: True, Group.REJECTED: False}


@dataclass(frozen=True)
class Reading:
    samples: list[Sample]
    drawn: int = 0
    settled: int = 0
    unconfirmed: int = 0
    # Since the draw.
    found: int = 0
    seen: int = 0  # of the rest, and outside the sample
    changed: int = (
        0  # labels outside the sample. A first no on one of the rest only confirms what the audit took it for
    )
    new_images: int = 0
    is_taught: bool = True  # if not, the model's labels are gone

    @cached_property
    def figures(self) -> Figures:
        return figures(self.samples, found_since=self.found)

    @property
    def views_to_find(self) -> int | None:
        return views_to_find(self.samples, found_since=self.found, seen_since=self.seen)

    @property
    def unsettled(self) -> int:
        return self.drawn - self.settled

    @property
    def unchecked_labels(self) -> int:
        return sum(sample.size for sample in self.samples if not sample.answers)

    @property
    def unseen(self) -> int:
        return sum(sample.size - sample.answers for sample in self.samples if sample.group == Group.REST) - self.seen

    @property
    def counts_the_model(self) -> bool:
        return any(sample.group == Group.PROPOSED for sample in self.samples)

    @property
    def is_outdated(self) -> bool:
        labelled = sum(sample.size for sample in self.samples if sample.group.is_by_people)
        is_outrun = self.found > figures(self.samples).matches_left.high
        has_changed = self.changed >= max(OUTDATED_COUNT, OUTDATED_SHARE * labelled)
        return is_outrun or has_changed or self.new_images > 0 or (self.counts_the_model and not self.is_taught)


def reading_of(audit: Audit) -> Reading:
    """It also moves the audit on, and so may change `audit.state`."""
    if not audit.strata:
        return Reading([])

    if audit.stamp != stamp_of(audit.query):
        advance(audit)
        audit.stamp, audit.reading = stamp_of(audit.query), asdict(_read(audit))
        Audit.objects.filter(id=audit.id, state=audit.state).update(stamp=audit.stamp, reading=audit.reading)

    stored = dict(audit.reading or {})
    return Reading([Sample(**{**row, "group": Group(row["group"])}) for row in stored.pop("samples")], **stored)


def _read(audit: Audit) -> Reading:
    answers = answers_of(audit)
    now = dict(audit.query.tallies.filter(revision__gt=audit.revision).values_list("item_id", "match"))
    groups = groups_at_draw(audit, list(now))
    changed = {item: group for item, group in groups.items() if now[item] != PEOPLE_SAID.get(group)}
    outside = changed.keys() - {answer.draw.item_id for answer in answers}

    return Reading(
        samples_of(audit, answers),
        drawn=len(answers),
        settled=sum(answer.is_settled for answer in answers),
        unconfirmed=sum(answer.is_unconfirmed for answer in answers),
        found=sum(bool(now[item]) and not group.is_match for item, group in changed.items()),
        seen=sum(changed[item] == Group.REST for item in outside),
        changed=sum(changed[item] != Group.REST or bool(now[item]) for item in outside),
        new_images=count_unframed(audit),
        is_taught=audit.query.goal == Query.Goal.TEACH,
    )
