"""A validation as plain data, for ``--json``."""

import json
from typing import Any

import pandas as pd

from skmix.domain import SPLITS, unwrap
from skmix.report import verdict
from skmix.validation import MODEL, ValidationResult


def summarise(result: ValidationResult) -> dict[str, Any]:
    """Return the main findings, with None for what is undefined or could not be measured."""
    scores = {split: _rows(result.scores.loc[split]) for split in result.n_folds}
    chance, hold_out = result.y_randomization, result.hold_out
    summary = {
        "target": result.labels.target,
        "unit": result.labels.unit,
        "n_rows": len(result.table),
        "n_compounds": len(result.table.compounds),
        "conditions": list(result.table.condition_names),
        "model": type(unwrap(result.model.estimator_)[1]).__name__,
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
        "seed": result.random_state,
    }
    return json.loads(json.dumps(summary), parse_constant=lambda _: None)


def _rows(frame: pd.DataFrame) -> dict[str, Any]:
    return frame.to_dict("index")
