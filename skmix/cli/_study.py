"""What ``fit`` and ``demo`` share: from a table to a validated model, a report and predictions."""

import json
import signal
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix._utils.progress import progress_bars
from skmix._utils.types import Basis, Mask
from skmix._utils.wording import Named
from skmix.cli._console import Console
from skmix.cli._estimators import Inputs, chooses_rule, default_model, gamlr, is_gamlr
from skmix.cli._outputs import check_folder, created_for_writing
from skmix.cli._physics import PROPERTY_NAMES, physics_for
from skmix.cli._tables import beside
from skmix.domain import ApplicabilityDomain
from skmix.features import DEVIATION_RULES
from skmix.io import (
    SavedModel,
    Sheet,
    lift_descriptors,
    read_descriptors,
    read_pure_values,
    replace_atomically,
    save_model,
    write_table,
)
from skmix.mixtures import Target, parse_mixtures
from skmix.report import summarise, summary_text, write_report
from skmix.validation import Labels, ValidationResult, validate

OUTPUT_FILES = ("model.skmix", "report.html", "predictions.csv")
_PAPERS_PERMUTATIONS = 100
_TEST_MARKS = ("1", "1.0", "true", "yes", "y", "x", "test", "external", "prediction")
_TRAINING_MARKS = ("", "0", "0.0", "false", "no", "n", "train", "training", "calibration")
_PASSED_ON = ("shuffle", "nested_coverage", "random_state", "n_jobs")


def run_study(
    sheet: Sheet, source: str, folder: Path, arguments: Namespace, console: Console
) -> int:
    """Fit and validate the chosen model, write its files, and print the result."""
    check_folder(folder, OUTPUT_FILES, arguments)
    console.say_each(sheet.notes)
    target = _target(sheet, arguments, console)
    result = _validate(sheet, target, source, arguments, console)
    console.say("Writing the model and the report")
    paths = [str(path) for path in _write(result, sheet, target, folder)]
    if arguments.json:
        print(json.dumps(summarise(result) | {"property": target.kind, "files": paths}, indent=2))
    else:
        print(summary_text(result), f"Wrote {', '.join(paths)}", sep="\n\n")
    return 0


def _target(sheet: Sheet, arguments: Namespace, console: Console) -> Target:
    assert sheet.target is not None
    name, unit = sheet.target.name, sheet.target.unit
    target = Target(name, unit, arguments.property or sheet.target.kind)
    if not arguments.property:
        what = PROPERTY_NAMES.get(target.kind, "a property with no built-in physics")
        console.say(f"By its header, {name!r} is {what}; --property corrects that.")
    return target


def _validate(
    sheet: Sheet, target: Target, source: str, arguments: Namespace, console: Console
) -> ValidationResult:
    y, inputs = target.label(sheet.y), _inputs(sheet, target, arguments)
    estimator, notes = _estimator(inputs, y, arguments, console)
    densities: Any = sheet.options.densities if sheet.basis == "liquid_volume" else None
    model = ApplicabilityDomain(
        estimator, coverage=arguments.coverage, basis=cast(Basis, sheet.basis), densities=densities
    )
    column, permutations = arguments.test_column, arguments.n_permutations
    if permutations is None:
        permutations = _PAPERS_PERMUTATIONS if is_gamlr(arguments) else 0
    compare_rules = arguments.compare_rules
    with progress_bars() as progress, _workers_ignoring_ctrl_c():
        result = validate(
            model,
            sheet.X_as_stated,
            y,
            test=_test_rows(sheet, column) if column else arguments.hold_out,
            pure_values=inputs.pure_values,
            compare_rules=chooses_rule(arguments) if compare_rules is None else compare_rules,
            n_permutations=permutations,
            params=None if sheet.censored is None else {"censored": sheet.censored},
            labels=Labels(
                target.name, target.unit, source, sheet.names, sheet.row_numbers.tolist()
            ),
            wording=console.wording,
            progress=progress,
            **{name: getattr(arguments, name) for name in _PASSED_ON},
        )
    return replace(result, notes=[*sheet.warnings, *notes, *result.notes])


def _workers_ignoring_ctrl_c() -> parallel_config:
    """Leave it to this process to stop the workers, each of which would print a traceback."""
    ignore = (signal.SIGINT, signal.SIG_IGN)
    return parallel_config("loky", initializer=signal.signal, initargs=ignore)


