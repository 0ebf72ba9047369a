"""Write the table of checked names from the `chemicals` package's database.

That database copies PubChem's synonyms, among which "acrylic resin" is acrylic acid. So each
name needs a second source:

- OPSIN, a parser of chemical nomenclature, reads it without doubt as the entry's structure; or
- OPSIN cannot read it, and a table of measured properties has it under the same CAS number; or
- OPSIN cannot read it, it is the entry's own name, and a property of the entry has been measured.

A name that needs a locant is stored with the isomers that it could mean.

It needs Debian's default-jdk and libopsin-java. With `--sample N`, it checks the database's first N
records and writes nothing.
"""

import argparse
import gzip
import re
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chemicals
import pandas as pd
from chemicals.elements import atoms_to_Hill, simple_formula_parser
from chemicals.identifiers import ChemicalMetadata, ChemicalMetadataDB, check_CAS, get_pubchem_db
from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from skmix._utils.errors import InputError
from skmix.compounds import canonical_smiles
from skmix.handbook._spelling import name_key, plain_name
from skmix.handbook._tables import (
    CHECKED_NAMES,
    DATA,
    FORMULA_MARK,
    inchi_key,
    kind_of_mixture,
    structure_key,
)

JARS = "opsin-core automaton commons-io log4j-api log4j-core woodstox-core stax2-api"
CRC_TABLES = [
    f"Misc/Physical Constants of {part} Compounds.csv" for part in ("Organic", "Inorganic")
]
TABLES_WITH_NAMES = [*CRC_TABLES, "Critical Properties/Yaws Collection.tsv"]
OTHER_TABLES = ["Misc/wikidata_properties.tsv", "Misc/common_chemistry_data.tsv"]

# Blocks of CAS numbers that went to polymers, natural products and petroleum streams.
MIXTURE_NUMBERS = [(8000, 9099), (61788, 61791), (64741, 64743), (68000, 68999)]
# Blocks in which many numbers stand for polymers, or for isomers that are not specified.
VAGUE_NUMBERS = [(1300, 1341), (25000, 31999)]
POLYMER = re.compile(r"\bpoly|polymer|resin")
REGISTRY_CODE = re.compile(r"\d{3}|[_%]")
LONGEST_NAME = 130
LONGEST_ABBREVIATION = 4
LONGEST_CODE = 6  # own names this short are mostly trade names and codes, such as Abate
LOCANTS = re.compile(r"(?:\d+(?:,\d+)*|[omp]|alpha|beta|cis|trans)-(.+)")
# "Iron sulfate", "carbon oxide" and "sodium phosphate" leave the proportions open.
OPEN_PROPORTIONS = re.compile(
    r"(iron|copper|tin|mercury|chromium|manganese|titanium|vanadium|molybdenum|tungsten|cerium"
    r"|gold|platinum|thallium|uranium|antimony|arsenic|phosphorus|sulfur|selenium|nitrogen"
    r"|carbon|chlorine|bromine|iodine|xenon) (?!mon|di|tri|tetr|pent|hex|hept|sesqui|sub|oxy)[a-z]+"
    r"|(lead|cobalt|silicon) oxide|(sodium|potassium|ammonium|calcium|magnesium) phosphate"
)
FEWEST_SUGARS_OF_A_POLYMER = 4
SUGAR_RING = Chem.MolFromSmarts("O1C([O,N])CCCC1")


@dataclass(frozen=True)
class Structure:
    """What two structures are compared by: the first two blocks of the InChIKey."""

    skeleton: str
    stereo: str | None

    @classmethod
    def of(cls, smiles: str) -> "Structure | None":
        molecule = Chem.MolFromSmiles(smiles)
        if molecule is None or not (key := Chem.MolToInchiKey(molecule)):
            return None
        skeleton, stereo, _ = key.split("-")
        return cls(skeleton, None if stereo == "UHFFFAOYSA" else stereo)


@dataclass(frozen=True)
class Entry:
    cas: str
    smiles: str
    structure: Structure
    formula: str
    label: str
    own_names: frozenset[str]
    synonyms: frozenset[str]
    names: frozenset[str]  # those to check
    is_common: bool


