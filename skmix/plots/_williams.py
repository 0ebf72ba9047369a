"""The Williams plot: how odd each row's measurement is, against how remote the row is."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MultipleLocator

from skmix._utils.errors import InputError
from skmix._utils.types import TargetLike
from skmix.domain import OUTLIER_LIMIT, ApplicabilityDomain
from skmix.mixtures import MixturesLike
from skmix.plots import _display
from skmix.plots._display import Display, add_legend, label_axes, scatter
from skmix.plots.style import CROSSES, DOTS, GUIDE, TRIANGLES
from skmix.validation import ValidationResult

_MEASURES = {
    "leverage": "Leverage h",
    "standard_deviation": "Model's standard deviation ÷ its limit",
    "distance": "Distance to the training rows ÷ its limit",
}
_LARGEST_SHOWN = 12
_LOG_SCALE_FROM = 10


@dataclass(eq=False, repr=False)
class WilliamsDisplay(Display):
    """Standardised residuals against leverage, with the limits of both.

    Parameters
    ----------
    training, test : DataFrame
        With the columns ``leverage`` and ``std_residual`` of `ApplicabilityDomain.assess`. `test`
        is optional. A residual beyond ±12 is drawn on the edge, and an undefined one is left out;
        the legend counts both.
    h_star : float
        The limit of the leverage.
    measure : {"leverage", "standard_deviation", "distance"}, default="leverage"
        What the ``leverage`` column holds. The last two are ratios to a limit of 1.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> rows = pd.DataFrame({"leverage": [0.2, 0.6], "std_residual": [0.5, -3.5]})
    >>> WilliamsDisplay(rows, h_star=0.5).plot(Figure().subplots()).ax_.get_xlabel()
    'Leverage h'
    """

    training: pd.DataFrame
    test: pd.DataFrame | None = None
    _: KW_ONLY
    h_star: float
    measure: str = "leverage"

    @classmethod
    def from_estimator(
        cls,
        estimator: ApplicabilityDomain,
        X: MixturesLike,
        y: TargetLike,
        X_test: MixturesLike | None = None,
        y_test: TargetLike | None = None,
        *,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the rows that a domain was fitted on, and any test rows.

        Parameters
        ----------
        estimator : ApplicabilityDomain
            Fitted, around a regressor.
        X : table of mixtures
            Its training rows.
        y : array-like
            Their measured values.
        X_test : table of mixtures, default=None
            Other rows.
        y_test : array-like, default=None
            Their measured values.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        if (X_test is None) != (y_test is None):
            raise InputError("Give both X_test and y_test, or neither.")
        test = None if X_test is None else estimator.assess(X_test, y_test)
        training = estimator.assess(X, y)
        return cls(training, test, h_star=estimator.h_star_, measure=estimator.measure_).plot(ax)

    @classmethod
    def from_result(cls, result: ValidationResult, *, ax: Axes | None = None) -> Self:
        """Plot the training rows of a validation, and its hold-out.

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
        _display.require_numbers(result)
        model, training = result.model, result.without_bounds(result.fitted)
        test = result.without_bounds(result.hold_out.rows) if result.hold_out else None
        return cls(training, test, h_star=model.h_star_, measure=model.measure_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        sets = [("training", self.training, DOTS)]
        if self.test is not None:
            sets.append(("test", self.test, TRIANGLES))
        points = [rows[["leverage", "std_residual"]].to_numpy(float) for _, rows, _ in sets]
        is_defined = [np.isfinite(own[:, 0]) & ~np.isnan(own[:, 1]) for own in points]
        h, residuals = np.concatenate(points)[np.concatenate(is_defined)].T
        reach = min(1.08 * np.abs(residuals).max(initial=OUTLIER_LIMIT + 0.5), _LARGEST_SHOWN)
        right = h.max(initial=self.h_star)
        if right > _LOG_SCALE_FROM * self.h_star and h.min() > 0:
            _display.use_log(ax, "x", right / h.min())
        else:
            ax.set_xlim(-0.02 * right, 1.08 * right)

        for (name, _, style), own, defined in zip(sets, points, is_defined, strict=True):
            x, y = own[defined & (np.abs(own[:, 1]) <= reach)].T
            scatter(ax, x, y, style, f"{name} ({len(x):,})", len(h))
        is_off = np.abs(residuals) > reach
        edge = reach * np.sign(residuals[is_off])
        scatter(ax, h[is_off], edge, CROSSES, f"off the scale ({is_off.sum():,})", len(h))
        if n_undefined := sum(map(len, points)) - len(h):
            ax.plot([], [], ls="", label=f"undefined, not drawn ({n_undefined:,})")

        limit = f"h* = {self.h_star:.3g}" if self.measure == "leverage" else "limit of the domain"
        ax.axvline(self.h_star, ls="--", label=limit, **GUIDE)
        ax.axhline(OUTLIER_LIMIT, ls=":", label=f"outliers lie beyond ±{OUTLIER_LIMIT:g}", **GUIDE)
        ax.axhline(-OUTLIER_LIMIT, ls=":", **GUIDE)
        ax.set_ylim(-reach, reach)
        ax.yaxis.set_major_locator(MultipleLocator(OUTLIER_LIMIT))
        label_axes(ax, _MEASURES[self.measure], "Standardised residual")
        add_legend(ax)
