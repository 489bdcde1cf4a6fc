from workbench.catalog.archives import INGEST
from workbench.catalog.ingesting import ingest_step
from workbench.jobs.kinds import register

register(INGEST, ingest_step)
