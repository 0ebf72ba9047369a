"""The parsed table: distinct compounds, and a sparse rows × compounds matrix of fractions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.reasons import Reason, RowReasons
from skmix._utils.types import Array, Frame, Indices, Mask, Texts
from skmix._utils.units import Unit, condition_quantity, condition_rounding, condition_unit, convert
from skmix._utils.wording import Named
from skmix.compounds import has_molar_mass, has_structure, moles_per_unit, name_of_id
from skmix.mixtures._row_ids import first_rows, row_ids

TableBasis: TypeAlias = Literal["mole", "mass"]
FRACTION_PREFIXES: dict[TableBasis, str] = {"mole": "x", "mass": "w"}
NOVELTIES = ("known_mixture", "new_mixture", "new_compound")
_COMPOSITION_STEPS = 10**6
_BLOCK_ROWS = 2**15  # small enough for the processor's cache


class Pairs(NamedTuple):
    """Every pair of components in every row, in row order, with ``first < second``."""

    rows: Indices
    first: Indices
    second: Indices
    x_first: NDArray[np.float64]
    x_second: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class MixtureTable:
    """Mixtures in a form that no longer depends on slot order or SMILES spelling.

    Attributes
    ----------
    compounds : ndarray of str
        The distinct ingredients, sorted: a canonical SMILES, or for one without a structure its
        name in quotes. Each occurs in some row, with a fraction or as a solute.
    fractions : csr_array of shape (n_rows, n_compounds)
        In `basis`. Rows sum to 1, indices are sorted, and no zero is stored.
    conditions : ndarray of shape (n_rows, n_conditions)
    condition_names : tuple of str
    basis : "mole" or "mass"
        The parser gives mole fractions wherever every molar mass is known.
    stated_basis : "mole" or "mass"
        The basis that X was written in.
    categories : dict
        For each text condition, the level of every row.
    solutes : dict
        For each column such as ``smiles_solute``, every row's position in `compounds`, or -1.
    """

    compounds: Texts
    fractions: csr_array
    conditions: Array
    condition_names: tuple[str, ...]
    basis: TableBasis = "mole"
    stated_basis: TableBasis = "mole"
    categories: dict[str, Texts] = field(default_factory=dict)
    solutes: dict[str, Indices] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.fractions.shape[0]

    @property
    def n_components(self) -> Indices:
        """The number of compounds in each row."""
        return np.diff(self.fractions.indptr).astype(np.intp)

    @property
    def is_pure(self) -> Mask:
        """Which rows hold one compound, and no solute."""
        return np.diff(self.members.indptr) == 1

    @property
    def has_structure(self) -> Mask:
        """Which of `compounds` have a structure."""
        return np.array([has_structure(compound) for compound in self.compounds], dtype=bool)

    @property
    def filled_solutes(self) -> list[str]:
        """The columns of solutes that hold a compound in some row."""
        return [name for name, found in self.solutes.items() if (found >= 0).any()]

    @property
    def members(self) -> csr_array:
        """A rows × compounds matrix that is positive where a row holds a compound, in any role."""
        members = self.fractions
        for positions in self.solutes.values():
            rows = np.flatnonzero(positions >= 0)
            members = members + csr_array(
                (np.ones(len(rows)), (rows, positions[rows])), shape=members.shape
            )
        return members

    @property
    def condition_spans(self) -> Array:
        """The range of each condition; 0 for one temperature or pressure in several spellings."""
        low, high = np.fmin.reduce(self.conditions), np.fmax.reduce(self.conditions)
        rounding = list(map(condition_rounding, self.condition_names, high))
        return np.where(high - low > rounding, high - low, 0.0)

    @property
    def entry_rows(self) -> Indices:
        """The row of each stored fraction."""
        return np.repeat(np.arange(len(self)), self.n_components)

    @property
    def mixture_ids(self) -> Indices:
        """One integer per row, equal where the sets of compounds are equal."""
        members = self.members
        return row_ids(members.indptr, members.indices)

    @property
    def composition_ids(self) -> Indices:
        """One integer per row, equal where compounds and fractions (to 6 places) are equal."""
        entries = self.fractions.data * _COMPOSITION_STEPS
        entries = np.rint(entries, out=entries).astype(np.int64)
        entries *= len(self.compounds)
        entries += self.fractions.indices
        ids = row_ids(self.fractions.indptr, entries)
        for positions in self.solutes.values():
            ids = pd.factorize(ids * (len(self.compounds) + 1) + positions + 1)[0]
        return ids

    def without_conditions(self) -> "MixtureTable":
        """Keep the compositions alone."""
        return replace(self, conditions=self.conditions[:, :0], condition_names=(), categories={})

    def for_physics(self) -> "MixtureTable":
        """Keep only temperature and pressure: other conditions are for a learned model."""
        kept = [k for k, name in enumerate(self.condition_names) if condition_quantity(name)]
        names = tuple(self.condition_names[k] for k in kept)
        return replace(
            self, conditions=self.conditions[:, kept], condition_names=names, categories={}
        )

    def pairs(self) -> Pairs:
        """List the pairs of components of every row."""
        matrix, rows = self.fractions, self.entry_rows
        entries = np.arange(matrix.nnz)
        n_later = matrix.indptr[rows + 1] - entries - 1
        first = np.repeat(entries, n_later)
        starts = np.cumsum(n_later) - n_later
        second = first + 1 + np.arange(len(first)) - np.repeat(starts, n_later)
        compounds = matrix.indices.astype(np.intp)
        return Pairs(
            rows[first],
            compounds[first],
            compounds[second],
            matrix.data[first],
            matrix.data[second],
        )

    def take(self, rows: Indices | Mask | Sequence[int] | slice) -> "MixtureTable":
        """Select rows by position, mask or slice, and keep only the compounds that they hold."""
        fractions = self.fractions[rows]
        solutes = {name: positions[rows] for name, positions in self.solutes.items()}
        used = _occurs(fractions)
        for positions in solutes.values():
            used[positions[positions >= 0]] = True
        renumbered = np.append(np.cumsum(used) - 1, -1)
        columns = renumbered[fractions.indices].astype(fractions.indices.dtype)
        return replace(
            self,
            compounds=self.compounds[used],
            fractions=csr_array(
                (fractions.data, columns, fractions.indptr), (fractions.shape[0], int(used.sum()))
            ),
            conditions=self.conditions[rows],
            categories={name: levels[rows] for name, levels in self.categories.items()},
            solutes={name: renumbered[positions] for name, positions in solutes.items()},
        )

    def without_molar_mass(self) -> list[str]:
        """List the ingredients that keep the fractions from being converted to the other basis."""
        return [key for key in self.compounds[_occurs(self.fractions)] if not has_molar_mass(key)]

    def in_basis(self, basis: TableBasis) -> "MixtureTable":
        """Return the same mixtures as mole or mass fractions."""
        if basis == self.basis:
            return self
        if unknown := self.without_molar_mass():
            raise MissingCompoundError(
                f"The model needs {basis} fractions, and {self.basis} fractions cannot be "
                "converted without the molar mass of ",
                Named.of(unknown),
                ".",
                compounds=unknown,
            )
        per_gram, used = np.ones(len(self.compounds)), _occurs(self.fractions)
        per_gram[used] = moles_per_unit(self.compounds[used].tolist(), "mass")
        fractions = self.fractions.copy()
        fractions.data *= (per_gram if basis == "mole" else 1 / per_gram)[fractions.indices]
        return replace(self, fractions=normalised(fractions), basis=basis)

    def in_approximate_moles(self) -> "MixtureTable":
        """Convert mass fractions, where an ingredient without a molar mass keeps its fraction.

        That gives it the mean molar mass of the rest of its row.
        """
        is_known = np.array([has_molar_mass(key) for key in self.compounds], dtype=bool)
        per_gram = np.zeros(len(self.compounds))
        per_gram[is_known] = moles_per_unit(self.compounds[is_known].tolist(), "mass")
        grams, moles = self.fractions @ is_known, self.fractions @ per_gram
        fractions = self.fractions.copy()
        converted = is_known[fractions.indices]
        rows, columns = self.entry_rows[converted], fractions.indices[converted]
        fractions.data[converted] *= per_gram[columns] * grams[rows] / moles[rows]
        return replace(self, fractions=fractions, basis="mole")

    def condition_in(self, unit: Unit) -> Array | None:
        """Return the temperature or the pressure in `unit`; None if the table has none."""
        names = [name for name in self.condition_names if condition_quantity(name) == unit.quantity]
        if not names:
            return None
        if len(names) > 1 or (own := condition_unit(names[0])) is None:
            raise InputError(
                f"The model needs one {unit.quantity} with its unit, such as "
                f"'{unit.quantity}_{unit.suffix}', but X has {', '.join(map(repr, names))}."
            )
        return convert(self.conditions[:, self.condition_names.index(names[0])], own, unit)

    def positions_in(self, compounds: NDArray[np.object_]) -> Indices:
        """Find each of this table's compounds among others; -1 where it is not there."""
        known = {key: k for k, key in enumerate(compounds)}
        return np.array([known.get(key, -1) for key in self.compounds], dtype=np.intp)

    def holds(self, compounds: Sequence[str]) -> NDArray[np.bool_]:
        """Mark the rows that hold any of these compounds."""
        return self.members @ pd.Index(self.compounds, dtype=object).isin(compounds) > 0

    def novelty(self, training: "MixtureTable") -> NDArray[np.object_]:
        """Say of each row whether its mixture, or else all its compounds, are in `training`."""
        columns = self.positions_in(training.compounds)
        known, own = training.members, self.members
        # A loaded model's compounds may have been spelled anew, and so be in another order.
        shape = (len(self), len(training.compounds) + 1)
        found = csr_array((own.data, columns[own.indices] + 1, own.indptr), shape).sorted_indices()
        ids = row_ids(
            np.concatenate([known.indptr, own.indptr[1:] + known.nnz]),
            np.concatenate([known.indices + 1, found.indices]),
        )
        kinds = np.where(np.isin(ids[len(training) :], ids[: len(training)]), 0, 1)
        kinds[own @ (columns < 0) > 0] = 2
        return np.array(NOVELTIES, dtype=object)[kinds]

    def reasons_of(self, notes: Mapping[str, Reason]) -> RowReasons:
        """Spread reasons that concern compounds over the rows that hold them."""
        noted = np.flatnonzero([compound in notes for compound in self.compounds])
        if not noted.size:
            return RowReasons.none(len(self))
        held = self.members[:, noted]
        ids = row_ids(held.indptr, held.indices)
        reasons = [notes[compound] for compound in self.compounds[noted]]
        distinct = [
            tuple(reasons[j] for j in held.indices[held.indptr[row] : held.indptr[row + 1]])
            for row in first_rows(ids)
        ]
        return RowReasons(ids, distinct)

    def to_frame(self) -> pd.DataFrame:
        """Write the table as the parser reads it: slots, fractions, solutes and conditions."""
        matrix, rows = self.fractions, self.entry_rows
        slots = np.arange(matrix.nnz) - matrix.indptr[rows]
        shape = (int(self.n_components.max(initial=1)), len(self))
        positions, shares = np.full(shape, -1), np.zeros(shape)
        positions[slots, rows], shares[slots, rows] = matrix.indices, matrix.data
        smiles = [key if has_structure(key) else None for key in self.compounds]
        names = [None if has_structure(key) else name_of_id(key) for key in self.compounds]
        smiles_of, name_of = (np.array([*texts, None], dtype=object) for texts in (smiles, names))
        blocks = {"smiles": smiles_of[positions]}
        if any(names):
            blocks["name"] = name_of[positions]
        blocks[FRACTION_PREFIXES[self.basis]] = shares
        return pd.DataFrame(
            {
                f"{prefix}_{k}": column
                for prefix, block in blocks.items()
                for k, column in enumerate(block, start=1)
            }
            | {name: smiles_of[found] for name, found in self.solutes.items()}
            | dict(zip(self.condition_names, self.conditions.T, strict=True))
            | self.categories
        )


MixturesLike: TypeAlias = Frame | MixtureTable | NDArray[Any] | Sequence[Sequence[Any]]


def _occurs(fractions: csr_array) -> Mask:
    """Mark the compounds that have a fraction in some row."""
    found = np.zeros(fractions.shape[1], dtype=bool)
    found[fractions.indices] = True
    return found


def normalised(amounts: csr_array) -> csr_array:
    """Scale each row to a sum of 1, in place. No row is empty."""
    for start in range(0, amounts.shape[0], _BLOCK_ROWS):
        bounds = amounts.indptr[start : start + _BLOCK_ROWS + 1]
        block = amounts.data[bounds[0] : bounds[-1]]
        block /= np.repeat(np.add.reduceat(block, bounds[:-1] - bounds[0]), np.diff(bounds))
    return amounts
