"""The mixture table, and the one parser that every mixture-aware class reads X through."""

from skmix.mixtures._columns import CONDITION_PREFIXES, as_numbers, has_slot_names
from skmix.mixtures._features import as_dense, feature_names
from skmix.mixtures._inputs import (
    check_target,
    fit_table,
    fitted_table,
    named_target,
    set_mixture_tags,
)
from skmix.mixtures._parameters import (
    check_choice,
    check_choices,
    check_count,
    check_range,
    is_integer,
)
from skmix.mixtures._parser import (
    FRACTION_TOLERANCE,
    MAX_SLOTS,
    is_mixture_table,
    parse_mixtures,
)
from skmix.mixtures._table import NOVELTIES, MixtureTable, Pairs, row_ids

__all__ = [
    "CONDITION_PREFIXES",
    "FRACTION_TOLERANCE",
    "MAX_SLOTS",
    "NOVELTIES",
    "MixtureTable",
    "Pairs",
    "as_dense",
    "as_numbers",
    "check_choice",
    "check_choices",
    "check_count",
    "check_range",
    "check_target",
    "feature_names",
    "fit_table",
    "fitted_table",
    "has_slot_names",
    "is_integer",
    "is_mixture_table",
    "named_target",
    "parse_mixtures",
    "row_ids",
    "set_mixture_tags",
]
