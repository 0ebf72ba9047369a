"""The flammability diagram: which mixtures of a fuel, an inert gas and air can burn."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.sparse import csr_array

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Array, Texts
from skmix._utils.wording import Named, Wording
from skmix.handbook.limits import inert_names
from skmix.mixtures import MixturesLike, MixtureTable, parse_mixtures
from skmix.models import FlammabilityLimitRegressor
from skmix.plots._display import Display, add_legend, label_axes
from skmix.plots.style import BLUE, GUIDE, VERMILION, Style

_NITROGEN = "N#N"
# Shares of fuel in the gas without air, down to below the lowest Tci.
_FUEL_SHARES = np.geomspace(1, 1e-3, 1500)


@dataclass(eq=False, repr=False)
class FlammabilityDisplay(Display):
    """The flammable region, by the shares of fuel and of inert gas in a mixture with air.

    Mixing a gas with ever more air follows a straight line to the origin. The gas is flammable if
    that line crosses the region.

    Parameters
    ----------
    envelope : DataFrame
        For each ``fuel_share`` of a gas without air, from 1 down to the last that burns, its
        limits ``lfl`` and ``ufl`` in vol%.
    fuel_share : float
        That of the gas whose line is drawn.
    limits : tuple of float
        Its limits in vol%; NaN if it is not flammable.
    fuel, inert : str
        What the axes call them.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> X = [["C", "O=C=O", 0.6, 0.4]]
    >>> model = FlammabilityLimitRegressor().fit(X)
    >>> FlammabilityDisplay.from_estimator(model, X, ax=Figure().subplots()).ax_.get_xlabel()
    'Inert gas in the mixture with air: carbon dioxide (vol%)'
    """

    envelope: pd.DataFrame
    _: KW_ONLY
    fuel_share: float
    limits: tuple[float, float]
    fuel: str = "fuel"
    inert: str = "inert"

    @classmethod
    def from_estimator(
        cls,
        estimator: FlammabilityLimitRegressor,
        X: MixturesLike,
        *,
        names: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Draw the diagram of one gas.

        Parameters
        ----------
        estimator : FlammabilityLimitRegressor
            Fitted, for either limit.
        X : table of mixtures
            One row. Its fuels keep their ratios, and so do its inerts. Without inerts, the diagram
            is that for nitrogen.
        names : dict, default=None
            Names by SMILES, for the axes.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        table, names = parse_mixtures(X, "all"), inert_names() | dict(names or {})
        if len(table) != 1:
            raise InputError(f"A flammability diagram is of one gas, and X has {len(table):,}.")
        if reason := estimator.row_reasons(table).texts(Wording(names))[0]:
            raise InputError(f"This gas has no flammability diagram: {reason}.")
        parts, shares = estimator.components(table), table.in_basis("mole").fractions.toarray()[0]
        compounds = np.union1d(table.compounds, [_NITROGEN]).astype(object)
        positions = table.positions_in(compounds)
        fuels, inerts = np.zeros((2, len(compounds)))
        fuels[positions], inerts[positions] = shares * parts["lfl"].notna(), shares * parts["inert"]
        if not fuels.any():
            raise InputError("This gas has no flammability diagram: it holds no fuel.")
        if (unknown := parts.index[parts["lfl"].notna() & parts["ufl"].isna()]).size:
            raise InputError(
                "The diagram needs an upper limit for ", Named.of(unknown), ": give your own."
            )
        fuel_share = fuels.sum() / (fuels.sum() + inerts.sum())
        inerts = inerts if inerts.any() else 1.0 * (compounds == _NITROGEN)

        envelope = estimator.limits(_dilutions(compounds, fuels, inerts))
        own = estimator.limits(table).iloc[0]
        fuel, inert = (
            some_of((names.get(key, key) for key in compounds[amounts > 0]), limit=3)
            for amounts in (fuels, inerts)
        )
        return cls(
            envelope.assign(fuel_share=_FUEL_SHARES).dropna(),
            fuel_share=fuel_share,
            limits=(own["lfl"], own["ufl"]),
            fuel=fuel,
            inert=inert,
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        shares, lower, upper = self.envelope[["fuel_share", "lfl", "ufl"]].to_numpy().T
        around, gas = np.append(shares, shares[::-1]), np.append(lower, upper[::-1])
        inert, fuel = (1 - around) * gas, around * gas
        ax.fill(inert, fuel, facecolor=(VERMILION, 0.22), edgecolor=VERMILION, label="flammable")

        direction = np.array([1 - self.fuel_share, self.fuel_share])
        on_axis: Style = {"color": BLUE, "clip_on": self.fuel_share < 1, "zorder": 3}
        right, top = np.minimum([1.25 * inert.max(), 1.15 * fuel.max()], 100)
        reach = min(100, top / self.fuel_share)
        ax.plot(*np.outer(direction, [0, reach]), label="this gas, mixed with air", **on_axis)
        if np.isnan(self.limits).any():
            title = "Not flammable in air, by ISO 10156"
        else:
            ax.plot(*np.outer(direction, self.limits), "o", markersize=5, **on_axis)
            title = "Flammable from {:.3g} to {:.3g} vol% of this gas in air".format(*self.limits)
        if right + top > 100:
            ax.plot([0, 100], [100, 0], label="no air", **GUIDE)
        ax.set(xlim=(0, right), ylim=(0, top))
        label_axes(
            ax,
            f"Inert gas in the mixture with air: {self.inert} (vol%)",
            f"Fuel: {self.fuel} (vol%)",
            title,
        )
        add_legend(ax)


def _dilutions(compounds: Texts, fuels: Array, inerts: Array) -> MixtureTable:
    """Mix the fuels and the inerts in every ratio."""
    fractions = np.outer(_FUEL_SHARES, fuels / fuels.sum())
    fractions += np.outer(1 - _FUEL_SHARES, inerts / inerts.sum())
    table = MixtureTable(compounds, csr_array(fractions), np.empty((len(fractions), 0)), ())
    return table.take(slice(None))
