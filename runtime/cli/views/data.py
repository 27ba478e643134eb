from curvezoo.runtime.cli.terminal import closing, say, table
from curvezoo.runtime.commands.data import Data


def show(result: Data) -> None:
    newest = result.curve.tail(3).reset_index()
    table(
        newest.assign(date=newest["date"].dt.date).to_dict("records"),
        f"The last of {len(result.curve)} curves",
    )
    if len(result.macro.columns):
        say(f"Macro series: {', '.join(result.macro.columns)}\n")
    for title, diagnostic in result.diagnostics.items():
        table(diagnostic.reset_index().to_dict("records"), title, digits=4)
    closing(result.notes, result.out)
