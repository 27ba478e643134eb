"""The commands as Python functions.

Each takes the command line's overrides, as strings (`"model.forecaster.epochs=50"`) or as keywords
(`model="m31"`, `strategy={"cost": 2}`), and `config_dir`. A DataFrame may stand wherever a file's
path may, and `market=frame` is short for `market="file", **{"market.curve": frame}`, as
`macro=frame` is for `market.macro`. Nothing is written unless `out` is given.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
from threadpoolctl import threadpool_limits

from curvezoo.runtime.commands import perform
from curvezoo.runtime.commands.list import listing
from curvezoo.runtime.config.compose import compose
from curvezoo.runtime.config.ignored import IgnoredSetting, ignored
from curvezoo.runtime.config.overrides import parse
from curvezoo.runtime.config.periods import Period
from curvezoo.runtime.config.settings import Settings

if TYPE_CHECKING:
    from curvezoo.runtime.backtest.result import Backtest
    from curvezoo.runtime.commands.data import Data
    from curvezoo.runtime.commands.priors import Priors
    from curvezoo.runtime.coupon.result import CouponResult
    from curvezoo.runtime.explain.explanation import Explanation
    from curvezoo.runtime.forecast.outlook import Outlook
    from curvezoo.runtime.tuning.result import TuningResult

Folders = str | Path | Sequence[str | Path]
Section = str | Mapping[str, Any]
"""A group of settings, or the name of a file that holds one."""
Model = Section
Market: TypeAlias = Section | pd.DataFrame | Sequence[str | Path | pd.DataFrame]
Day = str | date


def run(
    *overrides: str,
    model: Model | None = None,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    horizon: int | str | None = None,
    period: Period | None = None,
    start: Day | None = None,
    end: Day | None = None,
    strategy: Section | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Backtest":
    """Run one model walk-forward over one period, beside the random walk and the forward curve.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        horizon: How far ahead to forecast: weeks, or a span such as "3M". By default, 4.
        period: The period to cover. By default, the test period.
        start: The first origin to use.
        end: Nothing dated or published after this day is read.
        strategy: Limits and costs, such as `{"benchmark": 6, "cost": 2}`.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> result = curvezoo.run(model="short_end", horizon="3M", strategy={"cost": 2})
        >>> result.verdict, result.leaderboard, result.plot()
    """
    return _call("run", locals())


def study(
    *overrides: str,
    models: Sequence[str] | str | None = None,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    horizon: int | str | None = None,
    end: Day | None = None,
    strategy: Section | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Backtest":
    """Run many models over every period, and recommend one on validation alone.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        models: The names of the models to enter. By default, all.
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        horizon: How far ahead to forecast: weeks, or a span such as "3M". By default, 4.
        end: Nothing dated or published after this day is read.
        strategy: Limits and costs, such as `{"benchmark": 6, "cost": 2}`.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> result = curvezoo.study(models=["m02", "short_end"])
        >>> result.selection["recommended"]
    """
    result = _call("study", locals())
    for name, cause in result.failures.items():
        warnings.warn(f"{name} failed: {cause}", stacklevel=2)
    return result


def tune(
    *overrides: str,
    model: Model | None = None,
    models: Sequence[str] | str | None = None,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    search: Section | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "TuningResult":
    """Search a model's settings on the validation period. It needs the `tune` extra.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        models: The names of several models to tune side by side, or "all".
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        search: The size and spaces of the search, such as `{"trials": 30}`.
        seed: The seed of every random draw.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> result = curvezoo.tune(model="m16", search={"trials": 12})
        >>> curvezoo.run(model=result.models["m16"])
    """
    return _call("tune", locals())


def forecast(
    *overrides: str,
    model: Model | None = None,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    horizon: int | str | None = None,
    end: Day | None = None,
    forecast: Section | None = None,
    strategy: Section | None = None,
    refresh: bool | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Outlook":
    """Give the newest forecast, the duration to hold and the trades that lead to it.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        horizon: How far ahead to forecast: weeks, or a span such as "3M". By default, 4.
        end: Nothing dated or published after this day is read.
        forecast: The fund and what to ask, such as `{"holdings": "fund.csv"}` or `{"paths": 1000}`.
        strategy: Limits and costs, such as `{"benchmark": 6, "cost": 2}`.
        refresh: Whether to download the market's files again.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> outlook = curvezoo.forecast(forecast={"value": 250e6, "duration": 5.4})
        >>> outlook.advice.duration, outlook.trade, outlook.forecasts
    """
    return _call("forecast", locals())


def explain(
    *overrides: str,
    model: Model | None = None,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    horizon: int | str | None = None,
    period: Period | None = None,
    explain: Section | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Explanation":
    """Say what drives a model's forecast change, and its plan.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        horizon: How far ahead to forecast: weeks, or a span such as "3M". By default, 4.
        period: The period to cover. By default, the test period.
        explain: What to show, such as `{"tenor": "2Y"}`.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> curvezoo.explain(model="short_end", explain={"tenor": "2Y", "every": 50}).shown
    """
    return _call("explain", locals())


def priors(
    *overrides: str,
    model: Model | None = None,
    markets: Sequence[str] | None = None,
    end: Day | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Priors":
    """Estimate a model's priors again from several markets together.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        markets: The names of the markets to pool.
        end: Nothing dated or published after this day is read.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> curvezoo.priors(markets=["demo"], end="2014-11-28").tables["signals"]
    """
    return _call("priors", locals())


def coupon(
    *overrides: str,
    coupon: Section | None = None,
    start: Day | None = None,
    end: Day | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "CouponResult":
    """Explain daily changes in the mortgage current coupon by the same day's market moves.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        coupon: The data and the models, such as `{"data": "levels.csv"}`.
        start: The first day to use.
        end: Nothing dated or published after this day is read.
        seed: The seed of every random draw.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> curvezoo.coupon(coupon={"simulation": {"days": 400}}).scores
    """
    return _call("coupon", locals())


def data(
    *overrides: str,
    market: Market | None = None,
    macro: str | pd.DataFrame | None = None,
    start: Day | None = None,
    end: Day | None = None,
    refresh: bool | None = None,
    out: str | Path | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> "Data":
    """Return a market's curves and macro series as the models get them.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        market: "demo", "us", "eu", "uk", "jp", "ca", or a DataFrame with dates down and tenors across.
        macro: A macro setting such as "B", or a DataFrame of macro series.
        start: The first day to keep.
        end: Nothing dated or published after this day is read.
        refresh: Whether to download the market's files again.
        out: A folder for the files and the report. Without one, nothing is written.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> curvezoo.data(start="2020-01-01").curve
    """
    return _call("data", locals())


def check(
    *overrides: str,
    model: Model | None = None,
    config_dir: Folders | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Validate a model without reading any data, and return what each of its parts compiles to.

    Args:
        overrides: Settings as on the command line, such as "seed=1". Any may also be a keyword.
        model: A name from `list_models()`, or a spec such as `{"forecaster": Ridge(), "anchor": True}`.
        config_dir: A folder with YAML files of your own.

    Raises:
        CurvezooError: If a setting or the data is wrong. Its message names the fix.

    Example:
        >>> curvezoo.check(model="m31")
    """
    return pd.DataFrame(_call("check", locals()).parts)


