"""The whole study of one model on one data set."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier

from skmix._folds import SPLITS, Splits, names_bounds, prepare_conformers
from skmix._inspect import categories_of
from skmix._utils.choices import SHUFFLES
from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choice, check_choices, check_count
from skmix._utils.text import counted
from skmix._utils.types import ByCompound, Mask, Progress, RandomState, TargetLike
from skmix._utils.wording import Message, Option, Wording
from skmix.domain import KIND_IN_WORDS, ApplicabilityDomain
from skmix.mixtures import MixturesLike, Target, has_weight, parse_mixtures, target_for
from skmix.validation import _rows, _summaries
from skmix.validation._equation import equation_of, overfitting_notes
from skmix.validation._result import Labels, ValidationResult
from skmix.validation._rows import Rows, TestRows
from skmix.validation._rules import compare_mixing_rules
from skmix.validation._study import Study
from skmix.validation._y_randomization import Shuffle, YRandomization, y_randomization

_DEFAULT_COVERAGE = 0.9
_LIBRARIES = ("skmix", "scikit-learn", "rdkit", "numpy", "scipy", "pandas", "deap")


def validate(
    estimator: BaseEstimator,
    X: MixturesLike,
    y: TargetLike,
    *,
    test: TestRows = None,
    test_size: float | None = None,
    pure_values: ByCompound | None = None,
    compare_rules: bool | str = False,
    n_permutations: int = 0,
    shuffle: Shuffle = "rows",
    nested_coverage: bool = False,
    n_splits: int = 5,
    splits: Splits | None = None,
    params: Mapping[str, Any] | None = None,
    labels: Labels | None = None,
    wording: Wording | None = None,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> ValidationResult:
    """Measure a model's error on new compositions, new mixtures and new compounds.

    Everything that learns from data is refitted inside every fold. A split that the data cannot
    support is reported, and the rest still runs.

    Parameters
    ----------
    estimator : regressor or classifier
        It is wrapped in an `ApplicabilityDomain` with 90 % intervals, unless it is one. A
        classifier needs `predict_proba`.
    X : table of mixtures
        As every estimator of skmix takes it.
    y : array-like
        The measured values, or the classes. The name of a Series tells the kind of property, and
        its unit.
    test : mask, "points", "mixtures" or "compounds", default=None
        One hold-out, which nothing is fitted, selected or calibrated on: your own rows, or the
        papers' 20 % of the points or 25 % by compound.
    test_size : float, default=None
        Another share of the rows for a hold-out that is drawn.
    pure_values : dict, Series or DataFrame by SMILES, default=None
        For the physical rule and the deviation rules; pure rows supply those that it lacks. A model
        that holds a blending rule is given them, and is fitted and scored on blends only.
    compare_rules : bool or str, default=False
        Also cross-validate GA-MLR under each of the twelve mixing rules. Three of them need the
        pure rows, which a drawn hold-out of points or mixtures then leaves in training. The name
        of a split, such as ``"points_out"``, cross-validates them on that split alone.
    n_permutations : int, default=0
        Runs of Y-randomisation. GA-MLR is scored on its fit, as in the papers, and with the
        featurizer that it chose; any other model out of fold.
    shuffle : {"rows", "mixtures", "compounds"}, default="rows"
        See `y_randomization`.
    nested_coverage : bool, default=False
        Calibrate the intervals on inner folds of each outer fold, at about 15 times the cost. By
        default each fold's intervals come from the residuals of the other folds.
    n_splits : int, default=5
        Folds per split; fewer are used where the data has too few units.
    splits : Splits, default=None
        Folds of your own, by position among the rows outside the hold-out. By default they are
        drawn.
    params : dict, default=None
        Passed to `fit`; an entry with one value per row is cut to each fold. Rows that
        ``"censored"`` marks as bounds are never scored, and are fitted if the model takes bounds.
        Rows with the weight 0 are neither fitted nor scored, in the hold-out too.
    labels : Labels, default=None
        The target's unit and the compounds' names, for the report.
    wording : Wording, default=None
        How a front end writes compounds and options in reasons and notes.
    random_state : int, default=0
        Seed of the folds, the hold-out and the shuffles.
    n_jobs : int, default=None
        Number of joblib workers.
    progress : callable, default=None
        Called with a stage's name, the steps done and the steps in all. By default a slow stage
        draws a bar in a terminal or a notebook.

    Returns
    -------
    ValidationResult
        The fitted model, and everything that the report shows.

    See Also
    --------
    write_report : Write the result as a page.
    out_of_fold_predict : Only the held-out predictions, on folds of your own.

    Examples
    --------
    >>> from skmix import GAMLRRegressor
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> result = validate(GAMLRRegressor(), X, [3 + k for k in range(1, 10)])
    >>> round(result.scores.loc[("points_out", "model"), "r2"].item(), 6), list(result.unsupported)
    (1.0, ['mixtures_out', 'compounds_out'])
    """
    check_count("n_permutations", n_permutations, 0)
    check_choice("shuffle", shuffle, SHUFFLES)
    asked = compare_rules if isinstance(compare_rules, str) else SPLITS
    of_rules = check_choices("compare_rules", asked, SPLITS)
    if is_classifier(estimator):
        _refuse_for_classes(compare_rules=bool(compare_rules), pure_values=pure_values is not None)
    table = parse_mixtures(X, "all")
    labels = labels or Labels()
    target = _target_of(y, labels, is_classifier(estimator))
    wording = wording or Wording(labels.names)
    labels = replace(labels, target=target.name, unit=target.unit).for_rows(len(table))
    y = target.label(target_for(estimator, y, X, len(table)))
    data = Rows.of(X, table, y, dict(params or {}))
    model = _in_domain(estimator, n_splits=n_splits, random_state=random_state, n_jobs=n_jobs)
    is_weighted = has_weight(model, data.params, y)
    data, is_used, notes = _rows_for(model, data, is_weighted)
    is_test, description = _rows.hold_out_rows(
        table, is_used, test, test_size, random_state, keeps_pure_rows=bool(compare_rules)
    )
    model = _rows.with_pure_values(model, data.take(is_weighted), pure_values, is_test[is_weighted])
    if not is_classifier(model):
        pure_values = data.take(is_weighted & ~is_test).pure_values(pure_values)
    if splits is not None:
        _check_splits(splits, int(np.sum(~is_test)))
        splits = splits.take(is_used[~is_test])

    prepare_conformers(model, table, n_jobs, progress)
    study = Study.run(model, data.take(is_used & ~is_test), splits, nested_coverage, progress)
    if study.facts.given_pure_values and not table.is_pure[is_weighted].all():
        done = "fitted and scored" if _rows.needs_pure_values(model) else "scored"
        notes.insert(0, (f"The model is given pure values, so only blends are {done}.",))
        is_used &= ~table.is_pure
    baselines, baseline_notes = study.baselines(pure_values, progress)
    tested = data.take(is_used & is_test) if (is_used & is_test).any() else None
    equation, hold_out = equation_of(model, target, table, study.training, tested), None
    if tested is not None:
        rows = study.assessed(tested, wording)
        hold_out = _summaries.hold_out(description, rows, tested.is_bound, study, equation)
        notes.append((f"Nothing was fitted on the {counted(len(rows), 'row')} of the hold-out.",))
        notes += _rows.repeated_compositions(table, study.training, tested)
    notes += overfitting_notes(equation) + baseline_notes + study.notes(wording)
    run: dict[str, Any] = {"random_state": random_state, "n_jobs": n_jobs, "progress": progress}
    rules = None
    if compare_rules:
        rules = compare_mixing_rules(
            study, data.take(is_weighted & is_test), of_rules, pure_values, wording, **run
        )
    return ValidationResult(
        model=model,
        table=parse_mixtures(X, "all", categories=own) if (own := categories_of(model)) else table,
        y=data.y.to_numpy(copy=True),
        censored=data.is_bound,
        has_weight=is_weighted,
        target=target,
        labels=labels,
        loss=study.scoring.losses[-1],
        classes=_summaries.classes(study),
        scores=_summaries.scores(study, baselines),
        comparisons=_summaries.comparisons(study, baselines),
        n_folds={name: len(folds) for name, folds in study.splits.folds.items()},
        unsupported={name: why.text(wording) for name, why in study.splits.unsupported.items()},
        predictions=study.predictions(baselines, wording),
        by_split=_summaries.reliability_by(study.held_out, study.scoring, "split", SPLITS),
        by_novelty=_summaries.reliability_by(
            study.held_out, study.scoring, "novelty", KIND_IN_WORDS
        ),
        by_compound=_summaries.by_compound(study),
        nested_coverage=nested_coverage,
        fitted=study.assessed(study.training, wording),
        equation=equation,
        law=_summaries.law(study.facts, target),
        hold_out=hold_out,
        rules=rules,
        y_randomization=_test_of_chance(study, n_permutations, shuffle=shuffle, **run),
        notes=[wording.write(*note) for note in notes],
        random_state=random_state,
        versions={"python": python_version()} | {name: version(name) for name in _LIBRARIES},
    )


def _refuse_for_classes(**is_given: bool) -> None:
    if given := [name for name in is_given if is_given[name]]:
        raise InputError(Option(given[0]), " needs a measured value, but the target is a class.")


def _check_splits(splits: Splits, n_rows: int) -> None:
    if not isinstance(splits, Splits):
        raise InputError(f"splits must be a skmix.validation.Splits, got {type(splits).__name__}.")
    for name, folds in splits.folds.items():
        check_choice("Each name in splits", name, SPLITS)
        for train, test in folds:
            if (
                not np.isin(np.r_[train, test], np.arange(n_rows)).all()
                or np.isin(test, train).any()
            ):
                raise InputError(
                    f"Each fold of {name} must hold positions among the {n_rows:,} rows outside "
                    "the hold-out, and no row on both sides."
                )


def _target_of(y: TargetLike, labels: Labels, is_class: bool) -> Target:
    """Complete what `y` says of itself with the user's labels, which take precedence."""
    own = Target.of(y)
    named = own if labels.target in (Labels.target, own.name) else Target.from_header(labels.target)
    if is_class:
        return Target(named.name, kind="class")
    kind = named.kind if own.kind == "other" else own.kind
    kind = "other" if kind == "class" else kind  # a regressor takes booleans for 0 and 1
    return Target(named.name, labels.unit or named.unit or own.unit, kind)


