"""``skmix predict``: every row of a file, with what a saved model says of it."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from skmix._inspect import table_holders
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.quiet import quietly
from skmix._utils.reasons import AS_REPORTED
from skmix._utils.text import counted
from skmix._utils.wording import Named, Wording
from skmix.cli._console import Console
from skmix.cli._names import ask_for_names
from skmix.cli._outputs import check_file
from skmix.cli._reading import read, reading_options
from skmix.cli._saved import how_to_add, open_model
from skmix.cli._tables import beside
from skmix.compounds import has_structure, id_of_name, name_of_id
from skmix.domain import ApplicabilityDomain
from skmix.io import ReadOptions, Sheet, lift_descriptors, write_table
from skmix.mixtures import Target, parse_mixtures
from skmix.targets import MultiTargetModel, side_by_side

_SOME_ROWS_FAILED = 1


def run(arguments: Namespace, console: Console) -> int:
    check_file(arguments)
    saved = open_model(arguments, console)
    models = saved.by_target
    record = saved.reading or _record_of(models.values())
    options = record.for_prediction(reading_options(arguments))
    sheet = read(arguments.file, options, arguments, console, lenient=True)
    console.say_each(sheet.notes)
    assessed = {}
    for target, model in models.items():
        _add_lifted_compounds(model, sheet)
        assessed[target.name] = _assess_lines(model, sheet, console.wording)
    is_several = isinstance(saved.model, MultiTargetModel)
    results = side_by_side(assessed) if is_several else assessed[saved.target]
    if arguments.out or not arguments.json:
        write_table(beside(sheet.cells, after=results), arguments.out or sys.stdout)
    if arguments.json:
        parts = [_as_data(target, assessed[target.name]) for target in models]
        print(json.dumps({"targets": parts} if is_several else parts[0], indent=2))

    for name, own in assessed.items():
        predicted = own[own["prediction"].notna()]
        console.say(
            f"Predicted {name or 'the target'} for {counted(len(predicted), 'row')}, "
            f"{(~predicted['in_domain']).sum():,} of them outside the domain."
        )
    n_failed = int(np.any([own["prediction"].isna() for own in assessed.values()], axis=0).sum())
    if not n_failed:
        return 0
    where = "each target's reason" if is_several else "the last column"
    console.say(f"{counted(n_failed, 'row')} got no prediction; {where} says why.")
    if questions := [q for q in sheet.unresolved if id_of_name(q.text) not in sheet.names]:
        console.say(*ask_for_names(questions, arguments))
    return _SOME_ROWS_FAILED


def _as_data(target: Target, assessed: pd.DataFrame) -> dict[str, Any]:
    rows = assessed.astype(object).where(assessed.notna() & ~assessed.isin([np.inf, -np.inf]), None)
    return {"target": target.name, "unit": target.unit, "rows": rows.to_dict("records")}


def _record_of(models: Iterable[ApplicabilityDomain]) -> ReadOptions:
    """Say what a model that was saved from Python knows of how to read a file."""
    schemas = [model.schema_ for model in models]
    conditions = (name for own in schemas for name in (*own.condition_names, *own.levels))
    named = {name_of_id(key) for own in schemas for key in own.compounds if not has_structure(key)}
    return ReadOptions(
        conditions=tuple(dict.fromkeys(conditions)), structureless=tuple(sorted(named))
    )


def _add_lifted_compounds(model: ApplicabilityDomain, sheet: Sheet) -> None:
    """Take new compounds' values from columns such as "bp_1" and "bp_2", as in training."""
    for part in table_holders(model):
        for table in part.tables:
            with suppress(InputError):  # the rows that needed them will say what is missing
                part.add_compounds(lift_descriptors(sheet, table.all_columns).dropna(how="all"))


def _assess_lines(model: ApplicabilityDomain, sheet: Sheet, wording: Wording) -> pd.DataFrame:
    """Return the columns of `assess` for every line of the file, readable or not."""
    assessed = _assess_rows(model, sheet.X_as_stated, wording).reindex(sheet.positions)
    reasons, is_unread = assessed["reason"].to_numpy(object, copy=True), sheet.positions < 0
    reasons[is_unread] = sheet.problems[is_unread]
    return assessed.assign(in_domain=assessed["in_domain"].eq(True), reason=reasons)


def _assess_rows(model: ApplicabilityDomain, X: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    """Assess all rows but those with a compound that the model refuses, which get its reason."""
    X, parts = X.reset_index(drop=True), []
    while len(X):
        try:
            with quietly():
                parts.append(model.assess(X, wording=wording))
            break
        except MissingCompoundError as error:
            notes = {
                compound: AS_REPORTED(text=_reason(error, compound, model, wording))
                for compound in error.compounds
            }
            reasons = parse_mixtures(X, "all").reasons_of(notes)
            if not reasons.is_outside.any():
                raise
            parts.append(pd.DataFrame({"reason": reasons.texts()}, X.index)[reasons.is_outside])
            X = X[~reasons.is_outside]
    return (pd.concat(parts) if parts else pd.DataFrame()).reindex(columns=model.assessed_columns_)


def _reason(
    error: MissingCompoundError, compound: str, model: ApplicabilityDomain, wording: Wording
) -> str:
    """Word the error as if it were about `compound` alone."""
    parts = [
        Named.of(compound) if isinstance(part, Named) and compound in part.compounds else part
        for part in error.parts
    ]
    return wording.write(*parts, *how_to_add(model, [compound]))
