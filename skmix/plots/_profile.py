"""A model's prediction across all compositions of one pair."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from skmix._inspect import categories_of
from skmix._utils.errors import InputError
from skmix._utils.types import TargetLike
from skmix.compounds import canonical_smiles, has_molar_mass, has_structure, id_of_name, name_of_id
from skmix.mixtures import MixturesLike, MixtureTable, Target, check_target, parse_mixtures
from skmix.plots import _display
from skmix.plots._display import Display, add_legend, label_axes, scatter, with_unit
from skmix.plots.style import BLUE, DOTS, GREY, INK, TRIANGLES, shortened, visible_range
from skmix.validation import ValidationResult

# The ends stop short of the pure compounds, at which some rules and the intervals jump.
_FRACTIONS = np.linspace(0, 1, 101).clip(1e-4, 1 - 1e-4)
Settings = Mapping[str, float | str | None]


@dataclass(eq=False, repr=False)
class CompositionProfileDisplay(Display):
    """The predicted curve of a pair, with its interval and measurements.

    The curve is dashed outside the domain, and has no interval there, as none is promised.

    Parameters
    ----------
    curve : DataFrame
        Indexed by the first compound's fraction: ``prediction`` and, optionally, ``lower``,
        ``upper`` and ``in_domain``.
    measured : DataFrame, default=None
        Indexed alike: ``observed`` and, optionally, ``held_out``, the prediction of a model that
        had not seen the pair.
    names : (str, str)
        Of the two compounds.
    conditions : mapping, default={}
        What the curve holds fixed, for the title.
    basis : {"mole", "mass"}, default="mole"
        Of the fractions.
    coverage : float, default=None
        Of the interval, for the legend.
    target, unit : str
        For the axis.
    log : bool, default=False
        Put the values on a logarithmic axis.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> curve = pd.DataFrame({"prediction": [373.0, 355.0, 351.0]}, index=[0, 0.5, 1])
    >>> display = CompositionProfileDisplay(curve, names=("ethanol", "water"))
    >>> display.plot(Figure().subplots()).ax_.get_xlabel()
    'Mole fraction of ethanol'
    """

    curve: pd.DataFrame
    measured: pd.DataFrame | None = None
    _: KW_ONLY
    names: Sequence[str]
    conditions: Settings = field(default_factory=dict)
    basis: Literal["mole", "mass"] = "mole"
    coverage: float | None = None
    target: str = "y"
    unit: str = ""
    log: bool = False

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        pair: Sequence[str],
        X: MixturesLike | None = None,
        y: TargetLike | None = None,
        *,
        conditions: Settings | None = None,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Plot a fitted estimator for a pair.

        Parameters
        ----------
        estimator : fitted regressor
            One with ``assess`` also gives its interval and its domain.
        pair : (str, str)
            SMILES, or the names of ingredients that have no structure.
        X : table of mixtures, default=None
            Rows among which to look for measurements of the pair.
        y : array-like, default=None
            Their measured values.
        conditions : mapping, default=None
            A value for each condition, category and solute column. By default, those at which the
            pair was measured most often. Only measurements at these conditions are drawn.
        ax : Axes, default=None
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        self
            The drawn display.
        """
        if (X is None) != (y is None):
            raise InputError("Give both X and y, or neither.")
        known: dict[str, Any] = {"names": pair, "target": Target.of(y).name}
        if X is None:
            ids, measured = _two_compounds(pair, ()), None
            known["basis"] = "mole" if all(map(has_molar_mass, ids)) else "mass"
        else:
            table = parse_mixtures(X, "all", categories=categories_of(estimator))
            ids, known["basis"] = _two_compounds(pair, list(table.compounds)), table.stated_basis
            conditions, measured = _measurements(table, ids, conditions)
            measured["observed"] = check_target(y, len(table))[measured["row"]]
        curve = _curve(estimator, ids, known["basis"], conditions or {})
        known |= {"conditions": conditions or {}, "coverage": _coverage(estimator)}
        return cls(curve, measured, **known | options).plot(ax)

    @classmethod
    def from_result(
        cls,
        result: ValidationResult,
        pair: Sequence[str],
        *,
        conditions: Settings | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot a validated model, and what it predicted for the pair when that was held out.

        Parameters
        ----------
        result : ValidationResult
            What `validate` returns.
        pair : (str, str)
            SMILES, or the names of ingredients that have no structure.
        conditions : mapping, default=None
            A value for each condition, category and solute column. By default, those at which the
            pair was measured most often. Only measurements at these conditions are drawn.
        ax : Axes, default=None
            Where to draw.

        Returns
        -------
        self
            The drawn display.
        """
        _display.require_numbers(result)
        table, labels = result.table, result.labels
        ids = _two_compounds(pair, list(table.compounds))
        conditions, measured = _measurements(table, ids, conditions)
        measured = result.without_bounds(measured)
        rows = measured["row"]
        held_out = result.predictions.query("split == 'mixtures_out'").set_index("row")
        return cls(
            _curve(result.model, ids, table.stated_basis, conditions),
            measured.assign(
                observed=result.y[rows],
                held_out=rows.map(held_out["prediction"]).where(table.n_components[rows] > 1),
            ),
            names=[labels.name_of(own) for own in ids],
            conditions={
                name: labels.name_of(str(value)) if value and name in table.solutes else value
                for name, value in conditions.items()
            },
            basis=table.stated_basis,
            coverage=result.model.coverage,
            target=labels.target,
            unit=labels.unit,
            log=result.is_skewed,
        ).plot(ax)

    def _draw(self, ax: Axes) -> None:
        x = self.curve.index.to_numpy(float)
        y, lower, upper = (
            self.curve.reindex(columns=["prediction", "lower", "upper"]).to_numpy(float).T
        )
        accepted = np.broadcast_to(np.asarray(self.curve.get("in_domain", True), bool), x.shape)
        if accepted.any():
            ax.plot(x, np.where(accepted, y, np.nan), color=BLUE, label="model")
        if not accepted.all():
            touches_refused = np.convolve(~accepted, np.ones(3))[1:-1] > 0
            outside = np.where(touches_refused, y, np.nan)
            ax.plot(x, outside, color=GREY, ls="--", lw=1.2, label="outside the domain")
        if (has_interval := accepted & np.isfinite(upper - lower)).any():
            name = "interval" if self.coverage is None else f"{100 * self.coverage:g} % interval"
            band: dict[str, Any] = {"color": BLUE, "alpha": 0.18, "lw": 0}
            ax.fill_between(x, lower, upper, has_interval.tolist(), label=name, **band)
        shown = [*y, *lower[has_interval], *upper[has_interval]]

        if self.measured is not None:
            points = self.measured.reindex(columns=["observed", "held_out"]).astype(float)
            dots = DOTS | {"color": INK, "zorder": 3}
            for column, style, name in (
                ("observed", dots, "measured"),
                ("held_out", TRIANGLES, "predicted with the pair held out"),
            ):
                own = points[column].dropna()
                scatter(ax, own.index.to_numpy(), own.to_numpy(), style, name, len(points))
                shown += own.tolist()
        limits = visible_range(shown, shown, log=self.log)
        if self.log:
            _display.use_log(ax, "y", limits[1] / limits[0])
        ax.set(xlim=(-0.03, 1.03), ylim=limits)
        fixed = "\n".join(
            f"{name} = {shortened(value) if isinstance(value, str) else f'{value:g}'}"
            for name, value in self.conditions.items()
            if value is not None
        )
        first, second = (shortened(name) for name in self.names)
        gap = " " if len(" + ".join(self.names)) <= _display.NARROWEST_LINE else "\n"
        title = f"{first}{gap}+ {second}\n{fixed}"
        x_name = f"{self.basis.capitalize()} fraction of {first}"
        label_axes(ax, x_name, with_unit(self.target, self.unit), title)
        add_legend(ax)


def _two_compounds(pair: Sequence[str], known: Sequence[str]) -> list[str]:
    def identify(text: str) -> str:
        if not has_structure(text):
            return text
        return id_of_name(text) if id_of_name(text) in known else canonical_smiles(text)

    ids = [] if isinstance(pair, str) else list(map(identify, pair))
    if len(ids) != 2 or ids[0] == ids[1]:
        raise InputError(f"pair must be the SMILES of two different compounds, got {pair!r}.")
    return ids


def _coverage(model: BaseEstimator) -> float | None:
    return getattr(model, "coverage", None)


def _curve(model: BaseEstimator, ids: list[str], basis: str, conditions: Settings) -> pd.DataFrame:
    columns: dict[str, Any] = {
        f"smiles_{k}": own if has_structure(own) else None for k, own in enumerate(ids, 1)
    }
    columns |= {
        f"name_{k}": name_of_id(own) for k, own in enumerate(ids, 1) if not has_structure(own)
    }
    prefix = "x" if basis == "mole" else "w"
    columns |= {f"{prefix}_1": _FRACTIONS, f"{prefix}_2": 1 - _FRACTIONS}
    X = pd.DataFrame({**columns, **conditions}, index=_FRACTIONS)
    if hasattr(model, "assess"):
        return model.assess(X)
    return pd.DataFrame({"prediction": np.ravel(model.predict(X))}, index=_FRACTIONS)


def _measurements(
    table: MixtureTable, ids: list[str], conditions: Settings | None
) -> tuple[Settings, pd.DataFrame]:
    """Find the rows of the pair and of its pure compounds, at one set of conditions."""
    is_own = table.fractions @ ~np.isin(table.compounds, ids) == 0
    solutes = {name: np.append(table.compounds, "")[own] for name, own in table.solutes.items()}
    numbers = pd.DataFrame(table.conditions, columns=list(table.condition_names))
    settings = numbers.assign(**table.categories, **solutes)
    names = list(settings.columns)
    if conditions is None:
        is_blend = is_own & (table.n_components > 1)
        usual = settings[is_blend] if is_blend.any() else settings
        commonest = Counter(usual.itertuples(index=False, name=None)).most_common(1)
        conditions = dict(zip(names, commonest[0][0] if names else (), strict=True))
    if set(conditions) != set(names):
        raise InputError(f"conditions must give a value to each of {names}, got {conditions!r}.")
    chosen = {name: conditions[name] for name in names}
    chosen |= {name: canonical_smiles(chosen[name]) if chosen[name] else None for name in solutes}
    for name, value in chosen.items():
        if name in numbers:
            is_own &= np.isclose(numbers[name], np.float64(value), equal_nan=True)
        else:
            is_own &= (settings[name] == (value or "")).to_numpy()
    rows = np.flatnonzero(is_own)
    own = table.take(rows).in_basis(table.stated_basis) if rows.size else table.take(rows)
    return chosen, pd.DataFrame({"row": rows}, index=own.fractions @ (own.compounds == ids[0]))
