"""Search for the blends that best meet a goal, and for those most worth measuring."""

from skmix.design._design import MAX_BLENDS, design_blends
from skmix.design._goal import CHANCE, COST
from skmix.design._models import ONLY_TARGET
from skmix.design._results import NoBlendWarning
from skmix.design._space import BlendSpace
from skmix.design._suggest import suggest_experiments

__all__ = [
    "CHANCE",
    "COST",
    "MAX_BLENDS",
    "ONLY_TARGET",
    "BlendSpace",
    "NoBlendWarning",
    "design_blends",
    "suggest_experiments",
]