def _in_domain(estimator: BaseEstimator, **options: Any) -> ApplicabilityDomain:
    is_wrapped = isinstance(estimator, ApplicabilityDomain)
    model = clone(estimator) if is_wrapped else ApplicabilityDomain(estimator)
    coverage = _DEFAULT_COVERAGE if model.coverage is None else model.coverage
    return model.set_params(coverage=coverage, **options)


def _rows_for(
    model: ApplicabilityDomain, data: Rows, is_weighted: Mask
) -> tuple[Rows, Mask, list[Message]]:
    """Mark the rows that the model can be fitted on, with notes on bounds and on weights of 0."""
    is_used, is_bound = is_weighted.copy(), data.is_bound & is_weighted
    notes: list[Message] = []
    if n_rows := int(np.sum(~is_weighted)):
        notes.append((f"The study leaves out {counted(n_rows, 'row')} with the weight 0.",))
    if _rows.needs_pure_values(model):
        is_used &= ~data.table.is_pure
        if not is_used.any():
            raise InputError("A blending rule is scored on blends, but every row of X is pure.")
    if is_bound[is_used].all():
        raise InputError("Every value is a bound, so no error can be measured.")
    fate = "They are fitted as bounds, and errors are taken over the other rows."
    if not _rows.takes_bounds(model.estimator):
        fate = "This model cannot take bounds, so they are neither fitted nor scored."
        is_used &= ~is_bound
        data = replace(data, params={k: v for k, v in data.params.items() if not names_bounds(k)})
    if is_bound.any():
        notes.append((f"Only a bound is known for {counted(int(is_bound.sum()), 'row')}. {fate}",))
    return data, is_used, notes


def _test_of_chance(study: Study, n_permutations: int, **options: Any) -> YRandomization | None:
    """Score an equation on its fit, as the papers do, and any other model out of fold."""
    if not n_permutations:
        return None
    data, facts = study.training, study.facts
    return y_randomization(
        study.model.estimator if facts.as_chosen is None else facts.as_chosen,
        data.X,
        data.y,
        n_permutations=n_permutations,
        cv=None if facts.equation else next(iter(study.splits.folds.values()), None),
        params=data.params,
        **options,
    )
