"""The columns of a dense or sparse matrix, centred and scaled to unit length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

# Values closer than this share of their column's largest magnitude differ by rounding only.
ROUNDING = 1e-10
_ALWAYS_DENSE_CELLS = 2**24
_SPARSE_DENSITY = 0.1
_CELLS_PER_BLOCK = 2**20


@dataclass
class UnitColumns:
    """Columns whose dot products are their correlations, stored one per row.

    Column j is `values[j] - offsets[j]`. The offsets are zero unless `values` is sparse,
    which centring would fill in. A constant column is all zeros.
    """

    values: Any
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, columns: np.ndarray | slice) -> "UnitColumns":
        return UnitColumns(self.values[columns], self.offsets[columns])

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    def dense(self, columns: np.ndarray) -> np.ndarray:
        """Return the given columns, with the rows of the data along one more, last axis."""
        if not sparse.issparse(self.values):
            return self.values[columns]
        values = self.values[columns.ravel()].toarray().reshape(*columns.shape, self.n_rows)
        return values - self.offsets[columns][..., None]

    def dot(self, vectors: np.ndarray) -> np.ndarray:
        """Return the product of each column with one vector, or with each column of a matrix."""
        return self.values @ (vectors - vectors.mean(axis=0))

    def correlations(self, other: "UnitColumns") -> np.ndarray:
        products = self.values @ other.values.T
        if not sparse.issparse(products):
            return products
        return products.toarray() - np.outer(self.n_rows * self.offsets, other.offsets)

    def distinct(self) -> np.ndarray:
        """Return the first of each set of columns that are equal but for sign, in order."""
        # Equal columns have equal projections, so a sort finds them without a p x p matrix.
        probes = np.random.default_rng(0).standard_normal((self.n_rows, 4))
        projections = np.abs(self.dot(probes))
        order = np.argsort(projections[:, 0])
        gaps = np.abs(np.diff(projections[order], axis=0, prepend=-1.0)).max(axis=1)
        return np.sort(np.minimum.reduceat(order, np.flatnonzero(gaps > 1e-9)))


def unit_columns(X: Any) -> tuple[UnitColumns, np.ndarray]:
    """Standardise X, and count in each column the rows that differ from its median."""
    n_rows, n_columns = X.shape
    cells = n_rows * n_columns
    is_sparse = sparse.issparse(X)
    if is_sparse:
        X = sparse.csc_array(X)
    stay_sparse = is_sparse and cells > _ALWAYS_DENSE_CELLS and X.nnz < _SPARSE_DENSITY * cells

    sparse_blocks = []
    dense_values = np.empty((0 if stay_sparse else n_columns, n_rows))
    offsets = np.zeros(n_columns)
    n_varying = np.empty(n_columns, dtype=np.intp)
    width = max(1, _CELLS_PER_BLOCK // n_rows)
    for start in range(0, n_columns, width):
        span = slice(start, start + width)
        block = X[:, span].T.toarray() if is_sparse else X[:, span].T
        block = _deviations_from_median(np.array(block, dtype=np.float64, order="C"))
        n_varying[span] = np.count_nonzero(block, axis=1)
        means = block.mean(axis=1, keepdims=True)
        centred = block - means
        lengths = np.sqrt(np.vecdot(centred, centred))[:, None]
        lengths[lengths == 0] = 1.0
        if stay_sparse:
            sparse_blocks.append(sparse.csr_array(block / lengths))
            offsets[span] = (means / lengths).ravel()
        else:
            dense_values[span] = centred / lengths
    values = sparse.vstack(sparse_blocks, format="csr") if stay_sparse else dense_values
    return UnitColumns(values, offsets), n_varying


def _deviations_from_median(block: np.ndarray) -> np.ndarray:
    """Rescale each row in place so that squares cannot overflow, and zero its rounding noise.

    The median is the commonest value wherever one fills most of a row, so zeros stay zeros.
    """
    magnitudes = np.abs(block).max(axis=1, keepdims=True)
    block /= np.where(magnitudes > 0, magnitudes, 1.0)
    middle = block.shape[1] // 2
    filled = np.count_nonzero(block, axis=1) >= middle
    block[filled] -= np.partition(block[filled], middle, axis=1)[:, [middle]]
    block[np.abs(block) <= ROUNDING] = 0.0
    return block
