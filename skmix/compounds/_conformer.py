"""A reproducible lowest-energy conformer."""

from collections.abc import Callable, Iterable

from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

from skmix._utils.errors import InputError
from skmix.compounds._cache import Costly, cached_map

MAX_CONFORMER_ATOMS = 100
_CONFORMERS = 30
_SEED = 0xF00D


def lowest_energy_conformer(smiles: str) -> Chem.Mol | None:
    """Return the molecule with hydrogens in its best of 30 MMFF94 conformers.

    UFF stands in where MMFF94 has no parameters. A salt, a polymer, or a structure that cannot be
    embedded, has no geometry and gives None.
    """
    (binary,) = find_conformers([smiles])
    return Chem.Mol(binary) if binary else None


def find_conformers(
    compounds: Iterable[str], run: Callable[..., Iterable[bytes]] = map
) -> list[bytes]:
    """Search for the conformers that are not cached. `run` is `map`, or a parallel form of it."""
    return cached_map(Costly("conformer"), compounds, lambda texts: run(_search, texts))


def _search(smiles: str) -> bytes:
    if "." in smiles or "*" in smiles:
        return b""
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    if molecule.GetNumHeavyAtoms() > MAX_CONFORMER_ATOMS:
        raise InputError(
            f"'{smiles[:30]}…' has {molecule.GetNumHeavyAtoms()} heavy atoms, and 3D descriptors "
            f"are limited to {MAX_CONFORMER_ATOMS}. Use 2D families for it."
        )
    parameters = rdDistGeom.ETKDGv3()
    parameters.randomSeed = _SEED
    with rdBase.BlockLogs():
        if not rdDistGeom.EmbedMultipleConfs(molecule, _CONFORMERS, parameters):
            return b""
        if rdForceFieldHelpers.MMFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.MMFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        elif rdForceFieldHelpers.UFFHasAllMoleculeParams(molecule):
            results = rdForceFieldHelpers.UFFOptimizeMoleculeConfs(molecule, maxIters=2000)
        else:
            return b""
    energies = [energy for _, energy in results]
    best = molecule.GetConformers()[energies.index(min(energies))].GetId()
    return Chem.Mol(molecule, confId=best).ToBinary(Chem.PropertyPickleOptions.CoordsAsDouble)
