"""What ``fit`` and ``demo`` share: from a table to a validated model of each target."""

import json
import signal
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix._utils.progress import progress_bars
from skmix._utils.types import Basis, Mask
from skmix._utils.wording import Named, Option
from skmix.cli._console import Console
from skmix.cli._estimators import Inputs, classifier, default_model, gamlr, is_gamlr
from skmix.cli._physics import PROPERTY_NAMES, physics_for
from skmix.cli._study_files import Results, check_outputs, write_outputs
from skmix.domain import ApplicabilityDomain
from skmix.features import DEVIATION_RULES
from skmix.io import Sheet, lift_descriptors, read_descriptors, read_pure_values, targets_in_table
from skmix.mixtures import MixtureTable, Target, parse_mixtures
from skmix.report import summarise, summary_text
from skmix.targets import MultiTargetModel
from skmix.validation import Labels, ValidationResult, validate, validate_targets

_TEST_MARKS = ("1", "1.0", "true", "yes", "y", "x", "test", "external", "prediction")
_TRAINING_MARKS = ("", "0", "0.0", "false", "no", "n", "train", "training", "calibration")
_PASSED_ON = (
    *("compare_rules", "n_permutations", "shuffle", "nested_coverage", "test_size"),
    "random_state",
)
# The default model's folds of a smaller table take less time than the start of workers.
_MOST_VALUES_FOR_ONE_JOB = 300


class _Plan(NamedTuple):
    """A target's model, its values on all rows of the sheet, and its own options of `validate`."""

    model: ApplicabilityDomain
    y: pd.Series
    options: dict[str, Any]
    notes: list[str]


def run_study(
    sheet: Sheet, source: str, folder: Path, arguments: Namespace, console: Console
) -> int:
    """Fit and validate the chosen models, write their files, and print the result."""
    check_outputs(folder, arguments)
    console.say_each(sheet.notes)
    targets = _targets(sheet, arguments, console)
    with_pure_values = _with_pure_values(targets, arguments.pure_values)
    plans = {
        target.name: _plan(sheet, target, target in with_pure_values, arguments, console)
        for target in targets
    }
    results = _validate(sheet, plans, source, arguments, console)
    console.say("Writing the model and the report")
    paths = [str(path) for path in write_outputs(results, sheet, folder, arguments)]
    if arguments.json:
        print(json.dumps(summarise(results) | {"files": paths}, indent=2))
    else:
        print(summary_text(results), f"Wrote {', '.join(paths)}", sep="\n\n")
    return 0


def _targets(sheet: Sheet, arguments: Namespace, console: Console) -> list[Target]:
    if kind := arguments.property:
        if len(sheet.targets) > 1 and kind in PROPERTY_NAMES:
            raise InputError(
                Option("property", kind),
                " would hold for every target. With several, name the property in its header.",
            )
        return [Target(own.name, own.unit, kind) for own in sheet.targets]
    for target in sheet.targets:
        if target.kind != "class" and (len(sheet.targets) == 1 or target.kind in PROPERTY_NAMES):
            what = PROPERTY_NAMES.get(target.kind, "a property with no built-in physics")
            console.say(f"By its header, {target.name!r} is {what}; --property corrects that.")
    return sheet.targets


def _with_pure_values(targets: list[Target], source: str | None) -> list[Target]:
    """Of several targets, the table of pure values may serve only some."""
    if source is None:
        return []
    return (len(targets) > 1 and targets_in_table(source, targets)) or targets


def _plan(
    whole: Sheet, target: Target, has_pure_values: bool, arguments: Namespace, console: Console
) -> _Plan:
    sheet = whole.for_target(target.name)
    table = parse_mixtures(sheet.X_as_stated, sheet.conditions)
    pure_values = _pure_values(sheet, table, target, arguments) if has_pure_values else None
    inputs = Inputs(table, _descriptors(whole, table, arguments), pure_values)
    estimator, notes = _estimator(inputs, target.label(sheet.y), arguments, console)
    densities: Any = sheet.options.densities if sheet.basis == "liquid_volume" else None
    model = ApplicabilityDomain(
        estimator, coverage=arguments.coverage, basis=cast(Basis, sheet.basis), densities=densities
    )
    options: dict[str, Any] = {"pure_values": pure_values}
    if sheet.censored is not None:
        censored = pd.Series(sheet.censored, sheet.rows).reindex(range(len(whole.X)), fill_value=0)
        options["params"] = {"censored": censored.to_numpy()}
    return _Plan(model, target.label(whole.Y[target.name]), options, [*sheet.warnings, *notes])


