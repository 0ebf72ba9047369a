"""Answer for every blend, or say why not: as text, as JSON and as a table."""

import json
from abc import ABC, abstractmethod
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.reasons import Reason, RowReasons
from skmix._utils.text import counted, some_of
from skmix._utils.types import Texts
from skmix._utils.wording import Message, Named
from skmix.cli._console import Console, wrapped
from skmix.cli._fire.blends import Blends, read_blends
from skmix.cli._fire.own_values import OwnValues, read_own_values
from skmix.cli._names import ask_for_names
from skmix.cli._outputs import check_file
from skmix.cli._tables import as_text, beside, number
from skmix.compounds import has_structure
from skmix.handbook import Doubt, NameQuestion
from skmix.io import write_table
from skmix.mixtures import MixtureTable, TargetKind

Record: TypeAlias = dict[str, Any]
_SOME_BLENDS_FAILED = 1
_MOST_BLENDS_BESIDE_A_FILE = 50


@dataclass(frozen=True)
class Answers:
    """What the regressors say.

    Attributes
    ----------
    rows : DataFrame
        One per row of the table, with ``in_domain``, ``reason``, and ``notes`` as lists.
    pure : DataFrame
        By ingredient, its pure values and their ``source``, which is "" if it has none.
    """

    rows: pd.DataFrame
    pure: pd.DataFrame


