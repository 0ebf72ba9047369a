"""Compounds and conditions as the numbers that both the regressor and the classifier learn from."""

from dataclasses import replace
from itertools import compress
from typing import TypeAlias

import msgspec
import numpy as np

from skmix._utils.units import condition_quantity
from skmix.mixtures import MixtureTable, TableSchema
from skmix.models.gaussian_process._compounds import CompoundSpace, Embedding
from skmix.models.gaussian_process._descriptors import Described
from skmix.models.gaussian_process._scaling import Features, Scaling

CategoryLevels: TypeAlias = dict[str, tuple[str, ...]]

_WIDE_CONDITION_RATIO = 30.0
_MAX_CONDITION_SCORE = 1e3
_INDICATOR_SPREAD = 0.5  # that of a level which half of the rows have, so rare ones are not remote


def embedded(space: CompoundSpace, described: Described) -> Embedding:
    return space.embed(described.compounds, described.descriptors, described.pure_values)


def condition_scaling(table: MixtureTable, levels: CategoryLevels) -> Scaling:
    """Give no temperature a logarithm, as the ratio of two depends on their unit."""
    conditions = _conditions(table, levels)
    constant = set(compress(table.condition_names, table.condition_spans == 0))
    conditions = conditions.select([name for name in conditions.names if name not in constant])
    is_temperature = [condition_quantity(name) == "temperature" for name in conditions.names]
    ratios = np.where(is_temperature, np.inf, _WIDE_CONDITION_RATIO)
    scaling = Scaling.fit("condition", conditions, _MAX_CONDITION_SCORE, ratios)
    is_indicator = [source not in table.condition_names for source in scaling.sources]
    spreads = np.where(is_indicator, _INDICATOR_SPREAD, scaling.spreads)
    return msgspec.structs.replace(scaling, spreads=spreads)


def with_scores(table: MixtureTable, scaling: Scaling, levels: CategoryLevels) -> MixtureTable:
    """Return the table with standard scores in place of its conditions and categories."""
    scores = scaling.scores(_conditions(table, levels))
    return replace(table, conditions=scores.values, condition_names=scores.names, categories={})


def _conditions(table: MixtureTable, levels: CategoryLevels) -> Features:
    """Return the numeric conditions, and an indicator for each level of a category."""
    schema = TableSchema(levels=levels)
    names = (*table.condition_names, *schema.indicator_names)
    return Features(names, np.hstack([table.conditions, schema.indicators(table)]))
