from workbench.jobs.kinds import Queue, follow, register
from workbench.reencoding.encoding import reencoding_step
from workbench.reencoding.starting import REENCODE
from workbench.scales.switching import catch_up
from workbench.search.indexing import keep_index

register(REENCODE, reencoding_step, Queue.ENCODING)
follow(REENCODE, catch_up)
follow(REENCODE, keep_index)
