"""A validation as plain data and as plain text."""

import json
import textwrap
from collections.abc import Iterable
from typing import Any

import pandas as pd

from skmix._folds import SPLITS
from skmix._utils.text import counted
from skmix.report._verdict import verdict
from skmix.validation import MODEL, ValidationResult

_LINE_WIDTH = 100


def summarise(result: ValidationResult) -> dict[str, Any]:
    """Return the main findings of a validation as data that JSON can hold.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns.

    Returns
    -------
    dict
        What ``skmix fit --json`` prints. None stands for what is undefined or was not measured.
    """
    scores = {split: _rows(own.droplevel(0)) for split, own in result.scores.groupby("split")}
    scores = {split: scores.get(split, {}) for split in result.n_folds}
    chance, hold_out = result.y_randomization, result.hold_out
    summary = {
        "target": result.labels.target,
        "unit": result.labels.unit,
        "n_rows": len(result.table),
        "n_compounds": len(result.table.compounds),
        "conditions": [*result.table.condition_names, *result.table.categories],
        "model": type(result.facts.final).__name__,
        "equation": result.equation.text if result.equation else None,
        "law": result.law or None,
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


def summary_text(result: ValidationResult) -> str:
    """Write the main findings of a validation for a terminal.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns.

    Returns
    -------
    str
        What ``skmix fit`` prints: the equation or law, the errors, the verdict and the notes.
    """
    table, equation = result.table, result.equation
    sections = [
        f"{result.labels.target}: {counted(len(table), 'row')}, "
        f"{counted(len(table.compounds), 'compound')}, "
        f"{counted(int(table.mixture_ids.max()) + 1, 'mixture')}",
        equation.text if equation else _wrapped([result.law]),
    ]
    if len(result.scores):
        scores = result.scores.rename(_hyphenated, level="split")
        scores = scores.set_axis(["rows", "MAE", "RMSE", "R²"], axis=1)
        sections.append(f"Errors on held-out rows, all refitted inside each fold\n{_table(scores)}")
    sections.append(
        _wrapped(f"No {_hyphenated(s)}: {why}" for s, why in result.unsupported.items())
    )
    if result.rules is not None:
        sections.append(_rules(result.rules))
    if held := result.hold_out:
        figures = "MAE {aae:.3g}, RMSE {rmse:.3g}, Q²F1 {q2_f1:.3f}".format(**held.statistics)
        sections.append(f"Hold-out ({held.description}): {figures}")
    if chance := result.y_randomization:
        sections.append(
            f"Y-randomisation ({len(chance.null_scores)} shuffles of the {chance.shuffle}): R² "
            f"{chance.mean:.3f} by chance against {chance.score:.3f}, p = {chance.p_value:.3g}"
        )
    return "\n\n".join(filter(None, [*sections, _wrapped(verdict(result)), _wrapped(result.notes)]))


def _rules(rules: pd.DataFrame) -> str:
    fitted = rules["n_features"].notna()
    names = {"n_features": "descriptors", "aae_test": "hold-out"}
    errors = rules[fitted].filter([*names, *SPLITS]).astype({"n_features": int})
    errors = errors.rename(columns=names).rename(columns=_hyphenated)
    noted = rules[rules["note"] != ""].groupby("note", sort=False)
    notes = _wrapped(f"{', '.join(own.index)}: {note}" for note, own in noted)
    lines = ["MAE of GA-MLR under each mixing rule", _table(errors) if len(errors) else "", notes]
    return "\n".join(filter(None, lines))


def _rows(frame: pd.DataFrame) -> dict[str, Any]:
    return frame.to_dict("index")


def _table(frame: pd.DataFrame) -> str:
    return frame.to_string(float_format="{:#.3g}".format, index_names=False, na_rep="-")


def _hyphenated(split: str) -> str:
    return split.replace("_", "-")


def _wrapped(sentences: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(text, _LINE_WIDTH, subsequent_indent="  ") for text in sentences)
