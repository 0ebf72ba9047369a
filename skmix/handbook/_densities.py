"""Densities, for amounts given as liquid volumes."""

from collections.abc import Iterable, Mapping

from skmix._utils.wording import Message, Named, Option
from skmix.compounds import has_molar_mass, moles_per_unit
from skmix.handbook._tables import cas_number

_ROOM_TEMPERATURE_K = 293.15
# The likes of tert-butanol, which melts at 26 °C, are still measured out as liquids.
_HIGHEST_MELTING_POINT_K = _ROOM_TEMPERATURE_K + 10


def liquid_densities(
    smiles: Iterable[str], densities: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Return the user's density of each compound, or else the handbook's where it has one."""
    given = densities or {}
    found = {text: given.get(text) or liquid_density(text) for text in smiles}
    return {text: density for text, density in found.items() if density}


def no_density_message(compounds: Iterable[str]) -> Message:
    """Say that these compounds have no known density, without a full stop."""
    return (
        *("the handbook has no density of ", Named.of(compounds), " as a liquid at 20 °C; "),
        *("give it in g/mL (", Option("densities"), "), or for gases use "),
        Option("basis", "gas_volume"),
    )


def liquid_density(smiles: str) -> float | None:
    """Return the density of the liquid near 20 °C in g/mL, or None if no handbook has one.

    `thermo.VolumeLiquid` lacks the CRC's organic liquids, and extrapolates to gases and solids.
    """
    from chemicals import dippr, miscdata, phase_change, volume

    if not has_molar_mass(smiles) or (cas := cas_number(smiles)) is None:
        return None
    T = _ROOM_TEMPERATURE_K
    if (
        cas in volume.rho_data_VDI_PPDS_2.index
        and not (phase_change.Tm(cas) or 0) > _HIGHEST_MELTING_POINT_K
    ):
        row = volume.rho_data_VDI_PPDS_2.loc[cas]
        if row.Tc > T:
            return float(volume.volume_VDI_PPDS(T, *row[["Tc", "rhoc", *"ABCD"]]) / 1000)
    if cas in volume.rho_data_Perry_8E_105_l.index:
        row = volume.rho_data_Perry_8E_105_l.loc[cas]
        if row.Tmin <= T <= row.Tmax:
            moles_per_ml = dippr.EQ105(T, row.C1, row.C2, row.C3, row.C4) / 1e6
            return float(moles_per_ml / moles_per_unit([smiles], "mass")[0])
    if cas in miscdata.CRC_organic_data.index:
        row = miscdata.CRC_organic_data.loc[cas]
        if row.rho > 0 and not row.Tm > _HIGHEST_MELTING_POINT_K and not row.Tb < T:
            return float(row.rho / 1000)
    return None
