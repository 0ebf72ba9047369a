"""Rows with their measured values, and pure values written as such rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array, vstack

from skmix._utils.types import Array, Indices, Texts
from skmix.mixtures import CompoundTable, MixtureTable


class Measured(NamedTuple):
    """Rows with their values, the side on which each is only a bound, and their weights."""

    table: MixtureTable
    y: Array
    censored: Array
    weights: Array

    @classmethod
    def exact(cls, table: MixtureTable, y: Array) -> "Measured":
        return cls(table, y, np.zeros(len(y)), np.ones(len(y)))

    def take(self, rows: Indices) -> "Measured":
        return Measured(
            self.table.take(rows), self.y[rows], self.censored[rows], self.weights[rows]
        )


def pure_rows(compounds: Texts, like: MixtureTable | None = None) -> MixtureTable:
    """Return a row for each of some sorted compounds, at the typical conditions of `like`."""
    n_rows = len(compounds)
    table = MixtureTable(compounds, eye_array(n_rows, format="csr"), np.empty((n_rows, 0)), ())
    if like is None:
        return table
    return replace(
        table,
        conditions=np.tile(np.median(like.conditions, axis=0), (n_rows, 1)),
        condition_names=like.condition_names,
        basis=like.basis,
        categories={
            name: np.full(n_rows, pd.Series(levels).mode()[0], dtype=object)
            for name, levels in like.categories.items()
        },
        solutes={name: np.full(n_rows, -1) for name in like.solutes},
    )


def as_measurements(pure: CompoundTable, like: MixtureTable) -> Measured:
    """Write pure values as rows, at their own conditions and otherwise at typical ones."""
    # An entry that is also the name of an ingredient of `like` is that ingredient.
    ids = np.where(pd.Index(pure.labels).isin(like.compounds), pure.labels, pure.compounds)
    compounds, rows = np.unique(ids, return_inverse=True)
    table = pure_rows(compounds, like).take(rows)
    own = [like.condition_names.index(name) for name in pure.condition_names]
    table.conditions[:, own] = pure.conditions
    return Measured.exact(table, pure.values[:, 0])


def stacked(measured: Sequence[Measured]) -> Measured:
    """Join tables that have one basis and the same conditions, and their values."""
    tables, *per_row = zip(*measured, strict=True)
    compounds = np.unique(np.concatenate([table.compounds for table in tables]))

    def widened(table: MixtureTable) -> csr_array:
        own = table.fractions
        columns: Indices = table.positions_in(compounds)[own.indices]
        return csr_array((own.data, columns, own.indptr), (len(table), len(compounds)))

    def solutes(table: MixtureTable, name: str) -> Indices:
        return np.append(table.positions_in(compounds), -1)[table.solutes[name]]

    table = replace(
        tables[0],
        compounds=compounds,
        fractions=vstack([widened(table) for table in tables], "csr"),
        conditions=np.vstack([table.conditions for table in tables]),
        categories={
            name: np.concatenate([table.categories[name] for table in tables])
            for name in tables[0].categories
        },
        solutes={
            name: np.concatenate([solutes(table, name) for table in tables])
            for name in tables[0].solutes
        },
    )
    return Measured(table, *map(np.concatenate, per_row))
