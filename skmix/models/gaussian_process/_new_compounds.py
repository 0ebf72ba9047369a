"""Reasons not to trust what a model says of a compound that was in no training row."""

from collections.abc import Callable, Iterable

import numpy as np

from skmix._utils.numbers import STDS_OF_90_PERCENT
from skmix._utils.reasons import Reason, ReasonCode
from skmix._utils.types import Array, Texts
from skmix.compounds import has_structure
from skmix.features import CompoundFeatures
from skmix.mixtures import CompoundTable, MixtureTable, Target
from skmix.models.gaussian_process._look_ups import listed_fire_values
from skmix.models.gaussian_process._measured import pure_rows

UNKNOWN_INGREDIENT = ReasonCode(
    "unknown_ingredient", "{compound} is new, and the model has nothing to compare it by"
)
AGAINST_HANDBOOK = ReasonCode(
    "against_handbook",
    "{compound} is new, and alone is predicted at {guess:.4g}, but the handbook has {listed:.4g}",
)


def unlisted(compounds: Texts, tables: Iterable[CompoundTable]) -> Texts:
    """Keep the compounds that none of the user's tables describes."""
    for table in tables:
        compounds = compounds[~table.has(compounds)]
    return compounds


def unknown_ingredients(compounds: Texts, compares_structures: bool) -> dict[str, Reason]:
    """Find those that nothing describes, among compounds that are `unlisted`."""
    return {
        key: UNKNOWN_INGREDIENT(key)
        for key in compounds
        if not (compares_structures and has_structure(key))
    }


def undefined_descriptors(features: CompoundFeatures | None, compounds: Texts) -> dict[str, Reason]:
    structures = compounds[[has_structure(key) for key in compounds]]
    if features is None or not len(structures):
        return {}
    reasons = features.reasons(pure_rows(structures)).per_row()
    return {key: own[0] for key, own in zip(structures, reasons, strict=True) if own}


def against_handbook(
    compounds: Texts,
    training: MixtureTable,
    target: Target,
    predict: Callable[[MixtureTable, bool], Array],
) -> dict[str, Reason]:
    """Find those whose listed fire property lies outside the model's own interval.

    `predict` gives values and, if asked for, standard deviations. The listed value is only one
    input of many, and few training compounds may not reveal it.
    """
    if training.condition_spans.any() or any(
        len(set(own)) > 1 for own in training.categories.values()
    ):
        return {}  # a compound has no one value
    listed = listed_fire_values(compounds, target)
    compounds, listed = compounds[np.isfinite(listed)], listed[np.isfinite(listed)]
    if not len(compounds):
        return {}
    predicted, stds = predict(pure_rows(compounds, training), True)
    return {
        compounds[k]: AGAINST_HANDBOOK(compounds[k], guess=predicted[k], listed=listed[k])
        for k in np.flatnonzero(np.abs(predicted - listed) > STDS_OF_90_PERCENT * stds)
    }
