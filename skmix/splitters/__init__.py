"""Cross-validation that holds out points, mixtures or compounds."""

from skmix.splitters._cross_validators import SPLITTERS, CompoundsOut, MixturesOut, PointsOut
from skmix.splitters._folds import SplitError
from skmix.splitters._groups import mixture_groups
from skmix.splitters._hold_out import hold_out_mask, mixture_train_test_split

__all__ = [
    "SPLITTERS",
    "CompoundsOut",
    "MixturesOut",
    "PointsOut",
    "SplitError",
    "hold_out_mask",
    "mixture_groups",
    "mixture_train_test_split",
]
