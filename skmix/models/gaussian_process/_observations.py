"""What each measured value says: a number, a bound, or one of a few grades.

A density has no upper limit where values coincide, so ties taken at face value drive the warp's
bend to its limit and the noise to zero. Each kind of tie therefore gets the likelihood it has.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr

from skmix._utils.errors import InputError, Refusal
from skmix._utils.types import Array, Indices, Mask, TargetLike
from skmix.mixtures import MixtureTable, as_numbers, one_per_row, read_weights
from skmix.models.gaussian_process._hyperparameters import Solution
from skmix.models.gaussian_process._sites import damped, truncation
from skmix.models.gaussian_process._warp import MAX_BEND, Warp

# A target is graded, as pass or fail is, if it has few values and each is shared by many blends.
_MAX_GRADES = 10
_LEAST_BLENDS_PER_GRADE = 4
# An end of the range is tied if this many compositions share it. It is a bound of the measurement
# if they are more, and several times as many as rounding would make them: as share a typical value,
# or any of the nearest few.
_LEAST_TIED_BLENDS = 3
_LEAST_BLENDS_AT_BOUND = 5
_LEAST_EXCESS_AT_BOUND = 3.0
_NEAR_VALUES = 3

_MAX_WEIGHT_RATIO = 1e8  # to the typical weight; beyond it a row is exact, or has no effect

_MAX_GAPS_TO_POLE, _VALUES_PER_GAP = 4, 10

_EM_STEPS = 20
_LEAST_SITE_PRECISION = 1e-3


@dataclass(frozen=True)
class Observations:
    """The target of each row.

    Attributes
    ----------
    given : ndarray
        The measured values. `y` differs from them only for the lowest and highest grade, which say
        that a continuous value lies beyond the midpoint to the next grade.
    sides : ndarray
        +1 where the true value is at least `y`, -1 where it is at most `y`, and else 0.
    towards : ndarray
        For a tied end of the range the next value, and else `y` itself.
    weights : ndarray
        What divides each row's noise variance: 1 for a typical row.
    low, high : float
        The range of the whole table, of which this may be a sample.
    floor, ceiling : float
        What the measurement seems unable to pass, or infinity.
    grades : tuple of float
        The few values of a graded target.
    """

    given: Array
    y: Array
    sides: Array
    towards: Array
    weights: Array
    low: float
    high: float
    floor: float = -np.inf
    ceiling: float = np.inf
    grades: tuple[float, ...] = ()

    @classmethod
    def of(
        cls,
        table: MixtureTable,
        y: Array,
        censored: Array,
        weights: Array,
        is_quantity: bool = False,
    ) -> Self:
        """Find the ties in a target that is not constant. A known quantity has at most 2 grades."""
        low, high = float(y.min()), float(y.max())
        values, ranks = np.unique(y, return_inverse=True)
        # Replicates agree for a good reason, and so do pure compounds in an excess property.
        counted = (censored == 0) & (~table.is_pure | table.is_pure.all())
        ties = np.unique(np.column_stack([ranks, table.composition_ids])[counted], axis=0)
        counts = np.bincount(ties[:, 0], minlength=len(values))
        max_grades = 2 if is_quantity else _MAX_GRADES
        is_graded = len(values) <= max_grades and np.median(counts) >= _LEAST_BLENDS_PER_GRADE
        if is_graded or (len(values) == 2 and counts.max() > 2):
            cuts = np.clip(y, values[:2].mean(), values[-2:].mean())
            sides = np.where(censored == 0, np.sign(y - cuts), censored)
            return cls(y, cuts, sides, cuts, weights, low, high, low, high, tuple(values.tolist()))

        sides, towards, bounds = censored.copy(), y.copy(), {-1: -np.inf, 1: np.inf}
        typical = np.median(np.maximum(counts, 1))
        for side in bounds:
            (end, neighbour), from_end = values[::-side][:2], counts[::-side]
            is_at_end = (y == end) & (censored == 0)
            by_rounding = max(typical, *from_end[1 : 1 + _NEAR_VALUES])
            if from_end[0] >= max(_LEAST_BLENDS_AT_BOUND, _LEAST_EXCESS_AT_BOUND * by_rounding):
                sides[is_at_end] = side
                if not (censored[y == end] == side).any():  # such a bound says that it is passed
                    bounds[side] = float(end)
            elif from_end[0] >= _LEAST_TIED_BLENDS:
                towards[is_at_end] = neighbour
        return cls(y, y, sides, towards, weights, low, high, bounds[-1], bounds[1])

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_exact(self) -> Mask:
        return self.sides == 0

    def take(self, rows: Indices) -> Self:
        per_row = ("given", "y", "sides", "towards", "weights")
        return replace(self, **{name: getattr(self, name)[rows] for name in per_row})

    def warp(self, bend: float) -> Warp:
        return Warp.fit(self.given, self.low, self.high, bend)

    def bend_limits(self) -> tuple[float, float]:
        """Keep the logarithm's pole a few gaps between values away from the range.

        The likelihood would draw it right up to the last value, which the next one may well pass.
        """
        if self.grades:  # a few grades say nothing of the scale between them
            return 0.0, 0.0
        values = np.unique(self.given)
        if not (count := min(len(values) // _VALUES_PER_GAP, _MAX_GAPS_TO_POLE)):
            return -MAX_BEND, MAX_BEND
        distances = np.array([self.high - values[-1 - count], values[count] - self.low])
        downwards, upwards = np.minimum(np.log1p((self.high - self.low) / distances), MAX_BEND)
        return -downwards, upwards

    def log_jacobian(self, warp: Warp) -> float:
        """Sum the log slope at the exact values. A tied end has its mean up to the next value."""
        y, towards = self.y[self.is_exact], self.towards[self.is_exact]
        slopes = warp.slope(y)
        if (is_tied := y != towards).any():
            y, towards = y[is_tied], towards[is_tied]
            slopes[is_tied] = (warp.forward(towards) - warp.forward(y)) / (towards - y)
        return float(np.log(slopes).sum())

    def log_likelihood_as_gaussian(self, warp: Warp) -> float:
        """Say, up to a constant, how well one Gaussian on the warped scale explains all rows."""
        if self.is_exact.all():  # the warp standardises them
            return self.log_jacobian(warp)
        z, (mean, std) = warp.forward(self.y), self._gaussian(warp)
        scores = (mean - z) / std
        densities = -(scores**2) / 2 - np.log(std)
        terms = np.where(self.is_exact, densities, log_ndtr(self.sides * scores))
        return self.log_jacobian(warp) + terms.sum()

    def first_sites(self, warp: Warp) -> "Sites":
        """Put each bound where one Gaussian for all rows expects a value beyond it.

        A grade between two others gets the variance of a uniform error of rounding.
        """
        if self.is_exact.all():
            return Sites(np.zeros(len(self)), np.zeros(len(self)))
        z = warp.forward(self.y)
        means, variances = self._beyond_bounds(z, *self._gaussian(warp))
        if self.grades:
            step = np.median(np.diff(warp.forward(np.array(self.grades))))
            variances[self.is_exact] = step**2 / 12
        return Sites(means - z, variances)

    def _gaussian(self, warp: Warp) -> tuple[float, float]:
        """Fit one mean and standard deviation to the warped values and bounds, by EM."""
        z, mean, std = warp.forward(self.y), 0.0, 1.0
        for _ in range(_EM_STEPS):
            means, variances = self._beyond_bounds(z, mean, std)
            mean, std = means.mean(), np.sqrt(means.var() + variances.mean())
        return mean, std

    def _beyond_bounds(self, z: Array, mean: float, std: float) -> tuple[Array, Array]:
        shift, shrinkage = truncation(self.sides * (mean - z) / std)
        means = np.where(self.is_exact, z, mean + self.sides * std * shift)
        return means, np.where(self.is_exact, 0, std**2 * (1 - shrinkage))


def check_censored(censored: TargetLike | None, y: pd.Series) -> Array:
    """Return the argument `censored` as one side per row."""
    if censored is None:
        return np.zeros(len(y))
    given = one_per_row("censored", censored, y)
    sides = as_numbers(pd.Series(given))[0]
    # True would not say on which side the value lies.
    if (faulty := np.flatnonzero(~np.isin(sides, (-1, 0, 1)) | (given.dtype == bool))).size:
        raise InputError(
            f"Row {y.index[faulty[0]]}, censored: found {given[faulty[0]]}. Use +1 where the true "
            "value is at least y, -1 where it is at most y, and else 0."
        )
    if sides.all():
        raise Refusal("Every value of y is a bound. The model needs some measured values too.")
    if sides.any() and y.nunique() == 1:
        raise Refusal(
            f"Every value of y is {y.iloc[0]:g} or a bound at it, so they do not show how far "
            "beyond it the others lie. The model needs measured values that differ."
        )
    return sides


def check_weights(sample_weight: TargetLike | None, y: pd.Series) -> Array:
    """Return the argument `sample_weight` relative to the median of its positive values."""
    weights = read_weights(sample_weight, y)
    relative = weights / np.median(weights[weights > 0])
    return np.clip(relative, (weights > 0) / _MAX_WEIGHT_RATIO, _MAX_WEIGHT_RATIO)


class Sites(NamedTuple):
    """Gaussian stand-ins for the bounds, by expectation propagation.

    A bound counts as a measurement that lies `shifts` from it on the warped scale, with
    `variances` more noise. One that the model meets easily has a large variance, and so no effect.
    """

    shifts: Array
    variances: Array

    @classmethod
    def matching(cls, sides: Array, margins: Array, variances: Array) -> Self:
        """Match the moments of predictions, `margins` above their bounds, when cut off there."""
        stds = np.sqrt(variances)
        shift, shrinkage = truncation(sides * margins / stds)
        precisions = np.maximum(shrinkage / (1 - shrinkage) / variances, _LEAST_SITE_PRECISION)
        shifts = margins + sides * stds * shift * (1 + 1 / (precisions * variances))
        return cls(shifts, 1 / precisions)

    def updated(self, sides: Array, solution: Solution, least_variance: Array) -> Self:
        """Take a damped step, from each bound's leave-one-out prediction."""
        rows = np.flatnonzero(sides)
        shifts, variances = self.shifts.copy(), self.variances.copy()
        precisions = np.diag(solution.inverse)[rows]
        new = self.matching(
            sides[rows],
            shifts[rows] - solution.alpha[rows] / precisions,
            np.maximum(1 / precisions - variances[rows], least_variance[rows]),
        )
        shifts[rows], variances[rows] = damped((shifts[rows], variances[rows]), new)
        return type(self)(shifts, variances)


def expected_grades(grades: Array, cuts: Array, means: Array, stds: Array) -> tuple[Array, Array]:
    """Return the mean and variance of the grade, for Gaussians that `cuts` divide into grades."""
    below = ndtr((cuts - means[:, None]) / stds[:, None])
    probabilities = np.diff(below, prepend=0, append=1)
    expected = probabilities @ grades
    return expected, np.sum(probabilities * (grades - expected[:, None]) ** 2, axis=1)
