"""The pages as a reader meets them, in one headless Chromium with no network."""

import shutil
import subprocess
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import curvezoo
from curvezoo.runtime.backtest.page import study_report
from curvezoo.runtime.report.briefing import Briefing
from curvezoo.runtime.report.page import Section, page
from curvezoo.runtime.report.tables import Column, table
from tests.runtime.evaluation.helpers import assessed, contenders, entry, outcome, wandering

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")

NAME = "</script><a href='#x'><b>Q&A</b></a>"
PERIODS = {"validation": np.arange(110, 396), "test": np.arange(400, 690), "live": np.arange(694, 696)}
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens some HTML in a new tab. No page may log anything, or ask for another file."""
    playwright, problems = pytest.importorskip("playwright.sync_api"), []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)

        def open_page(html, **options):
            path = tmp_path_factory.mktemp("page") / "report.html"
            path.write_bytes(html)
            tab = browser.new_page(**{"viewport": DESKTOP, "offline": True} | options)
            tab.on("console", lambda message: problems.append(message.text))
            tab.on("pageerror", lambda error: problems.append(error.message))
            tab.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
            tab.goto(path.as_uri(), timeout=120_000)
            return tab

        yield open_page
    assert problems == []


@pytest.fixture(scope="module")
def study(opened):
    """A study's page and its assessment. One model has a hostile name, and one has two macro settings."""
    macro = {"settings": {"A": ("CPI",), "B": ("CPI", "JOBS")}, "categories": {"CPI": "inflation"}}
    market = replace(wandering(0, simulated=True, **macro), title=NAME)
    renamed = {"m06": {"model": NAME, "title": NAME}, "m01": {"macro": "A"}}
    renamed["m02"] = {"model": "m01", "title": "Model m01", "macro": "B"}
    entries = contenders(market, 6, PERIODS, insight=0.2, intervals=True)
    result = assessed(market, [replace(item, **renamed.get(item.model, {})) for item in entries], True)
    settings = {"market": {"series": {"CPI": {"title": "consumer prices"}}}}
    return opened(study_report(market, result, settings=settings, notes=[])), result


@pytest.fixture(scope="module")
def forecast(opened, tmp_path_factory):
    """The page of the invented fund at three horizons, on a phone, and its result."""
    out = tmp_path_factory.mktemp("forecast")
    result = curvezoo.forecast(
        "market.since=2015-01-01",
        periods={"validation": "2018-06-01", "test": "2020-06-01"},
        forecast={"horizons": [1, 13], "follow": "model", "journal": None},
        workers=1,
        cache_dir=tmp_path_factory.mktemp("cache"),
        out=out,
    )
    return opened((out / "report.html").read_bytes(), viewport=PHONE, has_touch=True), result


def bottom(element):
    return element.evaluate("element => element.getBoundingClientRect().bottom + scrollY")


def column(figure, label):
    place = figure.locator("th").all_text_contents().index(label) + 1
    return figure.locator(f"tr:not([hidden]) td:nth-child({place})").all_text_contents()


def drawn(tab, number):
    """Return the values of each line in one of the viewer's charts."""
    lines = tab.locator(".viewer .drawing").nth(number).evaluate("plot => plot.data.map(line => line.y)")
    return np.array(lines, float)


@pytest.mark.parametrize(
    ("label", "insight", "cost", "count", "action"),
    [
        ("skill", 0.3, 1, 580, "a reason to follow"),
        ("accuracy only", 0.3, 500, 580, "no reason to leave the benchmark"),
        ("timing only", 4, 1, 580, "a reason to follow"),
        ("no skill", -0.1, 1, 580, "no reason to leave the benchmark"),
        ("untested", 0.3, 1, 12, "no reason to leave the benchmark"),
    ],
)
def test_each_verdict_says_what_to_do_on_the_first_screen(opened, label, insight, cost, count, action):
    market, origins = wandering(0), np.arange(110, 110 + count)
    entries = [entry(market, "m", origins, insight * outcome(market, origins)), entry(market, "rw", origins)]
    html = study_report(market, assessed(market, entries, cost=cost), settings={}, notes=[])
    tab = opened(html, java_script_enabled=False)
    answer, headline = tab.locator(".callout").first, tab.locator(".headline").first.text_content()
    assert (
        headline.startswith(f"{label.capitalize()}: m" if count > 12 else "Untested") and action in headline
    )
    assert "no change (the random walk)" in answer.text_content()
    assert "constant duration of 5 years" in answer.text_content()
    assert "interval" not in answer.text_content()
    assert tab.locator(".flag").text_content().startswith("Old data: it ends on 2013-05-31")
    box = answer.bounding_box()
    assert tab.locator(".flag").bounding_box()["y"] < box["y"] < DESKTOP["height"] - box["height"]
    tab.close()


def test_every_chart_is_drawn_and_users_text_stays_text(study):
    tab, _ = study
    tab.evaluate("() => document.querySelectorAll('details:not(.key)').forEach(each => each.open = true)")
    tab.wait_for_function(
        "() => [...document.querySelectorAll('.drawing')].every(each => each.querySelector('.trace path'))"
    )
    assert tab.locator(".drawing").count() > 20
    assert NAME in tab.locator(".legendtext").all_text_contents()
    assert tab.locator("section a, main b, header a").count() == 0


