from workbench.catalog.archives import INGEST
from workbench.jobs.kinds import Queue, follow, register
from workbench.versions.switching import CATCH_UP, catch_up, catching_up_step

register(CATCH_UP, catching_up_step, Queue.ENCODING)
follow(INGEST, catch_up)
