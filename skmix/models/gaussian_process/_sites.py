"""What expectation propagation needs, for bounds and for classes alike.

A site is a measurement with Gaussian noise that stands in for a bound or a label.
"""

import numpy as np
from scipy.special import erfcx

from skmix._utils.types import Array

_DAMPING = 0.6  # the share of each update of the sites that is taken
_MAX_SCORE = 25.0  # beyond it the tail formulas lose their digits


def truncation(scores: Array) -> tuple[Array, Array]:
    """Cut a unit Gaussian off `scores` below its mean: the mean's rise, and the variance's fall."""
    scores = np.clip(scores, -_MAX_SCORE, _MAX_SCORE)
    rise = np.sqrt(2 / np.pi) / erfcx(-scores / np.sqrt(2))  # N(z) / Φ(z)
    return rise, rise * (rise + scores)


def damped(old: tuple[Array, Array], new: tuple[Array, Array]) -> tuple[Array, Array]:
    """Move sites, given as their values and variances, part of the way to the new ones."""
    (values, variances), (new_values, new_variances) = old, new
    kept, taken = (1 - _DAMPING) / variances, _DAMPING / new_variances
    return (kept * values + taken * new_values) / (kept + taken), 1 / (kept + taken)
