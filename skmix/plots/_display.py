"""What all displays share: colours, markers, and labels that stay plain text."""

import re
import textwrap
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
INK, GREY = "#222b35", "#77808b"
DOTS = {"marker": "o", "color": BLUE, "markeredgewidth": 0}
TRIANGLES = {"marker": "^", "color": VERMILION, "markerfacecolor": "none", "markeredgewidth": 0.9}
SQUARES = {"marker": "s", "color": GREEN, "markeredgewidth": 0}
CROSSES = {"marker": "x", "color": INK, "markeredgewidth": 1}
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "zorder": 1.8}
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_VECTOR_POINTS = 1000
_LETTER_WIDTH = 0.58  # of the font size


class Display(ABC):
    """Data that can draw itself."""

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw on `ax`, or on a new pyplot figure, and set ``ax_`` and ``figure_``."""
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.ticklabel_format(useOffset=False, scilimits=(-3, 5))
        self._draw(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


def with_unit(name: str, unit: str) -> str:
    """Add the unit, unless the name states it.

    >>> with_unit("LFL", "vol%"), with_unit("flash_point_K", "K")
    ('LFL (vol%)', 'flash_point_K')
    """
    is_stated = not unit or re.search(rf"(?<![^\W_]){re.escape(unit)}[)\]]?$", name)
    return name if is_stated else f"{name} ({unit})"


def wrapped(text: str, width: int, max_lines: int = 3) -> str:
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = [lines[max_lines - 1][: width - 1] + "…"]
    return "\n".join(lines)


def label_axes(ax: Axes, x: str, y: str = "", title: str | None = None) -> None:
    """Set labels that are never read as mathtext, wrapped to the size of the axes."""
    width, height = ax.bbox.size * 72 / ax.figure.dpi

    def fitted(text: str, points: float, font_size: Any) -> str:
        return wrapped(text, max(int(points / (_LETTER_WIDTH * font_size)), 24))

    ax.set_xlabel(fitted(x, width, ax.xaxis.label.get_fontsize()), **PLAIN)
    ax.set_ylabel(fitted(y, height, ax.yaxis.label.get_fontsize()), **PLAIN)
    if title is not None:
        lines = (fitted(line, width, ax.title.get_fontsize()) for line in title.splitlines())
        ax.set_title("\n".join(lines), **PLAIN)


def add_legend(ax: Axes) -> None:
    """Put the legend under the axis label, where it can hide no data."""
    if not ax.get_legend_handles_labels()[0]:
        return
    n_lines = ax.get_xlabel().count("\n") + 1
    legend = ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=2.4 + 1.3 * n_lines,
        ncols=2 if ax.bbox.width / ax.figure.dpi > 3.2 else 1,
        frameon=False,
        borderpad=0,
        columnspacing=1.2,
        handletextpad=0.4,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)


def scatter(ax: Axes, x: Array, y: Array, style: dict[str, Any], label: str, n_all: int) -> None:
    """Draw points, smaller and as an image if there are many in all."""
    if len(x):
        is_crowded = n_all > MOST_VECTOR_POINTS
        size, alpha = (2.6, 0.45) if is_crowded else (4.4, 0.75)
        ax.plot(x, y, ls="", ms=size, alpha=alpha, rasterized=is_crowded, label=label, **style)


def padded(values: ArrayLike, margin: float = 0.05) -> tuple[float, float]:
    """Return limits around the finite values, wide enough that rounding noise does not show."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-9 * size else margin * size or 1.0
    return float(low - room), float(high + room)


def use_log_x(ax: Axes) -> None:
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(numticks=6))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())


def required(part: Any, what: str) -> Any:
    if part is None:
        raise ValueError(f"This result has no {what}.")
    return part
