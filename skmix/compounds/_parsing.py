"""From text to the canonical SMILES that identifies a compound."""

import re

from rdkit import Chem, rdBase

from skmix._utils.errors import InputError
from skmix.compounds._cache import cached_map
from skmix.compounds._drawings import METAL, usual_drawing
from skmix.compounds._editing import reread
from skmix.compounds._polymers import is_repeat_unit, shortest_unit

# The largest structure met in a published table of mixtures is a siloxane of 676 heavy atoms.
MAX_ATOMS = 1000
_MAX_CHARACTERS = 20 * MAX_ATOMS

# RDKit keeps these spellings apart.
_SYNONYMS = {"[HH]": "[H][H]", "[O][O]": "O=O"}
_STEREO_OR_HYDROGEN_ATOM = re.compile(r"[@/\\]|\[\d*[H#]")
# Brackets that leave no choice of drawing: a stereocentre, a pyrrole's NH, and a nitro group.
_SETTLED = re.compile(r"\[C@+H?\]|\[nH\]|\[N\+\]\(=O\)\[O-\]|O=\[N\+\]\(\[O-\]\)")
_POSSIBLE_RADICAL = Chem.MolFromSmarts("[#6v{0-3},#7v{0-2},#8v{0-1},#16v{0-1},#6+]")
# Radicals that can be kept in a bottle: nitroxides such as TEMPO, DPPH, and hindered phenoxyls.
_STABLE_RADICAL = Chem.MolFromSmarts(
    "[$([OX1]N([#6H0])[#6H0]),$([NX2](c)N(c)c),$([OX1]c(:c[CX4H0]):c[CX4H0])]"
)
_WATER_OR_MINERAL_ACID = Chem.MolFromSmarts("[OH2,$([F,Cl,Br,I;H1]),$([OH][N,S,P,Cl,OH])]")
_WATER = Chem.MolFromSmarts("[OH2]")
# Signs of a solid that holds water of crystallisation, besides many N and O atoms.
_ZWITTERION_OR_AMINO_ACID = Chem.MolFromSmarts("[$([NX4+]),$([NX3]CC(=O)[OH])]")
_POLAR_ATOMS_OF_A_HYDRATE = 4


def canonical_smiles(text: object) -> str:
    """Return the canonical SMILES of one compound, stereochemistry included.

    Drawings that differ only in the place of charges, or in whether a salt is given as ions, have
    one SMILES. So have the repeat units of one polymer.

    Raises
    ------
    ValueError
        If `text` is not the SMILES of one compound. RDKit alone would read ``"CC O"`` as ethane.

    Examples
    --------
    >>> canonical_smiles(" OCC ")
    'CCO'
    >>> canonical_smiles("CCN.Cl"), canonical_smiles("[*]OCCOCC[*]")
    ('CC[NH3+].[Cl-]', '*CCO*')
    """
    if not isinstance(text, str):
        raise InputError(f"{text!r} is not a SMILES: it is not text")
    return cached_map("canonical", [text], lambda texts: map(_canonicalise, texts))[0]


