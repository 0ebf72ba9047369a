"""Algebra on the correlations of many column subsets at once."""

from collections.abc import Iterator

import numpy as np
from cachetools import LRUCache

from skmix.selection._columns import UnitColumns

# A squared pivot this small marks a singular least-squares problem.
SINGULAR = 1e-8
_STORED_CORRELATIONS = 2**23
_CELLS_PER_BATCH = 2**15


def batches(count: int, cells_each: int) -> Iterator[slice]:
    """Split `count` items into batches whose work arrays fit the processor's cache."""
    step = max(1, _CELLS_PER_BATCH // cells_each)
    return (slice(start, start + step) for start in range(0, count, step))


def eliminate(work: np.ndarray) -> np.ndarray:
    """Turn each [A | B] into [Lᵀ | L⁻¹B] in place, where A = LLᵀ; return which A are singular.

    B is one column or the identity, and the batch is on the last axes. A library's Cholesky
    would accept some singular matrices, and fail the whole batch on others.
    """
    size = len(work)
    for step, row in enumerate(work):
        row *= (row[step] > SINGULAR) / np.sqrt(np.maximum(row[step], SINGULAR))
        filled = slice(step + 1, step + size + 1)
        work[step + 1 :, filled] -= row[step + 1 : size, None] * row[filled]
    return (work.diagonal() == 0).any(axis=-1)


def whiten(grams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return L⁻¹ for each Gram matrix LLᵀ of a batch, and the largest diagonal of its inverse.

    L⁻¹ makes the columns orthonormal. For unit columns the diagonal holds their variance
    inflation factors (VIF); it is infinite for a singular matrix.
    """
    count, size, _ = grams.shape
    work = np.empty((size, 2 * size, count))
    work[:, :size] = grams.transpose(1, 2, 0)
    work[:, size:] = np.eye(size)[..., None]
    singular = eliminate(work)
    factors = work[:, size:]
    largest_vif = np.einsum("ijb,ijb->jb", factors, factors).max(axis=0, initial=1.0)
    largest_vif[singular] = np.inf
    return np.ascontiguousarray(factors.transpose(2, 0, 1)), largest_vif


class Correlations:
    """The correlation matrix of the columns: whole if it is small, otherwise row by row."""

    def __init__(self, columns: UnitColumns):
        self.columns = columns
        capacity = max(1, _STORED_CORRELATIONS // len(columns))
        self._whole = columns.correlations(columns) if capacity >= len(columns) else None
        self._recent_rows: LRUCache[int, np.ndarray] = LRUCache(capacity)

    def within(self, subsets: np.ndarray) -> np.ndarray:
        """Return the correlations among the members of each subset."""
        if self._whole is not None:
            return self._whole.take(subsets[:, :, None] * len(self.columns) + subsets[:, None, :])
        count, size = subsets.shape
        grams = np.empty((count, size, size))
        for batch in batches(count, (size + 1) * self.columns.n_rows):
            members = self.columns.dense(subsets[batch])
            grams[batch] = members @ members.mT
        return grams

    def rows(self, members: np.ndarray) -> np.ndarray:
        """Return the correlations of each member with all columns, along a new last axis."""
        if self._whole is not None:
            return self._whole[members]
        wanted = members.ravel().tolist()
        rows = {member: self._recent_rows.get(member) for member in wanted}
        if missing := [member for member, row in rows.items() if row is None]:
            computed = self.columns.correlations(self.columns[np.array(missing)]).T
            for member, row in zip(missing, computed, strict=True):
                rows[member] = self._recent_rows[member] = row.copy()
        stacked = np.array([rows[member] for member in wanted])
        return stacked.reshape(*members.shape, len(self.columns))

    def rank(self, at_most: int) -> int:
        """Count independent columns by pivoted Cholesky, stopping at `at_most`."""
        unexplained = np.ones(len(self.columns))
        factor = np.zeros((min(at_most, len(self.columns), self.columns.n_rows), len(self.columns)))
        for found in range(len(factor)):
            pivot = unexplained.argmax()
            if unexplained[pivot] <= SINGULAR:
                return found
            row = self.rows(np.array([pivot]))[0] - factor[:found, pivot] @ factor[:found]
            factor[found] = row / np.sqrt(unexplained[pivot])
            unexplained -= factor[found] ** 2
        return len(factor)
