"""From names, CAS numbers, InChI and SMILES to structures, offline and without guessing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from rdkit import Chem

from skmix._utils.choices import KINDS
from skmix._utils.errors import InputError
from skmix._utils.wording import Option
from skmix.compounds import MAX_ATOMS, canonical_smiles, has_molar_mass, smiles_of_inchi
from skmix.handbook import _doubts, _tables
from skmix.handbook._questions import Doubt, NameQuestion, UnresolvedNamesError
from skmix.handbook._spelling import plain_name
from skmix.handbook._tables import Compound

_CAS = re.compile(r"0*(\d{2,7}-\d\d-\d)")
_SYMBOLS = sorted(map(Chem.GetPeriodicTable().GetElementSymbol, range(1, 104)), key=len)[::-1]
_ELEMENT = re.compile("|".join(_SYMBOLS))
_FORMULA = re.compile(rf"(?:(?:{_ELEMENT.pattern})\d*+|\(|\)\d*+)++|(?i:c\d*h\d+[a-z\d]*)")
_SMILES_ALPHABET = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops\d()=#@+\-./\\%*: ]|\[[^\]]*+\])++")
_MAX_CHARACTERS = 40 * MAX_ATOMS
_YES, _NO = {"yes", "y", "x", "ok", "true", "1"}, {"", "no", "n", "false", "0"}


def resolve(text: str, kind: str | None = None, names: Mapping[str, str] | None = None) -> Compound:
    """Find the structure that a name, CAS number, InChI or SMILES stands for.

    Parameters
    ----------
    text : str
        The identifier of one compound.
    kind : "name", "cas", "inchi" or "smiles", default=None
        What `text` is. None tells from its form, and refuses ``"CO"``, which could be a formula.
    names : mapping of str to str, default=None
        The user's own names and their SMILES. They go before the handbook, in any letter case.

    Returns
    -------
    Compound
        With the attributes ``text``, ``smiles`` and ``cas``.

    Raises
    ------
    UnresolvedNamesError
        A ValueError, for the name of a mixture, and for a name that is ambiguous, unknown or only
        an unchecked synonym. Its ``questions`` hold any suggestion or isomers.

    Examples
    --------
    >>> ethanol = resolve("Ethyl alcohol")
    >>> ethanol.smiles, ethanol.cas
    ('CCO', '64-17-5')
    """
    return resolve_all([text], kind, names)[0]


def resolve_all(
    texts: Iterable[str], kind: str | None = None, names: Mapping[str, str] | None = None
) -> list[Compound]:
    """Resolve a list of identifiers that are all of one kind.

    Parameters
    ----------
    texts : iterable of str
        The identifiers. One error lists all that are refused.
    kind : "name", "cas", "inchi" or "smiles", default=None
        As in `resolve`.
    names : mapping of str to str, default=None
        As in `resolve`.

    Returns
    -------
    list of Compound
        One for each text.

    Examples
    --------
    >>> [compound.smiles for compound in resolve_all(["OCC", "CO"])]
    ['CCO', 'CO']
    """
    texts, table = list(texts), NameTable(names)
    found, questions = identify_each(texts, kind or kind_of(texts, table) or "name", table)
    if questions:
        raise UnresolvedNamesError(questions=questions.values())
    return [found[text] for text in texts]


class NameTable:
    """Names and their SMILES, matched as written or else in any letter case."""

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self._exact = dict(names or {})
        self._folded = {plain_name(name): smiles for name, smiles in self._exact.items()}

    def get(self, name: str) -> str | None:
        return self._exact.get(name) or self._folded.get(plain_name(name))


def identify_each(
    texts: Iterable[str], kind: str | None, names: NameTable
) -> tuple[dict[str, Compound], dict[str, NameQuestion]]:
    """Return the compound of each text that has one, and a question for each that has not.

    With no `kind`, each text is judged alone, so that no SMILES beside it makes "CO" methanol.
    """
    found, questions = {}, {}
    for text in dict.fromkeys(texts):
        match _identify(text, kind, names):
            case Compound() as compound:
                found[text] = compound
            case NameQuestion() as question:
                questions[text] = question
            case None:
                questions[text] = _doubts.question_about(text, _cas_number(text))
    return found, questions


def known_compounds(
    texts: Iterable[str], kind: str | None, names: NameTable
) -> dict[str, Compound]:
    """Return the first half of `identify_each`, without its slow search for suggestions."""
    answers = {text: _identify(text, kind, names) for text in dict.fromkeys(texts)}
    return {text: answer for text, answer in answers.items() if isinstance(answer, Compound)}


def is_substance(text: str, names: NameTable) -> bool:
    """Whether a text is known as a compound, a set of isomers or a mixture. Nothing slow is tried.

    >>> [is_substance(text, NameTable()) for text in ("water", "xylene", "Gasoline", "Method")]
    [True, True, True, False]
    """
    answer = _identify(text, None, names)
    if answer is None:
        return _tables.kind_of_mixture(text) is not None
    return isinstance(answer, Compound) or answer.doubt is Doubt.ISOMERS


def answered_smiles(smiles: str, suggestion: str = "", accept: str = "") -> str | None:
    """Return the structure that a row of a name table settles on, or None if it is still open.

    Parameters
    ----------
    smiles : str
        The user's own answer: a SMILES, or else a CAS number, an InChI or a name that resolves.
    suggestion, accept : str, default=""
        The suggested SMILES, which counts only if `accept` says yes.

    Examples
    --------
    >>> answered_smiles("", "OCC", ""), answered_smiles("", "OCC", "yes"), answered_smiles("water")
    (None, 'CCO', 'O')
    """
    if answer := smiles.strip():
        return resolve(answer, kind_of([answer], NameTable()) or "smiles").smiles
    if (word := plain_name(accept)) in _NO:
        return None
    if word not in _YES:
        raise InputError(f"'accept' holds {accept!r}; write yes, or leave it blank")
    if not suggestion.strip():
        raise InputError("there is no suggestion to accept; fill in 'smiles'")
    return canonical_smiles(suggestion)


def kind_of(texts: Iterable[str], names: NameTable) -> str | None:
    """Tell what most of these texts are; None if all could be formulas as well as SMILES."""
    votes = Counter(_apparent_kind(str(text).strip(), names) for text in set(texts))
    if votes.pop("formula", 0):
        votes["name"] += 1 + votes.pop("smiles", 0)  # beside CH4, CO is not methanol
    kind = max(KINDS, key=lambda kind: votes[kind])
    return kind if votes[kind] else None


def is_formula(text: str) -> bool:
    """Whether this is a formula such as H2O. One without a digit could be any abbreviation."""
    return bool(_FORMULA.fullmatch(text) and re.search(r"\d", text))


def names_another(text: str, smiles: str, kind: str = "name") -> bool:
    """Whether a trusted identifier, and no abbreviation, is of a compound with another skeleton.

    A polymer may go by the name of its monomer.
    """
    is_abbreviation = len(text) <= _doubts.LONGEST_ABBREVIATION and not text[1:].islower()
    found = known_compounds([text], kind, NameTable()).get(text)
    if found is None or is_abbreviation or found.smiles == smiles or not has_molar_mass(smiles):
        return False
    skeletons = {_tables.inchi_key(one).partition("-")[0] for one in (found.smiles, smiles)}
    return len(skeletons) > 1


def _apparent_kind(text: str, names: NameTable) -> str | None:
    if names.get(text):
        return "name"
    if "mim]" in text.lower() and _tables.compounds_named(text):  # [BMIM][BF4] is no SMILES
        return "name"
    if _cas_number(text):
        return "cas"
    if _is_inchi(text):
        return "inchi"
    elements = _ELEMENT.findall(text)
    fits_formula = _FORMULA.fullmatch(text) and len(set(elements)) == len(elements)
    if _SMILES_ALPHABET.fullmatch(text) and re.search("[A-Za-z]", text):
        if not fits_formula or "(" in text:
            return "smiles"
        return "formula" if re.search(r"\d", text) else None
    return "formula" if fits_formula else "name" if text else None


def _identify(text: str, kind: str | None, names: NameTable) -> Compound | NameQuestion | None:
    """Return None for a name or number that is not trusted, whose question takes time to put."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"The kind of identifier must be one of {KINDS}, got {kind!r}.")
    try:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{text!r} is blank or not text, so it names no compound")
        if len(text) > _MAX_CHARACTERS:
            raise InputError(f"'{text[:30]}…' is too large: the limit is {MAX_ATOMS} heavy atoms")
        kind = kind or kind_of([text], names) or "name"
        if kind == "smiles":
            return Compound(text, canonical_smiles(text))
        if own := names.get(text):
            return Compound(text, canonical_smiles(own))
        if kind == "inchi":
            return Compound(text, smiles_of_inchi(text.strip()))
        return _look_up_number(text) if kind == "cas" else _look_up_name(text)
    except InputError as error:
        return NameQuestion(text, Doubt.MALFORMED, str(error))


