"""A kernel between blends that sums over their pairs of components."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import Matrix, Product, for_products, per_entry

_MAX_PAIRS_PER_ROW = 15  # on average, for listing the pairs to be worth it
_MAX_PAIRS_PER_CELL = 2  # of a covariance matrix


class Shares(NamedTuple):
    """Each component's share s of the law's result, and its shift d = s - its plain amount."""

    shares: Matrix
    shifts: Matrix


def pair_kernel(kernel: Array, a: Shares, b: Shares, product: Product) -> Array:
    """Compare how widely the components of two blends differ, in any number of components.

    This is tr(M K M' K), where M = diag(s) - s sᵀ + d dᵀ. Without shifts it equals
    Σ s_i s_j s'_k s'_l (K_ik - K_il - K_jk + K_jl)² over the pairs of both blends. Shifts make the
    term act as activity coefficients do: on the components that decide the result.
    """
    share_side, shift_side = b.shares @ kernel.T, b.shifts @ kernel.T
    result = product(a.shares, b.shares @ (kernel**2).T - share_side**2 + shift_side**2)
    result -= product((a.shares @ kernel) ** 2 - (a.shifts @ kernel) ** 2, b.shares)
    for left, right, combine in (
        (a.shares, share_side, np.add),
        (a.shares, shift_side, np.subtract),
        (a.shifts, share_side, np.subtract),
        (a.shifts, shift_side, np.add),
    ):
        term = product(left, right)
        combine(result, np.square(term, out=term), out=result)
    return result


def mean_pair_variance(kernel: Array) -> float:
    """Return the mean of `pair_kernel` over the equal binary blends of some compounds."""
    squared_distances = np.diag(kernel)[:, None] + np.diag(kernel) - 2 * kernel
    return float(np.mean(squared_distances**2)) / 16


class Pairs(NamedTuple):
    """The distinct pairs of compounds in some rows, and each row's s_i s_j - d_i d_j of them."""

    first: Indices
    second: Indices
    weights: Matrix


def listed_pairs(fractions: csr_array, shares: Array, shifts: Array) -> Pairs | None:
    """Take a share and a shift per entry. Return None if the rows have too many components."""
    (n_rows, n_compounds), lengths = fractions.shape, np.diff(fractions.indptr)
    if not 0 < np.sum(lengths * (lengths - 1.0) / 2) <= _MAX_PAIRS_PER_ROW * n_rows:
        return None
    rows, columns = per_entry(fractions, np.arange(n_rows)), fractions.indices.astype(np.int64)
    firsts = [np.flatnonzero(rows[gap:] == rows[:-gap]) for gap in range(1, lengths.max())]
    i = np.concatenate(firsts)
    j = np.concatenate([first + gap for gap, first in enumerate(firsts, start=1)])
    pairs, pair_of = np.unique(columns[i] * n_compounds + columns[j], return_inverse=True)
    entries = shares[i] * shares[j] - shifts[i] * shifts[j]
    weights = for_products(entries, rows[i], pair_of, (n_rows, len(pairs)))
    return Pairs(*np.divmod(pairs, n_compounds), weights)


class PairBasis(NamedTuple):
    """`pair_kernel` between listed pairs, which takes one product in place of six."""

    a: Pairs
    b: Pairs

    @classmethod
    def of(cls, a: Pairs | None, b: Pairs | None) -> Self | None:
        """Return None unless the pairs are few enough to be quicker than the rows."""
        if a is None or b is None:
            return None
        n_rows, n_pairs = np.multiply(a.weights.shape, b.weights.shape)
        return cls(a, b) if n_pairs <= _MAX_PAIRS_PER_CELL * n_rows else None

    def between_pairs(self, kernel: Array) -> Array:
        """Return one row for each pair of `b`, and a column for each of `a`."""
        differences = np.ascontiguousarray((kernel[self.a.first] - kernel[self.a.second]).T)
        result = differences[self.b.first]
        result -= differences[self.b.second]
        return np.square(result, out=result)

    def to_rows(self, between_pairs: Array) -> Array:
        return self.a.weights @ (self.b.weights @ between_pairs).T
