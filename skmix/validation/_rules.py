"""GA-MLR under each of the twelve mixing rules, as Pan et al. 2019 compare them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.parallel import delayed

from skmix import metrics
from skmix._folds import Splits, run_folds, run_tasks
from skmix._inspect import describe
from skmix._utils.errors import Refusal
from skmix._utils.quiet import quietly
from skmix._utils.types import ByCompound, Mask, Progress, RandomState
from skmix._utils.wording import Option, Wording
from skmix.features import DEVIATION_RULES, MIXING_RULES, MixingRuleTransformer
from skmix.mixtures import Target
from skmix.models import BlendingRuleRegressor, DeviationRegressor, GAMLRRegressor
from skmix.validation._equation import fit_statistics
from skmix.validation._rows import Rows, among
from skmix.validation._study import Study

_NO_PURE_VALUES = (
    "Left out: it is fitted on the deviation from pure values, and there are none. Add pure rows, "
    "or give ",
    Option("pure_values"),
    ".",
)
_FIT_COLUMNS = {
    "n_features": "q",
    "r2_fit": "r2",
    "q2_loo": "q2_loo",
    "rmse_fit": "rmse",
    "aae_fit": "aae",
}
_TEST_COLUMNS = ["n_test", "q2_f1", "rmse_test", "aae_test"]


def gamlr_with_rule(
    template: GAMLRRegressor, rule: str, pure_values: ByCompound | None
) -> GAMLRRegressor | DeviationRegressor:
    """Put one mixing rule into GA-MLR; a deviation rule is fitted on y − Σ xᵢyᵢ, as Pan does.

    Parameters
    ----------
    template : GAMLRRegressor
        The settings to keep.
    rule : str
        One of the twelve mixing rules.
    pure_values : dict, Series or DataFrame by SMILES, or None
        What a deviation rule starts from.

    Returns
    -------
    GAMLRRegressor or DeviationRegressor
        A new, unfitted model.
    """
    given = template.featurizer
    mixer: Any = given[0] if isinstance(given, list | tuple) else given
    if not isinstance(mixer, MixingRuleTransformer):
        settings = {} if mixer is None else mixer.get_params(deep=False)
        mixer = MixingRuleTransformer(conditions=settings.get("conditions"))
    model = clone(template).set_params(featurizer=clone(mixer).set_params(rule=rule))
    if rule not in DEVIATION_RULES:
        return model
    return DeviationRegressor(model, BlendingRuleRegressor("linear", pure_values=pure_values))


def compare_mixing_rules(
    study: Study,
    tested: Rows,
    split_names: Collection[str],
    pure_values: pd.DataFrame | None,
    wording: Wording,
    *,
    random_state: RandomState,
    n_jobs: int | None,
    progress: Progress | None,
) -> pd.DataFrame:
    """Validate every rule on the same folds and hold-out, with the model's settings if it has them.

    A deviation rule is given the value of each pure row, so with pure values every rule is scored
    on the blends alone.
    """
    final, data = study.facts.final, study.training
    template = (
        final if isinstance(final, GAMLRRegressor) else GAMLRRegressor(random_state=random_state)
    )
    is_scored, is_tested = ~data.is_bound, ~tested.is_bound
    if pure_values is not None and not data.table.is_pure.all():
        is_scored &= ~data.table.is_pure
        is_tested &= ~tested.table.is_pure
        pure_values = _with_new_compounds(pure_values, data, tested)
    folds = {name: own for name, own in study.splits.folds.items() if name in split_names}
    splits = Splits(folds).within(~data.is_bound)
    trial = _Trial(clone(template), data, tested.take(is_tested), pure_values, splits, is_scored)
    calls = (delayed(trial.run)(rule, wording) for rule in MIXING_RULES)
    of_test = _TEST_COLUMNS if is_tested.any() else []
    return (
        pd.DataFrame(
            run_tasks("Comparing mixing rules", calls, n_jobs, progress),
            index=pd.Index(MIXING_RULES, name="rule"),
            columns=[*_FIT_COLUMNS, *of_test, *splits.folds, "equation", "note"],
        )
        .astype({"equation": object})
        .fillna({"equation": ""})
    )


def _with_new_compounds(pure_values: pd.DataFrame, training: Rows, tested: Rows) -> pd.DataFrame:
    """Add the pure rows of compounds that only the hold-out has, which no fit can then use."""
    table, seen = tested.table, training.table.compounds
    is_new = table.is_pure & (table.members @ np.isin(table.compounds, seen) == 0)
    return tested.take(is_new).pure_values(pure_values) if is_new.any() else pure_values


@dataclass(frozen=True)
class _Trial:
    template: GAMLRRegressor
    training: Rows
    tested: Rows
    pure_values: pd.DataFrame | None
    splits: Splits
    is_scored: Mask

    def run(self, rule: str, wording: Wording) -> dict[str, Any]:
        if rule in DEVIATION_RULES and self.pure_values is None:
            return {"note": wording.write(*_NO_PURE_VALUES)}
        model, data = gamlr_with_rule(self.template, rule, self.pure_values), self.training
        measured = data.take(~data.is_bound)
        try:
            fitted = clone(model).fit(measured.table, measured.y)
        except Refusal as refusal:
            return {"note": wording.write("Left out. ", *refusal.parts)}
        rows, kept = run_folds(model, data.table, data.y, self.splits, n_jobs=1)
        found = _fit(fitted, measured) | {
            split: metrics.aae(own["observed"], own["prediction"])
            for split, own in among(rows, self.is_scored).groupby("split")
        }
        notes = ["Given pure values."] if rule in DEVIATION_RULES else []
        try:
            found |= self._test(fitted, measured.y)
        except Refusal as refusal:
            notes.append(wording.write("No hold-out. ", *refusal.parts))
        notes += [why.text(wording) for why in kept.unsupported.values()][:1]
        return found | {"note": " ".join(notes)}

    def _test(self, fitted: BaseEstimator, y_train: pd.Series) -> dict[str, float]:
        if not len(y := self.tested.y):
            return {}
        with quietly():  # the model's own hold-out tells of descriptors that are filled in
            predicted = fitted.predict(self.tested.table)
        q2 = metrics.q2_f1(y, predicted, y_train=y_train)
        values = len(y), q2, metrics.rmse(y, predicted), metrics.aae(y, predicted)
        return dict(zip(_TEST_COLUMNS, values, strict=True))


def _fit(fitted: BaseEstimator, data: Rows) -> dict[str, Any]:
    facts = describe(fitted)
    assert facts.equation is not None
    features = facts.equation.features(data.table)
    found = fit_statistics(data.y.to_numpy(), fitted.predict(data.table), features)
    text = facts.equation.text(facts.response_name(Target.of(data.y).name))
    return {column: found[name] for column, name in _FIT_COLUMNS.items()} | {"equation": text}
