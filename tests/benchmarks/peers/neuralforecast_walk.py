"""neuralforecast on curvezoo's origins and refits: python neuralforecast_walk.py CURVE.csv MLP|NHITS

Prints the mean RMSE over tenors. The models keep their default sizes, and train for 200 steps a refit.
"""

import logging
import sys
import warnings

import pandas as pd
from neuralforecast import NeuralForecast, models

HORIZON, ORIGINS, REFIT = 4, 531, 104

warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
wide = pd.read_csv(sys.argv[1], parse_dates=["date"])
long = wide.rename(columns={"date": "ds"}).melt("ds", var_name="unique_id", value_name="y")
quiet = {
    "enable_progress_bar": False,
    "enable_model_summary": False,
    "logger": False,
    "enable_checkpointing": False,
}
blocks = []
# One call a refit, which predicts all its windows at once. With `refit=104` each window starts a Trainer.
for left in range(ORIGINS, 0, -REFIT):
    windows = min(left, REFIT)
    model = getattr(models, sys.argv[2])(h=HORIZON, input_size=8, max_steps=200, **quiet)
    known = long[long.ds <= wide.date.iloc[windows - left - 1]]
    blocks.append(NeuralForecast([model], freq="W-FRI").cross_validation(known, n_windows=windows))
found = pd.concat(blocks)
found = found[found.ds - found.cutoff == pd.Timedelta(weeks=HORIZON)]
assert found.cutoff.nunique() == ORIGINS
print(((found[sys.argv[2]] - found.y) ** 2).groupby(found.unique_id).mean().pow(0.5).mean())
