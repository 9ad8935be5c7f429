"""The arrays that pass between the floors: their names, and the small operations that several need."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A dense array or a SciPy CSR matrix, with one row for each document.
Matrix: TypeAlias = Any


def is_sparse(data: Any) -> bool:
    """Like `scipy.sparse.issparse`, without the wait for SciPy's import."""
    return hasattr(data, "tocsr")


def dense(rows: Matrix) -> Floats:
    return rows.toarray() if is_sparse(rows) else rows


def fill(matrix: Matrix) -> Ints:
    """For each column of a sparse matrix, the number of rows that use it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def ratio(part: Floats, whole: Floats) -> Floats:
    """0 where there is no whole."""
    return np.divide(part, whole, out=np.zeros_like(part, dtype=float), where=whole > 0)


def unit(rows: Floats) -> Floats:
    """The rows, scaled in place to a length of 1."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-6)[:, None]
    return rows


def spaced(total: int, most: int) -> Ints:
    """Up to `most` rows, evenly spread, since corpora often come sorted."""
    return np.linspace(0, total, min(total, most), endpoint=False).astype(int)


def gaps(choices: Floats) -> Floats:
    """For each document, the lead of the best option over the next, in its closest choice.

    It takes (documents, choices, options), as `Question.choices` gives.
    """
    if choices.shape[-1] == 2:  # Many times quicker than sorting pairs.
        leads = np.abs(choices[..., 0] - choices[..., 1])
    else:
        ranked = np.sort(choices)
        leads = ranked[..., -1] - ranked[..., -2]
    return leads[..., 0] if leads.shape[-1] == 1 else leads.min(axis=-1)
