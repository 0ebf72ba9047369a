"""The mixture table, and the one parser that every mixture-aware class reads X through."""

from skmix.mixtures._columns import SLOT, as_numbers, has_slot_names, named_columns
from skmix.mixtures._compound_table import CompoundTable
from skmix.mixtures._drift import Drift, Probe
from skmix.mixtures._inputs import (
    ALL_TABLE_FEATURES,
    TableFeature,
    check_target,
    fit_table,
    fitted_table,
    named_target,
    set_mixture_tags,
    usable_by,
)
from skmix.mixtures._labels import (
    check_classes,
    class_counts,
    lookalike_classes,
    named_labels,
    rare_classes,
    target_for,
)
from skmix.mixtures._names import written_names
from skmix.mixtures._parser import (
    FRACTION_TOLERANCE,
    MAX_SLOTS,
    is_mixture_table,
    parse_mixtures,
    pin_basis,
)
from skmix.mixtures._pure_values import gather_pure_values, lift_pure_values, pure_value_table
from skmix.mixtures._row_ids import first_rows, row_ids
from skmix.mixtures._schema import TableSchema
from skmix.mixtures._table import NOVELTIES, MixturesLike, MixtureTable, Pairs
from skmix.mixtures._target import Target, TargetKind

__all__ = [
    "ALL_TABLE_FEATURES",
    "FRACTION_TOLERANCE",
    "MAX_SLOTS",
    "NOVELTIES",
    "SLOT",
    "CompoundTable",
    "Drift",
    "MixtureTable",
    "MixturesLike",
    "Pairs",
    "Probe",
    "TableFeature",
    "TableSchema",
    "Target",
    "TargetKind",
    "as_numbers",
    "check_classes",
    "check_target",
    "class_counts",
    "first_rows",
    "fit_table",
    "fitted_table",
    "gather_pure_values",
    "has_slot_names",
    "is_mixture_table",
    "lift_pure_values",
    "lookalike_classes",
    "named_columns",
    "named_labels",
    "named_target",
    "parse_mixtures",
    "pin_basis",
    "pure_value_table",
    "rare_classes",
    "row_ids",
    "set_mixture_tags",
    "target_for",
    "usable_by",
    "written_names",
]
