"""Settings as plain nested dictionaries, before they are checked."""

from typing import Any

Tree = dict[str, Any]

DELETE: Any = object()
"""The value of a key that `~key` removes."""


def assign(tree: Tree, key: str, value: Any) -> None:
    """Set a dotted key, making sections on the way. A section merges into a section."""
    *sections, last = key.split(".")
    for section in sections:
        if not isinstance(tree.get(section), dict):
            tree[section] = {}
        tree = tree[section]
    if value is DELETE:
        tree.pop(last, None)
    else:
        tree[last] = merge(tree.get(last), value)


def merge(under: Any, over: Any) -> Any:
    """Return `over`, filled in from `under` wherever both are sections."""
    if not isinstance(over, dict):
        return over
    under = under if isinstance(under, dict) else {}
    return under | {key: merge(under.get(key), value) for key, value in over.items()}
