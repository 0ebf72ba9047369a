"""The measure of reach, for fractions and conditions alike."""

from typing import NamedTuple

import numpy as np

from skmix._utils.reasons import RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask


class Ruler(Record, frozen=True):
    """How reach is measured.

    Attributes
    ----------
    trace : float
        Keeps the log-odds of a trace, and of a pure compound, finite. An additive's trace is this
        share of the highest fraction in the range that it is held against.
    condition_span : float
        The reach of the whole training range of a condition, and of another level or solute.
    rounding : float
        A shorter reach is the rounding of typed fractions.
    middle : float
        A model knows least about the ends of a mixture that it never saw: beyond this fraction.
    compound_conditions : float
        Beyond this reach from all rows of a compound, a condition is new to that compound.
    corner : float
        A row lies in an unmeasured corner of composition and condition beyond this reach.
    """

    trace: float
    condition_span: float
    rounding: float
    middle: float
    compound_conditions: float = np.inf
    corner: float = np.inf

    def log_odds(self, fractions: Array | float, highest: Array | float = 1.0) -> Array:
        return np.log((fractions + self.trace * highest) / (1 - fractions + self.trace))


# A condition's range counts as far as 25 % is from 75 %.
RULER = Ruler(
    trace=0.01, condition_span=2.0, rounding=0.01, middle=0.8, compound_conditions=0.4, corner=0.1
)


class Part(NamedTuple):
    """A reach for each row, and what to say of a row if it proves too long."""

    reach: Array
    reasons: RowReasons


def extremes(values: Array, groups: Indices, n_groups: int) -> Array:
    """Stack the lowest and the highest value of each group; NaN for a group without any."""
    ends = np.full((2, n_groups, *values.shape[1:]), np.nan)
    np.fmin.at(ends[0], groups, values)
    np.fmax.at(ends[1], groups, values)
    return ends


def only(reasons: RowReasons, rows: Mask) -> RowReasons:
    """Keep the reasons of some rows."""
    return reasons.take(rows).placed(rows)
