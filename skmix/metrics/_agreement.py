"""How well predictions agree with measurements, for any model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skmix.metrics._arrays import centred, ratio, squares, vectors

# One prediction near or below zero must not decide the mean.
_LEAST_RATIO = 1e-3


def are(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Average relative error, in percent; NaN if a measured value is 0.

    It needs a scale with a true zero, such as kelvin.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        100 times the mean of |y − ŷ| / |y|.

    Examples
    --------
    >>> are([2, 4], [3, 4])
    25.0
    """
    y, predicted = vectors(y_true, y_pred)
    return float(100 * ratio(np.abs(y - predicted), np.abs(y)).mean())


def relative_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute the geometric mean of the factors by which predictions are off, less 1.

    Twice and half the measured value count alike. A prediction under a thousandth of it, zero or
    negative ones included, counts as a thousandth.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        The fraction exp(mean |ln(ŷ / y)|) − 1; NaN unless all measured values are positive.

    See Also
    --------
    are : The arithmetic mean, in percent, which favours predictions that are too low.

    Examples
    --------
    >>> round(relative_error([1, 100], [2, 50]), 6)
    1.0
    """
    y, predicted = vectors(y_true, y_pred)
    return float(np.expm1(np.abs(np.log(np.maximum(ratio(predicted, y), _LEAST_RATIO))).mean()))


def q2_f1(y_true: ArrayLike, y_pred: ArrayLike, *, y_train: ArrayLike) -> float:
    """External Q², against predicting the training mean: the Q²ext of Pan and of Shen.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.
    y_train : array-like
        The measured values of the training rows.

    Returns
    -------
    float
        1 − Σ(y − ŷ)² / Σ(y − ȳ_train)².

    See Also
    --------
    q2_f2 : Against the mean of the test rows.
    q2_f3 : Against the variance of the training rows.

    Examples
    --------
    >>> q2_f1([2, 4], [3, 3], y_train=[1, 3])
    0.5
    """
    y, predicted = vectors(y_true, y_pred)
    (train,) = vectors(y_train)
    return float(1 - ratio(squares(y - predicted), squares(y - train.mean())))


def q2_f2(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """External Q², against predicting the test mean: `r2`, but NaN for a constant `y_true`.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        1 − Σ(y − ŷ)² / Σ(y − ȳ)².

    See Also
    --------
    q2_f1 : Against the mean of the training rows.

    Examples
    --------
    >>> q2_f2([2, 4], [3, 4])
    0.5
    """
    y, predicted = vectors(y_true, y_pred)
    return float(1 - ratio(squares(y - predicted), squares(centred(y))))


def q2_f3(y_true: ArrayLike, y_pred: ArrayLike, *, y_train: ArrayLike) -> float:
    """External Q²: one minus the mean squared error over the variance of the training values.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.
    y_train : array-like
        The measured values of the training rows.

    Returns
    -------
    float
        At most 1. Unlike `q2_f1` and `q2_f2`, it does not depend on how the test values are spread.

    Examples
    --------
    >>> q2_f3([2, 4], [3, 3], y_train=[1, 5])
    0.75
    """
    y, predicted = vectors(y_true, y_pred)
    (train,) = vectors(y_train)
    return float(1 - ratio(squares(y - predicted) / len(y), centred(train).var()))


def ccc(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Compute Lin's concordance correlation coefficient, which an offset or a wrong slope lowers.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        From −1 to 1, which is exact agreement.

    Examples
    --------
    >>> ccc([1, 3], [3, 5])
    0.333...
    """
    y, predicted = vectors(y_true, y_pred)
    a, b = centred(y), centred(predicted)
    return float(ratio(2 * a @ b, squares(a) + squares(b) + len(y) * (y - predicted).mean() ** 2))


