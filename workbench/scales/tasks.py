from workbench.jobs.kinds import register
from workbench.scales.encoding import scales_step
from workbench.scales.switching import ENCODE_SCALES

register(ENCODE_SCALES, scales_step)
