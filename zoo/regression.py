"""Least squares on a table that grows by a row at a time.

The triangle of a QR decomposition has the same sums of products as all the rows so far, so it can stand for
them in any regression, and a new row costs little.
"""

from collections.abc import Iterator

import numpy as np

from curvezoo.zoo.types import Array


def triangles(table: Array, rows: int) -> Iterator[Array]:
    """Yield the triangle of the first `rows` of a table, and again after each further row."""
    triangle = table[:rows]
    for row in range(rows, len(table) + 1):
        triangle = np.asarray(np.linalg.qr(triangle, mode="r"))
        yield triangle
        triangle = np.concatenate([triangle, table[row : row + 1]])


def centred_triangles(table: Array, rows: int) -> Iterator[tuple[Array, Array]]:
    """Do as `triangles`, but yield the columns' means and the triangle of what is left without them."""
    # Measured from its first value, a constant column is exactly zero, and not rounding error.
    for triangle in triangles(np.column_stack([np.ones(len(table)), table - table[0]]), rows):
        yield table[0] + triangle[0, 1:] / triangle[0, 0], triangle[1:, 1:]


def regressions(x: Array, y: Array, rows: int) -> Iterator[tuple[Array, Array]]:
    """Yield the constant and the slopes of `y` on `x` over the first `rows`, and after each further row.

    Inputs that repeat others share their slopes.
    """
    from scipy.linalg import lstsq

    inputs = x.shape[1]
    outputs = slice(inputs, None) if y.ndim > 1 else inputs
    for means, centred in centred_triangles(np.column_stack([x, y]), rows):
        # NumPy's solver iterates, and can fail where hundreds of the inputs repeat others. This one cannot.
        slopes = lstsq(centred[:inputs, :inputs], centred[:inputs, outputs], 1e-8, lapack_driver="gelsy")[0]
        yield np.asarray(means[outputs] - means[:inputs] @ slopes), slopes


def regress(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the constant and the slopes of `y` on `x` over all of their rows."""
    return next(regressions(x, y, len(x)))