def _look_up_number(text: str) -> Compound | NameQuestion | None:
    from chemicals.identifiers import check_CAS

    if not (cas := _cas_number(text)):
        return _of_another_kind(text, "a CAS number")
    if not check_CAS(cas):
        raise InputError(f"{text!r} has a wrong check digit; correct the CAS number")
    return _one_of(text, _tables.compounds_named(cas))


def _look_up_name(text: str) -> Compound | NameQuestion | None:
    plain = unicodedata.normalize("NFKC", text).strip()
    if _cas_number(plain) or _is_inchi(plain):
        return _of_another_kind(text, "a name")
    meanings = _tables.curated_formula(plain) or _tables.compounds_named(plain)
    if not meanings and _FORMULA.fullmatch(plain):
        return _look_up_formula(text, plain)
    return _one_of(text, meanings)


def _look_up_formula(text: str, formula: str) -> Compound | NameQuestion:
    from chemicals.elements import serialize_formula

    is_smiles = bool(known_compounds([formula], "smiles", NameTable()))
    try:
        meanings = _tables.only_compound_with(serialize_formula(formula))
    except (ValueError, IndexError):  # chemicals' answers to lower case and unpaired brackets
        meanings = []
    # Capitals alone could be any abbreviation.
    if meanings and not is_smiles and not (formula.isalpha() and formula.isupper()):
        return replace(meanings[0], text=text)
    return NameQuestion(
        text,
        Doubt.FORMULA,
        f"{text!r} looks like a formula, which does not fix a structure",
        suggestion=next(iter(meanings), None),
        advice=(
            "write the compound's name",
            *(
                (", say that these are SMILES (", Option("kind", "smiles"), ")")
                if is_smiles
                else ()
            ),
        ),
    )


def _one_of(text: str, meanings: list[Compound]) -> Compound | NameQuestion | None:
    if len(meanings) > 1:
        return _doubts.which_isomer(text, meanings)
    return replace(meanings[0], text=text) if meanings else None


def _of_another_kind(text: str, kind: str) -> NameQuestion:
    return NameQuestion(
        text,
        Doubt.UNCONFIRMED,
        f"{text!r} is not {kind}, as the others are",
        suggestion=known_compounds([text], None, NameTable()).get(text),
        advice=("use one kind of identifier",),
    )


def _cas_number(text: str) -> str | None:
    match = _CAS.fullmatch(plain_name(text))
    return match[1] if match else None


def _is_inchi(text: str) -> bool:
    return text.lower().startswith("inchi=")
