"""Predictions against measurements."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, column_or_1d

from skmix._utils.errors import InputError
from skmix._utils.types import Array, TargetLike
from skmix.domain import ApplicabilityDomain
from skmix.mixtures import MixturesLike, Target
from skmix.plots import _display
from skmix.plots._display import Display, add_legend, label_axes, scatter, with_unit
from skmix.plots.style import (
    BLUE,
    CROSSES,
    DOTS,
    GUIDE,
    MOST_VECTOR_POINTS,
    TRIANGLES,
    VERMILION,
    residual_range,
    visible_range,
)
from skmix.validation import ValidationResult


@dataclass(eq=False, repr=False)
class _PredictionDisplay(Display):
    observed: Array
    predicted: Array
    _: KW_ONLY
    in_domain: ArrayLike | None = None
    is_test: ArrayLike | None = None
    target: str = "y"
    unit: str = ""
    log: bool = False
    xlabel: str = ""
    ylabel: str = ""

    def __post_init__(self) -> None:
        self.observed = column_or_1d(self.observed, dtype=np.float64)
        self.predicted = np.ravel(self.predicted).astype(np.float64)
        check_consistent_length(self.observed, self.predicted, self.in_domain, self.is_test)
        if self.log:
            self._require_positive("A logarithmic axis", "")

    def _require_positive(self, what: str, advice: str) -> None:
        if not (self.observed > 0).all():
            raise InputError(
                f"{what} needs measured values above zero, but the lowest is "
                f"{self.observed.min():g}.{advice}"
            )

    @classmethod
    def from_predictions(
        cls, y_true: TargetLike, y_pred: TargetLike, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot predictions that you have made.

        Parameters
        ----------
        y_true, y_pred : array-like
            The measured and the predicted values.
        ax : Axes, default=None
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        self
            The drawn display.
        """
        named: dict[str, Any] = {"target": Target.of(y_true).name}
        return cls(np.asarray(y_true), np.asarray(y_pred), **named | options).plot(ax)

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MixturesLike,
        y: TargetLike,
        *,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Plot a fitted estimator's predictions, with the verdict of its domain if it has one.

        Parameters
        ----------
        estimator : fitted regressor
            The model.
        X : table of mixtures
            The rows to predict.
        y : array-like
            Their measured values.
        ax : Axes, default=None
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        self
            The drawn display.
        """
        if isinstance(estimator, ApplicabilityDomain):
            options = {"in_domain": estimator.in_domain(X)} | options
        return cls.from_predictions(y, estimator.predict(X), ax=ax, **options)

    @classmethod
    def from_result(
        cls, result: ValidationResult, split: str, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot the rows of a validation.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns. A skewed target gets logarithmic axes.
        split : str
            ``"points_out"``, ``"mixtures_out"``, ``"compounds_out"``, ``"hold_out"``, ``"fit"``,
            or ``"fit_and_hold_out"`` for training and test rows together.
        ax : Axes, default=None
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        self
            The drawn display.
        """
        _display.require_numbers(result)
        rows, labels = _display.rows_of(result, split), result.labels
        known = {"in_domain": rows["in_domain"], "is_test": rows.get("is_test")}
        known |= {"target": labels.target, "unit": labels.unit, "log": result.is_skewed}
        return cls(rows["observed"], rows["prediction"], **known | options).plot(ax)

    def _draw_points(self, ax: Axes, x: Array, y: Array, limits: tuple[float, float]) -> None:
        """Draw each row by its verdict, and on the edge if it is beyond the limits of y."""
        low, high = limits
        is_shown = (low <= y) & (y <= high)
        groups = [(is_shown, DOTS, "")]
        if self.is_test is not None:
            is_test = np.asarray(self.is_test, dtype=bool)
            groups = [
                (is_shown & ~is_test, DOTS, "training"),
                (is_shown & is_test, TRIANGLES, "test"),
            ]
        elif self.in_domain is not None:
            accepted = np.asarray(self.in_domain, dtype=bool)
            # In a crowd, the widely scattered refused rows would cover all others.
            layer = 1.9 if len(x) > MOST_VECTOR_POINTS else 2
            groups = [
                (is_shown & accepted, DOTS, "in the domain"),
                (
                    is_shown & ~accepted,
                    TRIANGLES | {"zorder": layer},
                    "outside the domain",
                ),
            ]
        groups.append((~is_shown, CROSSES, "off the scale"))
        on_scale = np.clip(np.nan_to_num(y, nan=high), low, high)
        for rows, style, name in groups:
            scatter(ax, x[rows], on_scale[rows], style, name and f"{name} ({rows.sum():,})", len(x))
        x_limits = visible_range(x, x, log=self.log)
        if self.log:
            _display.use_log(ax, "x", x_limits[1] / x_limits[0])
            _display.use_log(ax, "y", high / low)
        ax.set(xlim=x_limits, ylim=limits)


