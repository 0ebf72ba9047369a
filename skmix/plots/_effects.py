"""What adding each ingredient does to a prediction."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix.explanation import explain
from skmix.mixtures import MixturesLike
from skmix.plots._display import Display, add_legend, label_axes, name_rows, scatter, with_unit
from skmix.plots.style import CROSSES, DOTS, GREY, GUIDE, INK, TRIANGLES, visible_range

_PERCENT = 0.01
_BAND = 0.6  # of a row's height, over which its points are spread
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly, with no random numbers


@dataclass(eq=False, repr=False)
class EffectDisplay(Display):
    """The change that 1 % of each ingredient makes, with a point for each blend.

    Parameters
    ----------
    effects : DataFrame
        What `explain` returns, for one target or class.
    reasons : DataFrame, default=None
        Its reasons. An effect that has one gets a marker of its own, and counts in no mean unless
        the ingredient has no other.
    target, unit : str
        For the axis.
    top : int, default=20
        The number of ingredients to draw. Those with the largest mean absolute effect come first.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> effects = pd.DataFrame({"water": [5.0, 7.0], "ethanol": [-15.0, -40.0]})
    >>> EffectDisplay(effects).plot(Figure().subplots()).means_.round(3).to_dict()
    {'ethanol': -0.275, 'water': 0.06}
    """

    effects: pd.DataFrame
    reasons: pd.DataFrame | None = None
    _: KW_ONLY
    target: str = "prediction"
    unit: str = ""
    top: int = 20

    def __post_init__(self) -> None:
        if isinstance(self.effects.columns, pd.MultiIndex):
            names = self.effects.columns.unique(0).tolist()
            raise InputError(f"The effects are on several outputs. Choose one of {names}.")

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MixturesLike,
        *,
        output: str | None = None,
        names: Mapping[str, str] | None = None,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Explain a fitted model on some blends, and plot that.

        Parameters
        ----------
        estimator : fitted model
            Anything that `explain` takes.
        X : table of mixtures
            The blends.
        output : str, default=None
            Which of several targets or probabilities to plot, as `explain` names it.
        names : dict, default=None
            What to call the ingredients, by their names or SMILES in `X`.
        ax : Axes, default=None
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        self
            The drawn display.
        """
        effects, reasons = explain(estimator, X, return_reasons=True)
        name = output or effects.columns.name or cls.target
        if effects.columns.nlevels > 1 and output in effects.columns.unique(0):
            effects, reasons = effects[output], reasons[output]
        effects = effects.rename(columns=dict(names or {}))
        named: dict[str, Any] = {"target": name}
        return cls(effects, reasons, **named | options).plot(ax)

    def _size(self) -> tuple[float, float]:
        return 7, 1.4 + 0.34 * min(self.top, self.effects.shape[1])

    def _draw(self, ax: Axes) -> None:
        changes = _PERCENT * self.effects.reset_index(drop=True)
        texts = np.full(changes.shape, "") if self.reasons is None else self.reasons.to_numpy()
        is_doubted = pd.DataFrame(texts != "", columns=changes.columns)
        counted = changes.mask(is_doubted & ~is_doubted.all())
        order = counted.abs().mean().sort_values(ascending=False, kind="stable").index[: self.top]
        self.means_ = counted[order].mean()

        x, doubted = changes[order].to_numpy(), is_doubted[order].to_numpy()
        offsets = _BAND * ((np.arange(len(x)) * _GOLDEN_RATIO + 0.5) % 1 - 0.5)
        y, has_value = offsets[:, None] + np.arange(len(order)), np.isfinite(x)
        limits = visible_range(np.append(counted[order], 0), x)
        is_off = has_value & ((x < limits[0]) | (x > limits[1]))
        x = np.clip(x, *limits)
        faint = TRIANGLES | {"zorder": 1.9, "markeredgewidth": 0.5}
        for cells, style, name in (
            (has_value & ~doubted, DOTS, "one blend"),
            (has_value & doubted & ~is_off, faint, "outside the domain"),
            (is_off, CROSSES, f"outside, and off the scale ({is_off.sum():,})"),
        ):
            scatter(ax, x[cells], y[cells], style, name, has_value.sum())
        if len(x) > 1:
            ax.plot(self.means_, range(len(order)), "|", color=INK, ms=15, mew=2, label="mean")
        for k in np.flatnonzero(~has_value.any(axis=0)).tolist():
            ax.text(0, k, " unknown", color=GREY, va="center")
        ax.axvline(0, **GUIDE)
        ax.set_xlim(limits)
        ax.grid(axis="y", color=GREY, alpha=0.2)
        name_rows(ax, order)
        label_axes(ax, f"Change in {with_unit(self.target, self.unit)} per 1 % added")
        add_legend(ax)
