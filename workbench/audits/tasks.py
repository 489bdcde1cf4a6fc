from workbench.audits.drawing import DRAW_AUDIT, drawing_step
from workbench.audits.forecasts import FORECAST, forecasting_step
from workbench.jobs.kinds import register

register(DRAW_AUDIT, drawing_step)
register(FORECAST, forecasting_step)
