from workbench.jobs.kinds import Queue, register
from workbench.versions.switching import CATCH_UP, catching_up_step

register(CATCH_UP, catching_up_step, Queue.ENCODING)
