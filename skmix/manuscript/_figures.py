"""The figures of a manuscript, each as wide as a journal's column or a little wider."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from skmix import plots
from skmix._folds import SPLITS
from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choice
from skmix._utils.quiet import warn
from skmix._utils.wording import Option
from skmix.plots.style import PLAIN, house_style
from skmix.report import has_true_zero
from skmix.validation import ValidationResult

FIGURES = {
    "parity": "Predicted against measured values, for the training and the test rows.",
    "residuals": "Residuals against measured values, for the training and the test rows.",
    "percentage_errors": "The distribution of relative errors, over training and test rows.",
    "williams": "Williams plot: standardised residuals against leverage.",
    "mean_effects": "The mean effect of each descriptor.",
    "sizes": "The search's own RMSE against the number of descriptors.",
    "rules": "Cross-validated mean absolute error under each mixing rule.",
    "y_randomization": "R² on shuffled data, beside that on the real data.",
} | {
    f"parity_{split}": f"Predicted against measured values in {split.replace('_', '-')} "
    "cross-validation of the training rows."
    for split in SPLITS
}
# Without a date, one result gives the same files every time.
FORMATS: dict[str, dict[str, Any]] = {"svg": {"metadata": {"Date": None}}, "png": {}}
_DPI = 300
_COLUMN, _WIDE, _MARGIN = 3.5, 5.5, 0.05  # inches
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MISSING_GLYPH = "Glyph .* missing from"


class _Plot(NamedTuple):
    name: str
    draw: Callable[..., Any]
    width: float
    height: float


def check_axis_labels(axis_labels: Mapping[str, str]) -> None:
    """Refuse a label for an axis that no manuscript has."""
    axes = [f"{name}.{axis}" for name in FIGURES for axis in "xy"]
    if unknown := [key for key in axis_labels if key not in axes]:
        raise InputError(
            Option("axis_labels"),
            f" names the axis {unknown[0]!r}. Write a figure's name and .x or .y, as in parity.x. "
            f"The figures are {', '.join(FIGURES)}.",
        )


def draw_figures(
    result: ValidationResult,
    *,
    quantity: str = "",
    axis_labels: Mapping[str, str] | None = None,
    mean_effects: str = "absolute",
) -> dict[str, bytes]:
    """Return the files of each of `FIGURES` that the result allows, by name."""
    check_axis_labels(labels := axis_labels or {})
    check_choice("mean_effects", mean_effects, ("absolute", "signed"))
    files: dict[str, bytes] = {}
    settings: Any = {"svg.hashsalt": "skmix", "svg.fonttype": "none"}
    with (
        house_style(),
        matplotlib.rc_context(settings),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", _MISSING_GLYPH)
        for plot in _plots(result, quantity, mean_effects):
            files |= _saved(_drawn(plot, labels), plot.name)
    _pass_on(caught)
    return files


def _plots(result: ValidationResult, quantity: str, mean_effects: str) -> Iterator[_Plot]:
    def of(display: Any, *arguments: Any, **options: Any) -> Callable[..., Any]:
        return partial(display.from_result, result, *arguments, **options)

    measured = {"xlabel": quantity and f"Measured {quantity}"}
    named = measured | {"ylabel": quantity and f"Predicted {quantity}"}
    both = "fit_and_hold_out"
    yield _Plot("parity", of(plots.ParityDisplay, both, **named), _COLUMN, 3.8)
    yield _Plot("residuals", of(plots.ResidualDisplay, both, **measured), _COLUMN, 3.2)
    if has_true_zero(result):
        yield _Plot("percentage_errors", of(plots.PercentageErrorDisplay, both), _COLUMN, 2.7)
    if result.fitted["std_residual"].notna().any():
        yield _Plot("williams", of(plots.WilliamsDisplay), _WIDE, 3.7)
    if (equation := result.equation) is not None:
        height = 0.8 + 0.34 * len(equation.terms)
        yield _Plot("mean_effects", of(plots.MeanEffectDisplay, total=mean_effects), _WIDE, height)
        if len(equation.errors_by_size) > 1:
            yield _Plot("sizes", of(plots.ModelSizeDisplay), _COLUMN, 2.9)
    if result.rules is not None and result.rules.filter(SPLITS).notna().any(axis=None):
        yield _Plot("rules", of(plots.RuleComparisonDisplay), _WIDE, 4)
    if result.y_randomization is not None:
        yield _Plot("y_randomization", of(plots.YRandomizationDisplay), _COLUMN, 2.9)
    for split in result.by_split.index:
        yield _Plot(f"parity_{split}", of(plots.ParityDisplay, split, **named), _COLUMN, 3.8)


def _drawn(plot: _Plot, axis_labels: Mapping[str, str]) -> Figure:
    figure = Figure((plot.width, plot.height), _DPI, layout="constrained")
    plot.draw(ax=(ax := figure.subplots()))
    for name, axis in {"x": ax.xaxis, "y": ax.yaxis}.items():
        if (label := axis_labels.get(f"{plot.name}.{name}")) is not None:
            axis.set_label_text(label, **PLAIN)
    return figure


def _saved(figure: Figure, name: str) -> dict[str, bytes]:
    # Laid out once for both formats. The box also holds a label that is longer than its axis.
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    files, box = {}, figure.get_tightbbox().padded(_MARGIN)
    for suffix, options in FORMATS.items():
        figure.savefig(file := BytesIO(), format=suffix, dpi=_DPI, bbox_inches=box, **options)
        content = file.getvalue()
        files[f"{name}.{suffix}"] = _NOT_IN_XML.sub(b" ", content) if suffix == "svg" else content
    return files


def _pass_on(caught: list[warnings.WarningMessage]) -> None:
    """Repeat matplotlib's warnings, with one for all the letters that its font lacks."""
    texts = dict.fromkeys(str(warning.message) for warning in caught)
    others = [text for text in texts if not re.match(_MISSING_GLYPH, text)]
    if len(others) < len(texts):
        warn("The PNG figures lack some letters of the labels. The SVG files have them all.")
    for text in others:
        warn(text)
