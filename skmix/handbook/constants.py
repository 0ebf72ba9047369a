"""Physical constants of pure compounds, as the tables of `chemicals` and `thermo` list them.

Model files store constants by name, so a name must keep its meaning, its unit and its scale.
"""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from statistics import median
from typing import NamedTuple, TypeAlias

import numpy as np
from rdkit import Chem, rdBase

from skmix._utils.types import Array
from skmix.compounds import Costly, cached_map, has_molar_mass
from skmix.handbook._densities import liquid_density
from skmix.handbook._tables import cas_number
from skmix.handbook.flash_points import flash_point
from skmix.handbook.ignition import handbook_auto_ignition
from skmix.handbook.limits import handbook_limit

LookUp: TypeAlias = Callable[[str, str], float | None]  # from a SMILES and its CAS number

_TEMPERATURE_K = 298.15
_TEMPERATURE_MARGIN_K = 10.0  # by which a correlation may be extrapolated
# Tables that hold the output of a model, and no measurement.
_PREDICTIONS = frozenset(
    {"JOBACK", "WILSON_JASPERSON", "ACENTRIC_DEFINITION", "PSI4_2022A"}
    | {"FLORIAN_LIMING_ANN", "COMBUSTDB_PREDICTIONS"}
)


class Constant(NamedTuple):
    """How to find a constant. A value outside `low` to `high` is a misprint."""

    look_up: LookUp
    low: float
    high: float
    is_logarithmic: bool = True


def _median_of_tables(module: str, name: str, smiles: str, cas: str) -> float | None:
    tables = import_module(f"chemicals.{module}")
    methods = [own for own in getattr(tables, f"{name}_methods")(cas) if own not in _PREDICTIONS]
    return _median([getattr(tables, name)(cas, method=own) for own in methods])


def _refractive_index(smiles: str, cas: str) -> float | None:
    """Take the CRC's. Wikidata's are for any wavelength, and give water 1.39."""
    from chemicals import RI, RI_methods

    return RI(cas, method="CRC")[0] if "CRC" in RI_methods(cas) else None


def _median_of_curves(name: str, smiles: str, cas: str) -> float | None:
    """Without critical constants, `thermo` offers none of its estimates."""
    curves, margin = getattr(import_module("thermo"), name)(CASRN=cas), _TEMPERATURE_MARGIN_K
    values = []
    for method, (low, high) in curves.T_limits.items():
        if low - margin <= _TEMPERATURE_K <= high + margin and method not in _PREDICTIONS:
            curves.method = method
            values.append(curves.T_dependent_property(min(max(_TEMPERATURE_K, low), high)))
    return _median(values)


def _median(values: list[float | None]) -> float | None:
    found = [value for value in values if value is not None]
    return median(found) if found else None


def _tables(module: str, name: str) -> LookUp:
    return partial(_median_of_tables, module, name)


def _curves(name: str) -> LookUp:
    return partial(_median_of_curves, name)


# In SI units, but for g/mL, vol% and debyes. What depends on the temperature is that of the liquid
# near 25 °C. The fire properties have passed the screens of their own modules.
CONSTANTS = {
    "melting point": Constant(_tables("phase_change", "Tm"), 10, 1500),
    "boiling point": Constant(lambda smiles, _: flash_point(smiles).boiling_point, 15, 1200),
    "critical temperature": Constant(_tables("critical", "Tc"), 25, 1500),
    "critical pressure": Constant(_tables("critical", "Pc"), 2e5, 3e7),
    "acentric factor": Constant(_tables("acentric", "omega"), -0.4, 2, False),
    "enthalpy of fusion": Constant(_tables("phase_change", "Hfus"), 100, 2e5),
    "enthalpy of vaporisation": Constant(_curves("EnthalpyVaporization"), 5e3, 2e5),
    "density": Constant(lambda smiles, _: liquid_density(smiles), 0.4, 3.5),
    "viscosity": Constant(_curves("ViscosityLiquid"), 3e-5, 10),
    "surface tension": Constant(_curves("SurfaceTension"), 3e-3, 0.1),
    "heat capacity": Constant(_curves("HeatCapacityLiquid"), 30, 2000),
    "thermal conductivity": Constant(_curves("ThermalConductivityLiquid"), 0.03, 0.7),
    "permittivity": Constant(_curves("PermittivityLiquid"), 1, 200),
    "refractive index": Constant(_refractive_index, 1.15, 1.8, False),
    "dipole moment": Constant(_tables("dipole", "dipole_moment"), 0, 7, False),
    "Hansen dispersion": Constant(_tables("solubility", "hansen_delta_d"), 8e3, 3e4, False),
    "Hansen polarity": Constant(_tables("solubility", "hansen_delta_p"), 0, 3e4, False),
    "Hansen hydrogen bonding": Constant(_tables("solubility", "hansen_delta_h"), 0, 5e4, False),
    "log P": Constant(_tables("environment", "logP"), -5, 12, False),
    "motor octane number": Constant(_tables("combustion", "MON"), -50, 150, False),
    "flash point": Constant(lambda smiles, _: flash_point(smiles).value, 60, 700),
    "auto-ignition temperature": Constant(
        lambda smiles, _: handbook_auto_ignition(smiles).value, 330, 1100
    ),
    "lower flammability limit": Constant(
        lambda smiles, _: handbook_limit(smiles, "lower").value, 0.1, 30
    ),
    "upper flammability limit": Constant(
        lambda smiles, _: handbook_limit(smiles, "upper").value, 2, 100
    ),
}


def listed_constants(compounds: Iterable[str]) -> Array:
    """Return a row of `CONSTANTS` for each compound, with logarithms taken and NaN for a gap.

    >>> ethanol = dict(zip(CONSTANTS, listed_constants(["CCO"])[0]))
    >>> round(np.exp(ethanol["boiling point"]))
    351
    """
    with rdBase.BlockLogs():
        rows = cached_map(Costly("constants"), compounds, lambda new: map(_listed, new))
    return np.reshape(rows, (len(rows), len(CONSTANTS)))


def _listed(smiles: str) -> Array:
    row = np.full(len(CONSTANTS), np.nan)
    if not has_molar_mass(smiles):
        return row
    # The same structure without its stereochemistry fills what its own entry lacks.
    for drawing in dict.fromkeys([smiles, Chem.CanonSmiles(smiles, useChiral=False)]):
        if (cas := cas_number(drawing)) is None:
            continue
        for column, constant in enumerate(CONSTANTS.values()):
            value = constant.look_up(drawing, cas) if np.isnan(row[column]) else None
            if value is not None and constant.low <= value <= constant.high:
                row[column] = np.log(value) if constant.is_logarithmic else value
    return row
