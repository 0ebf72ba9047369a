"""Refuse a baseline or pure values that are in another unit than the target."""

import numpy as np
from scipy.constants import zero_Celsius

from skmix._utils.errors import Refusal
from skmix._utils.types import Array
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._measured import Measured

# Starting points that are merely far off, as at a eutectic, are no fault: the process learns that.
# They are in another unit if they miss by about as much as one of these conversions (a factor and
# an offset) would explain, and that conversion leaves little of the miss.
_UNIT_SLIPS = (
    *((1.0, offset) for offset in (zero_Celsius, -zero_Celsius)),
    *((factor, 0.0) for factor in (1e-3, 1e-2, 1e2, 1e3)),
)
_LEAST_MISS = 0.75
_MAX_MISS_LEFT = 0.15


def check_unit(subject: str, lowest: Array, highest: Array, measured: Measured) -> None:
    """Refuse starting points in another unit than y. Each row has a range of them."""
    rows = np.isfinite(lowest) & (measured.censored == 0)
    if not rows.any():
        return
    y, lowest, highest = measured.y[rows], lowest[rows], highest[rows]

    def misses(factor: float, offset: float) -> float:
        nearest = np.clip(y, factor * lowest + offset, factor * highest + offset)
        return float(np.median(np.abs(nearest - y)))

    def explains(factor: float, offset: float) -> bool:
        size = abs(offset) or np.median(np.abs(y))
        is_far_off = misses(1, 0) > _LEAST_MISS * size * max(1, np.sqrt(1 / factor))
        return is_far_off and misses(factor, offset) < _MAX_MISS_LEFT * size

    if any(explains(*slip) for slip in _UNIT_SLIPS):
        raise Refusal(
            f"{subject} seems to be in another unit than y: it runs from {lowest.min():.4g} to "
            f"{highest.max():.4g}, and y from {y.min():.4g} to {y.max():.4g}. Use one unit."
        )


def check_unit_of_pure_values(values: Array, measured: Measured) -> None:
    check_unit("pure_values", *row_range(measured.table.fractions, values), measured)
