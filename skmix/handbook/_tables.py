"""The names that are trusted: those that were curated, and those that passed a check.

`benchmarks/names/check_names.py` writes the table of checked names, and describes the checks.
"""

import csv
import functools
import gzip
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from importlib.resources import files

from rdkit import Chem, rdBase

from skmix.compounds import canonical_smiles
from skmix.handbook._spelling import name_key, plain_name

DATA = files("skmix.handbook") / "data"
CHECKED_NAMES = "checked_names.tsv.gz"
FORMULA_MARK = "="  # begins the key of a formula, which is in Hill's order

# ASHRAE 34. In the handbook these numbers are also catalogue codes: R-744 is a platinum salt.
_REFRIGERANT = re.compile(r"(?:r|hfc|hcfc|cfc|hfo|freon)([ce]?\d+[a-z\d]*(?:\([ez]\))?)")


@dataclass(frozen=True)
class Compound:
    """What a user's text stands for.

    Attributes
    ----------
    text : str
        The text as given.
    smiles : str
        The canonical SMILES.
    """

    text: str
    smiles: str
    _cas: str | None = field(default=None, repr=False, compare=False)

    @property
    def cas(self) -> str | None:
        """The CAS number, where the handbook knows the compound."""
        return self._cas or cas_number(self.smiles)


def cas_number(smiles: str) -> str | None:
    """Return the CAS number of a structure, where the handbook knows it.

    >>> cas_number("CCO")
    '64-17-5'
    """
    return next(iter(_fields(structure_key(inchi_key(smiles)))), None)


def inchi_key(smiles: str) -> str:
    """Return the InChIKey, or an empty string for a structure that has none."""
    with rdBase.BlockLogs():
        return Chem.MolToInchiKey(Chem.MolFromSmiles(smiles))


def structure_key(key: str) -> str:
    """Shorten an InChIKey to a length at which one false match in a billion is expected."""
    return f"@{key[:10]}{key[15:19].replace('UHFF', '')}{key[-1:].replace('N', '')}"


def compounds_named(name: str) -> list[Compound]:
    """Return the compound that a name or CAS number stands for, or its isomers, or nothing."""
    key = name_key(name)
    key = _everyday_names().get(key, key)
    if refrigerant := _REFRIGERANT.fullmatch(key):
        rows = [row for row in _rows("refrigerants") if row["number"] == refrigerant[1]]
        return [Compound(name, canonical_smiles(row["smiles"])) for row in rows]
    if rows := _structures().get(key, []):
        return [Compound(row["label"] or name, canonical_smiles(row["smiles"])) for row in rows]
    return _checked(key) or _salt(name, key)


def is_refrigerant_number(name: str) -> bool:
    return bool(_REFRIGERANT.fullmatch(name_key(name)))


def curated_formula(formula: str) -> list[Compound]:
    """Return the compound of an everyday formula, which must be written in the right case."""
    meanings = (row["meaning"] for row in _rows("formulas") if row["formula"] == formula)
    return [compound for meaning in meanings for compound in compounds_named(meaning)]


def only_compound_with(hill_formula: str) -> list[Compound]:
    """Return the inorganic or one-carbon compound that alone has this formula, if there is one."""
    return _checked(FORMULA_MARK + hill_formula)


def kind_of_mixture(name: str) -> str | None:
    """Return "a polymer" or the like, if the words of a name show that it is not one compound."""
    plain = plain_name(name)
    return next((what for what, pattern in _mixtures() if pattern.search(plain)), None)


def _salt(name: str, key: str) -> list[Compound]:
    """Read the name of a singly charged cation and anion. The database has few ionic liquids."""
    cations, anions = _ions("+"), _ions("-")
    for cation, smiles in cations.items():
        if key.startswith(cation) and (anion := anions.get(key.removeprefix(cation))):
            return [Compound(name, canonical_smiles(f"{smiles}.{anion}"))]
    return []


def _checked(key: str) -> list[Compound]:
    """Read a line of the table: ``CAS, SMILES, name``, or a key and the CAS numbers it may mean."""
    fields = _fields(key)
    if len(fields) == 2:
        return [Compound(fields[1], canonical_smiles(fields[0]), key)]
    return [compound for numbers in fields for cas in numbers.split() for compound in _checked(cas)]


def _fields(key: str) -> list[str]:
    text, start = _checked_lines(), f"{key}\t".encode(errors="replace")

    def line_at(offset: int) -> bytes:
        end = text.find(b"\n", offset)
        return text[text.rfind(b"\n", 0, offset) + 1 : end if end >= 0 else None]

    line = line_at(bisect_left(range(len(text)), start, key=line_at))
    return line.decode().split("\t")[1:] if line.startswith(start) else []


@functools.cache
def _checked_lines() -> bytes:
    """The lines are sorted, because bisecting them saves even splitting them at each start."""
    return gzip.decompress((DATA / CHECKED_NAMES).read_bytes())


@functools.cache
def _rows(table: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / f"{table}.csv").read_text(encoding="utf-8").splitlines()))


@functools.cache
def _everyday_names() -> dict[str, str]:
    rows = _rows("everyday_names")
    return {name_key(n): name_key(row["meaning"]) for row in rows for n in row["names"].split("|")}


@functools.cache
def _structures() -> dict[str, list[dict[str, str]]]:
    by_key: dict[str, list[dict[str, str]]] = {}
    for row in _rows("structures"):
        by_key.setdefault(name_key(row["name"]), []).append(row)
    return by_key


@functools.cache
def _ions(sign: str) -> dict[str, str]:
    rows = [row for row in _rows("ions") if row["sign"] == sign]
    return {name_key(name): row["smiles"] for row in rows for name in row["names"].split("|")}


@functools.cache
def _mixtures() -> list[tuple[str, re.Pattern[str]]]:
    return [(row["what"], re.compile(row["pattern"])) for row in _rows("mixtures")]
