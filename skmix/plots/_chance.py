"""The real model's R² beside those that shuffled data gives."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes

from skmix._utils.text import counted
from skmix.plots import _display
from skmix.plots._display import Display, add_legend, label_axes, required
from skmix.plots.style import BLUE, VERMILION, padded
from skmix.validation import ValidationResult, YRandomization

# Out of fold, R² has no floor, and one wild run would squeeze all others into one bar.
_LOWEST_SHOWN = -2.0


@dataclass(eq=False, repr=False)
class YRandomizationDisplay(Display):
    """A histogram of R² on shuffled data, with a line at the real model's.

    Parameters
    ----------
    randomization : YRandomization
        What `y_randomization` returns.
    measure : str, default="R²"
        The name of the score, which is D² for a classifier.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> runs = YRandomization(0.9, np.array([0.1, 0.2]), "rows", cross_validated=False)
    >>> YRandomizationDisplay(runs).plot(Figure().subplots()).ax_.get_xlabel()
    'R² of the fit'
    """

    randomization: YRandomization
    measure: str = "R²"

    @classmethod
    def from_result(
        cls, result: ValidationResult | YRandomization, *, ax: Axes | None = None
    ) -> Self:
        """Plot the shuffled runs of a study.

        Parameters
        ----------
        result : ValidationResult or YRandomization
            What `validate` or `y_randomization` returns.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        if isinstance(result, ValidationResult):
            runs = required(result.y_randomization, "Y-randomisation")
            return cls(runs, "R²" if result.classes is None else "D²").plot(ax)
        return cls(result).plot(ax)

    def _draw(self, ax: Axes) -> None:
        runs = self.randomization
        floor = min(_LOWEST_SHOWN, runs.score)
        scores = np.maximum(runs.null_scores, floor)
        label = f"{counted(len(scores), 'run')}, {runs.shuffle} shuffled"
        if n_below := np.count_nonzero(runs.null_scores < floor):
            label += f"\n({n_below:,} below {floor:.3g}, in the first bar)"
        edges = np.linspace(*padded([*scores, runs.score], 0.02), 41)
        ax.hist(scores, edges.tolist(), color=BLUE, ec="white", lw=0.5, label=label)
        ax.axvline(runs.score, color=VERMILION, label=f"real data: {runs.score:.3f}")
        _display.count_on_y(ax)
        label_axes(
            ax, f"{self.measure} {'out of fold' if runs.cross_validated else 'of the fit'}", "Runs"
        )
        add_legend(ax)
