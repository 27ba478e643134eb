from curvezoo.runtime.cli.terminal import say, table
from curvezoo.runtime.commands.check import Checked


def show(result: Checked) -> None:
    say(f"{result.name} is valid: {result.title}", "bold")
    table(result.parts)
