from workbench.exports.exporting import EXPORT, export_step
from workbench.jobs.kinds import register

register(EXPORT, export_step)
