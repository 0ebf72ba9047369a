"""A mixture as one vector of numbers, for the classifier."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable, TableSchema
from skmix.models.gaussian_process._compounds import CompoundSpace, Embedding
from skmix.models.gaussian_process._descriptors import Described
from skmix.models.gaussian_process._encoding import (
    CategoryLevels,
    condition_scaling,
    embedded,
    with_scores,
)
from skmix.models.gaussian_process._scaling import Scaling

_MAX_INGREDIENTS = 200  # the rarer ones share an input, and differ by their features alone
_LEAST_COMPOUNDS_PER_FEATURE = 3  # of two, a feature says no more than their fractions do
_RANGE = 2.0
_LEAST_RANGE = 0.02  # an input that barely varies must not make every row remote
_ROUNDING = 1e-9


class Encoder(Record, frozen=True):
    """Lists the conditions, and then for the blend and for each solute what it is made of.

    That is the square root of each ingredient's fraction, and of all other ingredients together;
    and the mean of each feature, weighted by those roots so that a minor component counts.

    Attributes
    ----------
    training : Embedding
        The training compounds.
    ingredients : ndarray of int
        Those of them that have an input of their own.
    features : tuple of str
        The features that are averaged.
    kept, scales, groups : ndarray
        The columns that serve as inputs, their factors, and the length scale that each one uses.
    """

    space: CompoundSpace
    training: Embedding
    ingredients: Indices
    features: tuple[str, ...]
    conditions: Scaling
    levels: CategoryLevels
    solutes: tuple[str, ...]
    kept: Indices
    scales: Array
    groups: Indices

    @classmethod
    def fit(cls, table: MixtureTable, described: Described) -> Self:
        space = CompoundSpace.fit(table.compounds, described.descriptors, described.properties)
        compounds = embedded(space, described)
        n_rows = (table.members > 0).sum(axis=0)
        features = compounds.names_in("trait", "size", "property", "descriptor")
        n_known = np.isfinite(compounds.features.columns(features)).sum(axis=0)
        levels = TableSchema.of(table).levels
        unscaled = cls(
            space,
            compounds,
            np.sort(np.argsort(-n_rows, kind="stable")[:_MAX_INGREDIENTS]),
            tuple(np.array(features, object)[n_known >= _LEAST_COMPOUNDS_PER_FEATURE]),
            condition_scaling(table, levels),
            levels,
            tuple(table.filled_solutes),
            kept=np.empty(0, np.intp),
            scales=np.empty(0),
            groups=np.empty(0, np.intp),
        )
        return unscaled._scaled_to(table)

    def __call__(self, table: MixtureTable, new: Described | None = None) -> Array:
        """Encode some rows. `new` describes the compounds that training lacked."""
        return self._columns(table, new)[:, self.kept] * self.scales

    def as_if_new(self, compound: int) -> Self:
        """Return an encoder that gives one of the training compounds no input of its own."""
        return replace(
            self, ingredients=np.where(self.ingredients == compound, -1, self.ingredients)
        )

    def _scaled_to(self, table: MixtureTable) -> Self:
        """Give each input the same range, and the many descriptors of a part one length scale."""
        ranges = np.ptp(self._columns(table, None), axis=0)
        n_own, n_parts = len(self.ingredients), 1 + len(self.solutes)
        of_parts = np.arange(len(ranges))[-n_parts * (n_own + 1 + len(self.features)) :]
        is_descriptor = np.array([name.startswith("descriptor:") for name in self.features], bool)
        groups, shares = np.arange(len(ranges)), np.ones(len(ranges))
        for columns in of_parts.reshape(n_parts, -1):
            own, other, shared = ranges[columns[:n_own]], columns[n_own], columns[n_own + 1 :]
            # A new ingredient is taken to matter as much as a typical one.
            typical = np.median(own[own > _ROUNDING]) if own.max() > _ROUNDING else 1.0
            ranges[other] = max(ranges[other], typical)
            if (shared := shared[is_descriptor]).size:
                groups[shared], shares[shared] = shared[0], shared.size**-0.5
        kept = np.flatnonzero(ranges > _ROUNDING)
        scales = _RANGE * shares / np.maximum(ranges, _LEAST_RANGE)
        groups = np.unique(groups[kept], return_inverse=True)[1]
        return replace(self, kept=kept, scales=scales[kept], groups=groups)

    def _columns(self, table: MixtureTable, new: Described | None) -> Array:
        compounds = self.training
        if new is not None:
            compounds = compounds.followed_by(embedded(self.space, new))
        held = table.positions_in(compounds.compounds)
        features = compounds.filled(self.features)[held]
        is_own = held[:, None] == self.ingredients
        identities = np.column_stack([is_own, ~is_own.any(axis=1)]).astype(np.float64)
        roots = table.fractions.sqrt()
        parts = [
            with_scores(table, self.conditions, self.levels).conditions,
            np.sqrt(table.fractions @ identities),
            roots @ features / roots.sum(axis=1)[:, None],
        ]
        for name in self.solutes:
            positions = table.solutes[name]
            parts += [own[positions] * (positions >= 0)[:, None] for own in (identities, features)]
        return np.hstack(parts)
