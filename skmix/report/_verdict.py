"""What error to expect, in plain words."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from skmix._utils.numbers import share
from skmix._utils.text import counted
from skmix.report._judges import FEWEST_FOR_A_COMPARISON, FEWEST_FOR_A_FIGURE, ErrorJudge, judge_of
from skmix.report._measures import split_name
from skmix.validation import BASE_RATE, MEAN, MEDIAN, ValidationResult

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
CASES_IN_BRIEF = {
    "known_mixture": "New composition",
    "new_mixture": "New mixture",
    "new_compound": "New compound",
}
_CLEARLY_LOWER, _CLEARLY_HIGHER = 0.85, 1.5
_UNDER_COVERAGE = 0.1


@dataclass(frozen=True)
class Finding:
    """The verdict on one kind of novelty. `error` is empty where it could not be measured.

    `warnings` maps a few words, for a table, to the sentence that they stand for.
    """

    case: str
    warnings: dict[str, str]
    error: str = ""
    promise: str = "not measured."
    basis: str = ""
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        parts = [f"{self.case}:", self.promise, self.basis, *self.warnings.values(), *self.remarks]
        return " ".join(filter(None, parts))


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

    See Also
    --------
    summary_text : The verdict with the table of errors.
    write_report : All findings, as a page.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> verdict(validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12]))[2]
    'A pair with a new compound: not measured. ...'
    """
    return [*map(str, findings(result).values()), *cautions(result)]


def findings(result: ValidationResult) -> dict[str, Finding]:
    most, judge = np.diff(result.table.members.indptr).max(), judge_of(result)
    if most == 1:
        return {"new_compound": _finding(judge, "new_compound", "A new compound")}
    return {
        kind: _finding(judge, kind, case.format(mixture="pair" if most == 2 else "mixture"))
        for kind, (_, case) in _CASES.items()
    }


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
    return [*found, *_worse_hold_out(judge_of(result)), SAFETY]


def _worse_hold_out(judge: ErrorJudge) -> list[str]:
    result = judge.result
    if result.hold_out is None:
        return []
    rows = result.without_bounds(result.hold_out.rows)
    rows = rows[judge.has_answer(rows)]
    losses = {kind: judge.loss(own) for kind, own in result.predictions.groupby("novelty")}
    found, expected = (
        judge.loss(rows),
        np.mean([losses.get(own, np.nan) for own in rows["novelty"]]),
    )
    if found <= _CLEARLY_HIGHER * expected + judge.rounding:
        return []
    worse = ", more than cross-validation suggests" if expected >= 0 else ""
    return [f"On the hold-out the {judge.noun} was {judge.write(found)}{worse}."]


def _is_constant(result: ValidationResult) -> bool:
    return result.fitted["observed"].nunique() == 1


def _finding(judge: ErrorJudge, kind: str, case: str) -> Finding:
    result, predictions = judge.result, judge.result.predictions
    rows = predictions[predictions["novelty"] == kind]
    beyond = predictions[(predictions["novelty"] == "beyond_range") & (kind == "known_mixture")]
    if why := _why_unmeasured(judge, rows, beyond):
        return Finding(case, {"not measured": why}, remarks=_beyond_range(judge, beyond))
    details, warnings = judge.details(rows), _few_units(judge, kind, rows) | judge.warnings(rows)
    if kind == "new_compound":
        warnings |= _looked_up(result)
    loss, guessed = judge.model_and_guess(rows)
    if loss < judge.little_better * guessed:
        details.append(judge.beside_guess(rows))
    else:
        how = "little" if loss < judge.no_better * guessed else "no"
        warnings[f"{how} better than a guess"] = (
            f"This is {how} better than guessing {judge.guess} ({judge.of_guess(rows)}), so do "
            "not rely on the model here."
        )
    details += _better_baselines(judge, _CASES[kind][0])
    own, accepted = result.by_novelty.loc[kind], rows[rows["in_domain"]]
    if not (n_accepted := _n_distinct(result, accepted)):
        warnings["outside the domain"] = (
            f"The applicability domain refused every such row{_shared_reason(rows)}."
        )
    elif own["accepted"] < 0.9:
        error = f", with {judge.in_brief(accepted)}" if n_accepted >= FEWEST_FOR_A_FIGURE else ""
        details.append(
            f"The applicability domain accepted {share(own['accepted'])} of them{error}."
        )
    details += _beyond_range(judge, beyond)
    promised, held = result.model.coverage or np.nan, own.get("coverage", np.nan)
    if n_accepted >= FEWEST_FOR_A_COMPARISON and held < promised - _UNDER_COVERAGE:
        warnings["intervals too narrow"] = (
            f"The {share(promised)} intervals held only {share(held)} of the accepted rows."
        )
    error = judge.headline(rows)
    return Finding(case, warnings, error, judge.promise.format(error), details[0], details[1:])


