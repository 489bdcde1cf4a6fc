"""Stores a file's votes, to be weighed like any others.

Each voter gets a stand-in, so that a file can neither vote in a member's name nor change what a member said.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from django.contrib.auth.hashers import make_password

from labeling.sampling import Reason
from retrieval.wording import _
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, SetAside, Tally, Task, Verdict, Vote, Voter
from workbench.annotation.tallies import recount, tallies_of
from workbench.errors import Refusal
from workbench.imports.labels import DISPUTED, KNOWN, NEW, ByItem, take_in
from workbench.imports.readers.readings import Said
from workbench.projects.models import Person, Project

VERDICTS = {True: Verdict.YES, False: Verdict.NO, None: Verdict.UNSURE}
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)  # nobody must wait for a stand-in to break a tie
MOST_VOTERS = 10_000


class Behind(NamedTuple):
    """The ids of those whom a voter's name may mean."""

    stand_in: int | None
    namesake: int | None  # by name or pseudonym. Where they have voted here, the file has a copy of that vote


People = Mapping[str, Behind]


def stand_ins(project: Project, voters: Collection[str], *, make: bool) -> People:
    """Nobody can be given a name with brackets, and so nobody can sign in as one."""
    if len(voters) > MOST_VOTERS:
        raise Refusal(_("The file has over %(most)s voters.", most=MOST_VOTERS))

    known = {name.casefold(): one for name, one in Person.objects.values_list("name", "id")}
    known |= {project.pseudonym_of(one): one for one in known.values()}
    names = {voter: f"{voter[:68]} (imported)" for voter in voters}
    for name in names.values() if make else ():
        if name.casefold() not in known:
            defaults = {"name": name, "password": make_password(None)}
            known[name.casefold()] = Person.objects.get_or_create(name__iexact=name, defaults=defaults)[0].id
    return {voter: Behind(known.get(name.casefold()), known.get(voter.casefold())) for voter, name in names.items()}


def compare_votes(query: Query | None, said: ByItem, people: People) -> Counter[str]:
    """What `store_votes` would do."""
    if query is None:
        return Counter({NEW: sum(len({row.voter for row in rows}) for rows in said.values())})
    return _take_in(query, tallies_of(query, said), said, people)[0]


def store_votes(query: Query, said: ByItem, people: People) -> Counter[str]:
    with locked(query):
        tallies = tallies_of(query, said)
        outcomes, tasks = _take_in(query, tallies, said, people)
        if not tasks:
            return outcomes

        unique, fields = ["query", "item", "person"], ["verdict", "seq"]
        Task.objects.bulk_create(tasks, update_conflicts=True, unique_fields=unique, update_fields=fields)
        Vote.objects.bulk_create(Vote(task=task, verdict=task.verdict, seq=task.seq) for task in tasks)
        voters = (Voter(query=query, person_id=one, last_seen=LONG_AGO) for one in {task.person_id for task in tasks})
        Voter.objects.bulk_create(voters, ignore_conflicts=True)

        changed = list(dict.fromkeys(task.item_id for task in tasks))
        recount(query, [tallies[item] for item in changed])
        doubt_double_matches(query, changed)
    return outcomes


def _take_in(
    query: Query, tallies: Mapping[int, Tally], said: ByItem, people: People
) -> tuple[Counter[str], list[Task]]:
    """The tasks of the votes that are news. Of one person's rows on an item, the last stands."""
    rows = query.tasks.filter(item_id__in=said).values_list("item_id", "person_id", "verdict", "seq")
    stored = {(item, person): (verdict, seq) for item, person, verdict, seq in rows}
    set_aside = set(SetAside.objects.filter(project_id=query.project_id).values_list("person_id", flat=True))

    outcomes, tasks = Counter[str](), list[Task]()
    for item, its_rows in said.items():
        standing, before = list({people[row.voter].stand_in or row.voter: row for row in its_rows}.values()), len(tasks)
        for row in standing:
            (person, namesake), verdict = people[row.voter], VERDICTS[row.match]
            was, seq = stored.get((item, person or 0), ("", -1))
            is_known = was == verdict or stored.get((item, namesake or 0), ("", -1))[0] != ""
            outcomes[KNOWN if is_known else NEW] += 1
            if not is_known:
                how = {"reason": Reason.IMPORTED, "lease_ends": LONG_AGO, "set_aside": person in set_aside}
                tasks.append(
                    Task(query=query, item_id=item, person_id=person or 0, verdict=verdict, seq=seq + 1, **how)
                )
        outcomes[DISPUTED] += len(tasks) > before and _contradicts(tallies[item], standing)
    return outcomes, tasks


def _contradicts(tally: Tally, votes: Collection[Said]) -> bool:
    """Weighed with ours, they might be outvoted unseen. So a majority against our label counts as a label."""
    against = [vote for vote in votes if tally.match is not None and vote.match is (not tally.match)]
    is_outvoted = len(against) > sum(vote.match is tally.match for vote in votes)
    return is_outvoted and take_in(tally, against) == DISPUTED