def list_models(config_dir: Folders = ()) -> pd.DataFrame:
    """Return a row for each model, with its parts."""
    return pd.DataFrame(listing(_folders(config_dir)).models)


def list_parts() -> pd.DataFrame:
    """Return a row for each registered part."""
    return pd.DataFrame(listing(()).parts)


def load_run(folder: str | Path) -> "Backtest":
    """Return the result of an earlier `run` or `study`, from its folder."""
    from curvezoo.runtime.backtest.result import Backtest

    return Backtest.load(folder)


def compare(*runs: "str | Path | Backtest") -> pd.DataFrame:
    """Put the leaderboards of several runs in one table, with the settings in which the runs differ.

    A folder may hold one run or a sweep's.
    """
    from curvezoo.runtime.backtest.compare import compare

    return compare(runs)


def settings_for(command: str, overrides: Sequence[str], keywords: Mapping[str, Any]) -> Settings:
    values = parse(overrides) | dict(keywords)
    folders = _folders(values.pop("config_dir", ()))
    if isinstance(values.get("macro"), pd.DataFrame):
        values["market.macro"] = values.pop("macro")
    if isinstance(values.get("market"), pd.DataFrame | list):
        values["market"] = {"curve": values["market"]}
    if isinstance(market := values.get("market"), Mapping) and "curve" in market:
        values = {f"market.{key}": value for key, value in market.items()} | values | {"market": "file"}
    frames: dict[str, object] = {}
    values = {key: _plain(key, value, frames) for key, value in values.items()}
    settings = compose(values, folders, command)
    for key, frame in frames.items():
        settings = _put(settings, key.split("."), frame)
    return settings


def _call(command: str, arguments: dict[str, Any]) -> Any:
    """Carry out a command, given the arguments of its function. A named keyword that is None is not set."""
    overrides, others = arguments.pop("overrides"), arguments.pop("settings")
    keywords = {name: value for name, value in arguments.items() if value is not None} | others
    settings = settings_for(command, overrides, keywords)
    keys = [key for key, value in keywords.items() if not isinstance(value, pd.DataFrame)]
    for sentence in ignored([*parse(overrides), *keys], settings, command):
        warnings.warn(sentence, IgnoredSetting, stacklevel=3)
    # The matrices are small, and idle BLAS threads would only take cores from the rest of the work.
    with threadpool_limits(1, "blas"):
        return perform(command, settings)


def _folders(given: Folders) -> Sequence[str | Path]:
    return [given] if isinstance(given, str | Path) else given


def _plain(key: str, value: Any, frames: dict[str, object]) -> Any:
    """Return a value as YAML would give it. DataFrames wait in `frames` until the settings are checked."""
    if isinstance(value, pd.DataFrame | pd.Series):
        frames[key] = pd.DataFrame(value)
        return "<DataFrame>"
    if isinstance(value, list | tuple) and any(isinstance(item, pd.DataFrame | pd.Series) for item in value):
        frames[key] = tuple(pd.DataFrame(item) if isinstance(item, pd.Series) else item for item in value)
        return ["<DataFrame>"] * len(value)
    if hasattr(value, "get_params") and not isinstance(value, type):
        from curvezoo.zoo.estimators.regressor import section_of

        return section_of(value)
    if isinstance(value, Mapping):
        return {name: _plain(f"{key}.{name}", item, frames) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, item, frames) for item in value]
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, Path):
        return str(value).replace("${", r"\${")
    return value.tolist() if hasattr(value, "tolist") else value


def _put(section: Any, path: list[str], value: Any) -> Any:
    return replace(section, **{path[0]: _put(getattr(section, path[0]), path[1:], value)}) if path else value
