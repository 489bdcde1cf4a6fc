"""A captioner behind an endpoint. It keeps to a cap, waits where it is told to, and asks again after a bad answer."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress

import openai

from retrieval.captioning.asking import Answer, Brief, Pictures, doubt_of
from retrieval.captioning.costs import Purse, Usage, most_for
from retrieval.captioning.records import read_record
from retrieval.captioning.requests import Reply, Requests
from retrieval.errors import InputError
from retrieval.wording import _

AT_ONCE, TRIES, TEMPERATURE_AGAIN = 8, 3, 0.7
FIRST_PAUSE, LONGEST_PAUSE, MOST_PAUSES = 1.0, 120, 8
MOST_MISSES_IN_A_ROW = 10
PASSING = (408, 409, 429)
ABOUT_THE_ITEM = (400, 413, 422)
NOTHING = Usage(0, 0, 0)

CAP_REACHED = _("The run has reached its spending cap. Start another to go on: what is done is not sent again.")
KEY_REFUSED = _("The endpoint does not take the key. The site’s owner can set it again.")
CUT_SHORT = _("The answer was cut short. The model may be one whose thinking cannot be switched off.")


class RemoteCaptioner:
    def __init__(
        self, requests: Requests, brief: Brief, usual: Usage, purse: Purse, waiting: Callable[[], None]
    ) -> None:
        """`waiting` is called about once a second. If it raises, nothing more is sent."""
        self._requests, self._brief, self._purse, self._waiting = requests, brief, purse, waiting
        self._most = most_for(brief, usual)
        # The first request goes alone: it fills the cache, and shows what the endpoint takes and how it counts.
        self._at_once, self._pauses, self._misses, self._not_before = 1, 0, 0, 0.0

    def describe(self, items: Mapping[int, Pictures]) -> Iterator[tuple[int, Answer]]:
        """Whatever ends it, the answers that are on their way are paid for, and are yielded first."""
        left, failures, faults = deque(items), Counter[int](), list[BaseException]()
        flying: dict[Future[Reply], tuple[int, Usage]] = {}
        with ThreadPoolExecutor(AT_ONCE) as threads:
            while flying or (left and not faults):
                try:
                    while left and not faults and self._may_send(len(flying)):
                        item = left.popleft()
                        temperature = TEMPERATURE_AGAIN if failures[item] else 0
                        sent = threads.submit(self._requests.send, items[item], temperature=temperature)
                        flying[sent] = item, self._most

                    for future in self._landed(flying):
                        item, most = flying.pop(future)
                        answer = self._answer_in(future, most)
                        failures[item] += bool(answer and answer.problem)
                        if answer is None or (answer.problem and failures[item] < TRIES):
                            left.append(item)
                        else:
                            yield item, answer
                            self._note(answer)
                    self._waiting()
                except (Exception, KeyboardInterrupt) as fault:
                    faults.append(fault)
        if faults:
            raise faults[0]

    def close(self) -> None:
        self._requests.close()

    def _may_send(self, flying: int) -> bool:
        if flying >= self._at_once or time.monotonic() < self._not_before:
            return False
        if not (has_room := self._purse.reserve(self._most)) and not flying:
            raise InputError(CAP_REACHED)
        return has_room

    def _landed(self, flying: Mapping[Future[Reply], object]) -> set[Future[Reply]]:
        if not flying:
            time.sleep(min(1, max(0, self._not_before - time.monotonic())))
        return wait(flying, 1, FIRST_COMPLETED).done

    def _answer_in(self, future: Future[Reply], most: Usage) -> Answer | None:
        """None where the endpoint was busy or away, which is no fault of the item's."""
        try:
            reply = future.result()
        except openai.APIError as error:
            return self._after(error, most)

        self._pauses, self._at_once = 0, min(AT_ONCE, self._at_once + 1)
        if reply.usage:
            self._purse.settle(most, reply.usage)
            self._most = Usage(max(self._most.read, reply.usage.read), 0, max(self._most.written, reply.usage.written))

        of_pairs = self._brief.of_pairs
        try:
            return Answer(read_record(reply.text, of_pairs=of_pairs), doubt_of(reply.tokens, of_pairs=of_pairs))
        except InputError as error:
            return Answer(None, problem=CUT_SHORT if reply.is_cut else str(error))

    def _after(self, error: openai.APIError, most: Usage) -> Answer | None:
        status, cause = getattr(error, "status_code", None), self._requests.cause_of(error)
        was_never_sent = type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")
        if was_never_sent or status == 503 or (status and status < 500 and status != 408):
            self._purse.settle(most, NOTHING)

        said = _("The endpoint answered %(status)s: %(cause)s", status=status, cause=cause)
        if status in ABOUT_THE_ITEM:
            return Answer(None, problem=said)
        if status in (401, 403):
            raise InputError(KEY_REFUSED) from None
        if status and status < 500 and status not in PASSING:
            raise InputError(said) from None

        said = said if status else _("The endpoint does not answer: %(cause)s", cause=cause)
        self._pause(error, said)
        return None if was_never_sent or status in (429, 503) else Answer(None, problem=said)

    def _pause(self, error: openai.APIError, cause: str) -> None:
        """Requests that fail together count once."""
        if time.monotonic() < self._not_before:
            return
        if self._pauses >= MOST_PAUSES:
            raise InputError(cause) from None

        seconds = FIRST_PAUSE * 2**self._pauses
        with suppress(AttributeError, KeyError, ValueError):
            seconds = max(seconds, float(error.response.headers["retry-after"]))
        self._not_before = time.monotonic() + min(seconds, LONGEST_PAUSE)
        self._pauses, self._at_once = self._pauses + 1, 1

    def _note(self, answer: Answer) -> None:
        self._misses = self._misses + 1 if answer.problem else 0
        if self._misses >= MOST_MISSES_IN_A_ROW:
            raise InputError(_("The model gives no valid records. %(cause)s", cause=answer.problem))
