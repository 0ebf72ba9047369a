"""Pick rows that differ from each other, and from those already measured."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack
from sklearn.metrics import pairwise_distances_argmin_min

from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable

# Between the square roots of fractions, so that traces count: 0.01 % apart at 1 %, 0.05 % at 25 %.
_SAME_WITHIN = 5e-4
_LEAST_RADIUS = 0.2  # of the candidates' diameter
_POWER = 2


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
        self._gaps = self._points.nearest(points[n:])
        self.is_new = self._roots.nearest(roots[n:]) > _SAME_WITHIN

    def best_batch(self, values: Array, n: int, per_mixture: int | None) -> Indices:
        """Pick by value, in the columns' turns, and mark down the neighbours of each pick.

        A measurement answers for its surroundings. So a row loses value in the ratio by which a
        pick shortens its distance to the nearest measurement.
        """
        diameter = 2 * np.sqrt(np.mean(self._points.from_centre() ** 2)) or 1
        radii = self._gaps.clip(_LEAST_RADIUS * diameter, diameter)
        nearest, picks = radii.copy(), _Picks(self, per_mixture)
        picks.is_open &= values.max(axis=1) > 0
        while len(picks.rows) < n and picks.is_open.any():
            value = values[:, len(picks.rows) % values.shape[1]] * (nearest / radii) ** _POWER
            nearest = np.minimum(nearest, picks.add_best(value))
        return np.array(picks.rows, dtype=np.intp)

    def space_filling(self, n: int, per_mixture: int | None) -> Indices:
        """Start in the middle, and go on with the row that is furthest from all so far."""
        nearest, picks = self._gaps, _Picks(self, per_mixture)
        while len(picks.rows) < n and picks.is_open.any():
            value = -self._points.from_centre() if np.isinf(nearest).all() else nearest
            nearest = np.minimum(nearest, picks.add_best(value))
        return np.array(picks.rows, dtype=np.intp)


class _Picks:
    def __init__(self, places: Places, per_mixture: int | None) -> None:
        self.rows: list[int] = []
        self.is_open = places.is_new.copy()
        self._places, self._per_mixture, self._uses = places, per_mixture, Counter[int]()

    def add_best(self, value: Array) -> Array:
        """Pick the open row of the highest value, and return every row's distance to it."""
        places, row = self._places, int(np.where(self.is_open, value, -np.inf).argmax())
        self.rows.append(row)
        self.is_open &= places._roots.from_row(row) > _SAME_WITHIN
        self._uses[mixture := places._mixtures[row]] += 1
        if self._uses[mixture] == self._per_mixture:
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
