"""Names that only the user can settle, and the table in which they do so."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.wording import Message, Option, Part
from skmix.handbook._tables import Compound

NAME_TABLE_COLUMNS = ("name", "smiles", "suggestion", "accept", "note")


class Doubt(StrEnum):
    """Why a text has no structure."""

    UNKNOWN = "unknown"
    UNCONFIRMED = "unconfirmed"  # the handbook has a reading that nothing else bears out
    ISOMERS = "isomers"
    MIXTURE = "mixture"  # a polymer, a cut, a blend or a class of compounds
    FORMULA = "formula"
    MALFORMED = "malformed"  # a faulty SMILES, InChI or CAS number, and so no name at all


@dataclass(frozen=True)
class NameQuestion:
    """A text that does not fix one structure.

    Attributes
    ----------
    text : str
        The text as given.
    doubt : Doubt
        The kind of question.
    finding : str
        What is wrong, as a sentence without its full stop.
    suggestion : Compound or None
        A reading for the user to confirm, under the handbook's name for it. It is never used.
    isomers : tuple of Compound
        The isomers that the name could mean, each under its own name.
    advice : tuple
        Message parts that offer a way out, besides a name table.
    """

    text: str
    doubt: Doubt
    finding: str
    suggestion: Compound | None = None
    isomers: tuple[Compound, ...] = ()
    advice: Message = ()

    @property
    def message(self) -> Message:
        """The finding and what to do about it, without a full stop."""
        if self.doubt is Doubt.MALFORMED:
            return (self.finding,)
        advice = (*self.advice, ", or ") if self.advice else ()
        return (self.finding, "; ", *advice, "settle it in a name table (", Option("names"), ")")


class UnresolvedNamesError(InputError):
    """Some names have no structure. `name_table` turns their `questions` into a table to edit.

    Parameters
    ----------
    *parts : str
        The message. By default it lists the questions.
    questions : iterable of NameQuestion, default=()
        Each has the ``text`` as given, the ``finding``, and any ``suggestion`` or ``isomers``.
    """

    def __init__(self, *parts: Part, questions: Iterable[NameQuestion] = ()):
        self.questions = list(questions)
        listed = [part for question in self.questions for part in ("\n", *question.message, ".")]
        super().__init__(*(parts or listed[1:]))


def name_table(
    questions: Iterable[NameQuestion], known: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Return a name table in which the user can settle every question with one edit.

    A row counts once its ``smiles`` is filled in, or its ``accept`` says yes. A suggestion has a
    column of its own, so a table that comes back unedited settles nothing.

    Parameters
    ----------
    questions : iterable of NameQuestion
        As on an `UnresolvedNamesError`.
    known : mapping of str to str, default=None
        Names that are already settled, with their SMILES. They follow the open ones, so that the
        new table can replace the old.

    Returns
    -------
    DataFrame
        The columns ``name``, ``smiles``, ``suggestion``, ``accept`` and ``note``.
    """
    rows = {
        question.text: (
            "",
            question.suggestion.smiles if question.suggestion else "",
            "",
            question.finding,
        )
        for question in questions
    }
    for name, smiles in (known or {}).items():
        rows.setdefault(name, (smiles, "", "", ""))
    return pd.DataFrame([(name, *row) for name, row in rows.items()], columns=NAME_TABLE_COLUMNS)