class Sources:
    """What the tables of measured properties say of each CAS number."""

    def __init__(self) -> None:
        self.names: dict[int, set[str]] = defaultdict(set)
        for table in TABLES_WITH_NAMES:
            for cas, name in read_table(table).iloc[:, :2].dropna().values:
                self.names[cas].add(plain_name(name))
        self.in_crc = {cas for table in CRC_TABLES for cas in read_table(table)["CAS"]}
        self.common = set(ChemicalMetadataDB(main_db=None).CAS_index)
        wikidata, abstracts = (set(read_table(table)["CAS"]) for table in OTHER_TABLES)
        self.well_known = self.common | set(self.names) | wikidata
        self.measured = self.well_known | abstracts


def read_table(path: str) -> pd.DataFrame:
    table = pd.read_csv(Path(chemicals.__file__).parent / path, sep="\t", dtype=str)
    return table.assign(CAS=table["CAS"].map(number))


def number(cas: str) -> int:
    return int(cas.replace("-", ""))


def parse_names(names: list[str]) -> dict[str, str]:
    classpath = ":".join(f"/usr/share/java/{jar}.jar" for jar in JARS.split())
    command = ["java", "-cp", classpath, str(Path(__file__).with_name("ParseNames.java"))]
    done = subprocess.run(
        command, input="\n".join(names), text=True, capture_output=True, check=True
    )
    return dict(zip(names, done.stdout.splitlines(), strict=True))


def entry_of(record: ChemicalMetadata, sources: Sources) -> Entry | None:
    """Keep a record that is one neutral compound, under a number that stands for just that."""
    serial = record.CAS // 1000
    if not check_CAS(record.CASs) or any(a <= serial <= b for a, b in MIXTURE_NUMBERS):
        return None
    try:
        molecule = Chem.MolFromSmiles(canonical_smiles(record.smiles))
    except InputError:
        return None
    structure = Structure.of(record.smiles)
    if structure is None or Chem.GetFormalCharge(molecule):
        return None
    is_known = record.CAS in sources.in_crc or record.CAS in sources.common
    own = {plain_name(record.common_name), plain_name(record.iupac_name)}
    if not is_known:
        has_polymers = bool(POLYMER.search(" ".join(record.synonyms)))
        is_vague = any(a <= serial <= b for a, b in VAGUE_NUMBERS)
        if (
            (is_vague and (has_polymers or record.CAS not in sources.measured))
            or (has_polymers and serial > MIXTURE_NUMBERS[0][0])
            or len(molecule.GetSubstructMatches(SUGAR_RING)) >= FEWEST_SUGARS_OF_A_POLYMER
        ):
            return None
    if kind_of_mixture(record.common_name) and record.CAS not in sources.in_crc:
        return None
    synonyms = frozenset(
        map(plain_name, record.synonyms if record.CAS in sources.well_known else [])
    )
    names = {*own, *synonyms, *sources.names.get(record.CAS, ())}
    return Entry(
        record.CASs,
        record.smiles,
        structure,
        rdMolDescriptors.CalcMolFormula(molecule, separateIsotopes=True),
        record.common_name or record.iupac_name,
        frozenset(own),
        synonyms,
        frozenset(filter(could_be_a_name, names)),
        record.CAS in sources.common,
    )


def could_be_a_name(name: str) -> bool:
    return (
        name.isascii()
        and len(name) <= LONGEST_NAME
        and bool(re.search("[a-z]{3}", name))
        and not (REGISTRY_CODE.search(name) or OPEN_PROPORTIONS.fullmatch(name))
        and not kind_of_mixture(name)
    )


