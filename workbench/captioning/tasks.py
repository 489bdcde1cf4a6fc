from workbench.captioning.lanes import local_step, remote_step
from workbench.captioning.runs import ELSEWHERE, HERE
from workbench.jobs.kinds import Queue, register

register(HERE, local_step, Queue.TRAINING)
register(ELSEWHERE, remote_step)
