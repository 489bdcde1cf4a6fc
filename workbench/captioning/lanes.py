"""A lane's work: it has its items captioned, and stores each answer as it comes."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from math import inf

from django.db import transaction
from django.db.models import F

from retrieval.captioning.asking import Answer, Captioner, Pictures, Record
from retrieval.captioning.sources import notes_of
from retrieval.errors import InputError
from retrieval.wording import _
from workbench.captioning.briefs import pictures_of
from workbench.captioning.choices import source_of
from workbench.captioning.dealing import Dealer
from workbench.captioning.doubts import Doubts
from workbench.captioning.endpoints import key_of
from workbench.captioning.forecasts import usual_usage
from workbench.captioning.models import Lane, Run
from workbench.captioning.spending import ENDPOINT_GONE, Account
from workbench.captions.of_models import add_record
from workbench.catalog.models import Item
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
lazy from retrieval.captioning.apart import LocalCaptioner
lazy from retrieval.captioning.remote import RemoteCaptioner
lazy from retrieval.captioning.requests import Requests

STAGE, WAITING = _("Captioning"), _("Waiting for another captioner to finish")
REPLACED = _("This run was replaced by a later one, or its captions were discarded. Start another.")
REMOTE_STEP_SECONDS = 300

# A command sets it, to be told of each new record.
listener: ContextVar[Callable[[Item, Record], None] | None] = ContextVar("listener", default=None)
_one_model = threading.Lock()


def local_step(job: Job, progress: Progress) -> bool:
    """It keeps its model to the end. A worker that has one already leaves the lane to the others."""
    if not _one_model.acquire(timeout=1):
        progress.report(WAITING)
        return False
    try:
        return _work(job, progress, inf)
    finally:
        _one_model.release()


def remote_step(job: Job, progress: Progress) -> bool:
    return _work(job, progress, time.monotonic() + REMOTE_STEP_SECONDS)


def _work(job: Job, progress: Progress, deadline: float) -> bool:
    lane = Lane.objects.select_related("run__project", "run__endpoint").get(id=job.subject)
    run, dealer, report = lane.run, Dealer(lane), partial(_report, lane.run, progress)
    if run.is_replaced:
        raise Refusal(REPLACED)
    if not (items := dealer.deal()):
        return True

    report()
    if not run.host:
        notes = notes_of(source_of(run.project, run.source).adapter)  # A tuned captioner keeps its own brief.
        run.instructions, run.side = notes.get("instructions", run.instructions), notes.get("side", run.side)

    doubts = Doubts(run.project)
    with _captioner(run, report) as captioner:
        while items and time.monotonic() < deadline:
            by_id, readable = {item.id: item for item in items}, dict(_readable(run, items))
            for item, answer in captioner.describe(readable) if readable else ():
                _store(run, by_id[item], answer, doubts)
            report()
            items = dealer.deal()
    return not items


@contextmanager
def _captioner(run: Run, waiting: Callable[[], None]) -> Iterator[Captioner]:
    captioner: Captioner
    if not run.host:
        captioner = LocalCaptioner(source_of(run.project, run.source), run.brief)
    elif endpoint := run.endpoint:
        requests = Requests(endpoint.address, endpoint.model, key_of(endpoint), run.brief)
        usual, account = usual_usage(run.project, run.model, run.brief), Account(run.id, endpoint.prices)
        captioner = RemoteCaptioner(requests, run.brief, usual, account, waiting)
    else:
        raise Refusal(ENDPOINT_GONE)

    with closing(captioner):
        yield captioner


def _readable(run: Run, items: list[Item]) -> Iterator[tuple[int, Pictures]]:
    for item in items:
        try:
            yield item.id, pictures_of(item, run.brief)
        except InputError as error:
            _miss(run, item, str(error))


def _store(run: Run, item: Item, answer: Answer, doubts: Doubts) -> None:
    if not answer.record:
        return _miss(run, item, answer.problem)

    with transaction.atomic():
        is_wanted = Run.objects.select_for_update(no_key=True).filter(id=run.id, is_discarded=False).first()
        is_new = is_wanted is not None and add_record(item, run.model, answer.record, doubts.about(item, answer))
        Run.objects.filter(id=run.id).update(done=F("done") + int(is_new))
    if is_new and (tell := listener.get()):
        tell(item, answer.record)
    return None


@transaction.atomic
def _miss(run: Run, item: Item, problem: str) -> None:
    is_new = run.misses.get_or_create(item=item, defaults={"problem": problem})[1]
    Run.objects.filter(id=run.id).update(missed=F("missed") + int(is_new))


def _report(run: Run, progress: Progress) -> None:
    finished = sum(Run.objects.values_list("done", "missed").get(id=run.id))
    progress.report(STAGE, finished, max(finished, run.total))
