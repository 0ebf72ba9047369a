"""Ticks whose labels fit, and need no factor in a corner, where it would lie on the axis label."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import Formatter, Locator, LogLocator, MaxNLocator, NullFormatter

ROUND_STEPS = (1, 2, 5, 10)
LETTER_WIDTH = 0.58  # of the font size


class WholeLabels(Formatter):
    """Write evenly spaced ticks, each in full.

    >>> WholeLabels().format_ticks([-0.5, 0, 0.5]), WholeLabels().format_ticks([0, 5e9])
    (['−0.5', '0.0', '0.5'], ['0', '5e9'])
    """

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{x:.6g}")

    def format_ticks(self, values: Any) -> list[str]:
        if len(values) < 2 or values[0] == values[1]:
            return [self(value) for value in values]
        places = -int(np.floor(np.log10(abs(values[1] - values[0])) + 1e-6))
        if 2e-3 < np.abs(values).max() < 1e6:
            return [self.fix_minus(f"{value:z.{max(places, 0)}f}") for value in values]
        rounded = (round(float(value), places) for value in values)
        texts = (
            np.format_float_scientific(v, trim="-", exp_digits=1) if v else "0" for v in rounded
        )
        return [self.fix_minus(text.replace("+", "")) for text in texts]


class TicksThatFit(Locator):
    """As many round ticks as have room for their labels across `ax`."""

    def __init__(self, ax: Axes):
        # The room is fixed now, with a reserve: ticks that followed the layout would unsettle it.
        letter = LETTER_WIDTH * ax.xaxis.label.get_fontproperties().get_size()
        self.ax, self.room = ax, 0.85 * ax.bbox.width * 72 / ax.figure.dpi / letter

    def __call__(self) -> Any:
        low, high = sorted(self.ax.get_xlim())
        for n_bins in range(7, 1, -1):
            ticks = MaxNLocator(n_bins, steps=ROUND_STEPS).tick_values(low, high)
            longest = max(map(len, WholeLabels().format_ticks(ticks)))
            if self.room * (ticks[1] - ticks[0]) / (high - low) > longest + 2:
                return ticks
        return ticks[1::2]


def use_round_ticks(ax: Axes) -> None:
    ax.xaxis.set(major_locator=TicksThatFit(ax), major_formatter=WholeLabels())
    ax.yaxis.set(major_locator=MaxNLocator(7, steps=ROUND_STEPS), major_formatter=WholeLabels())


def count_on_y(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=ROUND_STEPS))


def use_log_x(ax: Axes, ratio: float) -> None:
    """Use a log scale with plain numbers, for values that span a factor of `ratio`."""
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if ratio < 200 else (1,), numticks=6))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
