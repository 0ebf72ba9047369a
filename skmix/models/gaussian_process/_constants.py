"""The handbook's constants as features of the compounds."""

from itertools import compress

import numpy as np

from skmix._utils.types import Texts
from skmix.compounds import has_structure
from skmix.handbook.constants import CONSTANTS
from skmix.handbook.estimates import completed_constants
from skmix.models.gaussian_process._scaling import Features, Scaling

# A constant that barely varies in training must not make every new compound look remote.
_LEAST_SPREAD = 0.15
_MAX_SCORE = 8.0
_LEAST_LISTED_SHARE = 0.1


def constant_scaling(structures: list[str]) -> Scaling | None:
    """Scale the constants that enough training compounds have listed; None if there are none."""
    found = completed_constants(structures)
    is_kept = found.is_listed.mean(axis=0) >= _LEAST_LISTED_SHARE
    if not is_kept.any():
        return None
    names, values = tuple(compress(CONSTANTS, is_kept)), found.values[:, is_kept]
    spreads, plain = np.hypot(values.std(axis=0), _LEAST_SPREAD), np.full(len(names), np.nan)
    return Scaling("constant", names, plain, values.mean(axis=0), spreads, _MAX_SCORE)


def constant_features(scaling: Scaling, compounds: Texts) -> Features:
    """Return the scores, and the doubt about each. An ingredient without a structure has none."""
    found = np.full((2, len(compounds), len(CONSTANTS)), np.nan)
    if rows := [row for row, key in enumerate(compounds) if has_structure(key)]:
        found[:, rows] = completed_constants(compounds[rows].tolist())
    values, stds = found
    doubts = Features(tuple(CONSTANTS), stds).columns(scaling.sources) / scaling.spreads
    return Features.join(
        [
            scaling.scores(Features(tuple(CONSTANTS), values)),
            Features(tuple(f"doubt:{name}" for name in scaling.sources), doubts),
        ]
    )
