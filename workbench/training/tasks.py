from workbench.jobs.kinds import register
from workbench.training.evaluating import EVALUATE, evaluating_step
from workbench.training.running import TRAIN, training_step

register(TRAIN, training_step)
register(EVALUATE, evaluating_step)
