"""How far a prediction may leave the training values."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Mask
from skmix.mixtures import Target
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._observations import Observations
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs
from skmix.models.gaussian_process._warp import Warp

_LEAST_SHARE_OF_LOW = 0.1

AT_UNSAFE_CAP = ReasonCode(
    "at_unsafe_cap", "the measurements seem to stop at {cap:g}, and this may lie well beyond that"
)
BEYOND_CAP = ReasonCode(
    "beyond_cap", "the measurements seem to stop at {cap:g}, and this lies far beyond that"
)


class Limits(Record, frozen=True):
    """Predictions stay from `low` to `high`, widened to the pure values and baseline of their row.

    With `adds_doubt`, what that cuts off a prediction is added to its standard deviation.

    Attributes
    ----------
    floor, ceiling : float
        The caps of the measurement itself, or the end grades. They are inferred from ties, which
        may be mere rounding, so they are trusted only near the training rows.
    reached : tuple of float
        On the warped scale, how far beyond the caps training rows may lie. What a row lies further
        out is added to its standard deviation.
    unsafe_sign : int
        The target's. A cap that would understate a hazard holds no row that lies further out.
    """

    low: float
    high: float
    is_logarithmic: bool
    adds_doubt: bool
    floor: float = -np.inf
    ceiling: float = np.inf
    reached: tuple[float, float] = (-np.inf, np.inf)
    unsafe_sign: int = 0

    @classmethod
    def default(
        cls, posterior: Posterior, inputs: Inputs, observed: Observations, target: Target
    ) -> Self:
        """Allow one span of the target beyond its range."""
        warp = posterior.process.warp
        span = warp.high - warp.low
        is_logarithmic = bool(warp.low > 0 and warp.bend > np.log(warp.high / warp.low) / 2)
        low = max(warp.low - span, _LEAST_SHARE_OF_LOW * warp.low if is_logarithmic else -np.inf)
        caps = observed.floor, observed.ceiling
        limits = cls(low, warp.high + span, is_logarithmic, True, *caps)
        if len(observed.grades) == 2:  # a probability, which no row can pass
            return limits
        reached = (_reach(posterior, inputs, observed, -1), _reach(posterior, inputs, observed, 1))
        return replace(limits, reached=reached, unsafe_sign=target.unsafe_sign)

    @property
    def has_caps(self) -> bool:
        """Whether any row can have `reasons`."""
        return bool(np.isfinite(self.reached).any())

    def without_caps(self, target: Target) -> Self:
        """Leave predictions free beyond each cap, but for 0 of an amount and for 100 %."""
        limits = self
        is_zero_amount = self.floor == 0 and target.unit and not target.temperature_unit
        if np.isfinite(self.floor) and not is_zero_amount:
            reached = (-np.inf, limits.reached[1])
            limits = replace(limits, low=-np.inf, floor=-np.inf, reached=reached)
        if np.isfinite(self.ceiling) and not (self.ceiling == 100 and "%" in target.unit):
            reached = (limits.reached[0], np.inf)
            limits = replace(limits, high=np.inf, ceiling=np.inf, reached=reached)
        return limits

    def capped(self, values: Array, mean: Array, warp: Warp) -> Array:
        """Hold values at the caps. `mean` is where the process puts their rows."""
        result, beyond = np.clip(values, self.floor, self.ceiling), self.beyond_reach(mean)
        if (rows := np.flatnonzero(beyond * self.unsafe_sign < 0)).size:
            result[rows] = warp.inverse(warp.forward(result[rows]) + beyond[rows])
        return result

    def beyond_reach(self, mean: Array) -> Array:
        """Return how far each warped mean lies beyond a cap and every training row, with a sign."""
        return mean - np.clip(mean, *self.reached)

    def reasons(self, mean: Array, warp: Warp) -> RowReasons:
        """Mark the rows beyond reach, and those that a cap makes look safer than they may be."""
        reasons, beyond = RowReasons.none(len(mean)), self.beyond_reach(mean)
        for side, cap in ((-1, self.floor), (1, self.ceiling)):
            if side == -self.unsafe_sign:
                is_past = side * (warp.inverse(mean) - cap) > 0
                reasons += RowReasons.where(is_past, AT_UNSAFE_CAP(cap=cap))
            else:
                reasons += RowReasons.where(side * beyond > 0, BEYOND_CAP(cap=cap))
        return reasons

    def clip(self, values: Array, inputs: Inputs) -> tuple[Array, Mask]:
        """Return the predictions within the limits, and which of them are in more doubt for it."""
        lowest, highest = row_range(inputs.table.fractions, inputs.compounds.pure_values)
        if inputs.baseline is not None:
            lowest, highest = np.fmin(lowest, inputs.baseline), np.fmax(highest, inputs.baseline)
        held = np.clip(values, np.fmin(self.low, lowest), np.fmax(self.high, highest))
        return held, (held != values) & self.adds_doubt


def _reach(posterior: Posterior, inputs: Inputs, observed: Observations, side: int) -> float:
    """Return the furthest mean of a row at one cap, plus the usual deviation of such rows."""
    cap = observed.ceiling if side > 0 else observed.floor
    if np.isinf(cap):
        return cap
    at_cap = inputs.take(np.flatnonzero(observed.given == cap))
    means, variances = posterior.predict(at_cap, posterior.novelty(at_cap), with_variance=True)
    furthest = np.max(side * np.append(means, posterior.process.warp.forward(np.array(cap))))
    return side * float(furthest + np.sqrt(np.median(variances)))
