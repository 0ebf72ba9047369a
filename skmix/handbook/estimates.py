"""Estimates of the `CONSTANTS` from structure, for the gaps in the tables.

Each is a ridge regression on a compound's traits, the logarithms of its counts of elements and
common fragments, and its similarity to some landmark compounds. `benchmarks/fit_estimates.py` fits
the coefficients. Saved models read them for new compounds, so they must never change.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from skmix._utils.types import Array, Indices, Mask
from skmix.compounds import profiles
from skmix.handbook._tables import DATA
from skmix.handbook.constants import listed_constants

ESTIMATES = "estimates.npz"
_LANDMARK_LENGTH = 4.0  # in the traits' units


class Basis(NamedTuple):
    """The elements and fragments that are counted, and the traits of the landmarks."""

    elements: Indices
    groups: Indices
    landmarks: Array

    def features(self, compounds: Sequence[str]) -> Array:
        found = profiles(compounds)
        traits = np.array([own.traits for own in found])
        elements = [(own.elements[:, None] == self.elements).sum(axis=0) for own in found]
        groups = [(own.groups[:, None] == self.groups).sum(axis=0) for own in found]
        distances = cdist(traits, self.landmarks) / _LANDMARK_LENGTH
        similarities = (1 + distances) * np.exp(-distances)
        constant = np.ones((len(found), 1))
        return np.hstack([constant, traits, np.log1p(elements), np.log1p(groups), similarities])


class Constants(NamedTuple):
    """One row for each compound, in units of each constant's spread over common compounds.

    `stds` is 0 where a value is listed, and else the held-out error of its estimate.
    """

    values: Array
    stds: Array

    @property
    def is_listed(self) -> Mask:
        return self.stds == 0


def completed_constants(compounds: Sequence[str]) -> Constants:
    """Return the listed `CONSTANTS` of some structures, with estimates in the gaps."""
    fitted, listed = _fitted(), listed_constants(compounds)
    basis = Basis(*(fitted[name] for name in Basis._fields))
    estimates = np.clip(basis.features(compounds) @ fitted["coefficients"], *fitted["limits"])
    scores, is_gap = (listed - fitted["centres"]) / fitted["spreads"], np.isnan(listed)
    return Constants(np.where(is_gap, estimates, scores), is_gap * fitted["stds"])


@functools.cache
def _fitted() -> dict[str, NDArray[Any]]:
    with (DATA / ESTIMATES).open("rb") as file:
        return dict(np.load(file))
