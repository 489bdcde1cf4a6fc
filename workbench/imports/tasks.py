from workbench.imports.uploads import IMPORT, import_step
from workbench.jobs.kinds import register

register(IMPORT, import_step)