class GolbraikhTropsha(NamedTuple):
    """Golbraikh and Tropsha's statistics of a test set.

    Parameters
    ----------
    r2 : float
        Pearson's r, squared.
    k, k_prime : float
        The slopes through the origin: of measured on predicted values, and the reverse.
    r0_squared, r0_prime_squared : float
        The R² of those two lines.
    """

    r2: float
    k: float
    k_prime: float
    r0_squared: float
    r0_prime_squared: float

    def criteria(self, q2_loo: float | None = None) -> dict[str, bool]:
        """Say of each criterion whether it is met; that on Q²LOO only if `q2_loo` is given.

        Parameters
        ----------
        q2_loo : float, default=None
            The leave-one-out Q² of the training rows.

        Returns
        -------
        dict
            Each criterion in words, and whether it is met.
        """
        lines = ((self.r0_squared, self.k), (self.r0_prime_squared, self.k_prime))
        return ({} if q2_loo is None else {"Q²LOO > 0.5": bool(q2_loo > 0.5)}) | {
            "r² > 0.6": self.r2 > 0.6,
            "|r0² − r0′²| < 0.3": abs(self.r0_squared - self.r0_prime_squared) < 0.3,
            "(r² − r0²)/r² < 0.1 and 0.85 ≤ k ≤ 1.15, or the same with r0′² and k′": any(
                self.r2 - r0 < 0.1 * self.r2 and 0.85 <= k <= 1.15 for r0, k in lines
            ),
        }


def golbraikh_tropsha(y_true: ArrayLike, y_pred: ArrayLike) -> GolbraikhTropsha:
    """Compare a test set's regression line with those through the origin.

    The result depends on the zero of the scale: in kelvin, the slopes are nearly always near 1.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    GolbraikhTropsha
        The statistics, whose `criteria` say if the model passes.

    Examples
    --------
    >>> result = golbraikh_tropsha([1, 2, 3], [2, 4, 6])
    >>> result.r2, result.k, all(result.criteria().values())
    (1.0, 0.5, False)
    """
    y, predicted = vectors(y_true, y_pred)
    a, b = centred(y), centred(predicted)
    k = float(ratio(y @ predicted, squares(predicted)))
    k_prime = float(ratio(y @ predicted, squares(y)))
    return GolbraikhTropsha(
        r2=float(ratio((a @ b) ** 2, squares(a) * squares(b))),
        k=k,
        k_prime=k_prime,
        r0_squared=float(1 - ratio(squares(y - k * predicted), squares(a))),
        r0_prime_squared=float(1 - ratio(squares(predicted - k_prime * y), squares(b))),
    )


def rm2(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean of Roy's rm² and rm′², on values scaled to the measured range; over 0.5 passes.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        The mean of r² (1 − √|r² − r0²|) in both directions.

    See Also
    --------
    rm2_difference : How far the two directions differ.

    Examples
    --------
    >>> round(rm2([-10, 0, 10, 20, 30], [-2, 5, 17, 24, 38]), 3)
    0.75
    """
    return sum(_rm2_both_ways(y_true, y_pred)) / 2


def rm2_difference(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Absolute difference of Roy's scaled rm² and rm′²; under 0.2 passes.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The measured values.
    y_pred : array-like of shape (n_rows,)
        The predicted values.

    Returns
    -------
    float
        0 where both directions agree.

    See Also
    --------
    rm2 : Their mean.

    Examples
    --------
    >>> rm2_difference([1, 2, 3], [1, 2, 3])
    0.0
    """
    forward, reverse = _rm2_both_ways(y_true, y_pred)
    return abs(forward - reverse)


def _rm2_both_ways(y_true: ArrayLike, y_pred: ArrayLike) -> list[float]:
    y, predicted = vectors(y_true, y_pred)
    low, span = y.min(), np.ptp(y)
    if span == 0:
        return [np.nan, np.nan]
    fit = golbraikh_tropsha((y - low) / span, (predicted - low) / span)
    return [fit.r2 * (1 - abs(fit.r2 - r0) ** 0.5) for r0 in (fit.r0_squared, fit.r0_prime_squared)]


def crp2(r2: float, random_r2: ArrayLike) -> float:
    """R² corrected for chance, √R² · √(R² − mean random R²); over 0.5 passes.

    Parameters
    ----------
    r2 : float
        R² of the real model.
    random_r2 : float or array-like
        R² of each Y-randomised run, or their mean. If that exceeds `r2`, the result is NaN.

    Returns
    -------
    float
        At most `r2`.

    See Also
    --------
    skmix.y_randomization : Make the runs.

    Examples
    --------
    >>> round(crp2(0.964, [0.03, 0.05]), 3)
    0.944
    """
    margin = r2 - float(np.mean(np.asarray(random_r2, dtype=float)))
    return float(np.sqrt(r2 * margin)) if r2 >= 0 and margin >= 0 else np.nan
