"""How far a prediction may leave the training values."""

from typing import Self

import numpy as np

from skmix._utils.records import Record
from skmix._utils.types import Array, Mask
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._observations import Observations
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs
from skmix.models.gaussian_process._warp import Warp

_LEAST_SHARE_OF_LOW = 0.1
_RELEASE = 3.0  # times as far beyond a cap as a training row may lie
_ENDLESS = (-np.inf, np.inf)


class Limits(Record, frozen=True):
    """Predictions stay from `low` to `high`, widened to the pure values and baseline of their row.

    With `adds_doubt`, what that cuts off a prediction is added to its standard deviation.

    Attributes
    ----------
    floor, ceiling : float
        The caps of the measurement itself, or the end grades. They are inferred from ties, which
        may be mere rounding, so they hold only near the training rows.
    reached : tuple of float
        On the warped scale, how far the process puts training rows beyond the caps. What a row
        lies further out is added to its standard deviation.
    released : tuple of float
        What it lies beyond these is added to its prediction too.
    """

    low: float
    high: float
    is_logarithmic: bool
    adds_doubt: bool
    floor: float = -np.inf
    ceiling: float = np.inf
    reached: tuple[float, float] = _ENDLESS
    released: tuple[float, float] = _ENDLESS

    @classmethod
    def default(cls, posterior: Posterior, inputs: Inputs, observed: Observations) -> Self:
        """Allow one span of the target beyond its range."""
        warp = posterior.process.warp
        span = warp.high - warp.low
        is_logarithmic = bool(warp.low > 0 and warp.bend > np.log(warp.high / warp.low) / 2)
        low = max(warp.low - span, _LEAST_SHARE_OF_LOW * warp.low if is_logarithmic else -np.inf)
        caps = observed.floor, observed.ceiling
        reached, released = zip(
            _reach(posterior, inputs, observed, observed.floor, side=-1),
            _reach(posterior, inputs, observed, observed.ceiling, side=1),
            strict=True,
        )
        return cls(low, warp.high + span, is_logarithmic, True, *caps, reached, released)

    def capped(self, values: Array, mean: Array, warp: Warp) -> Array:
        """Hold values at the caps, but for the rows whose warped `mean` lies far beyond."""
        result = np.clip(values, self.floor, self.ceiling)
        if (rows := np.flatnonzero(beyond := mean - np.clip(mean, *self.released))).size:
            result[rows] = warp.inverse(warp.forward(result[rows]) + beyond[rows])
        return result

    def doubt(self, mean: Array) -> Array:
        """Return how far each warped mean lies beyond a cap and every training row."""
        return np.abs(mean - np.clip(mean, *self.reached))

    def clip(self, values: Array, inputs: Inputs) -> tuple[Array, Mask]:
        """Return the predictions within the limits, and which of them are in more doubt for it."""
        lowest, highest = row_range(inputs.table.fractions, inputs.compounds.pure_values)
        if inputs.baseline is not None:
            lowest, highest = np.fmin(lowest, inputs.baseline), np.fmax(highest, inputs.baseline)
        held = np.clip(values, np.fmin(self.low, lowest), np.fmax(self.high, highest))
        return held, (held != values) & self.adds_doubt


def _reach(
    posterior: Posterior, inputs: Inputs, observed: Observations, cap: float, side: int
) -> tuple[float, float]:
    """Return one side of `reached` and of `released`. A probability has no end to either."""
    if np.isinf(cap) or len(observed.grades) == 2:
        return side * np.inf, side * np.inf
    at_cap = inputs.take(np.flatnonzero(observed.given == cap))
    means, variances = posterior.predict(at_cap, posterior.novelty(at_cap), with_variance=True)
    warp = posterior.process.warp
    end = float(warp.forward(np.array(cap)))
    reach = max(float(np.max(side * (means - end))), 0.0)
    scatter = np.sqrt(np.median(variances))
    if observed.grades:
        scatter = max(scatter, np.median(np.diff(warp.forward(np.array(observed.grades)))) / 2)
    return end + side * reach, end + side * _RELEASE * (reach + float(scatter))
