"""The files that ``fit`` and ``demo`` write."""

from argparse import Namespace
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from skmix.cli._outputs import MODEL_FILE, check_folder, created_for_writing
from skmix.cli._protocol import check_manuscript, manuscript_beside
from skmix.cli._tables import beside
from skmix.io import SavedModel, Sheet, replace_atomically, save_model, write_table
from skmix.report import write_report
from skmix.targets import MultiTargetModel, side_by_side
from skmix.validation import ValidationResult

OUTPUT_FILES = (MODEL_FILE, "report.html", "predictions.csv")
Results = ValidationResult | Mapping[str, ValidationResult]


def check_outputs(folder: Path, arguments: Namespace) -> None:
    check_folder(folder, OUTPUT_FILES, arguments)
    check_manuscript(folder, arguments)


def write_outputs(results: Results, sheet: Sheet, folder: Path, arguments: Namespace) -> list[Path]:
    """Write the files. None replaces an earlier one until all are whole."""
    paths = [folder / name for name in OUTPUT_FILES]
    with ExitStack() as stack:
        stack.enter_context(created_for_writing(folder))
        manuscript = stack.enter_context(manuscript_beside(results, folder, arguments))
        model, report, table = (stack.enter_context(replace_atomically(path)) for path in paths)
        save_model(_saved(results, sheet), model)
        write_report(results, report)
        write_table(_predictions(results, sheet), table)
    return [*paths, *manuscript]


def _saved(results: Results, sheet: Sheet) -> SavedModel:
    if isinstance(results, Mapping):
        model = MultiTargetModel.from_fitted({own.target: own.model for own in results.values()})
        return SavedModel(model, names=sheet.names, reading=sheet.options)
    target = results.target
    return SavedModel(
        results.model, target.name, target.unit, sheet.names, sheet.options, target.kind
    )


def _predictions(results: Results, sheet: Sheet) -> pd.DataFrame:
    """One line per mixture, in the user's names, with what was predicted for it."""
    if isinstance(results, Mapping):
        parts = {name: sheet.for_target(name) for name in results}
        found = {name: _found(results[name], own).set_axis(own.rows) for name, own in parts.items()}
        after = side_by_side(found).reindex(range(len(sheet.X)))
    else:
        after = _found(results, sheet)
    given = pd.concat([sheet.X, sheet.Y], axis=1).reset_index(drop=True)
    labels: dict[str, Any] = {"row": sheet.row_numbers}
    if sheet.files is not None:
        labels = {"file": sheet.files} | labels
    for column in given.filter(regex=r"^smiles_\d+$") if sheet.names else ():
        header, names = column.replace("smiles", "name"), given[column].map(sheet.names)
        labels[header] = given.pop(header).where(names.isna(), names) if header in given else names
    return beside(given, before=pd.DataFrame(labels), after=after)


def _found(result: ValidationResult, sheet: Sheet) -> pd.DataFrame:
    """Each row's out-of-fold predictions, and the final model's assessment of it."""
    held_out = result.predictions.pivot(index="row", columns="split", values="prediction")
    final = result.assessed.drop(columns="observed")
    parts = [held_out[list(result.n_folds)].add_suffix("_prediction"), final]
    found = pd.concat([part.reindex(range(len(sheet.X))) for part in parts], axis=1)
    if sheet.censored is not None:
        found.insert(0, "censored", sheet.censored)
    return found
