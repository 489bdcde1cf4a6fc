"""Finds the project's query for each of a file's, and makes those that it lacks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import count

from retrieval.wording import _
from workbench.annotation.models import ClassSet, Query
from workbench.annotation.queries import create_query
from workbench.catalog.vector_sets import vector_set_of
from workbench.classes.members import FEWEST_CLASSES, MOST_CLASSES, class_sets_of
from workbench.classes.sets import MAX_NAME, create_class_set, extend_class_set
from workbench.errors import Refusal
from workbench.imports.readers.readings import Topic, plain
from workbench.projects.models import Person, Project
from workbench.search.sought import understand

MOST_NEW_QUERIES = 200


class Topics:
    """`queries` has None for those that are yet to be made."""

    def __init__(self, project: Project, topics: Collection[Topic]) -> None:
        self._project, self.queries = project, dict[Topic, Query | None].fromkeys(topics)
        self._all = list(project.queries.filter(replaced_by=None).select_related("class_set").order_by("id"))

        groups = defaultdict(list)
        for topic in topics:
            groups[topic.class_set].append(topic)
        alone = groups.pop("", [])
        self._sets = {name: self._set_for(name, classes) for name, classes in groups.items()}
        self._classes = groups

        for name, classes in groups.items():
            self._assign(classes, [query for query in self._all if query.class_set in (None, self._sets[name])])
        self._assign(alone, self._all)
        self._check()

    def rivals_of(self, topic: Topic) -> list[Topic]:
        """The other classes of its set, whether the file names them or not."""
        query = self.queries[topic]
        class_set = self._sets.get(topic.class_set) or (query and query.class_set)
        ours = [one for one in self._all if class_set and one.class_set == class_set]
        named = {one: its_topic for its_topic, one in self.queries.items()}
        self.queries |= {
            Topic(one.text, one.class_set.name, one.id): one for one in ours if one.class_set and one not in named
        }

        rivals = [its_topic for its_topic, one in self.queries.items() if one in ours]
        return [one for one in dict.fromkeys([*self._classes.get(topic.class_set, ()), *rivals]) if one != topic]

    def make(self, author: Person) -> dict[Topic, Query]:
        made = {}
        for topic in sorted(self.queries, key=lambda topic: topic.number):
            overlap = next(
                (one.overlap for one in map(self.queries.get, self._classes.get(topic.class_set, ())) if one), None
            )
            made[topic] = self.queries[topic] or create_query(
                project=self._project, author=author, text=topic.text, overlap=overlap
            )

        for name, classes in self._classes.items():
            free = [made[topic].id for topic in classes if made[topic].class_set_id is None]
            if class_set := self._sets[name]:
                extend_class_set(class_set, free)
            elif len(free) >= FEWEST_CLASSES:
                create_class_set(project=self._project, author=author, name=self._free_name(name), queries=free)

        fresh = Query.objects.select_related("project__vector_set").in_bulk([query.id for query in made.values()])
        return {topic: fresh[query.id] for topic, query in made.items()}

    def _set_for(self, name: str, classes: Sequence[Topic]) -> ClassSet | None:
        """One that has most of these classes, or its name and half of them. Many sets have a class "other"."""
        texts = {plain(topic.text) for topic in classes}
        shared = Counter(query.class_set for query in self._all if query.class_set and plain(query.text) in texts)
        fits = {one: 2 * number + (plain(one.name) == plain(name)) for one, number in shared.items()}
        return max((one for one in fits if fits[one] > len(texts)), key=fits.__getitem__, default=None)

    def _assign(self, topics: Sequence[Topic], queries: Sequence[Query]) -> None:
        """An export may hold several queries of one text. They pair off with the project's, the oldest first."""
        by_text = defaultdict(list)
        for query in queries:
            by_text[plain(query.text)].append(query)

        taken = set(self.queries.values())
        for topic in sorted(topics, key=lambda topic: topic.number):
            free = [
                query
                for query in by_text[plain(topic.text)]
                if query not in taken or not (topic.number or topic.class_set)
            ]
            best = max(free, key=lambda query: (query.text == topic.text, query.id == topic.number), default=None)
            self.queries[topic] = best
            taken.add(best)

    def _check(self) -> None:
        """Before anything is made, so that a refusal leaves nothing behind."""
        new = [topic for topic, query in self.queries.items() if query is None]
        if len(new) > MOST_NEW_QUERIES:
            raise Refusal(
                _(
                    "This would make %(count)s queries, such as “%(text)s”. The limit is %(most)s.",
                    count=len(new),
                    text=new[-1].text[:80],
                    most=MOST_NEW_QUERIES,
                )
            )
        for topic in new:
            if not understand(vector_set_of(self._project), text=topic.text).look:
                raise Refusal(_("“%(text)s” does not say what is to be seen.", text=topic.text[:80]))

        for name, classes in self._classes.items():
            if (size := 1 + len(self.rivals_of(classes[0]))) > MOST_CLASSES:
                raise Refusal(
                    _(
                        "“%(name)s” has %(count)s classes, and a class set holds %(most)s.",
                        name=name[:80],
                        count=size,
                        most=MOST_CLASSES,
                    )
                )

    def _free_name(self, wish: str) -> str:
        names = (wish[:MAX_NAME] if number == 1 else f"{wish[: MAX_NAME - 8]} ({number})" for number in count(1))
        return next(name for name in names if not class_sets_of(self._project).filter(name__iexact=name).exists())
