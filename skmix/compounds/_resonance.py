"""One drawing for structures that differ only in where their charges and double bonds are."""

from collections.abc import Iterator
from itertools import pairwise

from rdkit import Chem

from skmix.compounds._editing import add_charge

_ORDERS = {1: Chem.BondType.SINGLE, 2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE}
# The atoms that may hold a moving charge, the usual holder first.
_HOLDERS = ("N", "S", "O", "C")
# These bound the search on large dyes, two drawings of which may then stay apart.
_LONGEST_PATH = 16
_MOST_FORMS = 64

# A sulfoxide, phosphine oxide, ylide or carbonyl group that is drawn with separate charges.
_SEPARATED = Chem.MolFromSmarts("[O,S,N,C;-1]-[S,Se,P,As,$([CX3]);+1,+2]")
# Carboxylate, sulfonate, nitro and N-oxide groups have no other form worth drawing.
_SETTLED = "$([O-][C,S,P,Cl;!$(*=[C,N])]=O),$([O-][#7+;!X2]),$([#7+][O-])"
_MOBILE = Chem.MolFromSmarts(f"[#6,#7,#8,#16;$([-1]~*=,#,:*),$([+1;!#6]=,:*);!$([{_SETTLED}])]")
_CUMULATED_CARBON = Chem.MolFromSmarts("[$([#6](=*)=*)]")
_CHARGED, _AROMATIC = Chem.MolFromSmarts("[!+0]"), Chem.MolFromSmarts("a")
_DIAZONIUM = Chem.MolFromSmarts("[N+]#N")


def usual_form(molecule: Chem.Mol) -> Chem.Mol:
    """Return the resonance form that stands for all the others. No atom moves, hydrogen included.

    >>> Chem.MolToSmiles(usual_form(Chem.MolFromSmiles("C[S+](C)[O-]")))
    'CS(C)=O'
    """
    while pair := molecule.GetSubstructMatch(_SEPARATED):
        molecule = _shifted(molecule, pair, charge=-1)
    if not molecule.HasSubstructMatch(_MOBILE):
        return molecule
    best, lowest = {Chem.MolToSmiles(molecule): molecule}, _oddness(molecule)
    to_visit = [molecule]
    while to_visit and len(best) < _MOST_FORMS:
        for form in _with_one_charge_moved(to_visit.pop()):
            if (oddness := _oddness(form)) < lowest:
                best, lowest, to_visit = {}, oddness, []
            if oddness == lowest and (smiles := Chem.MolToSmiles(form)) not in best:
                best[smiles] = form
                to_visit.append(form)
    return best[max(best)]


def _oddness(form: Chem.Mol) -> tuple[int, ...]:
    """Rank forms as chemists draw them: few charges, aromatic rings, no ketenimines."""
    charged = [form.GetAtomWithIdx(index) for (index,) in form.GetSubstructMatches(_CHARGED)]
    return (
        len(charged),
        -len(form.GetSubstructMatches(_AROMATIC)),
        len(form.GetSubstructMatches(_CUMULATED_CARBON)),
        sum(_HOLDERS.index(atom.GetSymbol()) for atom in charged if atom.GetSymbol() in _HOLDERS),
        len(form.GetSubstructMatches(_DIAZONIUM)),
        -sum(atom.GetTotalNumHs() > 0 for atom in charged),
        -sum(atom.IsInRing() for atom in charged),
        -sum(atom.GetTotalNumHs() for atom in charged),
    )


def _with_one_charge_moved(form: Chem.Mol) -> Iterator[Chem.Mol]:
    kekule = Chem.Mol(form)
    Chem.Kekulize(kekule, clearAromaticFlags=True)
    for (start,) in form.GetSubstructMatches(_MOBILE):
        charge = form.GetAtomWithIdx(start).GetFormalCharge()
        paths = {path[-1]: path for path in _alternating_paths(kekule, (start,), step=-charge)}
        for path in paths.values():
            if _can_take(kekule.GetAtomWithIdx(path[-1]), charge):
                yield _shifted(kekule, path, charge)


def _alternating_paths(
    kekule: Chem.Mol, path: tuple[int, ...], step: int
) -> Iterator[tuple[int, ...]]:
    """Yield each path of an even number of bonds whose orders can change by +step and -step."""
    if len(path) > 1 and len(path) % 2:
        yield path
    if len(path) > _LONGEST_PATH:
        return
    for bond in kekule.GetAtomWithIdx(path[-1]).GetBonds():
        following = bond.GetOtherAtomIdx(path[-1])
        keeps_geometry = bond.GetStereo() == Chem.BondStereo.STEREONONE
        if following not in path and keeps_geometry and _order(bond) + step in _ORDERS:
            yield from _alternating_paths(kekule, (*path, following), -step)


def _can_take(atom: Chem.Atom, charge: int) -> bool:
    if atom.GetSymbol() not in _HOLDERS or atom.GetNumRadicalElectrons():
        return False
    if atom.GetFormalCharge():
        return charge < 0 < atom.GetFormalCharge() and atom.GetSymbol() != "C"
    is_hypervalent = atom.GetSymbol() == "S" and atom.GetTotalValence() > 2
    return not is_hypervalent and (charge < 0 or atom.GetSymbol() != "C")


def _shifted(molecule: Chem.Mol, path: tuple[int, ...], charge: int) -> Chem.Mol:
    """Move a charge from the first atom of a path to the last, and the double bonds with it."""
    shifted = Chem.RWMol(molecule)
    add_charge(shifted, path[0], -charge)
    add_charge(shifted, path[-1], charge)
    for k, pair in enumerate(pairwise(path)):
        bond = shifted.GetBondBetweenAtoms(*pair)
        bond.SetBondType(_ORDERS[_order(bond) + (charge if k % 2 else -charge)])
    # The clean-up is what separates the charges of some phosphorus compounds.
    Chem.SanitizeMol(shifted, Chem.SANITIZE_ALL ^ Chem.SANITIZE_CLEANUP)
    return shifted


def _order(bond: Chem.Bond) -> int:
    return int(bond.GetBondTypeAsDouble())
