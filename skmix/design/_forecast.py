"""A predicted number as a distribution, from its interval or its standard deviation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit
from sklearn.base import BaseEstimator

from skmix._inspect import Scale, describe
from skmix._utils.types import Array

_DEGREES_OF_FREEDOM = 4  # errors of mixture models have heavy tails
# A search picks the blends on which the model is most optimistic. Their measurements pass the
# judged end of the interval up to twice as often as those of ordinary blends.
_MISSES_OF_WINNERS = 2
_MOST_MISSES = 0.4
_USUAL_COVERAGE = 0.9
_PLAIN = Scale(np.asarray, np.asarray, np.ones_like)
_TINY = 1e-150


@dataclass(frozen=True)
class Forecast:
    """Each row's prediction, and its distance to the ends of its interval, on `scale`.

    A row without an interval has NaN for both distances.
    """

    centre: Array
    below: Array
    above: Array
    coverage: float
    scale: Scale

    @classmethod
    def of(cls, model: BaseEstimator, assessed: pd.DataFrame) -> Self:
        numbers = assessed.reindex(columns=["prediction", "lower", "upper", "std"])
        prediction, lower, upper, std = numbers.to_numpy(np.float64).T
        coverage = getattr(model, "coverage", None) or _USUAL_COVERAGE
        facts = describe(model)
        scale = facts.scale or _PLAIN
        centre = _on_scale(scale, prediction)
        if "std" in assessed:
            half = std * scale.slope(prediction) * ndtri((1 + coverage) / 2)
            return cls(centre, half, half, coverage, scale)
        below, above = centre - _on_scale(scale, lower), _on_scale(scale, upper) - centre
        if facts.uncapped is not None:
            # How far a row lies past a cap adds no doubt about its reading.
            below = above = np.minimum(below, above)
        return cls(centre, below, above, coverage, scale)

    @property
    def std(self) -> Array:
        return (self.below + self.above) / 2 / ndtri((1 + self.coverage) / 2)

    def on_scale(self, value: float) -> float:
        return float(_on_scale(self.scale, np.array([value]))[0])

    def chance_between(self, low: float, high: float) -> Array:
        """Return the chance that a measurement lies between two values on `scale`."""
        misses = min(_MISSES_OF_WINNERS * (1 - self.coverage) / 2, _MOST_MISSES)
        at_the_end = stdtrit(_DEGREES_OF_FREEDOM, 1 - misses)

        def chance_below(limit: float) -> Array:
            half = np.where(limit < self.centre, self.below, self.above).clip(_TINY, 1 / _TINY)
            return stdtr(_DEGREES_OF_FREEDOM, at_the_end * (limit - self.centre) / half)

        return chance_below(high) - chance_below(low)


def _on_scale(scale: Scale, values: Array) -> Array:
    """Map the finite values. One that is below all that the scale knows becomes -inf."""
    result, is_finite = values.astype(np.float64), np.isfinite(values)
    if is_finite.any():
        with np.errstate(invalid="ignore", divide="ignore"):
            mapped = np.ravel(scale.forward(values[is_finite]))
        result[is_finite] = np.where(np.isnan(mapped), -np.inf, mapped)
    return result
