from workbench.celery import app
from workbench.jobs.models import State
from workbench.jobs.running import run_step, take


@app.task(ignore_result=True)
def advance(job_id: int) -> None:
    """One step, and then to the back of the queue, so that long jobs take turns."""
    job = take(job_id)
    if job and run_step(job, then=State.QUEUED):
        advance.delay(job_id)
