"""From the options of ``skmix fit`` to an estimator. Any option of GA-MLR asks for GA-MLR."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from skmix._utils.errors import InputError
from skmix._utils.wording import Option
from skmix.compounds import DESCRIPTOR_FAMILIES, CompoundDescriptors
from skmix.features import (
    DEVIATION_RULES,
    DIRECT_RULES,
    MIXING_RULES,
    MixingRuleTransformer,
    SimplexTransformer,
)
from skmix.features.simplex import LABELINGS
from skmix.mixtures import MixtureTable
from skmix.models import GAMLRRegressor, MixtureClassifier, MixtureRegressor
from skmix.selection import RedundancyFilter
from skmix.validation import gamlr_with_rule

_FEWEST_ROWS_FOR_AN_EQUATION = 3
_OF_RULES = ("rule", "families", "filter")
_OF_GAMLR = (
    *("protocol", "features", "n_features_to_select", *_OF_RULES),
    *("labelings", "max_correlation", "max_vif", "fitness"),
)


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
    return arguments.model == "gamlr" or bool(_given(arguments, _OF_GAMLR))


def uses_simplexes(arguments: Namespace) -> bool:
    return arguments.features == "simplex" or (not arguments.features and bool(arguments.labelings))


def asks_for_rules(arguments: Namespace) -> bool:
    return bool(_given(arguments, _OF_RULES))


def chooses_rule(arguments: Namespace) -> bool:
    return is_gamlr(arguments) and arguments.rule is None and not uses_simplexes(arguments)


def check_choice(arguments: Namespace) -> None:
    """Refuse options that contradict each other, and names that do not exist."""
    if arguments.model == "auto" and (given := _given(arguments, _OF_GAMLR)):
        raise InputError(given[0], " and the other options of an equation belong to --model gamlr.")
    if uses_simplexes(arguments) and (given := _given(arguments, _OF_RULES)):
        raise InputError(
            given[0], " belongs to --features rules; simplexes are mixed their own way."
        )
    if arguments.labelings and not uses_simplexes(arguments):
        raise InputError("--labelings belongs to --features simplex.")
    if arguments.rule not in (None, *MIXING_RULES):
        raise InputError(
            f"--rule must be one of {', '.join(MIXING_RULES)}; got {arguments.rule!r}."
        )
    for option, allowed in {
        "families": ("all", *DESCRIPTOR_FAMILIES),
        "labelings": LABELINGS,
    }.items():
        if unknown := [name for name in getattr(arguments, option) or () if name not in allowed]:
            raise InputError(Option(option), f" takes {', '.join(allowed)}; got {unknown[0]!r}.")
    if arguments.filter == "compounds" and (arguments.descriptors or arguments.lift):
        raise InputError("Your own descriptors are filtered after mixing. Drop --filter compounds.")


def _given(arguments: Namespace, options: Iterable[str]) -> list[Option]:
    return [Option(name) for name in options if getattr(arguments, name) is not None]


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
    if arguments.manuscript:
        raise InputError("--manuscript is for a measured number, and this target is a class.")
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
    settings = {
        "n_features_to_select": arguments.n_features_to_select,
        "cv": arguments.fitness,
        "max_vif": arguments.max_vif,
        "max_correlation": arguments.max_correlation,
    }
    model = GAMLRRegressor(random_state=arguments.random_state)
    model.set_params(**{name: value for name, value in settings.items() if value is not None})
    if uses_simplexes(arguments):
        return model.set_params(featurizer=_simplexes(inputs, arguments.labelings))
    descriptors = _descriptors(inputs, arguments.families)
    if arguments.filter == "compounds":
        (built_in,) = descriptors or [CompoundDescriptors()]
        descriptors = [make_pipeline(built_in, RedundancyFilter(model.max_correlation))]
        model.set_params(max_correlation=1)
    mixers = [
        MixingRuleTransformer(name, descriptors=descriptors or None, conditions=inputs.conditions)
        for name in DIRECT_RULES
    ]
    model.set_params(featurizer=mixers)
    if rule in DEVIATION_RULES and inputs.pure_values is None and not table.is_pure.any():
        raise InputError(
            f"The rule {rule} is fitted on the deviation from the pure compounds' values. "
            "Add pure rows to the table, or give --pure FILE."
        )
    return model if rule is None else gamlr_with_rule(model, rule, inputs.pure_values)


def _simplexes(inputs: Inputs, labelings: list[str] | None) -> SimplexTransformer:
    if inputs.descriptors:
        raise InputError("Simplexes come from the structures alone. Drop your descriptors.")
    simplexes = SimplexTransformer(sparse_output=True, conditions=inputs.conditions)
    return simplexes.set_params(labelings=labelings) if labelings else simplexes


def _descriptors(inputs: Inputs, families: list[str] | None) -> list[Any]:
    """Return the user's tables, beside the built-in families that were asked for."""
    if not families:
        return inputs.descriptors
    built_in = CompoundDescriptors(DESCRIPTOR_FAMILIES if "all" in families else families)
    return [built_in, *inputs.descriptors]
