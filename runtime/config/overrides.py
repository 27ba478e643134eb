"""Overrides of the form `key=value`, read with Hydra's grammar into plain values."""

import re
from collections.abc import Iterable
from typing import Any

from curvezoo.compiler.schema import ConfigError
from curvezoo.runtime.config.library import GROUPS
from curvezoo.runtime.config.trees import DELETE, Tree

# Their values are text as typed: Hydra's grammar refuses é and parentheses, and reads 2024 as a number.
TEXT_KEYS = (
    *("out", "data_dir", "cache_dir", "name", "ray.address", "market.curve", "market.macro", "market.proxy"),
    *("strategy.index.path", "coupon.data", "coupon.tba.path", "forecast.journal", "forecast.export"),
    *("forecast.holdings", "forecast.index", "forecast.instruments"),
)

_PLAIN_TEXT = r"(?ai)(?!(true|false|null|inf|nan)$)[a-z]\w*|\d{4}-\d\d-\d\d"
_COUNT = r"0|[1-9][0-9]{0,17}"
_QUOTED = r"""\s*(?:'(?:\\'|[^'])*'|"(?:\\"|[^"])*")\s*"""
_ITEM = rf"""{_QUOTED}|\s*[^\s,'"\[{{][^,]*"""


def parse(arguments: Iterable[str]) -> Tree:
    """Return the overrides' values by dotted key. A new key needs no `+`: the schema says what exists."""
    values: Tree = {}
    for argument in arguments:
        key, equals, text = argument.lstrip("+").partition("=")
        if key.startswith("~"):
            values[key[1:]] = DELETE
        elif not equals:
            raise ConfigError([f"{argument}: must have the form key=value"])
        elif is_list_of_files(key, text):
            values[key] = _texts(key, text)
        elif is_text(key) and text != "null" and not text.startswith(("'", '"')):
            values[key] = text
        else:
            values[key] = _value(key, text)
    return values


def is_text(key: str) -> bool:
    """Say whether the value of `key` is a path or a name, which is taken as it was typed."""
    return key in TEXT_KEYS or key.endswith((".sheet", ".column", "_column")) or ".where." in key


def is_list_of_files(key: str, text: str) -> bool:
    """Say whether an override gives one list of files, so that its commas do not make a sweep."""
    return key == "market.curve" and text.startswith("[") and text.endswith("]") and "],[" not in text


def _value(key: str, text: str) -> Any:
    # Most values are a name, a date or a count, which are not worth the tenth of a second to load Hydra.
    if re.fullmatch(_PLAIN_TEXT, text):
        return text
    if re.fullmatch(_COUNT, text):
        return int(text)
    from hydra.errors import HydraException

    from curvezoo.runtime.config.hydra_internals import parse_value

    try:
        value, is_sweep = parse_value(text)
    except (HydraException, RecursionError) as error:
        # The grammar has no way to write a key such as US10YT=RR or "3 Mo", even in quotation marks.
        if text[:1] + text[-1:] in ("[]", "{}"):
            return _texts(key, text)
        if key in GROUPS and "," not in text:
            return text
        raise _unreadable(key, text) from error
    if is_sweep:
        raise ConfigError([f"{key}={text}: for a sweep add -m, and for a list write [{text}]"])
    return value


def _texts(key: str, text: str) -> list[str] | dict[str, str]:
    """Read `[a, b]` or `{a: b, c: d}`, in which each item is text, and needs quoting only for a comma."""
    item = _ITEM if text.startswith("[") else f"({_ITEM}):({_ITEM})"
    rest, matches = text[1:-1].strip(), []
    while rest:
        if not (match := re.match(f"(?:{item})(?:,|$)", rest)):
            raise _unreadable(key, text)
        matches.append(match)
        rest = rest[match.end() :]
    if text.startswith("["):
        return [_unquoted(match[0].removesuffix(",")) for match in matches]
    return {_unquoted(match[1]): _unquoted(match[2]) for match in matches}


def _unquoted(item: str) -> str:
    text = item.strip()
    return text[1:-1].replace(f"\\{text[0]}", text[0]) if text.startswith(("'", '"')) else text


def _unreadable(key: str, text: str) -> ConfigError:
    return ConfigError([f"{key}={text[:60]}: not a value that Hydra can read; quote it: \"{key}='...'\""])
