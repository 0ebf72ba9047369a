"""Atoms with their bonded neighbours: what makes a compound familiar or foreign."""

from collections.abc import Iterable
from typing import NamedTuple

from rdkit import Chem

from skmix.compounds._cache import cached_map

_BOND_SIGNS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "AROMATIC": ":"}


class Outline(NamedTuple):
    """The number of heavy atoms of a compound, and its kinds of atom in words."""

    size: int
    environments: frozenset[str]


def outlines(compounds: Iterable[str]) -> list[Outline]:
    """Outline each canonical SMILES.

    >>> sorted(outlines(["CCCO"])[0].environments)
    ['C bonded as -C', 'C bonded as -C -O', 'O bonded as -C -H']
    """
    return cached_map("outline", compounds, lambda texts: map(_outline, texts))


def _outline(smiles: str) -> Outline:
    molecule = Chem.MolFromSmiles(smiles)
    atoms = [atom for atom in molecule.GetAtoms() if atom.GetAtomicNum() > 1]
    return Outline(len(atoms), frozenset(map(_environment, atoms or molecule.GetAtoms())))


def _environment(atom: Chem.Atom) -> str:
    bonds = [
        _BOND_SIGNS.get(bond.GetBondType().name, "~") + bond.GetOtherAtom(atom).GetSymbol()
        for bond in atom.GetBonds()
    ]
    # A longer or branched chain brings no new chemistry, so carbon neighbours count once, and
    # hydrogens only where they change the function: water, alcohol or ether; aldehyde or ketone.
    to_carbon = {bond for bond in bonds if bond[1:] == "C"}
    neighbours = [*to_carbon, *(bond for bond in bonds if bond[1:] not in ("C", "H"))]
    is_chain = atom.GetAtomicNum() == 6 and neighbours and "=O" not in neighbours
    if atom.GetTotalNumHs(includeNeighbors=True) and not is_chain:
        neighbours.append("-H")
    place = "aromatic " if atom.GetIsAromatic() else "ring " if atom.IsInRing() else ""
    charge = f"({atom.GetFormalCharge():+d})" if atom.GetFormalCharge() else ""
    bonded = f" bonded as {' '.join(sorted(neighbours))}" if neighbours else " alone"
    return f"{place}{atom.GetSymbol()}{charge}{bonded}"
