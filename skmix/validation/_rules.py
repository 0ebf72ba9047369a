"""GA-MLR under each of the twelve mixing rules, as Pan et al. 2019 compare them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.utils.parallel import delayed

from skmix import metrics
from skmix.domain import Progress, Splits, over_folds, run_tasks, unwrap
from skmix.features import DEVIATION_RULES, MIXING_RULES, MixingRuleTransformer
from skmix.mixtures import MixtureTable
from skmix.models import BlendingRuleRegressor, DeviationRegressor, GAMLRRegressor
from skmix.validation._out_of_fold import PredictFold
from skmix.validation._pure_rows import blends_of

_NO_PURE_VALUES = "Left out: it is fitted on the deviation from pure values, and there are none."


def gamlr_with_rule(template: GAMLRRegressor, rule: str, pure_values: Any) -> Any:
    """Put one mixing rule into GA-MLR; a deviation rule is fitted on y − Σ xᵢyᵢ, as Pan does."""
    given = template.featurizer
    mixer = given[0] if isinstance(given, list | tuple) else given
    if not isinstance(mixer, MixingRuleTransformer):
        mixer = MixingRuleTransformer(conditions=getattr(mixer, "conditions", None))
    model = clone(template).set_params(featurizer=clone(mixer).set_params(rule=rule))
    if rule not in DEVIATION_RULES:
        return model
    return DeviationRegressor(model, BlendingRuleRegressor("linear", pure_values=pure_values))


def compare_mixing_rules(
    fitted: Any,
    table: MixtureTable,
    y: pd.Series,
    pure_values: Any,
    splits: Splits,
    *,
    random_state: Any,
    n_jobs: int | None,
    progress: Progress | None,
) -> pd.DataFrame:
    """Cross-validate every rule on the same folds, with the model's settings if it is GA-MLR.

    A deviation rule is given the value of each pure row, so with pure values every rule is scored
    on the blends alone.
    """
    final = unwrap(fitted)[1]
    template = (
        final if isinstance(final, GAMLRRegressor) else GAMLRRegressor(random_state=random_state)
    )
    study = _RuleStudy(clone(template), table, y, pure_values, splits)
    calls = (delayed(study.__call__)(rule) for rule in MIXING_RULES)
    return pd.DataFrame(
        run_tasks("Comparing mixing rules", calls, n_jobs, progress),
        index=pd.Index(MIXING_RULES, name="rule"),
        columns=["n_features", "r2_fit", *splits.folds, "note"],
    )


@dataclass(frozen=True)
class _RuleStudy:
    template: GAMLRRegressor
    table: MixtureTable
    y: pd.Series
    pure_values: Any
    splits: Splits

    def __call__(self, rule: str) -> dict[str, Any]:
        if rule in DEVIATION_RULES and self.pure_values is None:
            return {"note": _NO_PURE_VALUES}
        model = gamlr_with_rule(self.template, rule, self.pure_values)
        try:
            fitted = clone(model).fit(self.table, self.y)
        except ValueError as error:
            return {"note": f"Left out. {error}"}
        task = PredictFold(model, self.table, self.y)
        rows, kept = over_folds(rule, task, Splits(self.splits.folds), n_jobs=1)
        if self.pure_values is not None:
            rows = blends_of(rows, self.table)
        errors = {
            split: metrics.aae(own["observed"], own["prediction"])
            for split, own in (rows.groupby("split") if len(rows) else ())
        }
        notes = ["Given pure values."] if rule in DEVIATION_RULES else []
        return errors | {
            "n_features": len(unwrap(fitted)[1].coef_),
            "r2_fit": metrics.q2_f2(self.y, fitted.predict(self.table)),
            "note": " ".join([*notes, *kept.unsupported.values()][:2]),
        }
