"""One drawing for each compound that can be drawn in several ways."""

from rdkit import Chem

from skmix.compounds._editing import add_charge, reread
from skmix.compounds._protons import with_usual_protons
from skmix.compounds._resonance import usual_form

_NON_METALS = (0, 1, 2, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17, 18, 32, 33, 34, 35, 36, 51, 52, 53, 54)
_NO_NON_METAL = ";".join(f"!#{number}" for number in _NON_METALS)
METAL = Chem.MolFromSmarts(f"[{_NO_NON_METAL}]")

# Up to valence 3, a metal's bonds to N, O, S and the halogens are drawn as ions: NaCl, ZnO, AlCl3.
# Above it they are drawn as bonds, since the likes of TiCl4 are molecular liquids.
_HIGHEST_IONIC_VALENCE = 3
_IONIC_METAL = f"[{_NO_NON_METAL};+0;v{{1-{_HIGHEST_IONIC_VALENCE}}};!$(*~[#6]);!$(*~[+])]"
_BOND_TO_ANION = Chem.MolFromSmarts(f"{_IONIC_METAL}-,=[N,O,S,F,Cl,Br,I;+0]")
_SIMPLE_ANION = Chem.MolFromSmarts("[X0;F,Cl,Br,I,O,S;-1,-2]")

# The adduct of BF3 or BH3 is drawn with a bond and charges, to the best donor that there is.
_DONORS = ("$([NX3;!$(N*=*)]),nX2", "PX3", "SX2,$([OX2H0;!$(O*=*)])")
_ADDUCTS = [Chem.MolFromSmarts(f"[{donor};+0].[BX3+0;!$(B~[!F;!Cl;!Br;!I])]") for donor in _DONORS]
# Chemical Abstracts draws the salt of an alkali metal as the acid beside the bare atom.
_BARE_ALKALI = Chem.MolFromSmarts("[Li,Na,K;X0+0]")
_OXOACID = Chem.MolFromSmarts("[Oh][C,S,P]=O")
_MOVABLE_PROTON = Chem.MolFromSmarts(
    "[$([#7+;!H0]),$([#1+]),$([F,Cl,Br,I;X1H1]),$([OH][C,S,P,N,Cl]~O),$([OH]c:c[N+]),"
    "$([SH]C#N),$([NH]S(=O)=O)]"
)


def usual_drawing(molecule: Chem.Mol) -> Chem.Mol:
    """Return the one drawing that stands for a compound.

    Only charges, bond orders, bonds to a metal or boron, and the protons of acids and bases move.
    So isomers stay apart, and so do the tautomers of a neutral molecule.
    """
    drawn = usual_form(_with_usual_metals(_with_alkali_ions(_with_adducts_bonded(molecule))))
    if not drawn.HasSubstructMatch(_MOVABLE_PROTON):
        return drawn if drawn is molecule else reread(drawn)
    # A cation such as amidinium may give back another proton than it took, so this goes on until
    # a drawing recurs.
    steps = [Chem.MolToSmiles(drawn)]
    while steps[-1] not in steps[:-1]:
        moved = Chem.MolToSmiles(with_usual_protons(drawn))
        if drawn is molecule and moved == steps[0]:
            return molecule
        drawn = usual_form(Chem.MolFromSmiles(moved))
        steps.append(Chem.MolToSmiles(drawn))
    return Chem.MolFromSmiles(min(steps[steps.index(steps[-1]) :]))


def _with_adducts_bonded(molecule: Chem.Mol) -> Chem.Mol:
    for adduct in _ADDUCTS:
        while pairs := molecule.GetSubstructMatches(adduct):
            molecule = Chem.MolFromSmiles(min(_bonded(molecule, pair) for pair in pairs))
    return molecule


def _bonded(molecule: Chem.Mol, pair: tuple[int, int]) -> str:
    adduct = Chem.RWMol(molecule)
    add_charge(adduct, pair[0], +1)
    add_charge(adduct, pair[1], -1)
    adduct.AddBond(*pair, Chem.BondType.SINGLE)
    return Chem.MolToSmiles(adduct)


def _with_alkali_ions(molecule: Chem.Mol) -> Chem.Mol:
    while (metal := molecule.GetSubstructMatch(_BARE_ALKALI)) and (
        acid := molecule.GetSubstructMatch(_OXOACID)
    ):
        salt = Chem.RWMol(molecule)
        add_charge(salt, metal[0], +1)
        add_charge(salt, acid[0], -1, hydrogens=-1)
        molecule = reread(salt)
    return molecule


def _with_usual_metals(molecule: Chem.Mol) -> Chem.Mol:
    metals = molecule.GetSubstructMatches(METAL)
    if not metals:
        return molecule
    anions = molecule.GetSubstructMatches(_SIMPLE_ANION)
    metal = molecule.GetAtomWithIdx(metals[0][0])
    if (
        metal.GetFormalCharge() > _HIGHEST_IONIC_VALENCE
        and len(anions) == molecule.GetNumAtoms() - 1
        and Chem.GetFormalCharge(molecule) == 0
    ):
        return _joined(molecule, metal.GetIdx())
    bonds = molecule.GetSubstructMatches(_BOND_TO_ANION)
    return _as_ions(molecule, bonds) if bonds else molecule


def _as_ions(molecule: Chem.Mol, bonds: tuple[tuple[int, int], ...]) -> Chem.Mol:
    ions = Chem.RWMol(molecule)
    for pair in bonds:
        order = int(molecule.GetBondBetweenAtoms(*pair).GetBondTypeAsDouble())
        add_charge(ions, pair[0], +order)
        add_charge(ions, pair[1], -order)
    for pair in bonds:
        ions.RemoveBond(*pair)
    return reread(ions)


def _joined(ions: Chem.Mol, metal: int) -> Chem.Mol:
    joined = Chem.RWMol(ions)
    for atom in ions.GetAtoms():
        if atom.GetIdx() != metal:
            joined.AddBond(metal, atom.GetIdx(), Chem.BondType.values[-atom.GetFormalCharge()])
        joined.GetAtomWithIdx(atom.GetIdx()).SetFormalCharge(0)
    # RDKit allows some metals fewer bonds than their charge, and those stay ions.
    return reread(joined) or ions
