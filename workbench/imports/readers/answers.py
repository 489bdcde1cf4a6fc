"""Works out what a file's own words mean: yes or no to one query, one class of several, or any number of tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from labeling.consensus import Source
from labeling.formats.columns import NO_CLASS
from retrieval.errors import InputError
from retrieval.wording import _
from workbench.imports.readers.readings import Options, Reading, Said, Topic, plain

YES = {
    *("yes", "y", "true", "t", "1", "1.0", "match", "positive", "pos", "present", "accept", "accepted", "relevant"),
    *("✓", "✔", "√", "是", "有", "对", "匹配", "正例", "正样本"),
}
NO = {
    *("no", "n", "false", "f", "0", "0.0", "-1", "mismatch", "negative", "neg", "absent", "reject", "rejected"),
    *("irrelevant", "no match", "not a match", "not relevant"),
    *("✗", "✘", "×", "否", "不是", "无", "没有", "错", "不匹配", "负例", "负样本"),
}
UNSURE = {
    *("unsure", "uncertain", "unclear", "unknown", "maybe", "skip", "skipped", "unusable", "withdrawn"),
    *("?", "n/a", "na", "nan", "null", "not sure", "can't tell", "cannot tell", "don't know", "不确定", "跳过", "未知"),
}
NONE = {NO_CLASS, "none", "none of them", "none of these", "都不是"}
DENIAL = re.compile(r"(?:no[nt]?|without)[ -](?:an? )?|没有|不是|[无非未]")
# A heading that says nothing of what is sought.
ANY_ANSWER = (
    r"(?:class|image)?(?:labels?|class(?:es)?|category|choices?|answer|verdict|vote|match|result|response|tags?)"
    r"(?:name)?|(?:ground)?truth"
    r"|标签|类别|分类|类型|答案|结果|判断|标注"
)
WORDS_SHOWN = 6


class Question(NamedTuple):
    heading: str  # of its column or control
    query: str = ""  # where the rows say what was asked


class Answer(NamedTuple):
    subject: int
    words: Sequence[str]
    source: str = Source.ANNOTATOR
    confidence: float | None = None
    voter: str = ""


class Answers:
    def __init__(self) -> None:
        self._by_question: dict[Question, list[Answer]] = defaultdict(list)

    def add(self, question: Question, answer: Answer) -> None:
        self._by_question[question].append(answer)

    def settle(self, reading: Reading, options: Options) -> None:
        open_questions = [question.heading for question in self._by_question if not question.query]
        if options.query and len(open_questions) > 1:
            raise InputError(
                _(
                    "The file answers several questions: %(names)s. Choose one with “column”.",
                    names=shown(open_questions),
                )
            )

        said = {word for answers in self._by_question.values() for answer in answers for word in answer.words}
        if options.yes and said and not set(map(plain, options.yes)) & set(map(plain, said)):
            raise InputError(
                _(
                    "No answer is “%(word)s”. The answers are: %(words)s.",
                    word=options.yes[0],
                    words=shown(sorted(said)),
                )
            )

        for question, given in self._by_question.items():
            # A voter's later row corrects their earlier one.
            answers = list({(one.subject, one.voter or place): one for place, one in enumerate(given)}.values())
            spellings = {plain(word): word for answer in reversed(answers) for word in answer.words}
            words = {word: spellings[word] for word in sorted(spellings) if word not in UNSURE}
            if not words:
                reading.passed_over[_("Answers that are neither yes nor no")] += len(answers)
            elif yes_or_no := _as_yes_or_no(question, words, options):
                _add_yes_or_no(reading, answers, *yes_or_no)
            else:
                _add_classes(reading, answers, question.heading, words)


def shown(words: Collection[str]) -> str:
    return ", ".join(word[:40] for word in list(words)[:WORDS_SHOWN]) + ", …" * (len(words) > WORDS_SHOWN)


def _as_yes_or_no(question: Question, words: Mapping[str, str], options: Options) -> tuple[Topic, set[str]] | None:
    """The query, and the words for a match. `words` has each one's first spelling."""
    query, chosen = question.query or options.query, set(map(plain, options.yes))
    if chosen:
        is_telling = not chosen & YES
        return Topic(query or (options.yes[0] if is_telling else _query_named_by(question))), chosen

    if words.keys() <= YES | NO:
        return Topic(query or _query_named_by(question)), YES
    if len(words) == 2 and (thing := _affirmed(words)):
        return Topic(query or words[thing]), {thing}
    if query and plain(query) in words and not words.keys() & YES:
        return Topic(query), {plain(query)}

    if any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", word) for word in words):
        raise InputError(
            _("“%(name)s” has measures such as %(words)s, and no labels.", name=question.heading, words=shown(words))
        )

    are_numbers = all(word.lstrip("-").isdecimal() for word in words)
    if query or (words.keys() & YES and words.keys() & NO and not are_numbers):
        raise InputError(
            _(
                "These answers are not all yes or no: %(words)s. Say which mean a match, with “yes”.",
                words=shown(words.values()),
            )
        )
    return None


def _affirmed(words: Collection[str]) -> str:
    """Of "flooded" and "not flooded", the first."""
    short, long = sorted(words, key=len)
    denial = DENIAL.match(long)
    return short if denial and long[denial.end() :].removesuffix("s") == short.removesuffix("s") else ""


def _query_named_by(question: Question) -> str:
    if not question.heading or re.fullmatch(ANY_ANSWER, re.sub(r"[\W_\d]", "", question.heading.casefold())):
        raise InputError(_("The file does not say what was sought. Give the text of its query, with “query”."))
    return question.heading


def _add_yes_or_no(reading: Reading, answers: Sequence[Answer], topic: Topic, yes: Collection[str]) -> None:
    for answer in answers:
        words = set(map(plain, answer.words)) - UNSURE
        _add(reading, topic, answer, any(word in yes for word in words) if words else None)


def _add_classes(reading: Reading, answers: Sequence[Answer], heading: str, words: Mapping[str, str]) -> None:
    """Where no answer names two, they exclude each other."""
    classes = [word for word in words if word not in NONE]
    are_tags = any(len(set(map(plain, answer.words)) - UNSURE) > 1 for answer in answers)
    class_set = "" if are_tags or len(classes) < 2 else heading
    topics = {word: Topic(words[word], class_set) for word in classes}

    for answer in answers:
        chosen = set(map(plain, answer.words)) - UNSURE
        if not chosen:
            reading.passed_over[_("Answers that are neither yes nor no")] += 1
            continue

        # In a class set, the noes that a yes brings are added once the set is known.
        for word in (chosen & topics.keys() if class_set else None) or topics:
            _add(reading, topics[word], answer, word in chosen)


def _add(reading: Reading, topic: Topic, answer: Answer, match: bool | None) -> None:
    if match is None and not answer.voter:
        reading.passed_over[_("Answers that are neither yes nor no")] += 1
    else:
        reading.say(topic, Said(answer.subject, match, answer.source, answer.confidence, answer.voter))
