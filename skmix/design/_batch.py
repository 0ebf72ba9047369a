"""Pick rows that differ from each other, and from those already measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.metrics import pairwise_distances_argmin_min

from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable

# Between the square roots of fractions, so that traces count: 0.01 % apart at 1 %, 0.05 % at 25 %.
_SAME_WITHIN = 5e-4
# Of the candidates' diameter. Rows that are too close to a pick wait until no others are left.
_LEAST_RADIUS, _TOO_CLOSE = 0.2, 0.12
_POWER = 4  # values span orders of magnitude, so a gentler mark would change no pick
_SAME_COMPOUNDS = 0.25  # of its value is left to a row, for each pick of its set of compounds


class Places:
    """Candidate rows as points, with each fraction and condition scaled to a range of 1."""

    def __init__(self, table: MixtureTable, measured: Sequence[MixtureTable]) -> None:
        tables, n = [table, *measured], len(table)
        fractions, settings = _fractions(tables), _settings(tables)
        highest, lowest = (own.toarray().ravel() for own in (fractions.max(0), fractions.min(0)))
        scaled = fractions.multiply(1 / np.maximum(highest - lowest, _SAME_WITHIN))
        points = csr_array(hstack([scaled, settings], format="csr"))
        roots = csr_array(hstack([fractions.sqrt(), settings], format="csr"))
        self._points, self._roots = _Points(points[:n]), _Points(roots[:n])
        self._mixtures = table.mixture_ids
        self._levels = [pd.factorize(own)[0] for own in table.categories.values()]
        self._gaps = self._points.nearest(points[n:])
        self.is_new = self._roots.nearest(roots[n:]) > _SAME_WITHIN

    def best_batch(self, values: Array, n: int, per_mixture: int | None) -> Indices:
        """Pick by value, in the columns' turns, and mark down the neighbours of each pick.

        A measurement answers for its surroundings. So a row loses value with the ratio by which a
        pick shortens its distance to the nearest measurement, and if it has the pick's compounds.
        """
        diameter = 2 * np.sqrt(np.mean(self._points.from_centre() ** 2)) or 1
        radii = self._gaps.clip(_LEAST_RADIUS * diameter, diameter)
        nearest, picks = radii.copy(), _Picks(self, per_mixture)
        picks.is_open &= values.max(axis=1) > 0
        while len(picks.rows) < n and picks.is_open.any():
            value = values[:, len(picks.rows) % values.shape[1]] * (nearest / radii) ** _POWER
            value *= _SAME_COMPOUNDS ** picks.uses[self._mixtures]
            if (picks.is_open & (is_apart := nearest >= _TOO_CLOSE * diameter)).any():
                value[~is_apart] = -np.inf
            nearest = np.minimum(nearest, picks.add_best(value))
        return np.array(picks.rows, dtype=np.intp)

    def space_filling(self, n: int, per_mixture: int | None) -> Indices:
        """Start in the middle, and go on with the row that is furthest from all so far.

        The levels of each category take turns.
        """
        nearest, picks = self._gaps, _Picks(self, per_mixture)
        while len(picks.rows) < n and picks.is_open.any():
            value = -self._points.from_centre() if np.isinf(nearest).all() else nearest
            uses = np.zeros(len(value))
            for codes in self._levels:
                uses += np.bincount(codes[picks.rows], minlength=len(codes))[codes]
            is_due = uses == uses[picks.is_open].min()
            nearest = np.minimum(nearest, picks.add_best(np.where(is_due, value, -np.inf)))
        return np.array(picks.rows, dtype=np.intp)


class _Picks:
    def __init__(self, places: Places, per_mixture: int | None) -> None:
        self.rows: list[int] = []
        self.is_open = places.is_new.copy()
        self.uses = np.zeros(places._mixtures.max() + 1, dtype=np.intp)
        self._places, self._per_mixture = places, per_mixture

    def add_best(self, value: Array) -> Array:
        """Pick the open row of the highest value, and return every row's distance to it."""
        places, row = self._places, int(np.where(self.is_open, value, -np.inf).argmax())
        self.rows.append(row)
        self.is_open &= places._roots.from_row(row) > _SAME_WITHIN
        self.uses[mixture := places._mixtures[row]] += 1
        if self.uses[mixture] == self._per_mixture:
            self.is_open &= places._mixtures != mixture
        return places._points.from_row(row)


class _Points:
    """The rows of a sparse matrix, and their Euclidean distances."""

    def __init__(self, matrix: csr_array) -> None:
        self._matrix, self._squares = matrix, matrix.power(2).sum(axis=1)

    def from_row(self, row: int) -> Array:
        return self._from(self._matrix[[row]].toarray().ravel())

    def from_centre(self) -> Array:
        return self._from(self._matrix.mean(axis=0))

    def nearest(self, others: csr_array) -> Array:
        if not others.shape[0]:
            return np.full(len(self._squares), np.inf)
        return pairwise_distances_argmin_min(self._matrix, others)[1]

    def _from(self, point: Array) -> Array:
        return np.sqrt((self._squares - 2 * (self._matrix @ point) + point @ point).clip(0))


def _fractions(tables: list[MixtureTable]) -> csr_array:
    """Stack the tables over the compounds of them all."""
    compounds = np.unique(np.concatenate([own.compounds for own in tables]))
    columns = [own.positions_in(compounds)[own.fractions.indices] for own in tables]
    lengths = np.concatenate([[0], *(own.n_components for own in tables)])
    indices = (own.astype(np.int32) for own in (np.concatenate(columns), lengths.cumsum()))
    data = np.concatenate([own.fractions.data for own in tables])
    return csr_array((data, *indices), shape=(len(lengths) - 1, len(compounds)))


def _settings(tables: list[MixtureTable]) -> csr_array:
    """Scale the conditions, and give each category's level and each solute an indicator."""
    numbers = np.nan_to_num(np.vstack([own.conditions for own in tables]))
    spans = np.ptp(numbers, axis=0)
    spans = np.where(spans > _SAME_WITHIN**2 * np.abs(numbers).max(axis=0), spans, np.inf)
    blocks = [csr_array((numbers - numbers.min(axis=0)) / spans)]
    texts = [
        own.categories
        | {name: np.append(own.compounds, "")[at] for name, at in own.solutes.items()}
        for own in tables
    ]
    for name in texts[0]:
        codes = pd.factorize(np.concatenate([own[name] for own in texts]), use_na_sentinel=False)[0]
        rows = np.arange(len(codes) + 1, dtype=np.int32)
        blocks.append(csr_array((np.full(len(codes), 0.5**0.5), codes.astype(np.int32), rows)))
    return csr_array(hstack(blocks, format="csr"))
