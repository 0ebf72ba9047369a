"""The mixture table, and the one parser that every mixture-aware class reads X through."""

from skmix.mixtures._inputs import check_target, fit_table, fitted_table, set_mixture_tags
from skmix.mixtures._parser import (
    FRACTION_TOLERANCE,
    MAX_SLOTS,
    is_mixture_table,
    parse_mixtures,
)
from skmix.mixtures._table import NOVELTIES, MixtureTable, Pairs

__all__ = [
    "FRACTION_TOLERANCE",
    "MAX_SLOTS",
    "NOVELTIES",
    "MixtureTable",
    "Pairs",
    "check_target",
    "fit_table",
    "fitted_table",
    "is_mixture_table",
    "parse_mixtures",
    "set_mixture_tags",
]
