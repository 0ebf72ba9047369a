"""The tolerances of the checks. A model keeps those that it was fitted with."""

from skmix._utils.records import Record
from skmix._utils.units import condition_quantity, condition_rounding


class Margins(Record, frozen=True):
    """How far a row may lie from the training rows, and how much that widens its interval.

    Attributes
    ----------
    fraction : float
        As a share of the compound's range, within `least_fraction` and `most_fraction`.
    condition : float
        As a share of the condition's range, and at least `condition_precision` of its value.
    condition_floor : float
        The share of its lowest value that a positive condition may fall to. Over decades of
        pressure, a share of the range would reach down to a vacuum and beyond.
    condition_factor : float
        By what factor such a condition may differ from the nearest trained value.
    state_gap : float
        How far temperature and pressure together may lie from those of the nearest training row,
        as a share of their ranges.
    overall_reach : float
        How much nearer to a pure compound than any training row, as a `Reach`.
    widening, overall_widening : float
        The growth of an interval per unit of `Reach.own` and of `Reach.overall`.
    contrast : float
        How many times more unlike a compound's partners may be than in its training blends.
    contrast_power, gap_power : float
        An interval grows with these powers of an unmeasured mixture's contrast, and of the gap
        between a known mixture's measurements.
    fraction_floor : float
        The share of its lowest fraction that a compound of every training row may fall to. No
        row tells what happens without it, however little of it there is.
    """

    fraction: float
    least_fraction: float
    most_fraction: float
    condition: float
    condition_precision: float
    condition_floor: float
    condition_factor: float
    state_gap: float
    overall_reach: float
    widening: float
    overall_widening: float
    contrast: float
    contrast_power: float
    gap_power: float
    fraction_floor: float = 0.0

    def beyond(self, condition: str, end: float, span: float) -> float:
        """Return how far a condition may pass an `end` of its range."""
        if span == 0 and condition_quantity(condition):
            return condition_rounding(condition, end)  # 1 % would be 3 K, with no slope to go by
        return max(self.condition * span, self.condition_precision * abs(end))


MARGINS = Margins(
    fraction=0.5,
    least_fraction=0.01,
    most_fraction=0.25,
    condition=0.05,
    condition_precision=0.01,
    condition_floor=0.5,
    condition_factor=2.0,
    state_gap=0.5,  # the middle of a square whose corners were measured
    overall_reach=2.0,
    widening=0.3,
    overall_widening=1.0,
    contrast=2.0,
    contrast_power=1.0,
    gap_power=1.0,
    fraction_floor=0.1,
)
