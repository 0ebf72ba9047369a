"""Figures in scikit-learn's Display style.

A display holds its data. Its ``plot(ax=None)`` draws it, and returns it with ``ax_`` and
``figure_`` set. The ``from_…`` constructors do both at once. Only ``ax=None`` loads pyplot.
"""

from skmix.plots._chance import YRandomizationDisplay
from skmix.plots._classes import ReliabilityDisplay, RocDisplay
from skmix.plots._effects import EffectDisplay
from skmix.plots._equation import MeanEffectDisplay, ModelSizeDisplay, RuleComparisonDisplay
from skmix.plots._errors import (
    ParityDisplay,
    PercentageErrorDisplay,
    ResidualDisplay,
)
from skmix.plots._flammability import FlammabilityDisplay
from skmix.plots._profile import CompositionProfileDisplay
from skmix.plots._trade_off import TradeOffDisplay
from skmix.plots._williams import WilliamsDisplay

__all__ = [
    "CompositionProfileDisplay",
    "EffectDisplay",
    "FlammabilityDisplay",
    "MeanEffectDisplay",
    "ModelSizeDisplay",
    "ParityDisplay",
    "PercentageErrorDisplay",
    "ReliabilityDisplay",
    "ResidualDisplay",
    "RocDisplay",
    "RuleComparisonDisplay",
    "TradeOffDisplay",
    "WilliamsDisplay",
    "YRandomizationDisplay",
]
