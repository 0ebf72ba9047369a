"""What a header says: a compound, a mixture's name, a condition, a result or a note."""

import functools
import re
import tomllib
from importlib.resources import files
from typing import Literal, NamedTuple

from skmix._utils.units import Unit, find_unit, plain_header, split_unit
from skmix.mixtures import Target


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
WORDS = {name: word_set(text) for name, text in _LISTS.items()}
COMPONENT, FILLER = WORDS["component"], WORDS["filler"]
KIND_ORDER = ("smiles", "inchi", "cas", "", "name")
_NUMBERED_COMPONENT = word_set("fuel gas liquid mol")  # alone, these describe a whole mixture
_KIND = {"smiles": "smiles", "smi": "smiles", "inchi": "inchi", "cas": "cas", "casrn": "cas"}
_NAME = word_set("name names")
_MIXTURE = word_set("mixture mix blend formulation recipe product formula")
_SAMPLE = word_set("sample id run experiment exp trial fuel batch")
_ORDINALS = {word: k for k, word in enumerate(["first", "second", "third", "fourth"], 1)}
_LETTERS = {letter: k for k, letter in enumerate("abcdef", 1)}

_QUANTITIES = {
    "temperature": word_set("t temp temperature"),
    "pressure": word_set("p press pressure"),
}
_SPELLINGS = {
    "temperature": r"temp|temp[eé]rat\w*|teplota|температура|温度",
    "pressure": r"press|press[uiaã]\w*|presi[oó]n|druck|давление|压力",
}
_SETTING = WORDS["setting"]
_WIDER_SETTING = _SETTING | WORDS["wider_setting"]
_STATED_UNIT = re.compile(r"[(\[/,°]|(?:_K|deg ?[CF]|Pa|bar|atm|psi[ag]?|Hg|[Tt]orr)$")


class Identifier(NamedTuple):
    """A header over compounds. `kind` is "" where only the cells can tell."""

    slot: int | None
    kind: str


class Setting(NamedTuple):
    """A header over a temperature or pressure.

    "plain" is a header such as "T (K)", and "wordy" one such as "Gas temperature (K)". A
    "doubtful" one, such as "Oven (°C)", may as well be a result.
    """

    quantity: str
    unit: Unit | None
    certainty: Literal["plain", "wordy", "doubtful"]

    @property
    def name(self) -> str:
        """The column's name in X."""
        return f"{self.quantity}_{self.unit.suffix}" if self.unit else self.quantity


def header_key(header: str) -> str:
    return " ".join(tokens(header)) or header


@functools.lru_cache(maxsize=4096)
def tokens(header: str) -> tuple[str, ...]:
    """Split a header into lower-case words, numbers and percent signs.

    >>> tokens("MoleFraction_2 (%)")
    ('mole', 'fraction', '2', '%')
    """
    text = re.sub(
        r"(?i)(?:smiles|inchi)(?![a-z]{2})",
        lambda word: f" {word[0].lower()} ",
        plain_header(header),
    )
    text = re.sub(r"\bm/m\b", "w/w", text)
    text = re.sub(r"(?i)(?<=[a-z]{2})(?=frac|percent|pct)", " ", text)
    text = re.sub(
        r"(?<=[A-Za-z][a-z]{2})(?=[A-Z])|(?<=\b[xw])(?=[A-F]\b)|(?<=^ln)(?=[A-Z])", " ", text
    )
    return tuple(re.findall(r"[^\W\d_]+|[0-9]+|%", text.lower()))


def has_word(header: str, *lists: str) -> bool:
    """Whether a header has a word from any of these lists in words.toml."""
    return any(not WORDS[name].isdisjoint(tokens(header)) for name in lists)


def slot_and_stem(header: str) -> tuple[int | None, tuple[str, ...]]:
    """Take the slot, as in "x 2", "Component B" or "second solvent", out of a header's words."""
    words = tokens(header)
    slots = [int(w) if w.isdecimal() else _LETTERS.get(w) or _ORDINALS.get(w) for w in words]
    found = [k for k, slot in enumerate(slots) if slot is not None]
    if len(found) != 1:
        return None, words
    return slots[found[0]], words[: found[0]] + words[found[0] + 1 :]


def as_identifier(header: str) -> Identifier | None:
    """Read a header such as "SMILES1", "Component A" or "CAS No."."""
    slot, stem = slot_and_stem(header)
    words = set(stem) - FILLER
    known = COMPONENT | _NAME | set(_KIND)
    if slot is not None or words & set(_KIND):
        known |= _NUMBERED_COMPONENT
    is_numbered_structure = slot is not None and words & {"smiles", "inchi"} and "key" not in words
    if not words or not (words <= known or is_numbered_structure):
        return None
    return Identifier(slot, stated_kind(header) or ("name" if words <= _NAME else ""))


def stated_kind(header: str) -> str:
    """Return "smiles", "inchi" or "cas" where a header says so, or else ""."""
    return next((_KIND[word] for word in tokens(header) if word in _KIND), "")


