"""A small market as a user would bring it, and settings that train quickly."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from curvezoo.compiler.panel import Panel
from curvezoo.zoo.curves import Curves, nelson_siegel

YEARS = {"3M": 0.25, "1Y": 1, "2Y": 2, "5Y": 5, "10Y": 10}
PERIODS = {"validation": "2003-01-01", "test": "2004-01-01"}
CURVEZOO = str(Path(sys.executable).with_name("curvezoo"))


def curve_frame(seed=0, days=1500):
    """Business days from 2000, into 2005."""
    rng = np.random.default_rng(seed)
    factors = np.zeros((days, 3))
    for day, shock in enumerate(rng.normal(0, [0.04, 0.05, 0.08], (days - 1, 3)), 1):
        factors[day] = 0.997 * factors[day - 1] + shock
    loadings = nelson_siegel(np.array(list(YEARS.values())), 0.7)
    rates = (factors + np.array([6, -1.5, 0])) @ loadings.T + rng.normal(0, 0.02, (days, len(YEARS)))
    return pd.DataFrame(rates, pd.bdate_range("2000-01-03", periods=days, name="date"), list(YEARS))


def macro_frame(seed=0):
    months = pd.date_range("1998-01-01", "2005-12-01", freq="MS", name="date")
    growth = np.random.default_rng(seed).normal(0.002, 0.004, (len(months), 4))
    return pd.DataFrame(100 * np.exp(growth.cumsum(axis=0)), months, ["jobs", "output", "cpi", "ppi"])


def market(curve=None, macro=None, **settings):
    """Keywords for a command."""
    categories = {"jobs": "activity", "output": "activity", "cpi": "inflation", "ppi": "inflation"}
    own = {
        "curve": curve_frame() if curve is None else curve,
        "macro": macro_frame() if macro is None else macro,
        "series": {name: {"category": c, "transform": "growth"} for name, c in categories.items()},
    }
    return {
        "market": own,
        "periods": PERIODS,
        "schedule.refit_every": 40,
        "members": 2,
        "workers": 1,
    } | settings


def quick(*roles):
    return {f"model.{role}.epochs": 3 for role in roles or ["forecaster"]}


def panel(rows=160):
    weekly = curve_frame().iloc[4::5].iloc[:rows]
    curves = Curves(weekly.to_numpy().copy(), np.array(list(YEARS.values()), float))
    return Panel(weekly.index.to_numpy().astype("datetime64[D]"), curves)


def write_models(folder, **specs):
    (folder / "model").mkdir(parents=True, exist_ok=True)
    for name, spec in specs.items():
        (folder / "model" / f"{name}.yaml").write_text(
            spec if isinstance(spec, str) else yaml.safe_dump(spec)
        )
    return folder


def command(*arguments, cwd=None, env=None):
    return subprocess.run([CURVEZOO, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=env)
