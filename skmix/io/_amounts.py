"""Amounts by mass or volume to mole fractions, and back."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rdkit import Chem
from rdkit.Chem import Descriptors

from skmix._text import some_of
from skmix.compounds import MissingCompoundError, cached_map
from skmix.io import _handbook
from skmix.io._options import BASES


def moles_per_unit(
    smiles: Iterable[str], basis: str, densities: Mapping[str, float] | None = None
) -> NDArray[np.float64]:
    """Return the moles in one unit (mol, g or mL) of each compound.

    Parameters
    ----------
    smiles : iterable of str
        Canonical SMILES.
    basis : {"mole", "mass", "liquid_volume", "gas_volume"}
        Liquid volumes are those before mixing. Gases are ideal, so their volumes count as moles.
    densities : mapping of str to float, default=None
        Liquid densities in g/mL by canonical SMILES. The handbook supplies the others.

    Examples
    --------
    >>> moles_per_unit(["O"], "liquid_volume", {"O": 0.998}).round(4)
    array([0.0554])
    """
    smiles = list(smiles)
    if basis not in BASES:
        raise ValueError(f"basis must be one of {BASES}, got {basis!r}.")
    if basis in ("mole", "gas_volume"):
        return np.ones(len(smiles))
    per_gram = 1 / np.array(cached_map("molar_mass", smiles, lambda new: map(_molar_mass, new)))
    if basis == "mass":
        return per_gram
    known = liquid_densities(smiles, densities)
    if missing := [text for text in smiles if text not in known]:
        raise MissingCompoundError(
            f"Volumes cannot be converted: {no_density(some_of(missing))}.", missing
        )
    return per_gram * [known[text] for text in smiles]


def to_mole_fractions(
    amounts: ArrayLike,
    smiles: Iterable[str],
    basis: str,
    densities: Mapping[str, float] | None = None,
) -> NDArray[np.float64]:
    """Convert amounts, on any scale and with one compound per column, to mole fractions.

    Examples
    --------
    >>> to_mole_fractions([50, 50], ["CCO", "O"], "mass").round(4)
    array([0.2811, 0.7189])
    """
    return _shares(np.asarray(amounts) * moles_per_unit(smiles, basis, densities))


def from_mole_fractions(
    x: ArrayLike, smiles: Iterable[str], basis: str, densities: Mapping[str, float] | None = None
) -> NDArray[np.float64]:
    """Convert mole fractions, with one compound per column, to fractions on another basis.

    Examples
    --------
    >>> from_mole_fractions([0.2811, 0.7189], ["CCO", "O"], "mass").round(3)
    array([0.5, 0.5])
    """
    return _shares(np.asarray(x) / moles_per_unit(smiles, basis, densities))


def liquid_densities(
    smiles: Iterable[str], densities: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Return the user's density of each compound, or else the handbook's where it has one."""
    given = densities or {}
    found = {text: given.get(text) or _handbook.liquid_density(text) for text in smiles}
    return {text: density for text, density in found.items() if density}


def no_density(compounds: str) -> str:
    return (
        f"the handbook has no density of {compounds} as a liquid at 20 °C; give it in g/mL "
        "(densities=, --densities), or for gases use the basis gas_volume"
    )


def _molar_mass(smiles: str) -> float:
    return Descriptors.MolWt(Chem.MolFromSmiles(smiles))


def _shares(amounts: NDArray[np.float64]) -> NDArray[np.float64]:
    return amounts / amounts.sum(axis=-1, keepdims=True)
