"""Molecules from SMILES, and the label of each atom under each labeling."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_uppercase

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

from skmix.features.simplex._arrays import Floats, Ints
from skmix.features.simplex._options import Fragments

UNDEFINED = "NA"
_DONOR = Chem.MolFromSmarts("[#7,#8;!H0]")
_ACCEPTOR = Chem.MolFromSmarts("[#7,#8;+0,-;!$([#7X3]a);!$([#7X3]*=[#8,#16])]")
_EVERY_MATCH = 10**6


def read_molecule(smiles: str, hydrogens: bool) -> Chem.Mol:
    """Return a molecule in which either every hydrogen is an atom, or none is."""
    if "$" in smiles or "~" in smiles:
        raise ValueError(
            f"{smiles!r} has a bond that simplexes have no name for. They know single, dative, "
            "double, triple and aromatic bonds."
        )
    with rdBase.BlockLogs():
        return Chem.AddHs(Chem.MolFromSmiles(smiles))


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
        self.atoms = [m.GetAtomWithIdx(i) for m in molecules for i in range(m.GetNumAtoms())]
        self.elements = np.array([atom.GetAtomicNum() for atom in self.atoms], dtype=np.intp)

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
        pairs = [p for m in self.molecules for p in rdMolDescriptors._CalcCrippenContribs(m)]
        return np.array(pairs).reshape(-1, 2).T
