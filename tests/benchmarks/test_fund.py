"""What a fund's files add to a warm `forecast`. Its risk is read from 20,000 paths."""

import time

import pandas as pd
import pytest

from tests.benchmarks.test_commands import peak, process
from tests.helpers import CURVEZOO
from tests.runtime.portfolio.fund.helpers import ladder
from tests.runtime.portfolio.fund.test_futures import EXAMPLE

LIMITS = {500: 1.0, 5000: 10.0}
"""In seconds, by the number of bonds in the fund, and as many in its index."""


@pytest.mark.parametrize("traded", ["bonds", "futures"])
@pytest.mark.parametrize("bonds", LIMITS)
def test_a_fund_adds_little_to_a_forecast(benchmark, data_dir, tmp_path, bonds, traded):
    ladder(bonds, cash=2e7, face=1e9).to_csv(tmp_path / "fund.csv", index=False)
    ladder(bonds, seed=1, face=1e12).to_csv(tmp_path / "index.csv", index=False)
    line = [
        CURVEZOO,
        "forecast",
        "market=us",
        "end=2025-02-21",
        "forecast.follow=model",
        f"data_dir={data_dir}",
    ]
    line += ["forecast.paths=10000", "forecast.journal=null", f"cache_dir={tmp_path}", f"out={tmp_path}/out"]
    files = [f"forecast.holdings={tmp_path}/fund.csv", f"forecast.index={tmp_path}/index.csv"]
    files += [f"forecast.instruments={EXAMPLE}"] * (traded == "futures")

    def seconds(*arguments):
        start = time.perf_counter()
        process(*arguments)
        return time.perf_counter() - start

    without = min(seconds(*line) for _ in range(4))
    memory = peak(*line, *files)
    benchmark.pedantic(process, [*line, *files], rounds=3)
    added, orders = benchmark.stats["min"] - without, len(pd.read_csv(tmp_path / "out" / "orders.csv"))
    print(f"\n{bonds} bonds, trading {traded}: {added:.2f} s on top of {without:.2f} s, {memory:.0f} MB")
    assert orders
    assert added < LIMITS[bonds]
