"""How far a row lies from the training rows, in the metric of least squares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array, gen_batches

from skmix._utils.arrays import as_dense
from skmix._utils.errors import InputError
from skmix._utils.types import Array, Matrix

_BLOCK_VALUES = 2**18
_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Leverage:
    """What is needed of a training matrix to give the leverage of any row; call it on the rows.

    Parameters
    ----------
    center : ndarray of shape (n_features,)
        The mean of the training rows.
    whitening : ndarray of shape (n_features, rank)
        Maps the centred training rows to orthonormal columns.
    n_rows : int
        The number of training rows.
    """

    center: Array
    whitening: Array
    n_rows: int

    @property
    def rank(self) -> int:
        """The number of independent columns, q; the intercept is not counted."""
        return self.whitening.shape[1]

    @property
    def h_star(self) -> float:
        """The warning leverage, 3(q + 1)/n."""
        return 3 * (self.rank + 1) / self.n_rows

    def __call__(self, X: Any) -> Array:
        rows = _matrix(X)
        if rows.shape[1] != len(self.center):
            raise InputError(
                f"X has {rows.shape[1]} columns, but the training rows had {len(self.center)}."
            )
        result = np.empty(rows.shape[0])
        for block in gen_batches(len(result), max(_BLOCK_VALUES // max(rows.shape[1], 1), 256)):
            whitened = (as_dense(rows[block]) - self.center) @ self.whitening
            result[block] = np.einsum("ij,ij->i", whitened, whitened)
        return result + 1 / self.n_rows


def fit_leverage(X: Matrix) -> Leverage:
    """Summarise a training matrix, without its column of ones, for leverages.

    Constant and linearly dependent columns add nothing to the rank. Leverage does not see a new
    row leave the space that the training rows span, such as by a change in a constant column.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The descriptors, without a column of ones.

    Returns
    -------
    Leverage
        Call it on any rows. It also has the warning leverage `h_star`.

    Examples
    --------
    >>> fitted = fit_leverage([[10], [11], [12], [13], [14]])
    >>> fitted([[12], [0]]), fitted.h_star
    (array([ 0.2, 14.6]), 1.2)
    """
    rows = as_dense(_matrix(X))
    center = rows.mean(axis=0)
    spread, size = np.ptp(rows, axis=0), np.abs(rows).max(axis=0)
    varies = spread > 1e3 * _EPSILON * size
    if not varies.any():
        return Leverage(center, np.zeros((len(center), 0)), len(rows))
    scaled = (rows[:, varies] - center[varies]) / spread[varies]
    _, singular, axes = np.linalg.svd(np.linalg.qr(scaled, mode="r"), full_matrices=False)
    # Centring a column far from zero leaves rounding noise that must not pass for a direction.
    noise = np.sqrt(len(rows)) * np.linalg.norm(size[varies] / spread[varies])
    kept = singular > _EPSILON * max(singular[0] * max(scaled.shape), 4 * noise)
    whitening = np.zeros((len(center), int(kept.sum())))
    whitening[varies] = axes[kept].T / singular[kept] / spread[varies, None]
    return Leverage(center, whitening, len(rows))


def leverage(X_train: Matrix, X: Matrix | None = None) -> Array:
    """Leverage of the rows of `X`, or of the training rows, in a model with an intercept.

    Parameters
    ----------
    X_train : array-like of shape (n_rows, n_features)
        The training descriptors, without a column of ones.
    X : array-like, default=None
        Other rows, with the same columns.

    Returns
    -------
    ndarray of shape (n_rows,)
        The diagonal of the hat matrix, h = 1/n + (x − x̄)ᵀ (XᵀX)⁻¹ (x − x̄), for centred X.

    See Also
    --------
    fit_leverage : Summarise the training rows once, for many calls.

    Examples
    --------
    >>> leverage([[10], [11], [12], [13], [14]])
    array([0.6, 0.3, 0.2, 0.3, 0.6])
    """
    return fit_leverage(X_train)(X_train if X is None else X)


def _matrix(X: Any) -> Any:
    return check_array(X, accept_sparse="csr", ensure_min_features=0)
