from workbench.catalog.archives import INGEST
from workbench.jobs.kinds import Queue, follow, register
from workbench.scales.encoding import scales_step
from workbench.scales.switching import ENCODE_SCALES, catch_up

register(ENCODE_SCALES, scales_step, Queue.ENCODING)
follow(INGEST, catch_up)
