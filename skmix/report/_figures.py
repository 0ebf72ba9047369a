"""The page's figures, as inline SVG."""

import re
import warnings
from collections.abc import Callable, Iterator
from io import StringIO
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from skmix import plots
from skmix._utils.numbers import amount
from skmix._utils.quiet import quietly
from skmix.plots.style import PLAIN, house_style, residual_range, visible_range, wrapped
from skmix.report._contents import Contents, unless_refused
from skmix.report._measures import percent, split_name
from skmix.validation import MODEL, ValidationResult

_WIDTH = 9.0  # inches, for the whole column of the page


def draw_figures(result: ValidationResult, contents: Contents, prefix: str) -> dict[str, Markup]:
    """Draw every figure that the result allows."""
    with house_style(), warnings.catch_warnings():
        # The browser sets the text, in whatever font has the letters.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        with quietly():  # a profile leaves the domain on purpose, and shows where
            return {
                name: _inline(figure, prefix + name) for name, figure in _figures(result, contents)
            }


def _parity(result: ValidationResult) -> Figure:
    rows = result.predictions
    limits = visible_range(rows["observed"], rows["prediction"], log=result.is_skewed)
    figure = _by_split(result, plots.ParityDisplay, 3.65, limits=limits)
    for ax, split in zip(figure.axes, result.by_split.index, strict=True):
        scores = result.scores.loc[(split, MODEL)]
        error = f"MAE {amount(scores['mae'], result.labels.unit)}"
        if result.is_skewed:
            error = f"relative error {percent(scores['relative_error'])}"
        ax.set_title(f"{ax.get_title()}\n{wrapped(error, 24, 2)}", **PLAIN)
    return figure


def _figures(result: ValidationResult, contents: Contents) -> Iterator[tuple[str, Figure]]:
    if result.classes is None:
        yield from _errors(result, contents)
    elif len(result.predictions):
        n_classes = len(result.classes.counts)
        height = 3.2 + 0.19 * (n_classes if n_classes > 2 else 1)  # the legend has a line for each
        yield "reliability", _by_split(result, plots.ReliabilityDisplay, height)
        yield "roc", _by_split(result, plots.RocDisplay, height)
    if result.y_randomization is not None:
        yield "chance", _single(plots.YRandomizationDisplay.from_result, result, 6.5, 2.6)
    if result.rules is not None and (n_rules := _n_validated_rules(result)):
        height = 1.1 + 0.26 * n_rules
        yield "rules", _single(plots.RuleComparisonDisplay.from_result, result, 6.5, height)
    if (equation := result.equation) is not None:
        if len(equation.errors_by_size) > 1:
            yield "sizes", _single(plots.ModelSizeDisplay.from_result, result, 6.5, 2.6)
        height = 0.7 + 0.34 * len(equation.terms)
        yield "effects", _single(plots.MeanEffectDisplay.from_result, result, 7.5, height)
    if contents.pairs:
        with unless_refused(result):
            yield "profiles", _profiles(result, contents.pairs)


def _errors(result: ValidationResult, contents: Contents) -> Iterator[tuple[str, Figure]]:
    if len(rows := result.predictions):
        yield "parity", _parity(result)
        limits = residual_range(rows["observed"], rows["prediction"], log=result.is_skewed)
        yield "residuals", _by_split(result, plots.ResidualDisplay, 3.2, limits=limits)
        if contents.has_true_zero:
            yield "percentages", _by_split(result, plots.PercentageErrorDisplay, 2.5)
    if result.fitted["std_residual"].notna().any():
        yield "williams", _single(plots.WilliamsDisplay.from_result, result, 6.5, 3.7)
    if result.hold_out is not None:
        yield "hold_out", _hold_out(result, contents)


def _n_validated_rules(result: ValidationResult) -> int:
    assert result.rules is not None
    return len(result.rules.filter(list(result.n_folds)).dropna(how="all"))


def _panels(n_panels: int, height: float) -> Figure:
    # The layout makes no room for the ends of a label that is longer than its axis.
    layout = ConstrainedLayoutEngine(rect=(0, 0, 0.985, 0.985))
    figure = Figure((min(_WIDTH, 1.2 + 2.8 * n_panels), height), layout=layout)
    figure.subplots(1, n_panels, gridspec_kw={"wspace": 0.06})
    return figure


def _single(
    draw: Callable[..., Any], result: ValidationResult, width: float, height: float
) -> Figure:
    figure = Figure((width, height), layout="constrained")
    draw(result, ax=figure.subplots())
    return figure


def _by_split(result: ValidationResult, display: Any, height: float, **options: Any) -> Figure:
    figure = _panels(len(result.by_split), height)
    for ax, split in zip(figure.axes, result.by_split.index, strict=True):
        display.from_result(result, split, ax=ax, **options)
        ax.set_title(split_name(split).capitalize())
    return figure


def _hold_out(result: ValidationResult, contents: Contents) -> Figure:
    displays: list[Any] = [plots.ParityDisplay, plots.ResidualDisplay, plots.PercentageErrorDisplay]
    figure = _panels(3 if contents.has_true_zero else 2, 3.3)
    for ax, display in zip(figure.axes, displays, strict=False):
        is_histogram = display is plots.PercentageErrorDisplay
        display.from_result(result, "hold_out" if is_histogram else "fit_and_hold_out", ax=ax)
    return figure


def _profiles(result: ValidationResult, pairs: dict[str, list[str]]) -> Figure:
    figure = _panels(len(pairs), 3.4)
    legend: dict[str, Any] = {}
    for ax, pair in zip(figure.axes, pairs.values(), strict=True):
        plots.CompositionProfileDisplay.from_result(result, pair, ax=ax)
        handles, names = ax.get_legend_handles_labels()
        legend |= zip(names, handles, strict=True)
        if own := ax.get_legend():
            own.remove()
    place: Any = "outside lower center"
    n_columns = [2, 3, 5][len(pairs) - 1]
    figure.legend(legend.values(), legend, loc=place, ncols=n_columns, frameon=False)
    return figure


def _inline(figure: Figure, name: str) -> Markup:
    if layout := figure.get_layout_engine():  # `savefig` would lay out and draw twice
        layout.execute(figure)
        figure.set_layout_engine(None)
    # One page must not hold an id twice: the salt parts those in use, and the rest are dropped.
    buffer = StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(buffer, format="svg", dpi=170)
    shapes = re.sub(r'<g id="[^"]*"', "<g", buffer.getvalue().partition("</defs>")[2])
    shapes = re.sub(r"\n +", "\n", shapes)
    width, height = 72 * figure.get_size_inches()
    size = f'viewBox="0 0 {width:g} {height:g}" style="width: {100 * width / 72 / _WIDTH:.0f}%"'
    return Markup(f'<svg {size} role="img" aria-labelledby="{name}-caption">{shapes}')
