"""Look-ups in the `chemicals` package, which is imported only when one is needed."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from rdkit import Chem, rdBase

from skmix._text import some_of

Entry = Any  # chemicals.identifiers.ChemicalMetadata
_ROOM_TEMPERATURE_K = 293.15

# Abbreviations and short forms that chemists agree on, but that the handbook lacks or muddles.
_CONVENTIONAL = {
    "acn": "acetonitrile",
    "butadiene": "1,3-butadiene",
    "butanone": "2-butanone",
    "dcm": "dichloromethane",
    "dioxane": "1,4-dioxane",
    "dmac": "n,n-dimethylacetamide",
    "dmf": "n,n-dimethylformamide",
    "dmso": "dimethyl sulfoxide",
    "etbe": "tert-butyl ethyl ether",
    "etoh": "ethanol",
    "ipa": "2-propanol",
    "limonene": "dipentene",
    "mecn": "acetonitrile",
    "mek": "2-butanone",
    "meoh": "methanol",
    "mibk": "4-methyl-2-pentanone",
    "mtbe": "tert-butyl methyl ether",
    "nmp": "1-methyl-2-pyrrolidinone",
    "propylene glycol": "1,2-propanediol",
    "thf": "tetrahydrofuran",
}
_MIXTURE = re.compile(
    r"""\b(air|benzine?|biodiesel|biogas|bleach|brine|diesel|formalin|fuel|gasoline|kerosene
    |kerosine|ligroine?|lng|lpg|cng|naphtha|paraffins?|peg|ppg|petrol|petroleum|syngas|thinner
    |turpentine|vinegar|oils?|spirits?|wax|mixed|mixture|isomers|blend|solution|aqueous|denatured
    |(natural|coal|town|water|producer|synthesis|landfill|oven|furnace|sewer)\ gas)\b
    |^poly|polymer|(ane|ene|yne|ol)s$|^r-?[45]\d\d[a-z]?$|%""",
    re.VERBOSE,
)
_LONGEST_ABBREVIATION = 4
_POSITIONS = [
    "o",
    "m",
    "p",
    "alpha",
    "beta",
    *(
        ",".join(locants)
        for size in (1, 2, 3, 4)
        for locants in itertools.combinations_with_replacement("123456", size)
    ),
]


def find_name(name: str) -> Entry:
    """Return the handbook's entry for a lower-case name, or say why there is none to trust."""
    if _MIXTURE.search(name):
        raise ValueError("names a mixture or a polymer; list its components, each with its amount")
    wanted = _CONVENTIONAL.get(name, name)
    for spelling in _spellings(wanted):
        if entry := _common().search_name(spelling) or _complete().search_name(spelling):
            if name in _CONVENTIONAL or spelling in (entry.common_name.lower(), entry.iupac_name):
                return entry
            _refuse_isomers(spelling, entry)
            if len(name) <= _LONGEST_ABBREVIATION and not re.match(r"r-?\d", name):
                raise ValueError("is an abbreviation that could mean several compounds")
            return entry
    _refuse_isomers(name, None)
    raise ValueError("is not a name in the handbook; check its spelling")


def find_cas(cas: str) -> Entry:
    """Return the entry filed under a CAS number, or None.

    Numbers that are only synonyms do not count: naphtha's is a synonym of benzene.
    """
    return _common().search_CAS(cas) or _complete().search_CAS(cas) or None


def find_structure(smiles: str) -> Entry:
    """Return the entry for a structure, or None."""
    with rdBase.BlockLogs():
        key = Chem.MolToInchiKey(Chem.MolFromSmiles(smiles))
    return (key and (_common().search_InChI_key(key) or _complete().search_InChI_key(key))) or None


def liquid_density(smiles: str) -> float | None:
    """Return the density of the liquid near 20 °C in g/mL, or None if no handbook has one."""
    from chemicals import dippr, miscdata, phase_change, volume

    if (entry := find_structure(smiles)) is None:
        return None
    cas, T = entry.CASs, _ROOM_TEMPERATURE_K
    if cas in volume.rho_data_VDI_PPDS_2.index and not (phase_change.Tm(cas) or 0) > T + 10:
        row = volume.rho_data_VDI_PPDS_2.loc[cas]
        if row.Tc > T:
            return float(volume.volume_VDI_PPDS(T, *row[["Tc", "rhoc", *"ABCD"]]) / 1000)
    if cas in volume.rho_data_Perry_8E_105_l.index:
        row = volume.rho_data_Perry_8E_105_l.loc[cas]
        if row.Tmin <= T <= row.Tmax:
            return float(dippr.EQ105(T, row.C1, row.C2, row.C3, row.C4) * entry.MW / 1e6)
    if cas in miscdata.CRC_organic_data.index:
        row = miscdata.CRC_organic_data.loc[cas]
        if row.rho > 0 and not row.Tm > T + 10 and not row.Tb < T:
            return float(row.rho / 1000)
    return None


def _spellings(name: str) -> Iterator[str]:
    yield name
    if re.fullmatch(r"r-?\d+[a-z]*", name):
        number = name.lstrip("r-")
        yield from (f"{prefix}{number}" for prefix in ("r-", "r", "r ", "hfc-", "hfc ", "freon "))
    elif re.match(r"iso[- ]", name):
        yield f"iso{name[4:]}"
    elif re.fullmatch(r"n-[a-z]+ane", name) and "yl" not in name:
        yield name[2:]
    elif re.fullmatch(r"(m?ethyl|propyl|butyl) [a-z]+(eate|enate|itate|arate)", name):
        yield name.replace(" ", "")  # some fatty esters are filed only in this way


def _refuse_isomers(name: str, entry: Entry) -> None:
    """Refuse a name that needs a locant. "Butanol" does not: it is n-butanol by convention."""
    if entry and f"n-{name}" in entry.synonyms and not name.endswith(("ene", "yne", "one")):
        return
    shows_geometry = entry is None or re.search("cis-|trans-", entry.common_name.lower())
    isomers: dict[str, str] = {}
    for prefix in _POSITIONS + (["cis", "trans"] if shows_geometry else []):
        if isomer := _complete().search_name(f"{prefix}-{name}"):
            isomers[isomer.InChI_key] = isomer.common_name
    if len(isomers) > 1:
        raise ValueError(
            f"is ambiguous; say which isomer ({some_of(isomers.values(), limit=3, separator='; ')})"
        )


@functools.cache
def _common() -> Any:
    """The few thousand common compounds, which load ten times faster than the rest."""
    from chemicals.identifiers import ChemicalMetadataDB

    return ChemicalMetadataDB(main_db=None)


def _complete() -> Any:
    from chemicals.identifiers import get_pubchem_db

    database = get_pubchem_db()
    database.finish_loading()
    return database
