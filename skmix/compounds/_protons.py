"""One drawing for a salt, whether it is given as ions or as its acid and base."""

from typing import NamedTuple

from rdkit import Chem

from skmix.compounds._editing import add_charge


class _Site(NamedTuple):
    """A group that can hold a proton, with its textbook pKa when it does.

    The values only put the groups in order. Each pattern matches the group without that proton,
    and begins with the atom that takes it.
    """

    pattern: Chem.Mol
    pka: float


def _sites(*groups: tuple[str, float]) -> list[_Site]:
    return [_Site(Chem.MolFromSmarts(smarts), pka) for smarts, pka in groups]


# An atom counts under the first group that it matches.
_ACIDS = _sites(
    ("[Cl,Br,I;X0-]", -7),
    ("[N-](S(=O)=O)S(=O)=O", -5),  # bistriflimide
    ("[O-][Cl,Br,I]~O", -5),
    ("[O-]S(=O)(=O)[O-]", 2),  # the second proton of sulfuric acid
    ("[O-]S(=O)=O", -3),
    ("[O-][N+](=O)[O-]", -1),
    ("[S-]C#N", -1),
    ("[O-]c1c([N+](=O)[O-])cc([N+](=O)[O-])cc1[N+](=O)[O-]", 0),  # picrate
    ("[O-]C(=O)C([F,Cl])[F,Cl]", 1),
    ("[N-](C=O)S(=O)=O", 2),  # saccharin
    ("[O-][P,S]([O-])=O", 7),
    ("[O-][P,S,NX2]=O", 2),  # a nitro group is no anion
    ("[FX0-]", 3),
    ("[O-]C(=O)[O-]", 10),
    ("[O-]C=O", 4.5),
)
_NO_AMIDE = "!$(N[C,S,P]=[O,S,N]);!$(NC#N);!$(N~[N+])"
_BASES = _sites(
    ("[NX2+0;!$(N[S,O]);!$(NC#N)]=C([NX3])[NX3]", 13),  # guanidine
    ("[NX2+0;!$(N[S,O]);!$(NC#N)]=C[NX3]", 12),  # amidine
    (f"[NX3+0;{_NO_AMIDE};!$(Na);!$(N[N,O]);!$(NC=C)]", 10),  # amine
    ("[nX2+0]:c:[nX3]", 7),  # imidazole
    (f"[NX3+0;{_NO_AMIDE};!$(Na);!$(NC=C)]", 6),  # hydrazine, hydroxylamine
    ("[nX2+0]", 5),
    (f"[NX3+0;{_NO_AMIDE}]", 4.6),  # aniline
    ("[NX2+0]=C", 4),
)
_ACIDIC_HYDROGEN = Chem.MolFromSmarts(
    "[!h0;+0;$([F,Cl,Br,I]),$([O,S]*~[O,N]),$(Oc:c[N+]),$(NS(=O)=O)]"
)
_PROTONATED_NITROGEN = Chem.MolFromSmarts("[#7+;v4;!h0;!$(*~[-])]")
_BARE_PROTON = Chem.MolFromSmarts("[#1+;X0]")
_STRONG_ACID_PKA = 2
_AMINO_PKA = 8


class _Group(NamedTuple):
    """An acid or base that a molecule has. Of equal groups, canonical rank picks one."""

    pka: float
    rank: int
    atom: int


def with_usual_protons(molecule: Chem.Mol) -> Chem.Mol:
    """Put each acidic proton in one place, wherever it was drawn.

    A single molecule is drawn neutral, like glycine, and an acid beside a base as their ions.

    >>> Chem.MolToSmiles(with_usual_protons(Chem.MolFromSmiles("CCN.Cl")))
    'CC[NH3+].[Cl-]'
    """
    edited = Chem.RWMol(Chem.DeleteSubstructs(molecule, _BARE_PROTON))
    spare = molecule.GetNumAtoms() - edited.GetNumAtoms()
    Chem.SanitizeMol(edited)
    for (atom,) in edited.GetSubstructMatches(_PROTONATED_NITROGEN):
        spare -= _add_proton(edited, atom, -1)
    while anions := _groups(edited, _ACIDS):
        spare -= _add_proton(edited, max(anions).atom, +1)
    while spare < 0 and (acids := _acids(edited)):
        spare -= _add_proton(edited, min(acids).atom, -1)
    while spare > 0 and (bases := _groups(edited, _BASES)):
        spare -= _add_proton(edited, max(bases).atom, +1)
    if spare:  # a proton was on a group that is not listed here
        return molecule
    _form_salt(edited)
    return edited


def _form_salt(molecule: Chem.RWMol) -> None:
    """Move protons from the acid fragments to the basic ones, the strongest pair first."""
    fragments = Chem.GetMolFrags(molecule)
    if len(fragments) == 1 or not (bases := _groups(molecule, _BASES)):
        return
    acids = _acids(molecule)
    donors: set[int] = set()
    for atoms in fragments:
        own = [acid for acid in acids if acid.atom in atoms]
        # An amino acid's own amine takes its proton, so two amino acids are a mixture.
        n_bases = sum(base.atom in atoms and base.pka > _AMINO_PKA for base in bases)
        if len(own) > n_bases:
            donors.update(atoms)
    if strong := [acid.atom for acid in acids if acid.pka <= _STRONG_ACID_PKA]:
        donors &= {atom for atoms in fragments if set(atoms) & set(strong) for atom in atoms}
    while True:
        acids = [acid for acid in _acids(molecule) if acid.atom in donors]
        bases = [base for base in _groups(molecule, _BASES) if base.atom not in donors]
        if not (acids and bases):
            return
        _add_proton(molecule, min(acids).atom, -1)
        _add_proton(molecule, max(bases).atom, +1)


def _groups(molecule: Chem.Mol, sites: list[_Site]) -> list[_Group]:
    return _ranked(molecule, _pkas(molecule, sites))


def _pkas(molecule: Chem.Mol, sites: list[_Site]) -> dict[int, float]:
    return {
        atom: pka
        for pattern, pka in reversed(sites)
        for atom, *_ in molecule.GetSubstructMatches(pattern, uniquify=False)
    }


def _ranked(molecule: Chem.Mol, pkas: dict[int, float]) -> list[_Group]:
    ranks = Chem.CanonicalRankAtoms(molecule) if pkas else []
    return [_Group(pka, ranks[atom], atom) for atom, pka in pkas.items()]


def _acids(molecule: Chem.Mol) -> list[_Group]:
    """Find the atoms that would be one of the listed anions without their proton."""
    pkas = {}
    for (atom,) in molecule.GetSubstructMatches(_ACIDIC_HYDROGEN):
        anion = Chem.RWMol(molecule)
        _add_proton(anion, atom, -1)
        if (pka := _pkas(anion, _ACIDS).get(atom)) is not None:
            pkas[atom] = pka
    return _ranked(molecule, pkas)


def _add_proton(molecule: Chem.RWMol, index: int, number: int) -> int:
    add_charge(molecule, index, number, hydrogens=number)
    return number
