"""A validation as plain data and as plain text."""

import json
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import pandas as pd

from skmix._folds import SPLITS
from skmix._utils.numbers import number, score
from skmix._utils.text import counted
from skmix.report._judges import judge_of
from skmix.report._measures import chance_measure, measures_of, percent, shown_scores, split_name
from skmix.report._results import Results, listed, shared_notes
from skmix.report._verdict import CASES_IN_BRIEF, SAFETY, findings, verdict
from skmix.validation import MODEL, HoldOut, ValidationResult

_LINE_WIDTH = 100
_GLUED_PERCENT = "\N{NO-BREAK SPACE}%"


def summarise(result: Results) -> dict[str, Any]:
    """Return the main findings of a validation as data that JSON can hold.

    Parameters
    ----------
    result : ValidationResult or dict
        What `validate` or `validate_targets` returns.

    Returns
    -------
    dict
        What ``skmix fit --json`` prints. None stands for what is undefined or was not measured.
        Several targets give ``{"targets": [one dict per target]}``.

    See Also
    --------
    summary_text : The same findings for a terminal.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> summary = summarise(validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12]))
    >>> summary["n_rows"], summary["scores"]["compounds_out"]
    (9, None)
    """
    summaries = [_summary(own) for own in listed(result)]
    return {"targets": summaries} if summaries[1:] else summaries[0]


def _summary(result: ValidationResult) -> dict[str, Any]:
    scores = {split: _rows(own.droplevel(0)) for split, own in result.scores.groupby("split")}
    scores = {split: scores.get(split, {}) for split in result.n_folds}
    chance, hold_out, classes = result.y_randomization, result.hold_out, result.classes
    look_ups = result.facts.look_ups
    summary = {
        "target": result.labels.target,
        "unit": result.labels.unit,
        "property": result.target.kind,
        "skewed": bool(result.is_skewed),
        "classes": classes
        and {
            "counts": {str(label): int(n) for label, n in classes.counts.items()},
            "confusion": {
                split: _rows(own.rename(index=str, columns=str))
                for split, own in classes.confusion.items()
            },
            "calibration_error": dict(classes.calibration_error),
        },
        "n_rows": len(result.table),
        "n_compounds": len(result.table.compounds),
        "conditions": [*result.table.condition_names, *result.table.categories],
        "model": type(result.facts.final).__name__,
        "equation": result.equation.text if result.equation else None,
        "law": result.law or None,
        "handbook": look_ups and asdict(look_ups),
        "scores": {split: scores.get(split, {}).pop(MODEL, None) for split in SPLITS},
        "unsupported": result.unsupported,
        "baselines": scores,
        "domain": _rows(result.by_split),
        "by_novelty": _rows(result.by_novelty),
        "hold_out": hold_out.statistics if hold_out else None,
        "rules": None if result.rules is None else _rows(result.rules),
        "y_randomization": chance
        and {name: getattr(chance, name) for name in ("score", "mean", "std", "crp2", "p_value")},
        "verdict": verdict(result),
        "notes": result.notes,
        "seed": result.random_state if isinstance(result.random_state, int) else None,
    }
    return json.loads(json.dumps(summary), parse_constant=lambda _: None)


def summary_text(result: Results) -> str:
    """Write the main findings of a validation for a terminal.

    Parameters
    ----------
    result : ValidationResult or dict
        What `validate` or `validate_targets` returns.

    Returns
    -------
    str
        What ``skmix fit`` prints: the equation or law, the errors, the verdict and the notes.
        Several targets follow one another, and end with what holds for all, and an overview.

    See Also
    --------
    summarise : The same findings as data.
    verdict : The verdict alone.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> print(summary_text(validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12])))
    y: 9 rows, 2 compounds, 1 mixture
    ...
    """
    results = listed(result)
    if not results[1:]:
        return _text(results[0], [])
    first, *others = map(_untested, results)
    shared = [text for text in first if all(text in own for own in others)]
    shared += [*shared_notes(results), SAFETY]
    ending = f"For all targets\n{_wrapped(shared)}\n\n{_overview(results)}"
    return f"\n\n{'-' * _LINE_WIDTH}\n".join([*(_text(own, shared) for own in results), ending])


def _untested(result: ValidationResult) -> list[str]:
    unmeasured = (str(own) for own in findings(result).values() if not own.error)
    return [*_unsupported(result), *unmeasured]


def _unsupported(result: ValidationResult) -> list[str]:
    return [f"No {split_name(split)}: {why}" for split, why in result.unsupported.items()]