def role_word(header: str) -> str:
    """Return the one word that says whose compounds these are, such as "solute", or "".

    >>> [role_word(header) for header in ("SMILES_Solute", "Polymer name", "smiles_2", "CAS No.")]
    ['solute', 'polymer', '', '']
    """
    slot, stem = slot_and_stem(header)
    words = [word for word in stem if word not in FILLER | _NAME | set(_KIND)]
    return words[0] if slot is None and len(words) == 1 and words[0].isalpha() else ""


def mixture_id_rank(header: str) -> int:
    """Tell how surely a header stands over the ids of mixtures; 0 is not at all."""
    words = set(tokens(header))
    if not words <= _MIXTURE | _SAMPLE | FILLER | {"name", "code"}:
        return 0
    if words & (_MIXTURE - {"product", "formula"}):
        return 3
    return 2 if words & _SAMPLE - {"id"} else 1 if words & (_MIXTURE | _SAMPLE) else 0


def is_note(header: str) -> bool:
    """Whether this heads row numbers, replicates, sources, remarks, totals or uncertainties."""
    counts_rows = set(tokens(header)) <= FILLER | WORDS["counted"]
    return has_word(header, "note") or counts_rows or mixture_id_rank(header) > 0


def is_prediction(header: str) -> bool:
    """Whether this heads what a model said, which sets nothing, whatever the other words are."""
    return not {"predicted", "prediction"}.isdisjoint(tokens(header))


def is_result(header: str) -> bool:
    """Whether this heads a measured or computed property."""
    return has_word(header, "result") or Target.from_header(header).kind != "other"


def is_variable(header: str) -> bool:
    return has_word(header, "variable", "set_or_measured")


def may_be_a_name(header: str) -> bool:
    """Whether this could be an ingredient's name, and nothing that is known to be none."""
    has_unit = re.search(r"[(\[](?:[^A-Z]*|[a-zμ]{1,2}[A-Z][^()]*)[)\]]$", header) or (
        header.endswith((")", "]")) and split_unit(header)[1]
    )
    is_known = is_note(header) or is_result(header) or is_variable(header) or as_setting(header)
    return not (has_unit or is_known)


def only_describes(subject: str) -> bool:
    """Whether no word could name an ingredient: true of "Total", not of "Viscosity modifier"."""
    words = {word for word in tokens(subject) if not word.isdecimal()}
    is_limit = Target.from_header(subject).kind.endswith("limit")
    describing = WORDS["note"] | WORDS["result"] | FILLER | _MIXTURE | _SAMPLE
    return is_limit or (bool(words) and words <= describing)


def as_setting(header: str) -> Setting | None:
    """Read a header over a temperature or pressure, in any spelling.

    >>> [as_setting(header).certainty for header in ("p/kPa", "P0 (bar)", "Oven (°C)")]
    ['plain', 'wordy', 'doubtful']
    """
    text = re.sub(r"[(\[,]?\s*(?:±|\+/?-)\s*[\d.,]+", " ", plain_header(header)).strip()
    # T_c and T_f are more often critical and freezing points than Celsius and Fahrenheit.
    if re.fullmatch(r"(?i)t[_ ]?[cf]", text):
        return None
    words, unit = _without_unit(tokens(re.sub(r"^([TP])(?=ini|amb|exp|meas|test)", r"\1 ", text)))
    named = [q for q, form in _SPELLINGS.items() if any(re.fullmatch(form, w) for w in words)]
    for quantity, spellings in _QUANTITIES.items():
        if unit and unit.quantity != quantity:
            continue
        plain, wordy = ([w for w in words if w not in s] for s in (_SETTING, _WIDER_SETTING))
        if plain and set(plain) <= spellings and text == plain_header(header):
            return Setting(quantity, unit, "plain")
        if len(wordy) == 1 and (quantity in named or (unit and wordy[0] in {*spellings, "θ"})):
            return Setting(quantity, unit, "wordy")
        if set(wordy[:1]) & spellings and (len(wordy) == 1 or (not unit and "°" in text)):
            named.append(quantity)
    if is_result(text) or WORDS["note"].intersection(words) - {
        "max",
        "min",
        "total",
        "mean",
        "average",
    }:
        return None
    if named:
        return Setting(named[0], unit if unit and unit.quantity == named[0] else None, "doubtful")
    return Setting(unit.quantity, unit, "doubtful") if unit and _STATED_UNIT.search(text) else None


def _without_unit(words: tuple[str, ...]) -> tuple[tuple[str, ...], Unit | None]:
    for start in range(max(1, len(words) - 3), len(words)):
        if unit := find_unit("".join(words[start:])):
            return words[:start], unit
    return words, None


def condition_name(header: str) -> str | None:
    """Give a plainly headed temperature or pressure its name in X.

    Parameters
    ----------
    header : str
        A column's header.

    Returns
    -------
    str or None
        None for any other header.

    Examples
    --------
    >>> [condition_name(header) for header in ("T (°C)", "p/kPa", "T_flash", "u(T)")]
    ['temperature_degC', 'pressure_kPa', None, None]
    """
    setting = as_setting(header)
    return setting.name if setting and setting.certainty == "plain" else None
