"""Simplex (SiRMS) descriptors: counts of small labelled fragments, within and across compounds."""

from skmix.features.simplex._options import LABELINGS
from skmix.features.simplex._spelling import read_name
from skmix.features.simplex._transformer import SimplexTransformer

__all__ = ["LABELINGS", "SimplexTransformer", "read_name"]
