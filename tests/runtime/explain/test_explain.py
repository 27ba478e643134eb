import numpy as np
import pandas as pd
import pytest

import curvezoo
from curvezoo.runtime.cli.main import main
from curvezoo.runtime.markets.tenors import tenor_years
from curvezoo.zoo.curves import nelson_siegel
from tests.runtime.forecast.helpers import AR, FORWARD, LINEAR, MODELS, REFIT, demo, every_model


def summed(table):
    groups = table.groupby(["origin", "tenor"], sort=False)
    return groups["shap"].sum() + groups["base"].first()


@every_model
def test_the_values_add_up_to_the_forecast(model, short):
    found = curvezoo.explain(model=model, explain={"every": 40, "background": 20}, **short)
    backtest = curvezoo.run(model=model, **short).forecasts
    backtest = backtest[backtest["model"] == backtest["model"].iloc[0]].set_index(["origin", "tenor"])
    past = summed(found.history)
    assert len(past) == 7 * 7
    np.testing.assert_allclose(past, backtest.loc[past.index, "forecast"], atol=1e-5)
    np.testing.assert_allclose(
        summed(found.newest), curvezoo.forecast(model=model, **short).forecasts["forecast"], atol=1e-5
    )


@pytest.mark.parametrize("macro", ["C", "B"], ids=["5 inputs", "9 inputs"])
def test_a_ridge_has_the_closed_form(macro, short):
    linear_model = pytest.importorskip("sklearn.linear_model")
    model = LINEAR | {"reducer": {"kind": "rates", "months": [3, 60, 120]}, "shrink": 0.25}
    found = curvezoo.explain(
        model=model, macro=macro, end=REFIT, explain={"every": 999, "background": 999}, **short
    )
    assert found.manifest["exact"]
    curve = demo().curve[:REFIT]
    x = curve[["3M", "5Y", "10Y"]].join(demo().macro[found.newest["input"].unique()[3:]]).to_numpy()
    spread = x[:-4].std(axis=0)
    ridge = linear_model.Ridge(0.1 * (len(x) - 4)).fit(x[:-4] / spread, curve.diff(4)[4:])
    expected = 0.75 * ridge.coef_ / spread * (x[-1] - x.mean(axis=0))
    np.testing.assert_allclose(found.newest["shap"], expected.ravel(), atol=1e-10)


def test_a_mean_gives_each_model_half_of_its_own(short):
    settings = short | {"explain.every": 999}
    both = curvezoo.explain(
        model={"combiner": {"kind": "mean"}, "models": {"a": AR, "b": FORWARD}}, **settings
    )
    own = both.newest[both.newest["input"].str.startswith("a: ")]
    np.testing.assert_allclose(
        own["shap"], curvezoo.explain(model=AR, **settings).newest["shap"] / 2, atol=1e-8
    )


@pytest.mark.parametrize(
    "reducer", [{"kind": "dns"}, {"kind": "rates", "months": [3, 6, 12, 24, 36, 60, 120]}]
)
def test_a_model_of_levels_is_explained_by_what_drives_its_change(reducer, short):
    model = {"reducer": reducer, "forecaster": {"kind": "ols"}}
    found = curvezoo.explain(model=model, explain={"every": 999, "background": 999}, end=REFIT, **short)
    rows, curve = found.newest.query("tenor == '10Y'"), demo().curve[:REFIT]
    # The effect is the regression's slope, less what the input adds to today's 10Y, times its deviation.
    loadings = nelson_siegel(tenor_years(curve), 12 * 0.0606) if reducer["kind"] == "dns" else np.eye(7)
    x = curve.to_numpy() @ np.linalg.pinv(loadings).T
    slopes = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))])[:-4], curve["10Y"][4:])[0][:-1]
    np.testing.assert_allclose(rows["move"], (slopes - loadings[-1]) * (x[-1] - x.mean(axis=0)), atol=1e-6)
    assert rows["misfit"].iloc[0] == pytest.approx(x[-1] @ loadings[-1] - curve["10Y"].iloc[-1], abs=1e-6)
    assert found.shown["move_bp"].sum() == pytest.approx(100 * (rows["forecast"] - rows["current"]).iloc[0])


def test_the_reasons_add_up_to_the_plan_that_forecast_gives(cached):
    plan = curvezoo.explain(explain={"every": 999}, **cached).plan.set_index("date")
    np.testing.assert_allclose(plan.drop(columns="duration").sum(axis=1), plan["duration"] - 5, atol=1e-9)
    steps = curvezoo.forecast(forecast={"follow": "model"}, **cached).plan.table().set_index("date")
    assert len(steps) > 1
    np.testing.assert_allclose(plan.loc[steps.index, "duration"], steps["duration"])


def test_later_data_changes_no_explanation(short):
    settings = short | {"model": MODELS["network"], "explain.every": 20}
    early, late = curvezoo.explain(end="2022-09-02", **settings).history, curvezoo.explain(**settings).history
    pd.testing.assert_frame_equal(early, late[: len(early)])


def test_the_command_writes_its_files(tmp_path, capsys, cached):
    arguments = ["explain", f"out={tmp_path}", f"cache_dir={cached['cache_dir']}", "explain.every=10"]
    assert main([*arguments, "explain.tenor=2y"]) == 0
    assert "Effects on 2Y" in capsys.readouterr().out
    table = pd.read_parquet(tmp_path / "shap.parquet")
    past = table[(table["origin"] < table["origin"].max()) & (table["tenor"] == "2Y")]
    importance = pd.read_csv(tmp_path / "importance.csv", index_col="input")["2Y"]
    np.testing.assert_allclose(
        importance, 100 * past["move"].abs().groupby(past["input"]).mean()[importance.index]
    )
    assert "Simulated market" in (tmp_path / "report.html").read_text("utf-8")
    assert main([*arguments, "explain.tenor=7Y"]) == 1
    assert "no such tenor" in capsys.readouterr().err


@pytest.mark.parametrize("limit", [1, 500, 3000])
def test_too_long_a_table_is_refused_with_the_least_thinning_that_fits(limit, short, monkeypatch):
    monkeypatch.setattr("curvezoo.runtime.commands.explain.MOST_ROWS", limit)
    settings = short | {"model": {"combiner": {"kind": "mean"}, "models": {"a": AR, "b": FORWARD}}}
    with pytest.raises(curvezoo.CurvezooError, match=f"more than {limit:,} rows") as refusal:
        curvezoo.explain(**settings)
    every = int(str(refusal.value).split("explain.every=")[1])
    found = curvezoo.explain(explain={"every": every}, **settings)
    assert len(found.history) + len(found.newest) <= max(limit, 2 * len(found.newest))
    with pytest.raises(curvezoo.CurvezooError, match=f"explain.every={every}$"):
        curvezoo.explain(explain={"every": every - 1}, **settings)