@dataclass(eq=False, repr=False, kw_only=True)
class ParityDisplay(_PredictionDisplay):
    """Predicted against measured values, with the line on which they agree.

    Parameters
    ----------
    observed, predicted : array-like
        The values of each row.
    in_domain : array-like of bool, default=None
        Rows outside the domain get a marker of their own.
    is_test : array-like of bool, default=None
        Test rows get that marker instead, and the rest are called training rows.
    target, unit : str
        For the axes.
    log : bool, default=False
        Use logarithmic axes.
    xlabel, ylabel : str, default=""
        Your own axis labels, in place of those made from `target` and `unit`.
    limits : (float, float), default=None
        Of both axes. A prediction beyond them is drawn on the edge, and counted in the legend. By
        default they reach at most half the measured range past the measurements.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> display = ParityDisplay([1, 2], [1.1, 1.8], target="LFL", unit="vol%")
    >>> display.plot(Figure().subplots()).ax_.get_xlabel()
    'Measured LFL (vol%)'
    """

    limits: tuple[float, float] | None = None

    def _draw(self, ax: Axes) -> None:
        limits = self.limits or visible_range(self.observed, self.predicted, log=self.log)
        ax.plot(limits, limits, **GUIDE)
        self._draw_points(ax, self.observed, self.predicted, limits)
        ax.set_xlim(limits)
        name = with_unit(self.target, self.unit)
        label_axes(ax, self.xlabel or f"Measured {name}", self.ylabel or f"Predicted {name}")
        add_legend(ax)


@dataclass(eq=False, repr=False, kw_only=True)
class ResidualDisplay(_PredictionDisplay):
    """Measured minus predicted values, against the measured ones, as both papers plot them.

    Parameters
    ----------
    observed, predicted : array-like
        The values of each row.
    in_domain, is_test : array-like of bool, default=None
        Which rows get a marker of their own, as in `ParityDisplay`.
    target, unit : str
        For the axes.
    log : bool, default=False
        Plot the ratio of the two, on logarithmic axes.
    xlabel, ylabel : str, default=""
        Your own axis labels.
    limits : (float, float), default=None
        Of the residuals. By default they reach at most the width of the measured range.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ResidualDisplay([1, 2], [1.1, 1.8], unit="K").plot(Figure().subplots()).ax_.get_ylabel()
    'Measured − predicted (K)'
    """

    limits: tuple[float, float] | None = None

    def _draw(self, ax: Axes) -> None:
        ax.axhline(1 if self.log else 0, **GUIDE)
        limits = self.limits or residual_range(self.observed, self.predicted, log=self.log)
        y, y_name = self.observed - self.predicted, with_unit("Measured − predicted", self.unit)
        if self.log:
            y = self.observed / np.where(self.predicted > 0, self.predicted, np.nan)
            y_name = "Measured ÷ predicted"
        self._draw_points(ax, self.observed, y, limits)
        name = with_unit(self.target, self.unit)
        label_axes(ax, self.xlabel or f"Measured {name}", self.ylabel or y_name)
        add_legend(ax)


class PercentageErrorDisplay(_PredictionDisplay):
    """A histogram of the absolute errors, in percent of the measured value.

    It needs a scale with a true zero, such as kelvin, and refuses values of zero or less. The last
    bar gathers the long tail, if there is one.

    Parameters
    ----------
    observed, predicted : array-like
        The values of each row.
    in_domain, is_test : array-like of bool, default=None
        Not used by the histogram.
    target, unit : str
        Not used by the histogram.
    log : bool, default=False
        Not used by the histogram.
    xlabel, ylabel : str, default=""
        Your own axis labels.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> display = PercentageErrorDisplay([100, 100], [101, 90]).plot(Figure().subplots())
    >>> int(display.counts_.sum())
    2
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("A percentage error", " Use ResidualDisplay.")

    def _draw(self, ax: Axes) -> None:
        errors = 100 * np.abs(1 - self.predicted / self.observed)
        finite = errors[np.isfinite(errors)]
        usual = np.quantile(finite, 0.95, method="higher") if finite.size else 100
        locator = MaxNLocator(5, steps=_display.ROUND_STEPS)
        ticks = np.asarray(locator.tick_values(0, np.clip(1.0001 * usual, 0.05, 100)))
        self.edges_ = np.linspace(0, ticks[-1], 2 * len(ticks) - 1)
        self.counts_ = np.histogram(finite, self.edges_)[0]
        bar: dict[str, Any] = {"width": self.edges_[1], "align": "edge", "edgecolor": "white"}
        ax.bar(self.edges_[:-1], self.counts_, color=BLUE, **bar)
        if n_beyond := len(errors) - self.counts_.sum():
            label = f"over {ticks[-1]:g} % ({n_beyond:,})"
            ax.bar(ticks[-1], n_beyond, color=VERMILION, hatch="////", label=label, **bar)
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        _display.count_on_y(ax)
        label_axes(ax, self.xlabel or "Absolute error (%)", self.ylabel or "Rows")
        add_legend(ax)
