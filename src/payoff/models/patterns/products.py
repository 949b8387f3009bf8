"""The largest cells in each row of a sparse matrix, or of a product of two that is too large to hold."""

from collections.abc import Iterator

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.models.patterns.histories import Sparse, sparse_rows
from payoff.models.patterns.runs import blocks

NONE = -1
# A term of a sparse product costs about as much as this many cells of a dense one.
_CELLS_A_TERM = 16


def largest(matrix: Sparse, most: int) -> Ints:
    """For each row, where in `matrix.data` its largest positive values are, best first, then NONE."""
    lengths = np.diff(matrix.indptr)
    found = np.full((len(lengths), most), NONE)
    # Rows of like length are padded to one width, so that a long row does not widen the rest.
    widths = np.where(lengths > 0, 2 ** np.ceil(np.log2(np.maximum(lengths, 1))), 0).astype(int)
    for width in np.unique(widths[widths > 0]):
        rows = np.flatnonzero(widths == width)
        first = matrix.indptr[rows, None]
        losses = np.where(
            np.arange(width) < lengths[rows, None], -matrix.data.take(first + np.arange(width), mode="clip"), 0
        )
        best = np.argpartition(losses, min(most, width) - 1, axis=1)[:, :most]
        best = np.take_along_axis(best, np.argsort(np.take_along_axis(losses, best, 1), axis=1, kind="stable"), 1)
        found[rows, : best.shape[1]] = np.where(np.take_along_axis(losses, best, 1) < 0, first + best, NONE)
    return found


def largest_columns(matrix: Sparse, most: int) -> Ints:
    return np.append(matrix.indices, NONE)[largest(matrix, most)]


def leading(cells: Floats, most: int) -> Sparse:
    """A few more than each row's largest positive cells. The maxima of bundles of cells give a floor to them."""
    bundles = min(3 * most + 128, width := cells.shape[1])
    maxima = cells[:, : width - width % bundles].reshape(len(cells), width // bundles, bundles).max(axis=1)
    floors = np.sort(maxima)[:, [-min(most, bundles)]].clip(np.finfo(cells.dtype).tiny)
    row, column = np.divmod(np.flatnonzero(cells >= floors), width)
    return sparse_rows(cells[row, column], column, np.bincount(row, minlength=len(cells)), width)


def terms_of(left: Sparse, right: Sparse) -> tuple[Ints, Mask]:
    """How many terms each row of the product sums, and whether that is enough for `dense_products`."""
    terms = np.diff(np.append(0, np.diff(right.indptr)[left.indices].cumsum())[left.indptr])
    return terms, terms * _CELLS_A_TERM > right.shape[1]


def dense_products(left: Sparse, right: Sparse, rows: Ints) -> Iterator[tuple[Ints, Floats]]:
    """These rows of `left @ right`, some at a time, and several times as fast where they are well filled."""
    for part in blocks(terms_of(left, right)[0][rows] / 2 + right.shape[1] / 4):
        some = left[rows[part]]
        terms = right[some.indices]
        terms.data *= some.data.repeat(np.diff(terms.indptr))
        # Terms that share a cell are added up.
        summed = sparse_rows(terms.data, terms.indices, np.diff(terms.indptr[some.indptr]), right.shape[1])
        yield rows[part], summed.toarray()
