"""A market from its settings."""

from collections.abc import Collection
from datetime import date
from pathlib import Path

import pandas as pd

from curvezoo.runtime.data.config import MarketConfig
from curvezoo.runtime.data.demo import simulate
from curvezoo.runtime.data.macro import Record, as_known
from curvezoo.runtime.data.market import Market
from curvezoo.runtime.data.panel import Observed, between, complete_through, spacing, to_panel
from curvezoo.runtime.data.rates import bootstrap
from curvezoo.runtime.data.sources import fred
from curvezoo.runtime.data.table import read_table
from curvezoo.runtime.data.tenors import tenor_years


def load_market(
    config: MarketConfig,
    *,
    data_dir: Path,
    refresh: bool = False,
    end: date | None = None,
    test_start: date | None = None,
    series: Collection[str] | None = None,
) -> Market:
    specs = {name: spec for name, spec in config.series.items() if series is None or name in series}
    records = {}
    if config.source == "demo":
        observed, records = simulate(config, end)
    elif config.curve is not None:
        table = read_table(config.curve)
        observed = Observed(between(table, config.since, end), complete_through(table.index))
    else:
        keys = {"3M": "3MO", "6M": "6MO", **{f"{n}Y": str(n) for n in (1, 2, 3, 5, 7, 10)}}
        par = pd.DataFrame({tenor: fred(f"DGS{key}", data_dir) for tenor, key in keys.items()}).dropna()
        zero = pd.DataFrame(bootstrap(par.to_numpy(), tenor_years(keys), 2), par.index, par.columns)
        cash = fred("DGS1MO", data_dir).to_frame()
        cash[:] = bootstrap(cash.to_numpy(), tenor_years(["1M"]), 2)
        zero = between(zero.drop(columns="7Y"), config.since, end)
        observed = Observed(zero, par.index[-1], [], between(cash, None, end)["DGS1MO"])
        for name, spec in specs.items():
            values = fred(str(spec.key)[5:], data_dir)
            records[name] = Record.undated(values - (fred(spec.minus[5:], data_dir) if spec.minus else 0))
    curve, per_year, notes = to_panel(observed, config, end)
    known = {name: as_known(records[name], curve.index, name, spec) for name, spec in specs.items()}
    return Market(
        name=config.name,
        title=config.title or config.name,
        curve=curve,
        macro=pd.DataFrame({name: values for name, (values, _) in known.items()}, curve.index),
        categories={name: spec.category for name, spec in specs.items()},
        per_year=per_year,
        daily=observed.rates if spacing(observed.rates.index) < 5 else None,
        cash=observed.cash,
        simulated=config.source == "demo",
        notes=(*observed.notes, *notes, *(note for _, note in known.values())),
        settings=config.settings,
        default_setting=config.default_setting,
    )