def evidence(name: str, entry: Entry, parsed: str, sources: Sources) -> int:
    """Say how well a name is borne out as this entry's: 0 is not at all, and 2 is exactly."""
    is_own = name in entry.own_names
    is_tabulated = name in sources.names.get(number(entry.cas), ())
    if not parsed:
        if ";" in name:  # PubChem's name of a salt, which it computes from the structure
            return int(is_own)
        if is_tabulated and name in entry.synonyms and len(name) > LONGEST_ABBREVIATION:
            return 1
        return int(is_own and number(entry.cas) in sources.measured and len(name) > LONGEST_CODE)
    smiles, has_doubts = parsed.lstrip("?"), parsed.startswith("?")
    has_locant = bool(re.match(r"[\d(]", name))
    if (has_doubts and not (is_own and (is_tabulated or has_locant))) or is_ion(smiles):
        return 0
    if (read := Structure.of(smiles)) is None:
        return 0
    if read.skeleton != entry.structure.skeleton:
        return int((is_own or is_tabulated) and is_drawn_otherwise(name, smiles, entry))
    if read.stereo == entry.structure.stereo:
        return 2
    return int((is_own or is_tabulated) and None in (read.stereo, entry.structure.stereo))


def is_ion(smiles: str) -> bool:
    charges = re.findall(r"([+-])(\d?)\]", smiles)
    return sum(int(sign + (size or "1")) for sign, size in charges) != 0


def is_drawn_otherwise(name: str, smiles: str, entry: Entry) -> bool:
    """Sugars are drawn open or as rings, inorganics with or without bonds, elements as atoms."""
    formula = rdMolDescriptors.CalcMolFormula(Chem.MolFromSmiles(smiles), separateIsotopes=True)
    if entry.formula == f"{formula}2":
        return formula in ("H", "N", "O", "F", "Cl", "Br", "I")
    return formula == entry.formula and (name.endswith("ose") or not re.match(r"C\d", formula))


def best_entries(
    entries: list[Entry], parsed: dict[str, str], sources: Sources
) -> dict[str, Entry]:
    claims = defaultdict(list)
    for entry in entries:
        for name in entry.names:
            if strength := evidence(name, entry, parsed[name], sources):
                claims[name].append((strength, entry))
    best = {}
    for name, claimants in claims.items():
        _, entry = max(claimants, key=lambda claim: preference(name, *claim, sources))
        rivals = {other.structure.skeleton for _, other in claimants}
        if len(rivals) == 1 or parsed[name] or entry.is_common:
            best[name] = entry
    return best


def preference(name: str, strength: int, entry: Entry, sources: Sources) -> tuple[int, ...]:
    cas = number(entry.cas)
    return (entry.is_common, name in entry.own_names, strength, cas in sources.in_crc, -cas)


def isomers_by_stem(best: dict[str, Entry], sources: Sources) -> dict[str, list[Entry]]:
    """Find the names, such as "xylene", that several compounds have after their locants."""
    located = defaultdict(list)
    for name, entry in sorted(best.items()):
        while match := LOCANTS.fullmatch(name):
            name = match[1]
            located[name].append(entry)
        # "2-methyl-1-butanol" is also a "methylbutanol".
        bare = re.sub(r"-\d+(,\d+)*-", "", name)
        if bare != name and re.fullmatch("[a-z ]+", bare):
            located[bare].append(entry)
    isomers = {}
    for stem, entries in located.items():
        formula = statistics.mode(entry.formula for entry in entries)
        distinct = distinct_isomers(entry for entry in entries if entry.formula == formula)
        if len(distinct) > 1 and not has_one_meaning(stem, distinct, best, sources):
            isomers[stem] = distinct
    return isomers


def distinct_isomers(entries: Iterable[Entry]) -> list[Entry]:
    """Keep one entry for each skeleton, or its cis and trans isomers where both are there."""
    by_skeleton = defaultdict(dict)
    for entry in sorted(entries, key=lambda entry: (not entry.is_common, number(entry.cas))):
        geometry = entry.structure.stereo if re.search(r"[/\\]", entry.smiles) else None
        by_skeleton[entry.structure.skeleton].setdefault(geometry, entry)
    distinct = []
    for forms in by_skeleton.values():
        geometric = [entry for geometry, entry in forms.items() if geometry]
        distinct += geometric if len(geometric) > 1 else list(forms.values())[:1]
    return distinct


