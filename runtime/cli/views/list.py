from curvezoo.runtime.cli.terminal import table
from curvezoo.runtime.commands.list import Listing


def show(result: Listing) -> None:
    used = [key for key in result.models[0] if any(model[key] for model in result.models)]
    table([{key: model[key] for key in used} for model in result.models], "Models")
    table(result.parts, "Parts")