def _beyond_range(judge: ErrorJudge, rows: pd.DataFrame) -> list[str]:
    is_enough = _n_distinct(judge.result, rows) >= FEWEST_FOR_A_FIGURE
    if not (is_enough and judge.has_answer(rows).all()) or _is_constant(judge.result):
        return []
    return [f"Beyond the compositions at which a mixture was measured, {judge.outcome(rows)}."]


def _why_unmeasured(judge: ErrorJudge, rows: pd.DataFrame, beyond: pd.DataFrame) -> str:
    if _is_constant(judge.result):
        return _CONSTANT
    if rows.empty:
        return "The data allows no test of this case, so do not rely on the model for it."
    if n_failed := sum(int((~judge.has_answer(own)).sum()) for own in (rows, beyond)):
        return f"The model gave no finite prediction for {counted(n_failed, 'held-out row')}."
    if (n_rows := _n_distinct(judge.result, rows)) < FEWEST_FOR_A_FIGURE:
        return (
            f"Only {counted(n_rows, 'distinct row')} could be held out, which is too few for a "
            "figure, so do not rely on the model for this case."
        )
    return ""


def _looked_up(result: ValidationResult) -> dict[str, str]:
    """A held-out compound whose own value the handbook lists is not wholly new to the model."""
    look_ups, held_out = result.facts.look_ups, result.by_compound.index
    if look_ups is None or not (n_listed := int(held_out.isin(look_ups.with_own_value).sum())):
        return {}
    return {
        "own values looked up": (
            f"The handbook gave the model the {look_ups.own_value} of {n_listed:,} of the "
            f"{counted(len(held_out), 'held-out compound')}. For a compound that it does not list, "
            "the error may be larger; a fit without the handbook measures that."
        )
    }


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


def _few_units(judge: ErrorJudge, kind: str, rows: pd.DataFrame) -> dict[str, str]:
    """Rows of one mixture or compound err together, so it is their number that counts."""
    result = judge.result
    tested = result.table.take(rows["row"].to_numpy())
    ids = tested.composition_ids if kind == "known_mixture" else tested.mixture_ids
    n_units, noun = int(ids.max()) + 1, "composition" if kind == "known_mixture" else "mixture"
    if kind == "new_compound" and len(result.by_compound):
        n_units, noun = len(result.by_compound), "compound"
    if n_units >= judge.fewest_units:
        return {}
    return {"rough": f"Only {counted(n_units, noun)} could be held out, so this figure is rough."}


def _better_baselines(judge: ErrorJudge, split: str) -> list[str]:
    loss, model_loss = judge.result.loss, f"model_{judge.result.loss}"
    return [
        f"A baseline ({name}) did better in the {split_name(split)} test: "
        f"{judge.contrast(own[loss], own[model_loss])}."
        for (tested, name), own in judge.result.comparisons.iterrows()
        if tested == split
        and name not in (MEAN, MEDIAN, BASE_RATE)
        and own["n"] >= FEWEST_FOR_A_COMPARISON
        and own[loss] < _CLEARLY_LOWER * own[model_loss]
        and own[model_loss] > judge.rounding
    ]
