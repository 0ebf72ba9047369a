"""How well predicted probabilities tell classes apart, and how far they can be believed."""

from dataclasses import dataclass
from itertools import cycle
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import auc, roc_curve

from skmix._utils.errors import InputError
from skmix.metrics import probability_column
from skmix.plots._display import Display, add_legend, label_axes, required, rows_of
from skmix.plots.style import GUIDE, LINES, shortened
from skmix.validation import ValidationResult

_LIMITS = (-0.03, 1.03)
_CLASSES = "classes: its target is a number"
_LARGEST_MARKER, _SMALLEST_MARKER = 70, 8  # square points


@dataclass(eq=False, repr=False)
class RocDisplay(Display):
    """The ROC curve of each class against all the others.

    Parameters
    ----------
    observed : array-like
        The class of each row.
    probabilities : DataFrame
        A column of predicted probabilities for each class to draw, named by its label.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> probabilities = pd.DataFrame({"stable": [0.9, 0.4, 0.6]})
    >>> display = RocDisplay(["stable", "stable", "split"], probabilities)
    >>> display.plot(Figure().subplots()).areas_
    {'stable': 0.5}
    """

    observed: ArrayLike
    probabilities: pd.DataFrame

    @classmethod
    def from_result(cls, result: ValidationResult, split: str, *, ax: Axes | None = None) -> Self:
        """Plot the held-out rows of a validated classifier. Two classes share one curve.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns.
        split : str
            ``"points_out"``, ``"mixtures_out"``, ``"compounds_out"`` or ``"hold_out"``.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        required(result.classes, _CLASSES)
        rows, labels = rows_of(result, split), list(result.model.classes_)
        shown = labels[1:] if len(labels) == 2 else labels
        probabilities = pd.DataFrame({label: rows[probability_column(label)] for label in shown})
        return cls(rows["observed"], probabilities).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.plot((0, 1), (0, 1), **GUIDE)
        self.areas_ = {}
        for (label, own), style in zip(self.probabilities.items(), cycle(LINES)):
            is_member = np.asarray(self.observed, dtype=object) == label
            if is_member.any() and not is_member.all():
                false, true, _ = roc_curve(is_member, own)
                self.areas_[label] = area = float(auc(false, true))
                name = f"{shortened(str(label))}: AUC {area:.2f}"
                ax.plot(false, true, label=name, color=style["color"], ls=style["linestyle"])
        ax.set(xlim=_LIMITS, ylim=_LIMITS)
        label_axes(ax, "False positive rate", "True positive rate")
        add_legend(ax)


@dataclass(eq=False, repr=False)
class ReliabilityDisplay(Display):
    """How often a class was observed, against the probability that was predicted for it.

    Calibrated probabilities lie on the diagonal. A marker's area grows with its number of rows.

    Parameters
    ----------
    bins : DataFrame
        For each bin of probability: the class's ``label``, the number of rows ``n``, their mean
        ``predicted`` probability, and the share in which the class was ``observed``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> bins = pd.DataFrame({"label": "ok", "n": 9, "predicted": [0.2, 0.8], "observed": [0, 1]})
    >>> ReliabilityDisplay(bins).plot(Figure().subplots()).ax_.get_xlabel()
    'Predicted probability'
    """

    bins: pd.DataFrame

    @classmethod
    def from_result(cls, result: ValidationResult, split: str, *, ax: Axes | None = None) -> Self:
        """Plot the held-out rows of a validated classifier. Two classes share one curve.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns.
        split : str
            ``"points_out"``, ``"mixtures_out"`` or ``"compounds_out"``.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        bins = required(result.classes, _CLASSES).calibration
        if split not in (splits := bins["split"].unique().tolist()):
            raise InputError(f"split must be one of {splits}, got {split!r}.")
        return cls(bins[bins["split"] == split]).plot(ax)

    def _draw(self, ax: Axes) -> None:
        ax.plot((0, 1), (0, 1), **GUIDE)
        for (label, own), style in zip(self.bins.groupby("label", sort=False), cycle(LINES)):
            x, y = own["predicted"], own["observed"]
            ax.plot(x, y, label=shortened(str(label)), lw=1, ms=0, **style)
            areas = np.maximum(_LARGEST_MARKER * own["n"] / self.bins["n"].max(), _SMALLEST_MARKER)
            ax.scatter(x, y, areas, color=style["color"], marker=style["marker"], lw=0, zorder=3)
        ax.set(xlim=_LIMITS, ylim=_LIMITS)
        label_axes(ax, "Predicted probability", "Observed share")
        add_legend(ax)