def _overview(results: list[ValidationResult]) -> str:
    cells = {}
    for result in results:
        qualifier = judge_of(result).qualifier
        cells[result.labels.target] = {
            CASES_IN_BRIEF[kind]: f"{own.error} {qualifier}".strip() + " (!)" * bool(own.warnings)
            if own.error
            else "not measured"
            for kind, own in findings(result).items()
        }
    table = pd.DataFrame.from_dict(cells, orient="index").fillna("not measured")
    return f"What to expect; (!) points to a warning above\n{table.to_string(col_space=18)}"


def _text(result: ValidationResult, left_out: list[str]) -> str:
    table, equation, look_ups = result.table, result.equation, result.facts.look_ups
    about = [equation.text if equation else _wrapped([result.law])]
    if result.classes is not None:
        counts = (f"{label} ({n_rows:,})" for label, n_rows in result.classes.counts.items())
        about.append(_wrapped([f"Classes: {', '.join(counts)}"]))
    if look_ups and look_ups.used:
        about.append(_wrapped([f"Used from the handbook: {', '.join(look_ups.used)}."]))
    sections = [
        f"{result.labels.target}: {counted(len(table), 'row')}, "
        f"{counted(len(table.compounds), 'compound')}, "
        f"{counted(int(table.mixture_ids.max()) + 1, 'mixture')}",
        "\n".join(filter(None, about)),
        _scores(result) if len(result.scores) else "",
        _wrapped(text for text in _unsupported(result) if text not in left_out),
    ]
    if result.rules is not None:
        sections.append(_rules(result.rules))
    if held := result.hold_out:
        sections.append(f"Hold-out ({held.description}): {_hold_out(result, held)}")
    if chance := result.y_randomization:
        sections.append(
            f"Y-randomisation ({len(chance.null_scores)} shuffles of the {chance.shuffle}): "
            f"{chance_measure(result)} {_typed(score(chance.mean))} by chance against "
            f"{_typed(score(chance.score))}, p = {chance.p_value:.2g}"
        )
    for sentences in (verdict(result), result.notes):
        sections.append(_wrapped(text for text in sentences if text not in left_out))
    return "\n\n".join(filter(None, sections))


def _scores(result: ValidationResult) -> str:
    scores = shown_scores(result).rename(split_name, level="split")
    columns = {own.name: _column(scores[own.column], own.write) for own in measures_of(result)}
    table = pd.DataFrame({"rows": scores["n"], **columns}).to_string(index_names=False)
    kind = "Errors" if result.classes is None else "Scores"
    return f"{kind} on held-out rows, all refitted inside each fold\n{table}"


def _hold_out(result: ValidationResult, held: HoldOut) -> str:
    figures = held.statistics
    if result.classes is not None:
        parts = [f"{own.name} {own.write(figures[own.column])}" for own in measures_of(result)]
    else:
        parts = [f"MAE {number(figures['aae'])}", f"RMSE {number(figures['rmse'])}"]
        parts.append(f"Q²F1 {score(figures['q2_f1'])}")
        if result.is_skewed:
            parts.append(f"relative error {percent(figures['relative_error'])}")
    return _typed(", ".join(parts))


def _rules(rules: pd.DataFrame) -> str:
    fitted = rules["n_features"].notna()
    names = {"n_features": "descriptors", "aae_test": "hold-out"}
    errors = rules[fitted].filter([*names, *SPLITS]).astype({"n_features": int})
    errors = errors.rename(columns=names).rename(columns=split_name)
    noted = rules[rules["note"] != ""].groupby("note", sort=False)
    notes = _wrapped(f"{', '.join(own.index)}: {note}" for note, own in noted)
    lines = ["MAE of GA-MLR under each mixing rule", _table(errors) if len(errors) else "", notes]
    return "\n".join(filter(None, lines))


def _rows(frame: pd.DataFrame) -> dict[str, Any]:
    return frame.to_dict("index")


def _table(frame: pd.DataFrame) -> str:
    written = {name: _column(own, number) for name, own in frame.select_dtypes(float).items()}
    return frame.assign(**written).to_string(index_names=False)


def _column(values: pd.Series, write: Callable[[float], str]) -> pd.Series:
    return values.map(lambda value: "-" if pd.isna(value) else _typed(write(value)))


def _typed(text: str) -> str:
    """Use the minus sign of a keyboard, so that a number can be copied from the terminal."""
    return text.replace("−", "-")


def _wrapped(sentences: Iterable[str]) -> str:
    glued = (text.replace(" %", _GLUED_PERCENT) for text in sentences)
    lines = (
        textwrap.fill(text, _LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for text in glued
    )
    return "\n".join(lines).replace(_GLUED_PERCENT, " %")
