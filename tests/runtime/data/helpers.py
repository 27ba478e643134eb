from pathlib import Path

import msgspec
import yaml

from curvezoo.runtime.data.config import MarketConfig

CONF = Path(__file__).parents[3] / "conf" / "market"


def packaged(name, **changes):
    """A packaged market's settings, with some changed."""
    return msgspec.convert(yaml.safe_load((CONF / f"{name}.yaml").read_text()) | changes, MarketConfig)