def has_one_meaning(
    stem: str, isomers: list[Entry], best: dict[str, Entry], sources: Sources
) -> bool:
    """ "Butanol" is n-butanol by convention, and "alanine" is not beta-alanine."""
    if (entry := best.get(stem)) is None:
        return False
    if len({isomer.structure.skeleton for isomer in isomers}) == 1:
        return not re.fullmatch(r"[\d,]+-[a-z]+ene", stem)  # 2-butene, unlike crotonaldehyde
    if re.search(r"(but|pent|hex|hept|oct|non|dec)(a(di|tri))?(ene|yne|anone|enone)$", stem):
        return False  # no convention places a double bond or a keto group
    # In "N-methylbenzylamine", the N is no straight chain.
    is_straight = best.get(f"n-{stem}") == entry and not re.match("(di)?m?ethyl", stem)
    is_tabulated = stem in sources.names.get(number(entry.cas), ())
    return is_straight or is_tabulated or (stem in entry.own_names and entry.is_common)


def unique_formulas(entries: list[Entry], sources: Sources) -> dict[str, Entry]:
    """Find the formulas with at most one carbon that only one known compound has."""
    by_formula = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (not entry.is_common, number(entry.cas))):
        if "[" not in entry.formula:  # no isotopes
            atoms = simple_formula_parser(entry.formula)
            if len(atoms) > 1 and atoms.get("C", 0) <= 1:
                by_formula[atoms_to_Hill(atoms)].append(entry)
    return {
        formula: same[0]
        for formula, same in by_formula.items()
        if len({canonical_smiles(entry.smiles) for entry in same}) == 1
        or (not re.match("C(?![a-z])", formula) and [e.is_common for e in same].count(True) == 1)
        if any(number(entry.cas) in sources.well_known for entry in same)
    }


def by_structure(entries: list[Entry]) -> dict[str, Entry]:
    """Choose each structure's entry: the one that `chemicals` itself finds, if it is sound."""
    sound = {entry.cas: entry for entry in entries}
    ranked = sorted(entries, key=lambda entry: (entry.is_common, -number(entry.cas)))
    chosen = {structure_key(inchi_key(entry.smiles)): entry for entry in ranked}
    for key, record in get_pubchem_db().InChI_key_index.items():
        if key and record.CASs in sound:
            chosen[structure_key(key)] = sound[record.CASs]
    return chosen


def table_lines(entries: list[Entry], parsed: dict[str, str], sources: Sources) -> list[str]:
    best = best_entries(entries, parsed, sources)
    isomers = isomers_by_stem(best, sources)
    readings = defaultdict(list)
    for name, entry in best.items():
        if name not in isomers:
            readings[name_key(name)].append((name in entry.own_names, entry.is_common, entry))
    meanings = {name_key(stem): entries for stem, entries in sorted(isomers.items())}
    for key, same in readings.items():
        is_own, is_common, entry = max(same, key=lambda r: (r[0], r[1], -number(r[2].cas)))
        # Names that differ only in their spaces may differ in meaning, and then neither counts.
        agree = len({other.structure.skeleton for *_, other in same}) == 1
        if (is_own and is_common) or (agree and key not in meanings):
            meanings[key] = [entry]
    for formula, entry in unique_formulas(entries, sources).items():
        meanings[FORMULA_MARK + formula] = [entry]
    meanings |= {key: [entry] for key, entry in by_structure(entries).items()}
    return sorted(
        [f"{entry.cas}\t{entry.smiles}\t{entry.label}" for entry in entries]
        + [f"{key}\t{' '.join(entry.cas for entry in meant)}" for key, meant in meanings.items()]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, metavar="N")
    sample = parser.parse_args().sample
    sources, records = Sources(), islice(get_pubchem_db(), sample)
    with rdBase.BlockLogs():
        entries = [entry for record in records if (entry := entry_of(record, sources))]
        parsed = parse_names(sorted({name for entry in entries for name in entry.names}))
        lines = table_lines(entries, parsed, sources)
    if sample is None:
        packed = gzip.compress("\n".join(lines).encode(), mtime=0)
        Path(str(DATA / CHECKED_NAMES)).write_bytes(packed)
    print(f"{len(entries):,} compounds and {len(lines) - len(entries):,} names")


if __name__ == "__main__":
    main()
