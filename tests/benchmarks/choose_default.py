"""How `model=default` was chosen: python tests/benchmarks/choose_default.py DATA_DIR

Nothing dated after November 2014 is read. The winner has the lowest mean RMSE ratio on the US and
euro validation periods, among the candidates that also beat the random walk on Fama-Bliss, 1985-2000.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml

import curvezoo

SHORT = {"months": [3, 12], "weeks": [4, 13]}
FEATURES = {
    "slopes": {"slopes": {}},
    "slopes-momentum": {"slopes": {}, "momentum": {}},
    "slopes-short": {"slopes": {}, "momentum": SHORT},
    "slopes-2y": {"slopes": {}, "momentum": {"months": [24], "weeks": [4, 26]}},
    "forwards-momentum": {"forwards": {"months": [3, 12, 60]}, "momentum": {}},
    "all": {"slopes": {}, "momentum": {}, "carry": {}, "volatility": {}},
}
WEIGHTS = {"equal": {}, "calm": {"volatility_weights": True}, "recent": {"half_life": 5}}


def anchored(features, **forecaster):
    return {"anchor": True, "features": FEATURES[features], "forecaster": forecaster}


def candidates():
    for features, penalty, intercept, weights in product(FEATURES, (0.1, 0.5), (True, False), WEIGHTS):
        name = f"ridge_{features}_{penalty}_{'intercept' if intercept else 'origin'}_{weights}"
        yield name, anchored(features, kind="ridge", penalty=penalty, intercept=intercept, **WEIGHTS[weights])
    for features, epochs in product(("slopes-momentum", "slopes-short"), (10, 50)):
        yield f"mlp_{features}_{epochs}", anchored(features, kind="mlp", epochs=epochs, weight_decay=0.1)
    yield "forward", {"forecaster": {"kind": "forward"}}
    for kind in ("bvar", "var"):
        yield (
            kind,
            {"mode": "factor", "anchor": True, "reducer": {"kind": "pca"}, "forecaster": {"kind": kind}},
        )
    # A second round, around what led the first: no intercept, volatility weights, a high penalty.
    calm = {"kind": "ridge", "intercept": False, "volatility_weights": True}
    two_year = {"kind": "momentum", "months": [24], "weeks": [4, 26]}
    more = {
        "short": {"momentum": SHORT},
        "short-2y": {"momentum": SHORT, "two_year": two_year},
        "fast": {"momentum": {"months": [3, 12], "weeks": [1, 4, 13]}},
        "front": {"momentum": {"months": [3, 6, 12, 24], "weeks": [4, 13]}},
    }
    for (name, features), penalty in product(more.items(), (0.25, 0.5, 1.0)):
        if (name, penalty) != ("short", 0.5):
            spec = {
                "anchor": True,
                "features": {"slopes": {}} | features,
                "forecaster": calm | {"penalty": penalty},
            }
            yield f"ridge_slopes-{name}_{penalty}_origin_calm", spec
    best = "ridge_slopes-short_0.5_origin_calm"
    for name, others in {"2y": ["ridge_slopes-2y_0.5_origin_calm"], "bvar": ["bvar"]}.items():
        yield f"mean_{name}", {"combiner": {"kind": "mean"}, "models": [best, *others]}


def markets(data):
    fama_bliss = {"curve": data / "reference/fama_bliss_monthly.txt", "tenor_unit": "months"}
    fama_bliss["tenors"] = ["3M", "6M", "1Y", "2Y", "3Y", "5Y", "10Y"]
    return {
        "us": {"market": "us", "data_dir": data, "end": "2014-11-30"},
        "eu": {"market": "eu", "data_dir": data, "end": "2014-11-30"},
        "fb": {
            "market": fama_bliss,
            "horizon": 1,
            "periods": {"validation": "1985-01-01", "test": "2001-01-01"},
            "end": "2000-12-31",
        },
    }


def score(specs, data, names, **settings):
    with TemporaryDirectory() as folder:
        Path(folder, "model").mkdir()
        for name, spec in specs.items():
            Path(folder, "model", f"{name}.yaml").write_text(yaml.safe_dump(spec))
        boards = {
            name: curvezoo.study(config_dir=folder, models=names, **market, **settings).leaderboard
            for name, market in markets(data).items()
        }
    columns = ["rmse_ratio", "rmse_ratio_10y", "timing_ir"]
    table = pd.concat({name: board.set_index("model")[columns] for name, board in boards.items()}, axis=1)
    table["mean", "rmse_ratio"] = (table["us", "rmse_ratio"] + table["eu", "rmse_ratio"]) / 2
    return table.sort_values(("mean", "rmse_ratio"))


if __name__ == "__main__":
    specs = dict(candidates())
    table = score(specs, Path(sys.argv[1]), list(specs))
    print(table.round(3).to_string())
    winner = table[table["fb", "rmse_ratio"] < 1].index[0]
    print(f"{len(specs)} candidates; the winner: {winner}")
    for carry, trend in product((0, 0.1, 0.3), repeat=2):
        scores = score(specs, Path(sys.argv[1]), [winner], strategy={"carry": carry, "trend": trend})
        print(
            f"carry {carry}, trend {trend}: timing IR", scores.loc[winner][:, "timing_ir"].round(2).to_dict()
        )