class FireCommand(ABC):
    """A command that judges blends without training data.

    A subclass calls its regressors in `answer`, and says how to show a blend's record: a dict of
    the columns of `Answers.rows`, the blend's ``name``, and its ``components``. `remedy` is what
    the user can do about an ingredient that has no structure, and `plain_doubts` are those about
    names that the regressor's own reason covers.
    """

    kinds: ClassVar[tuple[TargetKind, ...]]
    default_basis: ClassVar[str | None] = None
    pure_headers: ClassVar[dict[str, str]]
    pure_pattern: ClassVar[str] = ".4g"
    remedy: ClassVar[Message]
    plain_doubts: ClassVar[tuple[Doubt, ...]] = ()

    def __init__(self, arguments: Namespace, console: Console) -> None:
        self.arguments, self.console = arguments, console
        self._questions: dict[str, NameQuestion] = {}

    @abstractmethod
    def answer(self, table: MixtureTable, own: OwnValues) -> Answers:
        """Judge every row. No row may raise an error."""

    @abstractmethod
    def statement(self, record: Record) -> str:
        """Give the result for one blend."""

    @abstractmethod
    def overview(self, record: Record) -> dict[str, str]:
        """Give the result as a line of a table, by header. The last cell is words."""

    def as_json(self, record: Record) -> Record:
        return record

    def amounts(self, table: MixtureTable) -> tuple[str, MixtureTable]:
        """Return what the components' percentages are called, and the table that holds them."""
        basis = table.stated_basis
        return {"mass": "mass_pct", "mole": "mol_pct"}[basis], table.in_basis(basis)

    def explain(self, reasons: RowReasons) -> Texts:
        """Word each row's reasons. Of a name that did not resolve, say that instead."""

        def text(reason: Reason) -> str:
            if (question := self._questions.get(reason.compound or "")) is None:
                return reason.text(self.console.wording)
            advice = (*question.advice, ", or ") if question.advice else ()
            return self.console.wording.write(question.finding, "; ", *advice, *self.remedy)

        texts = ["; ".join(dict.fromkeys(map(text, own))) for own in reasons.distinct]
        return np.array(texts, dtype=object)[reasons.ids]

    def run(self) -> int:
        arguments = self.arguments
        check_file(arguments)
        own = read_own_values(arguments, self.kinds, self.default_basis, self.console)
        blends = read_blends(arguments, own.names, self.default_basis, self.console)
        records = self._records(blends, own)
        failed = [record for record in records if not record["in_domain"]]
        if blends.is_typed and not _has_result(records[0]):
            raise InputError(failed[0]["reason"])
        self.write_files(records, blends)
        if arguments.json:
            results = [self.as_json(record) for record in records]
            result = results[0] if blends.is_typed else {"blends": results}
            print(json.dumps(result, indent=2, allow_nan=False))
        elif blends.is_typed:
            print(self._one_blend(records[0]))
        elif not arguments.out or len(records) <= _MOST_BLENDS_BESIDE_A_FILE:
            print(self._many_blends(records))
        if not blends.is_typed:
            n_answered = len(records) - len(failed)
            self.console.say(f"Answered {n_answered:,} of {counted(len(records), 'blend')}.")
        return _SOME_BLENDS_FAILED if failed else 0

    def write_files(self, records: Sequence[Record], blends: Blends) -> None:
        if not self.arguments.out:
            return
        results = pd.DataFrame(records).drop(columns=["name", "components"])
        results["notes"] = results["notes"].map(" ".join)
        results["sources"] = [
            "; ".join(f"{part['name']}: {part['source']}" for part in parts if part["source"])
            for parts in (record["components"] for record in records)
        ]
        write_table(beside(blends.cells, after=results), self.arguments.out)

    def _records(self, blends: Blends, own: OwnValues) -> list[Record]:
        answered = [] if blends.table is None else self._answered(blends, blends.table, own)
        blank = dict.fromkeys(answered[0] if answered else ())
        blank |= {"in_domain": False, "notes": [], "components": []}
        return [
            {"name": name} | (answered[row] if row >= 0 else blank | {"reason": problem})
            for name, row, problem in zip(
                blends.names, blends.positions, blends.problems, strict=True
            )
        ]

    def _answered(self, blends: Blends, table: MixtureTable, own: OwnValues) -> list[Record]:
        """Return a record for each row of the table."""
        given = [*own.non_volatile, *(key for values in own.pure.values() for key in values.index)]
        self._note_unused(given, blends, table)
        self._questions = {
            key: question
            for key, question in blends.questions.items()
            if key not in given and question.doubt not in self.plain_doubts
        }
        answers = self.answer(table, own)
        pure = dict(zip(answers.pure.index, _plain(answers.pure), strict=True))
        records = _plain(answers.rows)
        for record, components in zip(records, self._components(table, pure, blends), strict=True):
            record["reason"] = record["reason"] and self.console.sentence(record["reason"])
            record["notes"] = [*blends.notes, *record["notes"]]
            record["components"] = components
        # A name of several isomers needs no structure if it got a value.
        unknown = (self._questions.get(key) for key in pure if not pure[key]["source"])
        questions = [one for one in unknown if one and one.doubt != Doubt.MIXTURE]
        if questions and not blends.is_typed:
            self.console.say(*ask_for_names(questions, self.arguments))
        return records

    def _components(
        self, table: MixtureTable, pure: Mapping[str, Record], blends: Blends
    ) -> Iterator[list[Record]]:
        """Describe each row's ingredients, as typed or else the largest first."""
        amount, table = self.amounts(table)
        names, shares = self.console.names, table.fractions
        described = {
            key: {"name": names.get(key, key), "smiles": key if has_structure(key) else None}
            | {amount: None, **pure[key]}
            for key in table.compounds
        }
        keys = table.compounds[shares.indices].tolist()
        percents = (100 * shares.data).round(12).tolist()
        for start, end in pairwise(shares.indptr.tolist()):
            percent = dict(zip(keys[start:end], percents[start:end], strict=True))
            yield [
                described[key] | {amount: percent[key]}
                for key in blends.typed or sorted(percent, key=percent.__getitem__, reverse=True)
            ]

    def _note_unused(self, given: Sequence[str], blends: Blends, table: MixtureTable) -> None:
        """A misspelt name would leave the handbook's value in force."""
        unknown = [key for key in dict.fromkeys(given) if not has_structure(key)]
        if unused := [key for key in unknown if key not in {*table.compounds, *blends.questions}]:
            self.console.say("Not used, as no blend here holds it: ", Named.of(unused), ".")

    def _one_blend(self, record: Record) -> str:
        doubt = [] if record["in_domain"] else [f"OUTSIDE THE DOMAIN. {record['reason']}"]
        sections = [
            self.statement(record),
            wrapped(doubt),
            self._pure_table(record["components"], with_amounts=True),
            wrapped(f"- {note}" for note in record["notes"]),
        ]
        return "\n\n".join(filter(None, sections))

    def _many_blends(self, records: Sequence[Record]) -> str:
        sections = []
        if answered := list(filter(_has_result, records)):
            headers = list(self.overview(answered[0]))
            rows = [[record["name"], *self._line(record, len(headers))] for record in records]
            parts = {part["name"]: part for record in answered for part in record["components"]}
            sections.append(as_text([["", *headers], *rows], numeric=range(1, len(headers))))
            sections.append(self._pure_table(list(parts.values()), with_amounts=False))
        reasons = [(r["name"], r["reason"]) for r in records if not _has_result(r)]
        doubts = [(r["name"], r["reason"]) for r in answered if not r["in_domain"]]
        notes = [(record["name"], note) for record in answered for note in record["notes"]]
        sections += [
            _by_blend(reasons, "No answer for "),
            _by_blend(doubts, "Do not rely on "),
            _by_blend(notes, n_all=len(answered)),
        ]
        return "\n\n".join(filter(None, sections))

    def _line(self, record: Record, n_cells: int) -> list[str]:
        if record["in_domain"]:
            return list(self.overview(record).values())
        if _has_result(record):
            return [*list(self.overview(record).values())[:-1], "OUTSIDE; see below"]
        return [*["-"] * (n_cells - 1), "no answer; see below"]

    def _pure_table(self, parts: Sequence[Record], with_amounts: bool) -> str:
        amounts = {key: key.replace("_pct", "%") for key in parts[0] if key.endswith("_pct")}
        headers = {"name": "ingredient"} | (
            {"smiles": "structure"} | amounts if with_amounts else {}
        )
        headers |= self.pure_headers
        rows = [
            [_cell(part[key], ".4g" if key in amounts else self.pure_pattern) for key in headers]
            for part in parts
        ]
        numeric = {
            k for k, key in enumerate(headers) if any(isinstance(p[key], float) for p in parts)
        }
        return as_text([list(headers.values()), *rows], numeric)


def _has_result(record: Record) -> bool:
    """Outside the domain, a blend may still have a doubtful estimate or a bound."""
    return record["in_domain"] or any(
        record.get(key) is not None for key in ("prediction", "lower")
    )


def _plain(frame: pd.DataFrame) -> list[Record]:
    """Return each row with Python's own types, and None for what is missing."""
    columns = [cells.to_numpy(object, na_value=None).tolist() for _, cells in frame.items()]
    headers = frame.columns.tolist()
    return [dict(zip(headers, row, strict=True)) for row in zip(*columns, strict=True)]


def _cell(value: str | float | None, pattern: str) -> str:
    return (value or "-") if isinstance(value, str) else number(value, pattern)


def _by_blend(texts: Sequence[tuple[str, str]], start: str = "", n_all: int = 0) -> str:
    """List each text once, with the blends that it concerns unless these are all `n_all`."""
    names = defaultdict(list)
    for name, text in texts:
        names[text].append(name)
    return wrapped(
        f"- {text}" if len(own) == n_all else f"- {start}{some_of(own)}: {text}"
        for text, own in sorted(names.items(), key=lambda item: len(item[1]) == n_all)
    )
