"""Molecules from SMILES, and the label of each atom under each labeling."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from string import ascii_uppercase

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

from skmix._utils.errors import InputError
from skmix.compounds import has_molar_mass, molecule_of
from skmix.features.simplex._arrays import Floats, Ints
from skmix.features.simplex._options import Fragments

UNDEFINED = "NA"
_DONOR = Chem.MolFromSmarts("[#7,#8;!H0]")
_ACCEPTOR = Chem.MolFromSmarts("[#7,#8;+0,-;!$([#7X3]a);!$([#7X3]*=[#8,#16])]")
_EVERY_MATCH = 10**6
# What RDKit must still work out. A canonical SMILES is sound, and states its aromatic atoms.
_NOT_IN_THE_SMILES = (
    Chem.SANITIZE_PROPERTIES
    | Chem.SANITIZE_FINDRADICALS
    | Chem.SANITIZE_SETCONJUGATION
    | Chem.SANITIZE_SETHYBRIDIZATION
)


def read_molecule(smiles: str, hydrogens: bool) -> Chem.Mol:
    """Read a canonical SMILES.

    Charges and Crippen values of heavy atoms are the same whether hydrogens are atoms or not, so
    they are added only to be counted.
    """
    if "$" in smiles or "~" in smiles:
        raise InputError(
            f"{smiles!r} has a bond that simplexes have no name for. They know single, dative, "
            "double, triple and aromatic bonds."
        )
    if has_molar_mass(smiles):
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        Chem.SanitizeMol(molecule, _NOT_IN_THE_SMILES)
    else:
        molecule = molecule_of(smiles)
    return Chem.AddHs(molecule) if hydrogens else molecule


def counted_atoms(molecule: Chem.Mol, hydrogens: bool) -> Sequence[int]:
    """List the atoms that fragments are made of. Isotopes and H2 keep hydrogens in a SMILES."""
    atoms = range(molecule.GetNumAtoms())
    if hydrogens or molecule.GetNumHeavyAtoms() == len(atoms):
        return atoms
    return [k for k in atoms if molecule.GetAtomWithIdx(k).GetAtomicNum() != 1]


def bond_orders(molecule: Chem.Mol, hydrogens: bool) -> Floats:
    matrix = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    atoms = counted_atoms(molecule, hydrogens)
    return matrix if len(atoms) == len(matrix) else matrix[np.ix_(atoms, atoms)]


class Labels:
    """The type of each atom under each labeling.

    A type is a label, or stands for several: a donor that is also an acceptor carries three.
    Types are numbered by labeling and then by text, so comparing numbers compares labels.
    """

    def __init__(self, molecules: Sequence[Chem.Mol], fragments: Fragments):
        atoms = _Atoms(molecules)
        kept = slice(None) if fragments.hydrogens else atoms.elements != 1
        self.texts: list[str] = []
        self.labeling: list[int] = []
        rows, several = [], {}
        for k, (name, edges) in enumerate(
            zip(fragments.labelings, fragments.bin_edges, strict=True)
        ):
            texts, codes = atoms.labels(name, edges)
            types = {text: len(self.texts) + j for j, text in enumerate(sorted(texts))}
            rows.append(np.array([types[text] for text in texts], dtype=np.int64)[codes[kept]])
            self.texts += types
            self.labeling += [k] * len(types)
            if name == "HB":
                several[types["A/AD/D"]] = [types[text] for text in ("A", "AD", "D")]
        self.types = np.array(rows)
        self.padding = len(self.texts)
        choices = [several.get(kind, [kind]) for kind in range(self.padding + 1)]
        self.choices = np.concatenate(choices)
        self.choice_indptr = np.cumsum([0, *map(len, choices)])


class _Atoms:
    def __init__(self, molecules: Sequence[Chem.Mol]):
        self.molecules = molecules
        # Several times quicker than GetAtoms.
        each = (map(one.GetAtomWithIdx, range(one.GetNumAtoms())) for one in molecules)
        self.atoms = list(chain.from_iterable(each))
        self.elements = np.fromiter(map(Chem.Atom.GetAtomicNum, self.atoms), dtype=np.intp)

    def labels(self, labeling: str, edges: Sequence[float]) -> tuple[list[str], Ints]:
        if labeling == "none":
            return ["A"], np.zeros_like(self.elements)
        if labeling == "elm":
            numbers, codes = np.unique(self.elements, return_inverse=True)
            return list(map(Chem.GetPeriodicTable().GetElementSymbol, numbers.tolist())), codes
        if labeling == "HB":
            return ["I", "D", "A", "A/AD/D", "AD"], self.match(_DONOR) + 2 * self.match(_ACCEPTOR)
        values = self.charges if labeling == "CHARGE" else self.crippen[int(labeling != "LOGP")]
        bins = np.where(np.isfinite(values), np.searchsorted(edges, values), len(edges) + 1)
        return [*ascii_uppercase[: len(edges) + 1], UNDEFINED], bins

    def match(self, pattern: Chem.Mol) -> Ints:
        found, start = np.zeros_like(self.elements), 0
        for molecule in self.molecules:
            for (atom,) in molecule.GetSubstructMatches(pattern, maxMatches=_EVERY_MATCH):
                found[start + atom] = 1
            start += molecule.GetNumAtoms()
        return found

    @property
    def charges(self) -> Floats:
        for molecule in self.molecules:
            rdPartialCharges.ComputeGasteigerCharges(molecule)
        return np.round([atom.GetDoubleProp("_GasteigerCharge") for atom in self.atoms], 2)

    @cached_property
    def crippen(self) -> Floats:
        pairs = chain.from_iterable(map(rdMolDescriptors._CalcCrippenContribs, self.molecules))
        return np.fromiter(chain.from_iterable(pairs), dtype=np.float64).reshape(-1, 2).T
