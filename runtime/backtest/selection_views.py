"""How the model was chosen, and whether the choice could be luck."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from curvezoo.runtime.evaluation.findings import p_text
from curvezoo.runtime.evaluation.selection import key, name_of
from curvezoo.runtime.evaluation.significance import LEVEL
from curvezoo.runtime.report.charts import GREY, PALETTE, box, chart, points
from curvezoo.runtime.report.columns import COLUMNS, pick
from curvezoo.runtime.report.page import Section, bullets, details, grid, paragraph
from curvezoo.runtime.report.tables import Column, table
from curvezoo.runtime.walkforward.forecast import FORWARD, RANDOM_WALK


def selection_sections(selection: Mapping[str, Any], board: pd.DataFrame) -> list[Section]:
    """`board` is the leaderboard with a column `name`."""
    if not selection["finalists"]:
        return []
    chosen = [
        paragraph(
            f"Recommended: {name_of(selection['recommended'])}. {selection['reason']} Nothing after the "
            "validation period had a say, and IR and Omega count timing alone."
        ),
        _ranking(selection),
        details(
            "The duration paper's procedure",
            paragraph(_papers_choice(selection)),
            *_contest(selection, board),
        ),
    ]
    sections = [Section("Selection", chosen)]
    if (hindsight := selection["hindsight"]) and hindsight["finalists"]:
        *ranking, distributions = _contest(hindsight, board)
        folded = details("Score distributions on the test period", distributions)
        sections.append(Section("Hindsight", [paragraph(hindsight["note"]), *ranking, folded]))
    return sections


def _ranking(selection: Mapping[str, Any]) -> Markup:
    best = pd.DataFrame(entry | {"name": name_of(entry)} for entry in selection["ranking"])
    scores = ["rmse_ratio", "rmse_ratio_forward", *selection["scores"]]
    best = best.astype(dict.fromkeys(scores, float))
    best["eligible"] = best["eligible"].map({True: "yes", False: "no"})
    eligible = Column("Eligible", help="More accurate than the random walk, and made money by timing")
    columns = pick("name") | {"eligible": eligible} | pick("rank_score", *scores, "title")
    return table(best, columns, caption=f"The first of {selection['candidates']} candidates on validation")


def _papers_choice(selection: Mapping[str, Any]) -> str:
    text = (
        f"On validation, the duration paper's filter and ranks choose {name_of(selection['finalists'][0])}."
    )
    if rival := selection["passed_over"]:
        text += (
            f" {name_of(rival)} did better on five of the six scores, but the filter dropped it for the "
            f"sixth ({rival['score']})."
        )
    return text


def _contest(contest: Mapping[str, Any], board: pd.DataFrame) -> list[Markup]:
    finalists = pd.DataFrame(
        entry
        | entry["scores"]
        | {"name": name_of(entry), "phase_ranks": ", ".join(map(str, entry["phase_ranks"]))}
        for entry in contest["finalists"]
    ).astype(dict.fromkeys(contest["scores"], float))
    columns = pick(
        "name", "rank", *contest["scores"], "base_score", "phase_ranks", "period_score", "total_score"
    )
    caption = (
        f"Finalists on {contest['period']}: of {contest['candidates']} candidates, those in the best "
        f"{contest['percentile']:.0f}% on all six scores"
    )
    rivals = board[(board["period"] == contest["period"]) & ~board["model"].isin([RANDOM_WALK, FORWARD])]
    rivals, names = rivals.set_index("name"), list(finalists["name"])
    charts = [_distribution(rivals, score, names) for score in contest["scores"]]
    return [table(finalists, columns | pick("title"), caption=caption), grid(*charts)]


def _distribution(rivals: pd.DataFrame, score: str, finalists: list[str]) -> Markup:
    values = rivals[score]
    others = values[~values.index.isin(finalists)]
    scatter = np.linspace(-0.2, 0.2, len(others))
    traces = [box(values), points(others, scatter, color=GREY, labels=others.index, size=4)]
    for place, name in enumerate(finalists):
        traces.append(points([values[name]], [0.2 * (1 - place)], name, PALETTE[place], size=11))
    hover = {"hoverinfo": "x+text+name"}
    # A few wild models would otherwise squeeze all the rest into a corner.
    wide = score in ("rmse", "mae") and values.max() > 5 * values.min() > 0
    layout = {
        "yaxis": {"visible": False},
        "xaxis": {"type": "log" if wide else "linear"},
        "margin": {"l": 10},
    }
    return chart(COLUMNS[score].label, traces[0], *(t | hover for t in traces[1:]), height=140, layout=layout)


def luck(selection: Mapping[str, Any]) -> Markup:
    findings = []
    for contest, what in ((selection, "timing IR"), (selection["hindsight"], "IR")):
        if not contest or not contest["finalists"]:
            continue
        period, deflation = contest["period"], contest["deflation"]
        first = contest.get("ranking", contest["finalists"])[0]
        # The verdict's statistics have this already for an entry that is recommended.
        if deflation["p"] is not None and key(first) != contest.get("recommended"):
            findings.append(
                f"{name_of(first)} ranked first on {period}, where its {what} was "
                f"{deflation['ir']:.2f}. The best of {deflation['tried']} tried would reach about "
                f"{deflation['expected_by_luck']:.2f} by luck, which leaves a deflated "
                f"{deflation['deflated_ir']:.2f} ({p_text(deflation['p'])})."
            )
        if (overfitting := contest["overfitting_probability"]) is not None:
            findings.append(
                f"The probability of backtest overfitting on {period} is {overfitting:.0%}: so often, the "
                f"best {what} on half of the period is in the worse half on the rest. Pure luck gives 50%."
            )
    for period, tests in selection["luck"].items():
        for yardstick, p in (("random walk", tests["spa_p"]), ("forward curve", tests["spa_p_forward"])):
            if p is not None and period != "test":  # And they have this for the test period.
                findings.append(
                    f"Is any model more accurate than the {yardstick} on {period}, allowing for the number "
                    f"entered? {'Yes' if p < LEVEL else 'Not shown'} (SPA, {p_text(p)})."
                )
        if (members := tests["confidence_set"]) is not None:
            inside = any(member["model"] == RANDOM_WALK for member in members)
            findings.append(
                f"The 90% confidence set of the most accurate entries on {period} holds {len(members)}, "
                f"{'including' if inside else 'but not'} the random walk."
            )
    return bullets(findings)
