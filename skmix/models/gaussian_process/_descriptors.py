"""The `descriptors` argument, for ingredients with and without a structure."""

from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.types import Array, Texts
from skmix.compounds import has_structure
from skmix.features import CompoundFeatures, Descriptors
from skmix.mixtures import CompoundTable, MixtureTable
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._scaling import Features

_MAX_PROPERTIES = 16
_PURE_VALUE = "(pure value)"
# A column holds pure values of the target if, relative to the target's mean absolute deviation,
# blends lie at most this far outside their components' range, and a linear blend errs this much.
_MAX_OUTSIDE = 0.2
_MAX_LINEAR_ERROR = 3.0
_LEAST_RANK_CORRELATION = 0.7


class Described(NamedTuple):
    """What is known of some compounds besides their structures. NaN is what is not.

    Attributes
    ----------
    tabulated : tuple of str
        The `descriptors` that come from the user's tables.
    pure_values, pure_value_stds : ndarray
        Their own values of the target, and the doubt about those that are estimates.
    """

    compounds: Texts
    descriptors: Features
    tabulated: tuple[str, ...]
    pure_values: Array
    pure_value_stds: Array

    def with_column_as_pure_values(self, name: str) -> "Described":
        """Take a tabulated column. If there are many, it alone is weighed by itself."""
        tabulated = self.tabulated if len(self.tabulated) <= _MAX_PROPERTIES else (name,)
        return self._replace(
            pure_values=self.descriptors.columns([name])[:, 0], tabulated=tabulated
        )

    def with_pure_values(self, values: Array, stds: Array) -> "Described":
        """Add pure values, which also serve as one more descriptor."""
        return self._replace(
            descriptors=Features.join(
                [self.descriptors, Features((_PURE_VALUE,), values[:, None])]
            ),
            tabulated=(*self.tabulated, _PURE_VALUE),
            pure_value_stds=stds,
        ).with_column_as_pure_values(_PURE_VALUE)

    @property
    def properties(self) -> tuple[str, ...]:
        """The user's own columns, if they are few enough to be weighed one by one."""
        return self.tabulated if len(self.tabulated) <= _MAX_PROPERTIES else ()


def fit_features(given: Descriptors, compounds: Texts) -> CompoundFeatures | None:
    """Fit on the compounds with a structure or, if there is none, on those in the user's tables."""
    if structures := [key for key in compounds if has_structure(key)]:
        return CompoundFeatures(given).fit(structures)
    listed = given if isinstance(given, list | tuple) else [given]
    frames = [source for source in listed if isinstance(source, pd.DataFrame)]
    for frame in frames:
        compounds = compounds[CompoundTable.of(frame, "descriptors", by_name=True).has(compounds)]
    return CompoundFeatures(frames).fit(compounds) if frames and len(compounds) else None


def describe_compounds(features: CompoundFeatures | None, compounds: Texts) -> Described:
    """Return the descriptors. An ingredient without a structure has only what tables say of it."""
    no_values = np.full(len(compounds), np.nan), np.zeros(len(compounds))
    if features is None:
        return Described(compounds, Features((), np.empty((len(compounds), 0))), (), *no_values)
    found = Features(
        tuple(features.names_), np.full((len(compounds), len(features.names_)), np.nan)
    )
    for table in features.tables:
        own = Features(table.columns, table.get(compounds))
        kept = [name for name in table.columns if name in found.names]
        found.values[:, found.positions(kept)] = own.columns(kept)
    if rows := [row for row, key in enumerate(compounds) if has_structure(key)]:
        found.values[rows] = features.transform(compounds[rows])
    tabulated = tuple(compress(features.names_, features.is_tabulated_))
    return Described(compounds, found, tabulated, *no_values)


def recognise_pure_values(table: MixtureTable, described: Described, y: Array) -> str | None:
    """Name the column that holds the compounds' own values of the target, if one does."""
    if table.filled_solutes:
        return None
    columns = described.descriptors.select(described.tabulated)
    errors = {
        name: _error_as_pure_values(table, values, y)
        for name, values in zip(columns.names, columns.values.T, strict=True)
        if np.isfinite(values).all()
    }
    fitting = [name for name, error in errors.items() if np.isfinite(error)]
    return min(fitting, key=errors.__getitem__, default=None)


def _error_as_pure_values(table: MixtureTable, values: Array, y: Array) -> float:
    """Blend `values` linearly and return the error, or infinity if they are not on y's scale."""
    blended = table.fractions @ values
    spread = np.abs(y - np.median(y)).mean()
    outside = np.abs(y - np.clip(y, *row_range(table.fractions, values))).mean()
    error = float(np.abs(blended - y).mean())
    if (
        outside >= _MAX_OUTSIDE * spread
        or error > _MAX_LINEAR_ERROR * spread
        or not np.ptp(blended)
    ):
        return np.inf
    correlation = pd.Series(blended).corr(pd.Series(y), method="spearman")
    return error if correlation > _LEAST_RANK_CORRELATION else np.inf
