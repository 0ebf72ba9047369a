"""Figures of GA-MLR: its terms, its size and its mixing rule."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from skmix import metrics
from skmix._folds import SPLITS
from skmix._utils.errors import InputError
from skmix.mixtures import MixturesLike
from skmix.models import GAMLRRegressor
from skmix.plots import _display
from skmix.plots._display import Display, add_legend, label_axes, required, with_unit
from skmix.plots.style import (
    BLUE,
    DOTS,
    GREY,
    GUIDE,
    SQUARES,
    TRIANGLES,
    VERMILION,
    padded,
)
from skmix.selection import GeneticSelector
from skmix.validation import ValidationResult

_LOG_SCALE_FROM = 10
_MEAN_EFFECTS = {"absolute": "mean_effect_pan", "signed": "mean_effect_shen"}
_SPLIT_STYLES = dict(zip(SPLITS, (DOTS, SQUARES, TRIANGLES), strict=True))
_EQUATION = "equation; only GAMLRRegressor gives one"


@dataclass(eq=False, repr=False)
class MeanEffectDisplay(Display):
    """Each descriptor's mean effect, as a bar.

    Parameters
    ----------
    effects : Series
        In percent, by descriptor. See `skmix.metrics.mean_effects`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> display = MeanEffectDisplay(pd.Series({"a": 72.0, "b": -28.0})).plot(Figure().subplots())
    >>> [bar.get_width().item() for bar in display.ax_.patches]
    [72.0, -28.0]
    """

    effects: pd.Series

    @classmethod
    def from_estimator(
        cls,
        estimator: GAMLRRegressor,
        X: MixturesLike,
        *,
        total: Literal["absolute", "signed"] = "absolute",
        ax: Axes | None = None,
    ) -> Self:
        """Plot the effects of a fitted equation.

        Parameters
        ----------
        estimator : GAMLRRegressor
            The fitted model.
        X : table of mixtures
            The rows over which the effects are averaged.
        total : {"absolute", "signed"}, default="absolute"
            What adds up to 100: the absolute effects, as in Pan, or the signed, as in Shen.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        effects = metrics.mean_effects(estimator.coef_, estimator.selected_features(X), total=total)
        return cls(pd.Series(effects, estimator.selected_names_)).plot(ax)

    @classmethod
    def from_result(
        cls, result: ValidationResult, *, total: str = "absolute", ax: Axes | None = None
    ) -> Self:
        """Plot the effects of a validated equation.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns.
        total : {"absolute", "signed"}, default="absolute"
            What adds up to 100: the absolute effects, as in Pan, or the signed, as in Shen.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        if total not in _MEAN_EFFECTS:
            raise InputError(f"total must be 'absolute' or 'signed', got {total!r}.")
        return cls(required(result.equation, _EQUATION).terms[_MEAN_EFFECTS[total]]).plot(ax)

    def _draw(self, ax: Axes) -> None:
        effects = self.effects.to_numpy(float)
        colours = np.where(effects < 0, VERMILION, BLUE).tolist()
        bars = ax.barh(range(len(effects)), np.nan_to_num(effects), height=0.6, color=colours)
        texts = ["undefined" if np.isnan(e) else f"{e:+.1f}".replace("-", "−") for e in effects]
        ax.bar_label(bars, texts, padding=3)
        ax.axvline(0, **GUIDE)
        ax.set_xlim(padded([0, *effects], 0.2))
        _display.name_rows(ax, self.effects.index)
        label_axes(ax, "Mean effect (%)")


@dataclass(eq=False, repr=False)
class ModelSizeDisplay(Display):
    """The selector's inner error at each number of descriptors. That error is no validation.

    Parameters
    ----------
    errors : Series
        RMSE by number of descriptors.
    chosen : int
        The size that the selector kept.
    unit : str, default=""
        Of the errors.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> display = ModelSizeDisplay(pd.Series({1: 3.0, 2: 1.0, 3: 0.98}), chosen=2, unit="K")
    >>> display.plot(Figure().subplots()).ax_.get_ylabel()
    "Selector's own RMSE (K)"
    """

    errors: pd.Series
    _: KW_ONLY
    chosen: int
    unit: str = ""

    @classmethod
    def from_estimator(
        cls, estimator: GAMLRRegressor | GeneticSelector, *, unit: str = "", ax: Axes | None = None
    ) -> Self:
        """Plot the search of a fitted model or selector.

        Parameters
        ----------
        estimator : GAMLRRegressor or GeneticSelector
            What ran the search.
        unit : str, default=""
            Of the target.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        selector = estimator.selector_ if isinstance(estimator, GAMLRRegressor) else estimator
        errors = pd.Series(selector.errors_by_size_, selector.sizes_)
        return cls(errors, chosen=int(selector.support_.sum()), unit=unit).plot(ax)

    @classmethod
    def from_result(cls, result: ValidationResult, *, ax: Axes | None = None) -> Self:
        """Plot the search behind a validated equation.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        equation = required(result.equation, _EQUATION)
        return cls(equation.errors_by_size, chosen=len(equation.terms), unit=equation.unit).plot(ax)

    def _draw(self, ax: Axes) -> None:
        sizes = self.errors.index
        ax.plot(sizes, self.errors, ms=5, clip_on=False, label="best subset", **DOTS)
        ring: dict[str, Any] = {"mfc": "none", "mec": VERMILION, "mew": 1.4, "ms": 10}
        ax.plot(self.chosen, self.errors[self.chosen], "s", clip_on=False, label="chosen", **ring)
        ax.set_xlim(sizes.min() - 0.5, sizes.max() + 0.5)
        ax.set_ylim(0, padded([0, *self.errors], 0.08)[1])
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        label_axes(ax, "Number of descriptors", with_unit("Selector's own RMSE", self.unit))
        add_legend(ax)


@dataclass(eq=False, repr=False)
class RuleComparisonDisplay(Display):
    """The held-out error of GA-MLR under each mixing rule.

    Parameters
    ----------
    errors : DataFrame
        Mean absolute errors by rule, with a column for some of ``points_out``, ``mixtures_out``
        and ``compounds_out``. Other columns, and rules without any error, are left out.
    unit : str, default=""
        Of the errors.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> errors = pd.DataFrame({"points_out": {"fmol_sum": 0.2, "norm_cont": 0.1}})
    >>> RuleComparisonDisplay(errors).plot(Figure().subplots()).ax_.get_xlabel()
    'Mean absolute error'
    """

    errors: pd.DataFrame
    _: KW_ONLY
    unit: str = ""

    @classmethod
    def from_result(cls, result: ValidationResult, *, ax: Axes | None = None) -> Self:
        """Plot a validation's comparison of the rules.

        Parameters
        ----------
        result : ValidationResult
            What ``validate(..., compare_rules=True)`` returns.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        rules = required(result.rules, "comparison of rules; validate with compare_rules=True")
        return cls(rules, unit=result.labels.unit).plot(ax)

    def _draw(self, ax: Axes) -> None:
        errors = self.errors.filter(items=SPLITS).astype(float).dropna(how="all")
        if errors.empty:
            raise InputError("No rule could be cross-validated, so there is nothing to plot.")
        for k, (split, own) in enumerate(errors.items()):
            rows = np.arange(len(own)) + 0.18 * (k - (errors.shape[1] - 1) / 2)
            name = split.replace("_", "-")
            ax.plot(own, rows, ls="", ms=5.5, label=name, clip_on=False, **_SPLIT_STYLES[split])
        name = with_unit("Mean absolute error", self.unit)
        lowest, highest = errors.min(axis=None), errors.max(axis=None)
        if highest > _LOG_SCALE_FROM * lowest > 0:
            _display.use_log(ax, "x", highest / lowest)
            name += ", log scale"
        else:
            ax.set_xlim(0, padded([0, highest])[1])
        ax.grid(axis="y", color=GREY, alpha=0.2)
        _display.name_rows(ax, errors.index)
        label_axes(ax, name)
        add_legend(ax)
