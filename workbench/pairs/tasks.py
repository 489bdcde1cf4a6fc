from workbench.catalog.archives import INGEST
from workbench.jobs.kinds import register
from workbench.pairs.ingesting import ingest_step

register(INGEST, ingest_step)
