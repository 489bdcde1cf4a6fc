from workbench.jobs.kinds import Queue, register
from workbench.training.evaluating import EVALUATE, evaluating_step
from workbench.training.running import TRAIN, training_step

register(TRAIN, training_step, Queue.TRAINING)
register(EVALUATE, evaluating_step, Queue.TRAINING)
