from workbench.assigning.rechecking import RECHECK, recheck_step
from workbench.jobs.kinds import register

register(RECHECK, recheck_step)