def test_the_leaderboard_filters_and_explains_the_macro_settings(study):
    tab, _ = study
    board = tab.locator("figure.table").first
    assert len(set(column(board, "Description"))) == 7
    for words, names in [
        ("M01", {"m01 A", "m01 B"}),
        ("macro b", {"m01 B"}),
        ("<b>", {NAME}),
        ("zzz", set()),
    ]:
        board.locator("input").fill(words)
        assert set(column(board, "Model")) == names
    board.locator("input").fill("")
    assert len(column(board, "Model")) == 7
    assert tab.get_by_text("inflation: consumer prices (CPI); other: JOBS").is_visible()


@pytest.mark.parametrize(("board", "period", "name"), [(0, "test", "m01 B"), (1, "validation", NAME)])
def test_choosing_an_entry_draws_its_own_forecasts_and_positions(study, board, period, name):
    tab, result = study
    tab.evaluate("() => document.querySelectorAll('details:not(.key)').forEach(each => each.open = true)")
    tab.get_by_label("Tenor", exact=True).select_option("2Y")
    tab.locator("figure.table").nth(board).locator("td:first-child").get_by_text(name, exact=True).click()
    tab.wait_for_function(
        "row => document.querySelector('.chosen').dataset.choice == row", arg=f"{period} {name}"
    )

    comparison = result.periods[period].comparison
    chosen = next(each for each in comparison.entries if each.name == name)
    rates = comparison.market.curve["2Y"].to_numpy()
    changes = np.array([rates[chosen.origins + 4], chosen.expected.forecast[:, 3]]) - rates[chosen.origins]
    np.testing.assert_allclose(drawn(tab, 0), 100 * changes, atol=0.051)
    rows = result.positions.query("model == @chosen.model and macro == @chosen.macro and period == @period")
    np.testing.assert_allclose(drawn(tab, 1), [rows["duration"], np.full(len(rows), 5)], atol=0.0051)
    earned = 100 * rows[["active_return", "timing_return"]].cumsum().T
    np.testing.assert_allclose(drawn(tab, 2), earned, atol=0.0051)


def test_a_fund_has_its_answer_and_orders_on_a_phone(forecast):
    tab, result = forecast
    assert tab.locator(".flag").first.text_content().startswith("Simulated market")
    assert f"duration of {result.advice.duration:.2f} years" in tab.locator(".headline").text_content()
    assert bottom(tab.get_by_text("at a cost of USD")) < PHONE["height"]
    orders = tab.locator("figure.table", has_text="Orders, at today's prices, in USD")
    quantities = [float(text.replace(",", "")) for text in column(orders, "Quantity")]
    assert quantities == result.fund.orders["quantity"].tolist()
    provisional = {str(step.date) for step in result.plan.steps if step.provisional}
    assert provisional
    assert [day in provisional for day in column(orders, "Date")] == [
        status == "provisional" for status in column(orders, "Status")
    ]


def test_each_horizon_has_its_own_table(forecast):
    tab, result = forecast
    assert result.forecasts["horizon"].nunique() == 3
    for horizon, rows in result.forecasts.groupby("horizon"):
        curve = tab.locator("figure.table", has_text=f"Zero rates in {result.ahead(horizon)},")
        assert curve.is_visible()
        assert column(curve, "90% to") == [f"{rate:.3f}" for rate in rows["upper"]]


def test_on_a_phone_nothing_is_cut_off_and_a_tap_explains_the_columns(forecast, study):
    study[0].set_viewport_size(PHONE)
    for tab in (forecast[0], study[0]):
        tab.wait_for_function("() => document.querySelector('.main-svg').clientWidth < 375")
        assert tab.evaluate("() => document.documentElement.scrollWidth") == PHONE["width"]
        cut = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).map(c => c.textContent)"
        assert tab.locator("td, th, dd").evaluate_all(cut) == []
    orders = forecast[0].locator("figure.table", has_text="Orders, at today's prices")
    assert "wide" in orders.get_attribute("class")
    meaning = orders.get_by_text("Positive is a purchase")
    assert not meaning.is_visible()
    orders.get_by_text("What the columns mean").tap()
    assert meaning.is_visible()


@pytest.fixture(scope="module")
def long_table(opened):
    tenors = ["10Y", "3M", "1Y", "2W", "18M", "6M (imputed)"]
    rows = pd.DataFrame({"tenor": tenors * 40, "score": [np.nan, np.inf, *range(-100, 138)]})
    columns = {"tenor": Column("Tenor"), "score": Column("Score", ".0f")}
    return opened(
        page("Long", [Section("Rows", [table(rows, columns)])], briefing=Briefing(expires=date(2020, 1, 7)))
    )


def test_tenors_sort_by_length_and_sorting_returns_to_the_top(long_table):
    frame, (tenor, score) = long_table.locator(".scroll"), long_table.locator("th").all()
    frame.evaluate("frame => frame.scrollTop = 900")
    tenor.click()
    assert list(dict.fromkeys(column(frame, "Tenor"))) == ["2W", "3M", "6M (imputed)", "1Y", "18M", "10Y"]
    assert frame.evaluate("frame => frame.scrollTop") == 0
    numbers = [*map(str, range(-100, 138)), "∞"]
    for expected in (numbers, numbers[::-1]):
        score.locator("span").press("Enter")
        assert column(frame, "Score") == [*expected, "–"]


def test_a_page_that_is_opened_late_says_so(long_table):
    assert long_table.get_by_text("Out of date: a newer curve was due by 2020-01-07").is_visible()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext on the PATH")
def test_a_printed_table_has_its_headings_on_every_page(long_table):
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=long_table.pdf(), capture_output=True
    ).stdout
    *pages, _ = text.decode().split("\f")
    assert len(pages) > 2 and "".join(pages).count("18M") == 40
    assert all("Tenor" in each and "Score" in each for each in pages)
