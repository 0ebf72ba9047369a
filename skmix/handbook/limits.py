"""Flammability limits of pure fuels, each screened against its stoichiometry, and inert gases."""

import functools
import math
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd

from skmix.compounds import cached_map, canonical_smiles
from skmix.handbook.hazards import halogen_count, oxygen_demand
from skmix.handbook.standards import DATA, TITLES, Compilation, listings_of, without_stereo

Side: TypeAlias = Literal["lower", "upper"]
ISO_10156 = "ISO 10156:2017"
EN_378 = "EN 378-1"
STOICHIOMETRY = "estimated from the stoichiometry"
OXYGEN_IN_AIR = 0.2095
WATER = "O"

# The customary estimates of a limit, as multiples of the stoichiometric concentration.
_TYPICAL_RATIO: dict[Side, float] = {"lower": 0.55, "upper": 3.5}
# Nothing burns leaner: carbon disulfide, the extreme of the handbooks, has 0.09.
LEANEST_RATIO = 0.05
# 1.3 times the customary estimate. Halogens inhibit a flame, and are allowed twice that estimate.
_HIGHEST_LOWER_RATIO = 0.715
_HIGHEST_HALOGENATED_RATIO = 1.1
# Upper limits lie near 4.8 √(stoichiometric vol%). One under 70 % of that is doubtful.
_LOWEST_UPPER_FACTOR = 0.7 * 4.8
# Test methods differ by up to a factor of 1.3. Beyond this one, a compilation is at fault.
_DISAGREEMENT = 1.5
# The standard lists it, but bars it from most gases with fuel, in whose flame it takes part.
_PENTAFLUOROETHANE = "FC(F)C(F)(F)F"


class Limit(NamedTuple):
    """One flammability limit of a pure fuel in air, in vol%.

    Attributes
    ----------
    value : float
        NaN if no compilation has one.
    source, entry : str
        Where the value comes from, and that source's own name for the fuel.
    widest, widest_source : float, str
        The limit of the source that gives the widest flammable range.
    rejected, rejected_source : float, str
        The preferred source's value, if the screening replaced it; otherwise NaN.
    """

    value: float = math.nan
    source: str = ""
    entry: str = ""
    widest: float = math.nan
    widest_source: str = ""
    rejected: float = math.nan
    rejected_source: str = ""


class _Listed(NamedTuple):
    value: float
    source: str
    entry: str


def stoichiometric_pct(smiles: str) -> float:
    """Return the vol% of a fuel in air that uses up all the oxygen; NaN if it needs none.

    >>> round(stoichiometric_pct("C"), 2)
    9.48
    """
    demand = oxygen_demand(smiles)
    return 100 / (1 + demand / OXYGEN_IN_AIR) if demand > 0 else math.nan


@functools.cache
def nitrogen_equivalents() -> dict[str, float]:
    """Return Kk of ISO 10156 for every gas that counts as inert. Water counts as nitrogen.

    It is a list, because a missing limit proves nothing, and many halocarbons burn.

    >>> nitrogen_equivalents()["[Ar]"]
    0.55
    """
    equivalents = _table("iso10156_inerts")["kk"].drop(canonical_smiles(_PENTAFLUOROETHANE))
    return equivalents.to_dict() | {WATER: 1.0}


def inert_names() -> dict[str, str]:
    """Return the name of every gas that counts as inert, by SMILES."""
    names = _table("iso10156_inerts")["name"].to_dict() | {WATER: "water"}
    return {smiles: names[smiles] for smiles in nitrogen_equivalents()}


def critical_contents() -> pd.DataFrame:
    """Return Tci of ISO 10156 and the lower limit that it lists, both in %, by SMILES.

    >>> critical_contents().loc["C"].tolist()
    [8.7, 4.4]
    """
    return _table("iso10156_fuels")[["tci_mol_pct", "lfl_vol_pct"]]


def handbook_limit(smiles: str, side: Side, preferred: Compilation = "iec") -> Limit:
    """Return the first trustworthy value, from `preferred` or else another compilation.

    The others are, in order, IEC or NFPA, ISO 10156, EN 378 and Wikidata.

    A value is not trusted if it makes the flammable range much narrower than the fuel's
    stoichiometry or another compilation does. If no listed value is trusted, the estimate from the
    stoichiometry takes its place.

    >>> limit = handbook_limit("CC(=O)OCC(C)C", "lower", "nfpa")
    >>> limit.value, limit.source, limit.rejected
    (1.3, 'Wikidata', 2.4)
    """
    kind = ("flammability_limit", side, preferred)
    return cached_map(kind, [smiles], lambda _: [_screened(smiles, side, preferred)])[0]


def _screened(smiles: str, side: Side, preferred: Compilation) -> Limit:
    stoichiometric = stoichiometric_pct(smiles)
    listed = [
        found
        for found in _listed(smiles, side, preferred)
        if LEANEST_RATIO * stoichiometric <= found.value <= 100
    ]
    if not listed:
        return Limit()
    plausible = [found for found in listed if _is_plausible(smiles, side, found.value)]
    if not plausible:
        estimate = min(100.0, float(f"{_TYPICAL_RATIO[side] * stoichiometric:.2g}"))
        plausible = [_Listed(estimate, STOICHIOMETRY, listed[0].entry)]
    widest = (min if side == "lower" else max)(plausible, key=lambda found: found.value)
    chosen = next(
        found
        for found in plausible
        if 1 / _DISAGREEMENT <= found.value / widest.value <= _DISAGREEMENT
    )
    rejected = () if chosen == listed[0] else listed[0][:2]
    return Limit(*chosen, widest.value, widest.source, *rejected)


def _is_plausible(smiles: str, side: Side, value: float) -> bool:
    stoichiometric = stoichiometric_pct(smiles)
    if side == "upper":
        return value >= max(stoichiometric, _LOWEST_UPPER_FACTOR * math.sqrt(stoichiometric))
    highest = _HIGHEST_HALOGENATED_RATIO if halogen_count(smiles) else _HIGHEST_LOWER_RATIO
    return value <= highest * stoichiometric


def _listed(smiles: str, side: Side, preferred: Compilation) -> list[_Listed]:
    """List every compilation's value, in the order of preference."""
    rows = listings_of(smiles)
    found = {
        source: _Listed(
            row.lower_limit if side == "lower" else row.upper_limit, TITLES[source], row.name
        )
        for source, row in rows.items()
    }
    listed = [found.get(source) for source in dict.fromkeys([preferred, "iec", "nfpa"])]
    if side == "lower":
        listed.append(_lower_limit_in("iso10156_fuels", ISO_10156, smiles))
        listed.append(_lower_limit_in("en378_fuels", EN_378, without_stereo(smiles)))
    return [entry for entry in [*listed, found.get("wikidata")] if entry is not None]


def _lower_limit_in(table: str, title: str, smiles: str) -> _Listed | None:
    if smiles not in (fuels := _table(table)).index:
        return None
    return _Listed(float(fuels.at[smiles, "lfl_vol_pct"]), title, fuels.at[smiles, "name"])


@functools.cache
def _table(name: str) -> pd.DataFrame:
    table = pd.read_csv(DATA / f"{name}.csv").dropna(subset="smiles")
    return table.set_index(table["smiles"].map(canonical_smiles))