def _canonicalise(text: str) -> str:
    smiles = text.strip()
    if len(smiles) > _MAX_CHARACTERS:
        raise InputError(f"'{smiles[:30]}…' is too large: the limit is {MAX_ATOMS} heavy atoms")
    if not smiles:
        raise InputError(f"{text!r} is not a SMILES: it is empty")
    if not (smiles.isascii() and smiles.isprintable()) or " " in smiles:
        raise InputError(f"{text!r} is not a SMILES: it holds a space or a non-ASCII character")
    if (molecule := _read(smiles)) is None:
        raise InputError(f"{text!r} is not a readable SMILES")
    if molecule.GetNumHeavyAtoms() > MAX_ATOMS:
        raise InputError(f"'{smiles[:30]}…' is too large: the limit is {MAX_ATOMS} heavy atoms")
    is_polymer = "*" in smiles or "#0" in smiles
    if is_polymer and not is_repeat_unit(molecule):
        raise InputError(
            f"{text!r} holds a dummy atom; give a complete structure, or a polymer's repeat unit "
            "with two attachment points, such as *CCO*"
        )
    if "[" in smiles and _is_organic_radical(molecule):
        raise InputError(f"{text!r} is an organic radical; check its hydrogens")
    if ":" in smiles:
        molecule = _without_atom_maps(molecule)
    if is_polymer:
        molecule = Chem.MolFromSmiles(shortest_unit(molecule))
    canonical = Chem.MolToSmiles(molecule)
    if "." in canonical or "[" in _SETTLED.sub("", canonical):
        with rdBase.BlockLogs():
            drawn = usual_drawing(molecule)
        if drawn is not molecule:
            molecule, canonical = drawn, Chem.MolToSmiles(drawn)
    if "." in canonical and _is_several_compounds(molecule):
        raise InputError(f"{text!r} holds several molecules; give each its own slot and fraction")
    return _SYNONYMS.get(canonical, canonical)


def _read(smiles: str) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        if _STEREO_OR_HYDROGEN_ATOM.search(smiles):
            return Chem.MolFromSmiles(smiles)
        # In two steps, RDKit skips its perception of stereochemistry, a third of the work.
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        is_sound = molecule is not None and not Chem.SanitizeMol(molecule, catchErrors=True)
    return molecule if is_sound else None


def _without_atom_maps(molecule: Chem.Mol) -> Chem.Mol:
    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(0)
    # A map number can make an atom look like a stereocentre, which reading it again undoes.
    return reread(molecule)


def _elements(molecule: Chem.Mol) -> list[int]:
    return [atom.GetAtomicNum() for atom in molecule.GetAtoms()]


def _is_organic_radical(molecule: Chem.Mol) -> bool:
    radicals = {
        index
        for (index,) in molecule.GetSubstructMatches(_POSSIBLE_RADICAL, maxMatches=MAX_ATOMS)
        if molecule.GetAtomWithIdx(index).GetNumRadicalElectrons()
    }
    if radicals:
        radicals -= {index for (index,) in molecule.GetSubstructMatches(_STABLE_RADICAL)}
    return bool(radicals) and any(
        radicals.intersection(fragment)
        and any(molecule.GetAtomWithIdx(index).GetAtomicNum() == 6 for index in fragment)
        for fragment in Chem.GetMolFrags(molecule)
    )


def _is_several_compounds(molecule: Chem.Mol) -> bool:
    """Tell a mixture written in one cell from a salt, a complex or a hydrate."""
    if molecule.HasSubstructMatch(METAL):
        return False
    fragments = Chem.GetMolFrags(molecule, asMols=True, sanitizeFrags=False)
    ions = [part for part in fragments if Chem.GetFormalCharge(part)]
    hosts = [
        part
        for part in fragments
        if not Chem.GetFormalCharge(part)
        and (6 in _elements(part) or not part.HasSubstructMatch(_WATER_OR_MINERAL_ACID))
    ]
    if not hosts:
        return False
    if ions:  # a salt may hold more of its own acid or base, and no other compound
        own = [sorted(_elements(ion)) for ion in ions]
        return any(sorted(_elements(host)) not in own for host in hosts)
    if len(set(map(Chem.MolToSmiles, hosts))) > 1 or len(hosts) == len(fragments):
        return True
    host, elements = hosts[0], _elements(hosts[0])
    if 7 in elements and not molecule.HasSubstructMatch(_WATER):
        return False  # the salt of a base too weak to take the proton, such as urea nitrate
    # Very polar solids form hydrates; ethanol and acetonitrile do not.
    return not (
        elements.count(7) + elements.count(8) >= _POLAR_ATOMS_OF_A_HYDRATE
        or elements.count(7) > 1
        or host.HasSubstructMatch(_ZWITTERION_OR_AMINO_ACID)
    )
