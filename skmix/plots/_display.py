"""What all displays share: colours, markers, and labels that stay plain text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal, Self, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from skmix._utils.errors import InputError
from skmix._utils.types import Array
from skmix.plots.style import MOST_VECTOR_POINTS, PLAIN, Style, wrapped
from skmix.validation import ValidationResult

_Part = TypeVar("_Part")

NARROWEST_LINE = 30  # letters
LETTER_WIDTH = 0.58  # of the font size
_LINE_HEIGHT = 1.3  # font sizes
ROUND_STEPS = (1, 2, 5, 10)
_MOST_TICK_STEPS = 6
_NAME_WIDTH = 36
_FEW_ROUND_NUMBERS = 6  # a narrower log axis holds too few of 1, 2, 5, 10


class Display(ABC):
    """Data that can draw itself."""

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the data, and set ``ax_`` and ``figure_``.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw. By default, on a new pyplot figure.

        Returns
        -------
        self
            This display.
        """
        if ax is None:
            from matplotlib import pyplot

            _, ax = pyplot.subplots(figsize=self._size(), layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
        ax.locator_params(nbins=_MOST_TICK_STEPS, steps=ROUND_STEPS)
        ax.ticklabel_format(useOffset=False)
        self._draw(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _size(self) -> tuple[float, float] | None:
        """Return the inches of a new figure, if the data decides them."""
        return None

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...


def with_unit(name: str, unit: str) -> str:
    """Add the unit, unless the name states it.

    >>> with_unit("LFL", "vol%"), with_unit("flash_point_K", "K")
    ('LFL (vol%)', 'flash_point_K')
    """
    is_stated = not unit or re.search(rf"(?<![^\W_]){re.escape(unit)}[)\]]?$", name)
    return name if is_stated else f"{name} ({unit})"


def label_axes(ax: Axes, x: str, y: str = "", title: str | None = None) -> None:
    """Set labels that are never read as mathtext, wrapped to the size of the axes."""
    width, height = np.asarray(ax.bbox.size) * 72 / ax.figure.dpi

    def letters(points: float, label: Text) -> int:
        size = label.get_fontproperties().get_size()
        return max(int(points / (LETTER_WIDTH * size)), NARROWEST_LINE)

    ax.set_xlabel(wrapped(x, letters(width, ax.xaxis.label)), **PLAIN)
    (formatter := ax.xaxis.get_major_formatter()).set_locs(ax.get_xticks().tolist())
    if formatter.get_offset():  # a power of ten stands in the corner, where the label would be
        ax.xaxis.labelpad += _LINE_HEIGHT * ax.xaxis.label.get_fontproperties().get_size_in_points()
    # Labels of several lines shrink the axes, and then have less room themselves.
    room = letters(0.8 * height, ax.yaxis.label)
    ax.set_ylabel(wrapped(y, room if len(y) <= room else int(0.8 * room)), **PLAIN)
    if title is not None:
        lines = (wrapped(line, letters(width, ax.title)) for line in title.splitlines())
        ax.set_title("\n".join(lines), **PLAIN)


def add_legend(ax: Axes) -> None:
    """Put the legend under the axis label, where it can hide no data."""
    if not (n_entries := len(ax.get_legend_handles_labels()[0])):
        return
    inches = ax.bbox.width / ax.figure.dpi
    n_columns = 1 if inches < 4 else 3 if n_entries == 3 and inches > 4.8 else 2
    n_lines = ax.get_xlabel().count("\n") + 1 + bool(ax.xaxis.get_major_formatter().get_offset())
    legend = ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=2.9 + _LINE_HEIGHT * n_lines,
        ncols=n_columns,
        frameon=False,
        borderpad=0,
        columnspacing=1.2,
        handletextpad=0.4,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)
    for handle in legend.get_lines():
        handle.set(alpha=1, markersize=max(handle.get_markersize(), 4.4), rasterized=False)


def count_on_y(ax: Axes) -> None:
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=ROUND_STEPS))


def use_log(ax: Axes, which: Literal["x", "y"], ratio: float) -> None:
    """Use a log scale with plain numbers, for values that span a factor of `ratio`."""
    ax.set(**{f"{which}scale": "log"})
    axis = ax.xaxis if which == "x" else ax.yaxis
    if ratio < _FEW_ROUND_NUMBERS:
        axis.set_major_locator(MaxNLocator(5, steps=ROUND_STEPS))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ratio < 200 else (1,), numticks=6))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def name_rows(ax: Axes, names: Iterable[object]) -> None:
    texts = [wrapped(str(name), _NAME_WIDTH, max_lines=2) for name in names]
    ax.set_yticks(range(len(texts)), texts, **PLAIN)
    ax.set_ylim(len(texts) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def scatter(ax: Axes, x: Array, y: Array, style: Style, label: str, n_all: int) -> None:
    """Draw points, smaller and as an image if there are many in all."""
    if len(x):
        is_crowded = n_all > MOST_VECTOR_POINTS and len(x) > MOST_VECTOR_POINTS // 20
        size, alpha = (2.6, 0.45) if is_crowded else (4.4, 0.75)
        ax.plot(x, y, ls="", ms=size, alpha=alpha, rasterized=is_crowded, label=label, **style)


def rows_of(result: ValidationResult, split: str) -> pd.DataFrame:
    """Return the measured rows of a split, of the hold-out, of the fit, or of the last two."""
    parts = dict(iter(result.predictions.groupby("split"))) | {"fit": result.fitted}
    if result.hold_out is not None:
        parts["hold_out"] = result.hold_out.rows
    sets = [parts[own].assign(is_test=own != "fit") for own in ("fit", "hold_out") if own in parts]
    parts["fit_and_hold_out"] = pd.concat(sets, ignore_index=True)
    if split not in parts:
        why = result.unsupported.get(split, "")
        raise InputError(f"split must be one of {list(parts)}, got {split!r}. {why}".strip())
    return result.without_bounds(parts[split])


def require_numbers(result: ValidationResult) -> None:
    if result.classes is not None:
        raise InputError("The target is a class. Use RocDisplay or ReliabilityDisplay.")


def required(part: _Part | None, what: str) -> _Part:
    if part is None:
        raise InputError(f"This result has no {what}.")
    return part
