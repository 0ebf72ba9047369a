"""Pure values from the structure alone: the last source, for what no handbook lists.

`MixtureRegressor` is as good or a little better here, but its fit takes most of a command's time.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rdkit import Chem
from rdkit.Chem import Descriptors
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from skmix._utils.types import Array, Texts
from skmix.compounds import cached_map, has_molar_mass
from skmix.datasets import load_pure_flammability
from skmix.handbook.hazards import atom_counts, halogen_count, hazards, oxygen_demand
from skmix.handbook.limits import stoichiometric_pct
from skmix.models.fire._pure import STRUCTURE, PureValues

# Size, polarity, shape and functional groups: what sets a volatility, and is quick to compute.
_NAMES = """
    MolWt MolMR MolLogP TPSA LabuteASA HeavyAtomCount NumHDonors NumHAcceptors NHOHCount NOCount
    NumHeteroatoms NumRotatableBonds RingCount NumAromaticRings FractionCSP3 HallKierAlpha Kappa1
    Kappa2 Chi0v Chi1v Chi2v Chi1n Chi2n fr_Al_OH fr_Ar_OH fr_COO fr_NH2 fr_NH1 fr_NH0 fr_amide
    fr_ester fr_ether fr_C_O fr_aldehyde fr_nitrile fr_nitro fr_halogen fr_ArN fr_epoxide
"""
_FUNCTIONS = [
    function
    for name, function in Descriptors.descList
    if name in _NAMES.split() or name.startswith(("SlogP_VSA", "SMR_VSA"))
]


@dataclass(frozen=True)
class StructureModel:
    """A Gaussian process for a column of `load_pure_flammability`.

    A limit is learned as ln(limit / stoichiometric concentration), and its error is that of the
    logarithm. The kernel's constants are those of greatest marginal likelihood on that data.
    """

    column: str
    variance: float
    length: float
    noise: float
    is_limit: bool = False

    def __call__(self, compounds: Texts) -> PureValues:
        """Estimate each ordinary fuel. This is a `Source`."""
        if not (fuels := list(filter(_is_ordinary_fuel, compounds))):
            return PureValues.of(compounds)
        (model,) = cached_map(
            "structure_model", [self.column], lambda _: [self.fit(*self.training_data())]
        )
        values, stds = self.predict(model, fuels)
        return PureValues.of(fuels, values, stds, STRUCTURE).get(compounds)

    def training_data(self) -> tuple[Texts, Array]:
        X, y = load_pure_flammability(return_X_y=True, target=self.column)
        is_fuel = X["smiles_1"].map(_has_fuel_formula)
        return X["smiles_1"][is_fuel].to_numpy(), y[is_fuel].to_numpy()

    def fit(self, fuels: Texts, values: Array) -> Pipeline:
        # Imported here, since most blends hold only compounds that a handbook lists.
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import Matern, WhiteKernel

        if self.is_limit:
            values = np.log(values / list(map(stoichiometric_pct, fuels)))
        kernel = self.variance * Matern(self.length, nu=1.5) + WhiteKernel(self.noise)
        process = GaussianProcessRegressor(kernel, optimizer=None, normalize_y=True)
        return make_pipeline(StandardScaler(), process).fit(_descriptors(fuels), values)

    def predict(self, model: Pipeline, fuels: Sequence[str] | Texts) -> tuple[Array, Array]:
        values, stds = model.predict(_descriptors(fuels), return_std=True)
        if self.is_limit:
            values = np.minimum(np.exp(values) * list(map(stoichiometric_pct, fuels)), 100)
        return values, stds


FLASH_POINT = StructureModel("flash_point_K", 5.1, 26.2, 0.0245)
AUTO_IGNITION = StructureModel("ait_K", 1.85, 8.36, 0.1)
LIMITS = {
    "lower": StructureModel("lfl_vol_pct", 1.1, 3.28, 0.163, is_limit=True),
    "upper": StructureModel("ufl_vol_pct", 1.17, 3.37, 0.0635, is_limit=True),
}


def _is_ordinary_fuel(compound: str) -> bool:
    """Whether a model may be asked. All that it learned from burns, so it cannot tell."""
    return _has_fuel_formula(compound) and not hazards([compound])


def _has_fuel_formula(compound: str) -> bool:
    if not has_molar_mass(compound) or "." in compound:
        return False
    atoms = atom_counts(compound)
    return atoms["C"] > 0 and oxygen_demand(compound) > 0 and halogen_count(compound) <= atoms["H"]


def _descriptors(fuels: Iterable[str]) -> Array:
    def compute(new: list[str]) -> list[list[float]]:
        molecules = map(Chem.MolFromSmiles, new)
        return [[function(molecule) for function in _FUNCTIONS] for molecule in molecules]

    return np.arcsinh(cached_map("fire_descriptors", fuels, compute))
