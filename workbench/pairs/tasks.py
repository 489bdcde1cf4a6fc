from workbench.catalog.archives import INGEST
from workbench.jobs.kinds import Queue, register
from workbench.pairs.ingesting import ingest_step

register(INGEST, ingest_step, Queue.ENCODING)
