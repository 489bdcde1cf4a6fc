"""Sets a file's labels beside the project's own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from labeling.consensus import Source, strongest
from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import recount, tallies_of
from workbench.imports.readers.readings import Said

NEW, KNOWN, DISPUTED = "new", "known", "disputed"

# By item id, all that the file says of it.
ByItem = Mapping[int, list[Said]]


def compare_labels(query: Query | None, said: ByItem) -> Counter[str]:
    """What `store_labels` would do."""
    tallies = tallies_of(query, said) if query else defaultdict(Tally)
    return Counter(take_in(tallies[item], rows) for item, rows in said.items())


def store_labels(query: Query, said: ByItem) -> Counter[str]:
    with locked(query):
        tallies = tallies_of(query, said)
        outcomes = {item: take_in(tallies[item], rows) for item, rows in said.items()}
        if changed := [item for item, outcome in outcomes.items() if outcome != KNOWN]:
            recount(query, [tallies[item] for item in changed])
            doubt_double_matches(query, changed)
    return Counter(outcomes.values())


def take_in(tally: Tally, rows: Iterable[Said]) -> str:
    """Notes on the tally what is news to it, without saving it.

    An answer that it had from a file before is no news, even where an expert has since ruled against it.
    """
    news = [row for row in rows if row.match not in tally.imported and row.match != tally.match]
    for match, field in ((True, "imported_yes"), (False, "imported_no")):
        if sources := [row.source for row in news if row.match == match]:
            setattr(tally, field, strongest(sources))
    if not news:
        return KNOWN

    if tally.match is None:
        tally.imported_confidence = 1 if news[0].source == Source.EXPERT else news[0].confidence
    else:
        tally.challenged = tally.match
    is_opposed = tally.match is not None or (tally.no if news[0].match else tally.yes)
    return DISPUTED if is_opposed or len(tally.imported) > 1 else NEW
