"""What one goal costs of another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from skmix._utils.errors import InputError
from skmix._utils.types import Array
from skmix.plots._display import Display, add_legend, label_axes, use_log
from skmix.plots.style import BLUE, DOTS, INK

_MOST_NUMBERS = 20
_DECADE = 10


@dataclass(eq=False, repr=False)
class TradeOffDisplay(Display):
    """The blends that no other beats in both of two goals, numbered as in their table.

    Parameters
    ----------
    x, y : ndarray of shape (n_blends, 3)
        Each blend's value, and the lower and upper end of its interval. The ends are NaN for
        what has none, such as a cost.
    x_name, y_name : str
        The labels of the axes.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    See Also
    --------
    skmix.design_blends : Finds the trade-off.

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor, design_blends
    >>> rule = BlendingRuleRegressor("le_chatelier", pure_values={"C": 5.0, "CCC": 2.1})
    >>> front = design_blends(
    ...     rule.fit([["C", 1]]), ["C", "CCC"], {"cost": "minimize", "prediction": "maximize"},
    ...     prices={"C": 2, "CCC": 1}, cautious=False, in_domain=False,
    ... )
    >>> TradeOffDisplay.from_blends(front).ax_.get_xlabel()
    'cost'
    """

    x: Array
    y: Array
    x_name: str
    y_name: str

    @classmethod
    def from_blends(
        cls, blends: pd.DataFrame, *, names: Mapping[str, str] | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw the result of `design_blends` for two goals, with the first along the x axis.

        Parameters
        ----------
        blends : DataFrame
            As `design_blends` returned it.
        names : dict, default=None
            Labels for the axes, by the column that each shows.
        ax : Axes, default=None
            Where to draw. By default, on a new pyplot figure.

        Returns
        -------
        TradeOffDisplay
            Drawn.
        """
        if len(goals := blends.attrs.get("goals", {})) != 2 or blends.empty:
            raise InputError("A trade-off needs the blends that design_blends found for two goals.")
        values, labels = [], []
        for name, column in goals.items():
            target = column.removesuffix("prediction")
            ends = blends.reindex(columns=[column, f"{target}lower", f"{target}upper"])
            values.append(ends.to_numpy(np.float64))
            label = name if target != column else column.replace("_of_", " of ", 1)
            labels.append((names or {}).get(column, label))
        return cls(values[0], values[1], labels[0], labels[1]).plot(ax)

    def _draw(self, ax: Axes) -> None:
        x, y = self.x[:, 0], self.y[:, 0]
        label = "interval"
        for ends, at, draw in ((self.x, y, ax.hlines), (self.y, x, ax.vlines)):
            if np.isfinite(ends[:, 1:]).all():
                draw(at, ends[:, 1], ends[:, 2], color=BLUE, alpha=0.3, linewidth=3, label=label)
                label = ""
                if 0 < _DECADE * ends.min() < ends.max():
                    use_log(ax, "x" if ends is self.x else "y", ends.max() / ends.min())
        ax.plot(x, y, **DOTS, linewidth=0.9, label=None if label else "prediction")
        if len(x) <= _MOST_NUMBERS:
            for number, point in enumerate(zip(x, y, strict=True), start=1):
                ax.annotate(str(number), point, (4, 4), textcoords="offset points", color=INK)
        ax.margins(0.07)
        label_axes(ax, self.x_name, self.y_name)
        add_legend(ax)
