"""What error to expect, in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skmix._utils.numbers import amount, share
from skmix._utils.text import counted
from skmix.validation import MEAN, ValidationResult

SAFETY = "No prediction replaces a measurement where safety depends on the value."
_CONSTANT = "The target has the same value in every training row, so nothing was learned."
_GIVEN_PURE_VALUES = (
    "The model is given the values of the pure compounds. These errors assume that a "
    "new compound's value is known too."
)
_CASES = {
    "known_mixture": ("points_out", "A new composition of a known {mixture}"),
    "new_mixture": ("mixtures_out", "A new {mixture} of known compounds"),
    "new_compound": ("compounds_out", "A {mixture} with a new compound"),
}
# The model's error as a share of the training mean's.
_NO_BETTER, _LITTLE_BETTER = 0.95, 0.75
_CLEARLY_LOWER, _CLEARLY_HIGHER = 0.85, 1.5
# The mean of fewer errors is uncertain by over a third of itself, and a ratio of two means or a
# share needs twice as many. Replicates count once.
FEWEST_FOR_A_FIGURE, FEWEST_FOR_A_COMPARISON = 5, 10
_FEW_UNITS, _FEWEST_FOR_A_QUANTILE = 5, 20
_UNDER_COVERAGE = 0.1


@dataclass(frozen=True)
class Finding:
    """The verdict on one kind of novelty. `error` is empty where it could not be measured."""

    case: str
    error: str
    details: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        opening = f"expect an error of about {self.error}." if self.error else "not measured."
        basis, rest = self.details[:1], self.details[1:]
        return " ".join([f"{self.case}: {opening}", *basis, *self.warnings, *rest])


def verdict(result: ValidationResult) -> list[str]:
    """Say what error to expect for a new composition, a new mixture and a new compound.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns.

    Returns
    -------
    list of str
        One short paragraph for each case, then any caution that holds for all of them.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> verdict(validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12]))[2]
    'A pair with a new compound: not measured. ...'
    """
    return [*map(str, findings(result)), *cautions(result)]


def findings(result: ValidationResult) -> list[Finding]:
    most = np.diff(result.table.members.indptr).max()
    if most == 1:
        return [_finding(result, "new_compound", "A new compound")]
    return [
        _finding(result, kind, case.format(mixture="pair" if most == 2 else "mixture"))
        for kind, (_, case) in _CASES.items()
    ]


def cautions(result: ValidationResult) -> list[str]:
    found = [_GIVEN_PURE_VALUES] if result.facts.given_pure_values else []
    if result.table.is_pure.all():
        found.append("The data holds pure compounds only, so it says nothing about blends.")
    if (chance := result.y_randomization) and not _is_constant(result):
        n_runs, n_as_good = len(chance.null_scores), (chance.null_scores >= chance.score).sum()
        if n_as_good and chance.p_value > 0.05:
            found.append(
                f"The model cannot be told from chance: {n_as_good} of {counted(n_runs, 'run')} "
                f"with shuffled {chance.shuffle} scored as well."
            )
    return [*found, *_worse_hold_out(result), SAFETY]


def _worse_hold_out(result: ValidationResult) -> list[str]:
    if result.hold_out is None:
        return []
    rows, found = result.without_bounds(result.hold_out.rows), result.hold_out.statistics["aae"]
    expected = result.by_novelty["mae"].reindex(rows["novelty"]).mean(skipna=False)
    if found <= _CLEARLY_HIGHER * expected + _rounding(result):
        return []
    worse = ", more than cross-validation suggests" if expected >= 0 else ""
    return [f"On the hold-out the mean error was {_rough(found, result.labels.unit)}{worse}."]


def _rounding(result: ValidationResult) -> float:
    return float(1e-9 * np.abs(result.y).max())


def _is_constant(result: ValidationResult) -> bool:
    return bool(np.ptp(result.fitted["observed"]) == 0)


def _finding(result: ValidationResult, kind: str, case: str) -> Finding:
    if _is_constant(result):
        return Finding(case, "", [], [_CONSTANT])
    if kind not in result.by_novelty.index:
        why = "The data allows no test of this case, so do not rely on the model for it."
        return Finding(case, "", [], [why])
    own, unit = result.by_novelty.loc[kind], result.labels.unit
    rows = result.predictions[result.predictions["novelty"] == kind]
    is_beyond = (result.predictions["novelty"] == "beyond_range") & (kind == "known_mixture")
    beyond = result.predictions[is_beyond]
    if (has_failed := ~np.isfinite([*rows["prediction"], *beyond["prediction"]])).any():
        n_failed = counted(int(has_failed.sum()), "held-out row")
        return Finding(case, "", [], [f"The model gave no finite prediction for {n_failed}."])
    if (n_rows := _n_distinct(result, rows)) < FEWEST_FOR_A_FIGURE:
        why = (
            f"Only {counted(n_rows, 'distinct row')} could be held out, which is too few for a "
            "figure, so do not rely on the model for this case."
        )
        return Finding(case, "", [], [why])
    details = [_spread(rows, unit)]
    warnings = _few_units(result, kind, rows)
    mean_error = (rows["observed"] - rows["training_mean"]).abs().mean()
    if own["mae"] < _LITTLE_BETTER * mean_error:
        details.append(f"Guessing the training mean is off by {_rough(mean_error, unit)}.")
    else:
        how = "little" if own["mae"] < _NO_BETTER * mean_error else "no"
        warnings.append(
            f"This is {how} better than guessing the training mean "
            f"({_rough(mean_error, unit)}), so do not rely on the model here."
        )
    details += _better_baselines(result, _CASES[kind][0])
    n_accepted = _n_distinct(result, rows[rows["in_domain"]])
    if not n_accepted:
        warnings.append(f"The applicability domain refused every such row{_shared_reason(rows)}.")
    elif own["accepted"] < 0.9:
        error = f", with an error of {_rough(own['mae_accepted'], unit)}"
        details.append(
            f"The applicability domain accepted {share(own['accepted'])} of them"
            f"{error if n_accepted >= FEWEST_FOR_A_FIGURE else ''}."
        )
    details += _beyond_range(result, beyond)
    promised = result.model.coverage or np.nan
    if n_accepted >= FEWEST_FOR_A_COMPARISON and own["coverage"] < promised - _UNDER_COVERAGE:
        warnings.append(
            f"The {share(promised)} intervals held only {share(own['coverage'])} of "
            "the accepted rows."
        )
    return Finding(case, _rough(own["mae"], unit), details, warnings)


def _shared_reason(rows: pd.DataFrame) -> str:
    """Give a reason that all the rows have and that names no compound, such as too little data."""
    shared = set.intersection(*map(set, rows["reasons"]))
    texts = sorted(reason.text() for reason in shared if reason.compound is None)
    return f": {texts[0]}" if texts else ""


def _n_distinct(result: ValidationResult, rows: pd.DataFrame) -> int:
    """Count the measurements behind some predictions, without replicates."""
    table = result.table.take(rows["row"].to_numpy(np.intp))
    settings = (table.composition_ids, *table.conditions.T, *table.categories.values())
    return len(set(zip(*settings, strict=True)))


def _beyond_range(result: ValidationResult, rows: pd.DataFrame) -> list[str]:
    if _n_distinct(result, rows) < FEWEST_FOR_A_FIGURE:
        return []
    error = _rough(result.by_novelty.loc["beyond_range", "mae"], result.labels.unit)
    return [f"Beyond the compositions at which a mixture was measured, the error was {error}."]


def _rough(value: float, unit: str) -> str:
    return amount(value, unit, digits=2)


def _spread(rows: pd.DataFrame, unit: str) -> str:
    """Describe the errors' tail, with its direction, as only one of the two is unsafe."""
    excess, n_rows = rows["prediction"] - rows["observed"], rows["row"].nunique()
    sides = {"high": excess.max(), "low": -excess.min()}
    worst = [f"{_rough(size, unit)} too {side}" for side, size in sides.items() if size > 0]
    repeats = f"{len(rows):,} predictions of " if len(rows) > n_rows else ""
    text = f"That is the mean over {repeats}{counted(n_rows, 'held-out row')}."
    if not worst:
        return text
    if len(excess) >= _FEWEST_FOR_A_QUANTILE:
        usual = excess.abs().quantile(0.9, interpolation="higher")
        text += f" Nine in ten were within {_rough(usual, unit)}."
    return f"{text} The worst {'were' if worst[1:] else 'was'} {' and '.join(worst)}."


def _few_units(result: ValidationResult, kind: str, rows: pd.DataFrame) -> list[str]:
    """Rows of one mixture or compound err together, so it is their number that counts."""
    tested = result.table.take(rows["row"].to_numpy())
    ids = tested.composition_ids if kind == "known_mixture" else tested.mixture_ids
    n_units, noun = int(ids.max()) + 1, "composition" if kind == "known_mixture" else "mixture"
    if kind == "new_compound" and len(result.by_compound):
        n_units, noun = len(result.by_compound), "compound"
    if n_units >= _FEW_UNITS:
        return []
    return [f"Only {counted(n_units, noun)} could be held out, so this figure is rough."]


def _better_baselines(result: ValidationResult, split: str) -> list[str]:
    unit = result.labels.unit
    return [
        f"A baseline ({name}) did better in the {split.replace('_', '-')} test: "
        f"{_rough(own['mae'], unit)} against {_rough(own['model_mae'], unit)}."
        for (tested, name), own in result.comparisons.iterrows()
        if tested == split
        and name != MEAN
        and own["n"] >= FEWEST_FOR_A_COMPARISON
        and own["mae"] < _CLEARLY_LOWER * own["model_mae"]
        and own["model_mae"] > _rounding(result)
    ]