def _validate(
    sheet: Sheet, plans: dict[str, _Plan], source: str, arguments: Namespace, console: Console
) -> Results:
    def with_notes(result: ValidationResult) -> ValidationResult:
        return replace(result, notes=[*plans[result.target.name].notes, *result.notes])

    X, column = sheet.X_as_stated, arguments.test_column
    with progress_bars() as progress, _workers_ignoring_ctrl_c():
        shared: dict[str, Any] = {name: getattr(arguments, name) for name in _PASSED_ON} | {
            "test": _test_rows(sheet, column) if column else arguments.hold_out,
            "labels": Labels(source=source, names=sheet.names, rows=sheet.row_labels),
            "wording": console.wording,
            "progress": progress,
            "n_jobs": arguments.n_jobs or _usual_jobs(sheet, arguments),
        }
        if len(plans) == 1:
            (plan,) = plans.values()
            return with_notes(validate(plan.model, X, plan.y, **plan.options, **shared))
        results = validate_targets(
            MultiTargetModel({name: plan.model for name, plan in plans.items()}),
            X,
            {name: plan.y for name, plan in plans.items()},
            by_target={name: plan.options for name, plan in plans.items()},
            **shared,
        )
    return {name: with_notes(result) for name, result in results.items()}


def _usual_jobs(sheet: Sheet, arguments: Namespace) -> int:
    is_long = is_gamlr(arguments) or arguments.n_permutations or arguments.nested_coverage
    return -1 if is_long or sheet.Y.count().sum() > _MOST_VALUES_FOR_ONE_JOB else 1


def _workers_ignoring_ctrl_c() -> parallel_config:
    """Leave it to this process to stop the workers, each of which would print a traceback."""
    ignore = (signal.SIGINT, signal.SIG_IGN)
    return parallel_config("loky", initializer=signal.signal, initargs=ignore)


def _estimator(
    inputs: Inputs, y: pd.Series, arguments: Namespace, console: Console
) -> tuple[BaseEstimator, list[str]]:
    """Return the model, with a note if it cannot start from the physics everywhere."""
    kind = Target.of(y).kind
    if kind == "class":
        return classifier(inputs, arguments), []
    if is_gamlr(arguments):
        return gamlr(inputs, arguments), []
    if kind not in PROPERTY_NAMES:
        return default_model(inputs, None, handbook=arguments.handbook), []
    physics, note = physics_for(inputs.table, y, inputs.pure_values, console.wording)
    model = default_model(inputs, physics, handbook=arguments.handbook)
    return model, [console.wording.write(*note)] if note else []


def _descriptors(sheet: Sheet, table: MixtureTable, arguments: Namespace) -> list[pd.DataFrame]:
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
    return descriptors


def _pure_values(
    sheet: Sheet, table: MixtureTable, target: Target, arguments: Namespace
) -> pd.Series:
    source = arguments.pure_values
    values = read_pure_values(source, target, sheet.options, needed=table.compounds)
    if arguments.rule in DEVIATION_RULES:  # these also take the values of pure rows
        _require(table.compounds, values.index.union(table.take(table.is_pure).compounds), source)
    return values


def _require(compounds: Iterable[str], found: pd.Index, source: str) -> None:
    if absent := [compound for compound in compounds if compound not in found]:
        raise InputError(f"{source} has no value for ", Named.of(absent), ". Add it.")


def _test_rows(sheet: Sheet, header: str) -> Mask:
    marks = sheet.column(header).astype(object).fillna("").astype(str).str.strip().str.lower()
    if (unclear := np.flatnonzero(~marks.isin(_TEST_MARKS + _TRAINING_MARKS))).size:
        raise InputError(
            f"Row {sheet.row_labels[unclear[0]]}, column {header!r}: {marks.iloc[unclear[0]]!r} "
            "marks neither a test nor a training row. Write test or train, 1 or 0, or yes or no."
        )
    is_test = marks.isin(_TEST_MARKS).to_numpy()
    if is_test.all() or not is_test.any():
        raise InputError(f"The column {header!r} must mark some rows for testing, and not all.")
    return is_test
