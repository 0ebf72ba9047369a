"""How many moles there are in a gram or a millilitre."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import Descriptors

from skmix.compounds._cache import cached_map


def moles_per_unit(
    smiles: Sequence[str], basis: str, densities: Sequence[float] = ()
) -> NDArray[np.float64]:
    """Return the moles in one unit (mol, g or mL) of each canonical SMILES.

    Gases are ideal, so their volumes count as moles. Liquid volumes are those before mixing, and
    need one density in g/mL per compound.

    >>> moles_per_unit(["O"], "liquid_volume", [0.998]).round(4)
    array([0.0554])
    """
    if basis in ("mole", "gas_volume"):
        return np.ones(len(smiles))
    per_gram = 1 / np.array(cached_map("molar_mass", smiles, lambda new: map(_molar_mass, new)))
    return per_gram if basis == "mass" else per_gram * densities


def _molar_mass(smiles: str) -> float:
    return Descriptors.MolWt(Chem.MolFromSmiles(smiles))
