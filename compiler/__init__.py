"""From a spec to a checked plan of fits, and from a network to the code that trains it."""
