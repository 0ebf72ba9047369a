"""The three compilations of fire-safety data in `chemicals`, with their known faults corrected."""

import functools
import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd
from rdkit import Chem

from skmix.datasets import load_pure_flammability
from skmix.handbook._tables import cas_number

Compilation: TypeAlias = Literal["iec", "nfpa", "wikidata"]
TITLES: dict[Compilation, str] = {
    "iec": "IEC 60079-20-1 (2010)",
    "nfpa": "NFPA 497 (2008)",
    "wikidata": "Wikidata",
}
_FILES: dict[Compilation, str] = {
    "iec": "IS IEC 60079-20-1 2010.tsv",
    "nfpa": "NFPA 497 2008.tsv",
    "wikidata": "wikidata_properties.tsv",
}
DATA = Path(__file__).parent / "data"
_COLUMNS = ["T_flash", "T_autoignition", "LFL", "UFL"]
_STEREO_MARKS = frozenset("@/\\")
_FOOTNOTE = re.compile(r"^\s*\d |\(see .*")


class Listing(NamedTuple):
    """One compilation's row for a compound, in kelvin and vol%. NaN is unknown."""

    name: str
    flash_point: float
    auto_ignition: float
    lower_limit: float
    upper_limit: float


def listings(cas: str | None) -> dict[Compilation, Listing]:
    """Return the row of each compilation that has this CAS number.

    >>> listings("74-82-8")["nfpa"].lower_limit
    5.0
    """
    found = {}
    for source in TITLES:
        if cas in (table := _table(source)).index:
            name, flash_point, auto_ignition, lower, upper = table.loc[cas]
            found[source] = Listing(
                name,
                float(flash_point),
                float(auto_ignition),
                *(round(100 * float(limit), 6) for limit in (lower, upper)),
            )
    return found


def listings_of(smiles: str) -> dict[Compilation, Listing]:
    """Return the rows for a structure, completed by those for its stereoisomers.

    >>> listings_of("C[C@H](O)CC")["iec"].lower_limit
    1.7
    """
    found: dict[Compilation, Listing] = {}
    plain = without_stereo(smiles)
    isomers = _stereoisomers().get(plain, [])
    for _, cas in sorted(isomers, key=lambda known: (known[0] == smiles, known[0] == plain)):
        found |= listings(cas)
    return found or listings(cas_number(smiles))


def without_stereo(smiles: str) -> str:
    if not _STEREO_MARKS.intersection(smiles):
        return smiles
    molecule = Chem.MolFromSmiles(smiles)
    Chem.RemoveStereochemistry(molecule)
    return Chem.MolToSmiles(molecule)


@functools.cache
def _stereoisomers() -> dict[str, list[tuple[str, str]]]:
    """Group the SMILES and CAS numbers of the compilations by their SMILES without stereo marks."""
    known, groups = load_pure_flammability().frame, defaultdict(list)
    for smiles, cas in zip(known["smiles_1"], known["cas"], strict=True):
        groups[without_stereo(smiles)].append((smiles, cas))
    return dict(groups)


@functools.cache
def _table(source: Compilation) -> pd.DataFrame:
    from chemicals.data_reader import data_source
    from chemicals.identifiers import int_to_CAS

    # By file, since `safety.IEC_2010_data` would load nine other tables too.
    table = data_source(_FILES[source])
    if source == "wikidata":
        table = table[_COLUMNS].dropna(how="all").astype(float)
        table = table.rename(index=int_to_CAS)
        table.insert(0, "name", "")
    else:
        names = table.iloc[:, 0].str.split(";").str[0].str.replace(_FOOTNOTE, "", regex=True)
        table = table[_COLUMNS].copy()
        table.insert(0, "name", names.str.strip())
    for fix in _corrections("standards_corrections.csv", source).itertuples():
        table.loc[fix.cas, fix.column] = fix.value
    # A row that is filed under another compound's number goes to the compound that it names.
    moves = _corrections("standards_numbers.csv", source).fillna("").set_index("filed_under")
    moves = moves[moves["name"] == table["name"].reindex(moves.index)]
    table = table.rename(index=moves["cas"].to_dict())
    return table[~table.index.duplicated()]


def _corrections(file_name: str, source: Compilation) -> pd.DataFrame:
    corrections = pd.read_csv(DATA / file_name)
    return corrections[corrections["source"] == source]
