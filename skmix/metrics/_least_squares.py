"""Statistics of a least-squares model with an intercept and `n_features` descriptors."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.utils import check_array, check_X_y

from skmix._utils.errors import InputError
from skmix._utils.types import Array, Matrix
from skmix.metrics._arrays import centred, ratio, squares, vectors
from skmix.metrics._leverage import fit_leverage

_ROUNDING = 1e-10


def standard_error(y_true: ArrayLike, y_pred: ArrayLike, *, n_features: int) -> float:
    """Standard error of a fit, s = √(SSE/(n − q − 1)).

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.
    n_features : int
        The number of descriptors q, without the intercept.

    Returns
    -------
    float
        In the unit of the target; NaN without a degree of freedom.

    Examples
    --------
    >>> standard_error([1, 2, 3, 4], [2, 1, 3, 4], n_features=1)
    1.0
    """
    y, predicted = vectors(y_true, y_pred)
    return float(np.sqrt(ratio(squares(y - predicted), len(y) - n_features - 1)))


def f_statistic(y_true: ArrayLike, y_pred: ArrayLike, *, n_features: int) -> float:
    """Compute Fisher's F of a fit, (R²/q) / ((1 − R²)/(n − q − 1)).

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.
    n_features : int
        The number of descriptors q, without the intercept.

    Returns
    -------
    float
        With q and n − q − 1 degrees of freedom.

    Examples
    --------
    >>> f_statistic([1, 2, 3, 4], [2, 1, 3, 4], n_features=1)
    3.0
    """
    y, predicted = vectors(y_true, y_pred)
    unexplained = squares(y - predicted)
    explained = ratio(squares(centred(y)) - unexplained, n_features)
    return float(ratio(explained, ratio(unexplained, len(y) - n_features - 1)))


def loo_residuals(residuals: ArrayLike, leverages: ArrayLike) -> Array:
    """Residual of each training row had it been left out, e/(1 − h); NaN where h is 1.

    Parameters
    ----------
    residuals : array-like of shape (n_rows,)
        Measured minus predicted values.
    leverages : array-like of shape (n_rows,)
        The `leverage` of each row.

    Returns
    -------
    ndarray of shape (n_rows,)
        In the unit of the target.

    Examples
    --------
    >>> loo_residuals([1, 0], [0.5, 1])
    array([ 2., nan])
    """
    e, h = vectors(residuals, leverages)
    return ratio(e, _free_share(h))


def q2_loo(X: Matrix, y: ArrayLike) -> float:
    """Leave-one-out Q² of least squares on the columns of `X`, computed exactly from one fit.

    It takes the columns as given, so it does not validate their selection.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The descriptors, without a column of ones.
    y : array-like of shape (n_rows,)
        The measured values.

    Returns
    -------
    float
        1 − PRESS / Σ(y − ȳ)².

    See Also
    --------
    skmix.validate : Repeat the selection inside every fold.

    Examples
    --------
    >>> round(q2_loo([[1], [2], [3], [4]], [1, 2, 3, 5]), 3)
    0.795
    """
    X, y = check_X_y(X, y, dtype=np.float64, y_numeric=True)
    target, fitted = centred(np.asarray(y, dtype=np.float64)), fit_leverage(X)
    basis = (X - fitted.center) @ fitted.whitening
    left_out = loo_residuals(target - basis @ (basis.T @ target), fitted(X))
    return float(1 - ratio(squares(left_out), squares(target)))


def studentized_residuals(residuals: ArrayLike, leverages: ArrayLike, *, n_features: int) -> Array:
    """Leave-one-out residual of each training row over its own standard error.

    These are the training rows of a Williams plot. Beyond ±3, a row is an outlier.

    Parameters
    ----------
    residuals : array-like of shape (n_rows,)
        Measured minus predicted values.
    leverages : array-like of shape (n_rows,)
        The `leverage` of each row.
    n_features : int
        The number of descriptors q, without the intercept.

    Returns
    -------
    ndarray of shape (n_rows,)
        In standard errors of the fit without that row.

    See Also
    --------
    standardized_residuals : For rows that were not fitted.

    Examples
    --------
    >>> studentized_residuals([-2, -1, 0, 3], [0.25] * 4, n_features=0).round(2)
    array([-1.11, -0.46,  0.  ,  3.46])
    """
    e, h = vectors(residuals, leverages)
    free = _free_share(h)
    sse_without = np.maximum(squares(e) - ratio(e**2, free), 0)
    with np.errstate(divide="ignore", invalid="ignore"):  # the only row off an exact fit is at ±inf
        return e / np.sqrt(ratio(sse_without, len(e) - n_features - 2) * free)


def standardized_residuals(residuals: ArrayLike, leverages: ArrayLike, *, s: float) -> Array:
    """Residual of each new row over its standard error, e/(s √(1 + h)).

    Parameters
    ----------
    residuals : array-like of shape (n_rows,)
        Measured minus predicted values.
    leverages : array-like of shape (n_rows,)
        The `leverage` of each row.
    s : float
        The `standard_error` of the fit.

    Returns
    -------
    ndarray of shape (n_rows,)
        In standard errors of a prediction.

    See Also
    --------
    studentized_residuals : For the training rows.

    Examples
    --------
    >>> standardized_residuals([4], [3], s=1)
    array([2.])
    """
    e, h = vectors(residuals, leverages)
    return ratio(e, s * np.sqrt(1 + h))


def prediction_interval(
    y_pred: ArrayLike, leverages: ArrayLike, *, s: float, dof: int, coverage: float = 0.95
) -> tuple[Array, Array]:
    """Lower and upper ends of the least-squares interval for new rows, ŷ ± t · s · √(1 + h).

    It assumes independent rows, so it says nothing about a new compound.

    Parameters
    ----------
    y_pred : array-like of shape (n_rows,)
        The predicted values.
    leverages : array-like of shape (n_rows,)
        The `leverage` of each row.
    s : float
        The `standard_error` of the fit.
    dof : int
        Its degrees of freedom, n − q − 1.
    coverage : float, default=0.95
        The share of new rows that the interval should hold.

    Returns
    -------
    lower : ndarray of shape (n_rows,)
        In the unit of the target.
    upper : ndarray of shape (n_rows,)
        The same distance above the prediction.

    See Also
    --------
    skmix.ApplicabilityDomain : Intervals that are calibrated on held-out compounds.

    Examples
    --------
    >>> lower, upper = prediction_interval([10], [0], s=1, dof=5)
    >>> upper.round(2)
    array([12.57])
    """
    if not 0 < coverage < 1:
        raise InputError(f"coverage must be between 0 and 1, such as 0.95; got {coverage!r}.")
    predicted, h = vectors(y_pred, leverages)
    half_width = special.stdtrit(dof, (1 + coverage) / 2) * s * np.sqrt(1 + h)
    return predicted - half_width, predicted + half_width


def vif(X: Matrix) -> Array:
    """Variance inflation factor of each column; infinite if it is constant or others determine it.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The descriptors, without a column of ones.

    Returns
    -------
    ndarray of shape (n_features,)
        1 / (1 − R²) of each column on the others.

    Examples
    --------
    >>> vif([[1, 1], [2, 3], [3, 2]]).round(3)
    array([1.333, 1.333])
    """
    X = check_array(X, dtype=np.float64)
    fitted, columns = fit_leverage(X), centred(X)
    # The diagonal of pinv(C) @ C is 1 for exactly those columns that no others determine.
    identified = np.einsum("jk,jk->j", fitted.whitening, columns.T @ (columns @ fitted.whitening))
    factors = np.square(fitted.whitening).sum(axis=1) * np.square(columns).sum(axis=0)
    return np.where(identified > 1 - 1e-6, factors, np.inf)


def coefficient_errors(X: Matrix, residuals: ArrayLike, *, fit_intercept: bool = True) -> Array:
    """Standard errors of least-squares coefficients, s √diag((AᵀA)⁻¹), with A = [1, X].

    They take the columns as given and the rows as independent, so they are too small for columns
    that were selected on the same rows.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The descriptors, of full rank.
    residuals : array-like of shape (n_rows,)
        Those of the fit.
    fit_intercept : bool, default=True
        Whether the fit had an intercept.

    Returns
    -------
    ndarray of shape (n_features + 1,)
        The intercept's first, which is NaN if there is none.

    Examples
    --------
    >>> coefficient_errors([[-1], [-1], [1], [1]], [1, -1, 1, -1]).round(3)
    array([0.707, 0.707])
    """
    X, e = check_X_y(X, residuals, dtype=np.float64, y_numeric=True)
    centre = X.mean(axis=0) if fit_intercept else np.zeros(X.shape[1])
    lengths = np.linalg.norm(X - centre, axis=0)
    # Its product with its transpose is the inverse of the centred columns' cross-products.
    root = np.linalg.pinv((X - centre) / lengths) / lengths[:, None]
    of_intercept = 1 / len(e) + squares(centre @ root) if fit_intercept else np.nan
    variance = ratio(squares(e), len(e) - X.shape[1] - fit_intercept)
    return np.sqrt(variance * np.append(of_intercept, np.square(root).sum(axis=1)))


def mean_effects(
    coef: ArrayLike, X: Matrix, *, total: Literal["absolute", "signed"] = "absolute"
) -> Array:
    """Each descriptor's share, in percent, of the sum of coefficient × value over the rows.

    A mean effect changes when its descriptor is shifted, so it is no measure of importance.

    Parameters
    ----------
    coef : array-like of shape (n_features,)
        The coefficients of the equation.
    X : array-like of shape (n_rows, n_features)
        The descriptors, not centred.
    total : {"absolute", "signed"}, default="absolute"
        Which values add up to 100: the absolute ones (Pan) or the signed ones (Shen).

    Returns
    -------
    ndarray of shape (n_features,)
        In percent; NaN if the total is 0.

    Examples
    --------
    >>> mean_effects([3, -1], [[1, 1]]), mean_effects([3, -1], [[1, 1]], total="signed")
    (array([ 75., -25.]), array([150., -50.]))
    """
    if total not in ("absolute", "signed"):
        raise InputError(f"total must be 'absolute' or 'signed', got {total!r}.")
    X = check_array(X, dtype=np.float64)
    slopes, sums = vectors(coef, X.sum(axis=0))
    effects = slopes * sums
    divisor = np.abs(effects).sum() if total == "absolute" else effects.sum()
    is_noise = abs(divisor) <= _ROUNDING * (np.abs(slopes) @ np.abs(X).sum(axis=0))
    return 100 * effects / (np.nan if is_noise else divisor)


def _free_share(leverages: Array) -> Array:
    return np.where(leverages < 1 - _ROUNDING, 1 - leverages, np.nan)
