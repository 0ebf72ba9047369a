"""The ingredients to blend, and their amounts in the user's terms and in the model's."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.choices import BASES
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.parameters import check_choice
from skmix._utils.text import some_of
from skmix._utils.types import Array, Basis, Indices
from skmix._utils.wording import Option
from skmix.compounds import has_molar_mass, has_structure, id_of_name, moles_per_unit, name_of_id
from skmix.design._space import BlendSpace
from skmix.domain import identify
from skmix.handbook import NameTable, known_compounds
from skmix.mixtures import MixtureTable, TableSchema

EMPTY = -1  # the member of an unused slot
_COST_DIGITS = 12  # so that equal costs are equal, and one on its limit meets it


@dataclass(frozen=True)
class Candidates:
    """The ingredients, by the user's names and by their ids.

    Attributes
    ----------
    densities : ndarray
        Ones, unless `basis` is a liquid volume.
    prices : ndarray or None
        Per unit of mass.
    """

    names: list[str]
    ids: list[str]
    basis: Basis
    densities: Array
    prices: Array | None = None

    @classmethod
    def read(cls, space: BlendSpace, schema: TableSchema | None, trained: list[str]) -> Self:
        """Identify the compounds of `space`. The model has seen amounts of those in `trained`."""
        compounds = space.compounds
        if compounds is None and trained:
            compounds = {key if has_structure(key) else name_of_id(key): key for key in trained}
        if isinstance(compounds, str) or not isinstance(compounds, Iterable):
            raise InputError("compounds must be a list of SMILES, or map names to SMILES.")
        pairs = compounds.items() if isinstance(compounds, Mapping) else ((s, s) for s in compounds)
        named: dict[str, str] = {}
        for name, text in pairs:
            key = id_of_name(name) if text is None else _identify(text, trained)
            named.setdefault(key, str(name))
        has_moles = all(map(has_molar_mass, named)) or (schema and schema.basis == "mole")
        basis = space.basis or ("mole" if has_moles else "mass")
        check_choice("basis", basis, BASES)
        own = cls(list(named.values()), list(named), basis, np.ones(len(named)))
        if basis == "liquid_volume":
            densities = own._per_candidate(space.densities or {})
            needed = "The basis 'liquid_volume' needs a positive density, in g/mL,"
            own._refuse(~(densities > 0), needed, "densities")
            own = replace(own, densities=densities)
        if space.prices is not None:
            prices = own._per_candidate(space.prices)
            own._refuse(~(prices >= 0), "A cost needs a price, which may be 0,", "prices")
            own = replace(own, prices=prices)
        return own

    @property
    def names_by_id(self) -> dict[str, str]:
        return dict(zip(self.ids, self.names, strict=True))

    def position(self, compound: str) -> int | None:
        """Return the position of a candidate that is given by name or by SMILES."""
        if compound in self.names:
            return self.names.index(compound)
        try:
            key = _identify(compound, self.ids)
        except InputError:
            return None
        return self.ids.index(key) if key in self.ids else None

    def find(self, compound: str, parameter: str) -> int:
        """Like `position`, but refuse a compound that is no candidate."""
        if (position := self.position(compound)) is None:
            raise InputError(
                f"{parameter} names {compound!r}, which is not among the candidates "
                f"({some_of(self.names)})."
            )
        return position

    def table(self, members: Indices, amounts: Array) -> pd.DataFrame:
        """Write rows as a model takes them."""
        smiles = [key if has_structure(key) else None for key in self.ids]
        parts = [_slots("smiles", _texts(smiles, members))]
        if None in smiles:
            names = [None if s else name for name, s in zip(self._model_names, smiles, strict=True)]
            parts.append(_slots("name", _texts(names, members)))
        prefix, per_unit = "x", self.densities
        if self._is_by_weight and all(map(has_molar_mass, self.ids)):
            per_unit = per_unit * moles_per_unit(self.ids, "mass")
        elif self._is_by_weight:
            prefix = "w"
        return pd.concat([*parts, _slots(prefix, _shares(amounts * per_unit[members]))], axis=1)

    def recipes(self, members: Indices, amounts: Array) -> pd.DataFrame:
        """Write rows in the user's names and basis."""
        names = _slots("compound", _texts(self.names, members))
        return names.join(_slots(f"{self.basis}_fraction", amounts))

    def costs(self, members: Indices, amounts: Array) -> Array:
        assert self.prices is not None
        grams = self.densities if self._is_by_weight else 1 / moles_per_unit(self.ids, "mass")
        costs = (_shares(amounts * grams[members]) * self.prices[members]).sum(axis=1)
        return costs.round(_COST_DIGITS)

    def amounts_in(self, table: MixtureTable) -> Array | None:
        """Return each candidate's fraction of each row, in `basis`; None if that is undefined."""
        by: Literal["mass", "mole"] = "mass" if self._is_by_weight else "mole"
        if table.basis != by and table.without_molar_mass():
            return None
        positions = table.positions_in(np.array(self.ids, dtype=object))
        fractions = table.in_basis(by).fractions
        per_unit = np.append(self.densities, np.median(self.densities))  # the last for all others
        amounts = fractions @ np.eye(len(per_unit))[positions]
        return _shares(amounts / per_unit)[:, :-1]

    @property
    def _is_by_weight(self) -> bool:
        return self.basis in ("mass", "liquid_volume")

    @property
    def _model_names(self) -> list[str]:
        """Keep the user's spelling wherever the model would know it."""
        pairs = zip(self.names, self.ids, strict=True)
        return [name if id_of_name(name) == key else name_of_id(key) for name, key in pairs]

    def _per_candidate(self, numbers: Mapping[str, float]) -> Array:
        given = {self.position(compound): value for compound, value in numbers.items()}
        values = pd.to_numeric([given.get(k) for k in range(len(self.ids))], errors="coerce")
        return np.where(np.isfinite(values), values, np.nan)

    def _refuse(self, is_lacking: NDArray[np.bool_], needed: str, option: str) -> None:
        if (absent := np.flatnonzero(is_lacking)).size:
            raise MissingCompoundError(
                f"{needed} for {some_of(self.names[k] for k in absent)} (",
                Option(option),
                ").",
                compounds=[self.ids[k] for k in absent],
            )


def _identify(text: str, known: Collection[str]) -> str:
    """Read a SMILES, or the name of a `known` compound: its own, or one from the handbook."""
    try:
        return identify(text, known)
    except InputError:
        found = known_compounds([str(text)], None, NameTable({})).get(text)
        if found is None or found.smiles not in known:
            raise
        return found.smiles


def _texts(texts: Iterable[str | None], members: Indices) -> NDArray[np.object_]:
    return np.array([*texts, None], dtype=object)[members]


def _shares(amounts: Array) -> Array:
    return amounts / amounts.sum(axis=1, keepdims=True)


def _slots(prefix: str, values: NDArray[Any]) -> pd.DataFrame:
    columns = [f"{prefix}_{k + 1}" for k in range(values.shape[1])]
    return pd.DataFrame(values, columns=columns, dtype=values.dtype)
