from workbench.jobs.kinds import register
from workbench.teaching.refreshing import MODEL_LABELS, labelling_step

register(MODEL_LABELS, labelling_step)
