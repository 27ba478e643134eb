"""How each command shows its result: a module a command, each with `show(result)`."""
