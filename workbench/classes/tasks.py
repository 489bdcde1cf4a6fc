from workbench.classes.merging import MERGE, merge_step
from workbench.jobs.kinds import register

register(MERGE, merge_step)
