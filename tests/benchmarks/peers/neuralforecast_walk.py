"""neuralforecast on curvezoo's origins and refits: python neuralforecast_walk.py CURVE.csv MLP|NHITS

Prints the mean RMSE over tenors. The models keep their default sizes, and train for 200 steps a refit.
"""

import logging
import sys

import pandas as pd
from neuralforecast import NeuralForecast, models

HORIZON, ORIGINS, REFIT = 4, 531, 104

logging.disable(logging.WARNING)
wide = pd.read_csv(sys.argv[1], parse_dates=["date"])
long = wide.rename(columns={"date": "ds"}).melt("ds", var_name="unique_id", value_name="y")
quiet = {
    "enable_progress_bar": False,
    "enable_model_summary": False,
    "logger": False,
    "enable_checkpointing": False,
}
model = getattr(models, sys.argv[2])(h=HORIZON, input_size=8, max_steps=200, **quiet)
found = NeuralForecast([model], freq="W-FRI").cross_validation(long, n_windows=ORIGINS, refit=REFIT)
found = found[found.ds - found.cutoff == pd.Timedelta(weeks=HORIZON)]
print(((found[sys.argv[2]] - found.y) ** 2).groupby(found.unique_id).mean().pow(0.5).mean())
