"""A linear or mixed-integer program whose variables have names, for the solver HiGHS."""

from collections.abc import Mapping

import numpy as np

from curvezoo.zoo.types import Array

Terms = Mapping[str, Array]
"""For each group of variables, its coefficients: (variables,) for one row, or (rows, variables)."""

_SIDES = 12
"""A quarter circle is drawn with this many sides, which overstates a length by at most 0.2% a dimension."""
_OPTIONS = {"output_flag": False, "mip_max_nodes": 200}
"""A limit on nodes, unlike one on time, gives the same answer on every machine."""
_HEURISTICS = ("feasibility_jump", "rins", "rens", "root_reduced_cost")
"""These are not run. With a dozen switches or so, the exact search is quicker than they are."""


class Program:
    """Groups of variables that are at least zero, and constraints on them."""

    def __init__(self, **upper: Array) -> None:
        self._upper: dict[str, Array] = dict(upper)
        self._integer: set[str] = set()
        self._rows: list[tuple[Terms, Array, Array]] = []

    def add(self, **upper: Array) -> None:
        """Add groups of variables, each given by its upper bounds."""
        self._upper |= upper

    def add_switches(self, name: str, count: int) -> None:
        """Add a group of variables that are 0 or 1."""
        self._upper[name] = np.ones(count)
        self._integer.add(name)

    def require(self, terms: Terms, *, least: Array | float = -np.inf, most: Array | float = np.inf) -> None:
        terms = {name: np.atleast_2d(coefficients) for name, coefficients in terms.items()}
        count = len(next(iter(terms.values())))
        self._rows.append((terms, np.broadcast_to(least, count), np.broadcast_to(most, count)))

    def bound_length(self, name: str, start: Array, terms: Terms, most: float = np.inf) -> None:
        """Add a variable `name` that is at least the Euclidean length of the vector `start + terms`.

        The length is built up one coordinate at a time, and each step is bounded by a polygon.
        """
        count, eye = len(start), np.eye(len(start))
        above, below, partial = f"{name} above", f"{name} below", f"{name} so far"
        self.add(**{name: np.array([most])}, **dict.fromkeys([above, below, partial], np.full(count, np.inf)))
        self.require({**terms, above: -eye, below: eye}, least=-start, most=-start)
        half = np.pi / 4 / _SIDES
        angles = (2 * np.arange(_SIDES)[:, None] + 1) * half
        own = np.kron(np.sin(angles), eye)
        earlier = np.kron(np.cos(angles), np.eye(count, k=-1)) - np.cos(half) * np.tile(eye, (_SIDES, 1))
        self.require({above: own, below: own, partial: earlier}, most=0)
        self.require({partial: eye[-1], name: -np.ones(1)}, most=0)

    def minimise(self, objective: Terms) -> dict[str, Array] | None:
        """Return the variables' values, or None if no values meet the constraints."""
        from highspy import Highs, kSolutionStatusFeasible

        def spread_out(terms: Terms, rows: tuple[int, ...]) -> Array:
            return np.hstack([terms.get(name, np.zeros((*rows, len(v)))) for name, v in self._upper.items()])

        terms, least, most = zip(*self._rows, strict=True)
        matrix = np.vstack(
            [spread_out(each, bounds.shape) for each, bounds in zip(terms, least, strict=True)]
        )
        upper, (rows, columns) = np.concatenate(list(self._upper.values())), np.nonzero(matrix)
        switches = spread_out({name: np.ones(len(self._upper[name])) for name in self._integer}, ())
        solver = Highs()
        for option in _OPTIONS.items():
            solver.setOptionValue(*option)
        for name in _HEURISTICS:
            solver.setOptionValue(f"mip_heuristic_run_{name}", False)
        solver.addCols(len(upper), spread_out(objective, ()), np.zeros(len(upper)), upper, 0, [], [], [])
        low, high = np.concatenate(least), np.concatenate(most)
        starts = np.searchsorted(rows, range(len(matrix)))
        solver.addRows(len(matrix), low, high, len(rows), starts, columns, matrix[rows, columns])
        solver.changeColsIntegrality(len(upper), np.arange(len(upper)), switches.astype(np.uint8))
        solver.run()
        if solver.getInfo().primal_solution_status != kSolutionStatusFeasible:
            return None
        values = np.array(solver.getSolution().col_value)
        ends = np.cumsum([len(bounds) for bounds in self._upper.values()])
        return dict(zip(self._upper, np.split(values, ends[:-1]), strict=True))
