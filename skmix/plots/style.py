"""Colours, markers and axis ranges, which the displays share with the report that arranges them."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import matplotlib.style
import numpy as np
from numpy.typing import ArrayLike

Style = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN = "#0072b2", "#d55e00", "#009e73"
INK, GREY = "#222b35", "#77808b"
DOTS: Style = {"marker": "o", "color": BLUE, "markeredgewidth": 0}
TRIANGLES: Style = {
    "marker": "^",
    "color": VERMILION,
    "markerfacecolor": "none",
    "markeredgewidth": 0.9,
}
# One for each class, in turn.
LINES: list[Style] = [
    {"color": colour, "marker": marker, "linestyle": dashes}
    for colour, marker, dashes in zip(
        [BLUE, VERMILION, GREEN, "#cc79a7", "#e69f00", "#56b4e9", INK],
        "o^sDvP*",
        ["-", "--", "-.", ":", (0, (6, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3))],
        strict=True,
    )
]
SQUARES: Style = {"marker": "s", "color": GREEN, "markeredgewidth": 0}
CROSSES: Style = {"marker": "x", "color": INK, "markeredgewidth": 1, "clip_on": False}
GUIDE: Style = {"color": GREY, "linewidth": 0.9, "zorder": 1.8}
PLAIN: Style = {"parse_math": False, "usetex": False}
MOST_VECTOR_POINTS = 1000
# How far past the measured range a prediction may stretch an axis, as a share of that range.
_MOST_STRETCH = 0.5
_LONGEST_NAME = 28
_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # of nearly equal widths
    "axes.titlesize": 9.5,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "text.color": INK,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",
}
# matplotlib reads its SVG options from global settings only, so threads take turns with them.
_SETTINGS = Lock()


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save figures with the report's fonts and colours, whatever the user has set."""
    with _SETTINGS, matplotlib.style.context(["default", _STYLE]):
        yield


def wrapped(text: str, width: int, max_lines: int = 3) -> str:
    """Wrap text, and cut from its middle if need be, since the unit comes last."""
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = ["…" + " ".join(text.split())[1 - width :]]
    return "\n".join(lines)


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[:15]}…{name[16 - _LONGEST_NAME :]}"


def padded(values: ArrayLike, margin: float = 0.05) -> tuple[float, float]:
    """Return limits around the finite values, wide enough that rounding noise does not show."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-9 * size else margin * size or 1.0
    return float(low - room), float(high + room)


def visible_range(
    observed: ArrayLike, predicted: ArrayLike, *, log: bool = False
) -> tuple[float, float]:
    """Return limits that hold all values, except predictions so wild as to hide the rest."""
    if log:
        return _on_log_scale(visible_range, observed, predicted)
    low, high = padded(observed, _MOST_STRETCH)
    values = np.append(observed, predicted)
    return padded(values[(low <= values) & (values <= high)])


def residual_range(
    observed: ArrayLike, predicted: ArrayLike, *, log: bool = False
) -> tuple[float, float]:
    """Return such limits for measured − predicted or, with `log`, for measured ÷ predicted."""
    if log:
        return _on_log_scale(residual_range, observed, predicted)
    low, high = padded(observed)
    sizes = np.abs(np.asarray(observed) - np.asarray(predicted))
    reach = 1.08 * float(sizes[sizes <= high - low].max(initial=1e-3 * (high - low)))
    return -reach, reach


def _on_log_scale(
    find_limits: Callable[..., tuple[float, float]], *values: ArrayLike
) -> tuple[float, float]:
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = np.exp(find_limits(*map(np.log, values)))
    return float(low), float(high)
