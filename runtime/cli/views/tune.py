import sys
from shlex import quote

from curvezoo.runtime.cli.terminal import closing, say, table
from curvezoo.runtime.commands.tune import TuningResult

COLUMNS = ["model", "macro", "trials", "rmse", "untuned_rmse", "rmse_ratio", "direction", "timing_ir", "arqp"]


def show(result: TuningResult) -> None:
    simulated = ", simulated market" if result.manifest["simulated"] else ""
    table(result.summary.reindex(columns=COLUMNS).to_dict("records"), f"Validation period{simulated}")
    first = next(iter(result.models))
    if len(result.models) == 1:
        say("Chosen: " + ", ".join(f"{key}={value}" for key, value in result.chosen[first].items()))
    trials = result.trials
    say(f"{len(trials)} trials, {trials.model_based.sum()} of them from BOHB's model.\n")
    closing(result.manifest["notes"], result.out)
    if result.out:
        say(f"To use it, add to a command: --config-dir {quote(str(result.out))} model={first}_tuned")
    for name, cause in result.failures.items():
        print(f"curvezoo: {name} failed: {cause}", file=sys.stderr)
