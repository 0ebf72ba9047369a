"""From the options of ``skmix fit`` to an estimator. Any option of GA-MLR asks for GA-MLR."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix.features import (
    DEVIATION_RULES,
    DIRECT_RULES,
    MIXING_RULES,
    MixingRuleTransformer,
    SimplexTransformer,
)
from skmix.mixtures import MixtureTable
from skmix.models import GAMLRRegressor, MixtureClassifier, MixtureRegressor
from skmix.validation import gamlr_with_rule

_FEWEST_ROWS_FOR_AN_EQUATION = 3


@dataclass(frozen=True)
class Inputs:
    """What a model is given besides the measurements."""

    table: MixtureTable
    descriptors: list[pd.DataFrame]
    pure_values: pd.Series | None

    @property
    def conditions(self) -> list[str] | None:
        return [*self.table.condition_names, *self.table.categories] or None


def is_gamlr(arguments: Namespace) -> bool:
    implied = any((arguments.features, arguments.rule, arguments.n_features))
    return implied or arguments.model == "gamlr"


def chooses_rule(arguments: Namespace) -> bool:
    return is_gamlr(arguments) and arguments.rule is None and arguments.features != "simplex"


def check_choice(arguments: Namespace) -> None:
    rule = arguments.rule
    if arguments.model == "auto" and is_gamlr(arguments):
        raise InputError("--features, --rule and --n-features belong to --model gamlr.")
    if rule is not None and arguments.features == "simplex":
        raise InputError("--rule belongs to --features rules; simplexes are mixed their own way.")
    if rule not in (None, *MIXING_RULES):
        raise InputError(f"--rule must be one of {', '.join(MIXING_RULES)}; got {rule!r}.")


def default_model(
    inputs: Inputs, physics: BaseEstimator | None, *, handbook: bool = True
) -> BaseEstimator:
    return MixtureRegressor(
        **_knowledge(inputs), pure_values=inputs.pure_values, baseline=physics, handbook=handbook
    )


def classifier(inputs: Inputs, arguments: Namespace) -> BaseEstimator:
    if is_gamlr(arguments):
        raise InputError(
            "An equation is fitted to numbers, and this target is a class. Drop the options of "
            "--model gamlr; or, if its values are measurements, give --property other."
        )
    return MixtureClassifier(**_knowledge(inputs))


def _knowledge(inputs: Inputs) -> dict[str, Any]:
    descriptors = ["default", *inputs.descriptors] if inputs.descriptors else None
    return {"descriptors": descriptors, "conditions": inputs.conditions}


def gamlr(inputs: Inputs, arguments: Namespace) -> BaseEstimator:
    table, rule = inputs.table, arguments.rule
    if len(table) < _FEWEST_ROWS_FOR_AN_EQUATION:
        raise InputError(
            f"An equation needs at least {_FEWEST_ROWS_FOR_AN_EQUATION} measured mixtures, and "
            f"the table has {len(table)}."
        )
    model = GAMLRRegressor(
        n_features_to_select=arguments.n_features or "auto", random_state=arguments.random_state
    )
    if arguments.features == "simplex":
        if inputs.descriptors:
            raise InputError("Simplexes come from the structures alone. Drop your descriptors.")
        simplexes = SimplexTransformer(sparse_output=True, conditions=inputs.conditions)
        return model.set_params(featurizer=simplexes)
    descriptors = inputs.descriptors or None
    mixers = [
        MixingRuleTransformer(name, descriptors=descriptors, conditions=inputs.conditions)
        for name in DIRECT_RULES
    ]
    model.set_params(featurizer=mixers)
    if rule in DEVIATION_RULES and inputs.pure_values is None and not table.is_pure.any():
        raise InputError(
            f"The rule {rule} is fitted on the deviation from the pure compounds' values. "
            "Add pure rows to the table, or give --pure FILE."
        )
    return model if rule is None else gamlr_with_rule(model, rule, inputs.pure_values)
