"""Distances, products and factorisations that several terms share."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import iadd
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky
from scipy.sparse import csr_array

from skmix._utils.types import Array, Indices

Matrix: TypeAlias = Any  # a dense or a CSR array
Product: TypeAlias = Callable[[Matrix, Matrix], Array]

_DENSE_ABOVE = 0.03  # the share of stored entries from which dense products are faster
_ALWAYS_DENSE = 20_000  # cells, up to which a sparse matrix costs mostly its calls


def for_products(entries: Array, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    """Place entries in a dense or a sparse matrix, whichever is faster to make and multiply."""
    if shape[0] * shape[1] > _ALWAYS_DENSE + len(entries) / _DENSE_ABOVE:
        return csr_array((entries, (rows, columns)), shape)
    matrix = np.zeros(shape)
    matrix[rows, columns] = entries
    return matrix


def outer(left: Matrix, right: Matrix) -> Array:
    """Multiply every row of `left` with every row of `right`."""
    result = left @ right.T
    return result.toarray() if isinstance(result, csr_array) else result


def rowwise(left: Matrix, right: Matrix) -> Array:
    """Multiply each row of `left` with the same row of `right`: the diagonal of `outer`."""
    return (left * right).sum(axis=1)


def sandwich(side: Matrix, symmetric: Array) -> Array:
    """Return ``side.T @ symmetric @ side``."""
    return side.T @ (side.T @ symmetric).T


def total(new_arrays: Iterable[Array]) -> Array:
    """Sum arrays into the first of them."""
    return reduce(iadd, new_arrays)


def squared_distances(a: Array, b: Array) -> Array:
    """Return |a|² - 2 a·b + |b|² by one product. Rounding can make it negative."""
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), np.einsum("ij,ij->i", b, b)])
    result = left @ right.T
    return np.abs(result, out=result)


def matern_distances(a: Array, b: Array) -> Array:
    """Return Euclidean distances times √3, as `matern` takes them."""
    result = squared_distances(np.sqrt(3) * a, np.sqrt(3) * b)
    return np.sqrt(result, out=result)


def matern(r: Array) -> Array:
    """Return the Matérn 3/2 kernel, (1 + r) exp(-r)."""
    result = np.exp(-r)
    result *= 1 + r
    return result


def factorise(covariance: Array, noise: Array | float, jitter: float) -> Array:
    """Add the noise to a covariance, in place, and return the lower Cholesky factor.

    Rounding errors grow with the largest variance, so `jitter` is relative to that.
    """
    diagonal = np.einsum("ii->i", covariance)
    diagonal += noise + jitter * diagonal.max()
    return cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)


# An "entry" is one stored fraction: one component of one row.


def row_sums(fractions: csr_array, entries: Array) -> Array:
    return np.add.reduceat(entries, fractions.indptr[:-1])


def per_entry(fractions: csr_array, rows: NDArray[Any]) -> NDArray[Any]:
    return np.repeat(rows, np.diff(fractions.indptr))


def normalised(fractions: csr_array, entries: Array) -> Array:
    return entries / per_entry(fractions, row_sums(fractions, entries))


def row_range(fractions: csr_array, of_compounds: Array) -> tuple[Array, Array]:
    """Return the lowest and the highest value among each row's compounds."""
    entries, starts = of_compounds[fractions.indices], fractions.indptr[:-1]
    return np.minimum.reduceat(entries, starts), np.maximum.reduceat(entries, starts)


def shaped_like(fractions: csr_array, entries: Array) -> csr_array:
    return csr_array((entries, fractions.indices, fractions.indptr), fractions.shape)


def by_compound(fractions: csr_array, entries: Array) -> Matrix:
    """Return `shaped_like`, in the form that is best `for_products`."""
    rows = per_entry(fractions, np.arange(fractions.shape[0]))
    return for_products(entries, rows, fractions.indices, fractions.shape)


def entries_of(fractions: csr_array, rows: Indices) -> Indices:
    """Return the positions of the entries of some rows, in the order of those rows."""
    starts = fractions.indptr[rows]
    lengths = fractions.indptr[rows + 1] - starts
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
