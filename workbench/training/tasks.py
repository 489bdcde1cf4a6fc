from workbench.jobs.kinds import Queue, follow, register
from workbench.search.indexing import keep_index
from workbench.training.evaluating import EVALUATE, evaluating_step
from workbench.training.running import TRAIN, training_step
from workbench.training.suggesting import READ, reading_step

register(TRAIN, training_step, Queue.TRAINING)
register(EVALUATE, evaluating_step, Queue.TRAINING)
register(READ, reading_step, Queue.TRAINING)
follow(TRAIN, keep_index)