def _estimator(
    inputs: Inputs, y: pd.Series, arguments: Namespace, console: Console
) -> tuple[BaseEstimator, list[str]]:
    """Return the model, with a note if it cannot start from the physics everywhere."""
    if is_gamlr(arguments):
        return gamlr(inputs, arguments), []
    if Target.of(y).kind not in PROPERTY_NAMES:
        return default_model(inputs, None), []
    physics, note = physics_for(inputs.table, y, inputs.pure_values, console.wording)
    return default_model(inputs, physics), [console.wording.write(*note)] if note else []


def _inputs(sheet: Sheet, target: Target, arguments: Namespace) -> Inputs:
    table = parse_mixtures(sheet.X_as_stated, sheet.conditions)
    descriptors = [lift_descriptors(sheet, arguments.lift)] if arguments.lift else []
    if source := arguments.descriptors:
        own = read_descriptors(
            source,
            names=sheet.options.names,
            needed=table.compounds,
            structureless=sheet.options.structureless,
        )
        _require(table.compounds, own.index, source)
        descriptors.append(own)
    pure_values = None
    if source := arguments.pure_values:
        pure_values = read_pure_values(source, target, sheet.options, needed=table.compounds)
        if arguments.rule in DEVIATION_RULES:  # these also take the values of pure rows
            measured = table.take(table.is_pure).compounds
            _require(table.compounds, pure_values.index.union(measured), source)
    return Inputs(table, descriptors, pure_values)


def _require(compounds: Iterable[str], found: pd.Index, source: str) -> None:
    if absent := [compound for compound in compounds if compound not in found]:
        raise InputError(f"{source} has no value for ", Named.of(absent), ". Add it.")


def _test_rows(sheet: Sheet, header: str) -> Mask:
    marks = sheet.column(header).astype(object).fillna("").astype(str).str.strip().str.lower()
    if (unclear := np.flatnonzero(~marks.isin(_TEST_MARKS + _TRAINING_MARKS))).size:
        raise InputError(
            f"Row {sheet.row_numbers[unclear[0]]}, column {header!r}: {marks.iloc[unclear[0]]!r} "
            "marks neither a test nor a training row. Write test or train, 1 or 0, or yes or no."
        )
    is_test = marks.isin(_TEST_MARKS).to_numpy()
    if is_test.all() or not is_test.any():
        raise InputError(f"The column {header!r} must mark some rows for testing, and not all.")
    return is_test


def _write(result: ValidationResult, sheet: Sheet, target: Target, folder: Path) -> list[Path]:
    """Write the three files. None replaces an earlier one until all are whole."""
    paths = [folder / name for name in OUTPUT_FILES]
    saved = SavedModel(
        result.model, target.name, target.unit, sheet.names, sheet.options, target.kind
    )
    with ExitStack() as stack:
        stack.enter_context(created_for_writing(folder))
        model, report, table = (stack.enter_context(replace_atomically(path)) for path in paths)
        save_model(saved, model)
        write_report(result, report)
        write_table(_predictions(result, sheet), table)
    return paths


def _predictions(result: ValidationResult, sheet: Sheet) -> pd.DataFrame:
    """One line per mixture: its fit or hold-out prediction, and those made out of fold."""
    assessed = [result.fitted.assign(set="training")]
    if result.hold_out is not None:
        assessed.append(result.hold_out.rows.assign(set="test"))
    held_out = result.predictions.pivot(index="row", columns="split", values="prediction")
    final = pd.concat(assessed).set_index("row").drop(columns="observed")
    found = [held_out[list(result.n_folds)].add_suffix("_prediction"), final]
    results = pd.concat([part.reindex(range(len(sheet.X))) for part in found], axis=1)
    if sheet.censored is not None:
        results.insert(0, "censored", sheet.censored)
    given = pd.concat([sheet.X, sheet.y], axis=1).reset_index(drop=True)
    labels = {"row": sheet.row_numbers}
    for column in given.filter(regex=r"^smiles_\d+$") if sheet.names else ():
        header, names = column.replace("smiles", "name"), given[column].map(sheet.names)
        labels[header] = given.pop(header).where(names.isna(), names) if header in given else names
    return beside(given, before=pd.DataFrame(labels), after=results)
