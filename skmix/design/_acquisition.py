"""How much a measurement of each row is worth to a goal: its expected improvement."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from skmix._utils.errors import InputError
from skmix._utils.types import Array, Mask
from skmix.design._forecast import Forecast
from skmix.design._goal import MAXIMIZE, MINIMIZE, Objective
from skmix.design._outlook import Outlook

# Between two objectives, the picks of a batch take turns with these weights on the first.
_WEIGHTS = (0.5, 0.9, 0.1, 0.7, 0.3)
_LIKELY = 0.5
# Below this chance, value falls with its cube: leaving out every ingredient saves most of the cost.
_LONG_SHOT = 0.1
# Of an objective's spread. Without it, a model that is sure of the best rows would prefer any
# doubtful row, however poor, to the second best.
_LEAST_STD = 0.1
_TINY = 1e-300


@dataclass(frozen=True)
class Acquisition:
    """Expected improvement, times the chance of meeting the limits.

    The value to improve on is the best prediction plus its standard deviation, among the rows that
    are likely to meet the limits. It needs no measured values, so it suits any bounds and
    conditions, and it is high enough to reward doubt.

    Attributes
    ----------
    objectives : list
        Those to maximise or minimise. A value to aim at has become a window around it.
    windows : dict
        By target, on the scale of its forecast.
    weights : ndarray of shape (n_objectives, n_turns)
        Each includes its objective's sign, and is divided by its spread.
    incumbents : ndarray of shape (n_turns,), or None
        None if no row is likely to meet the limits: then that chance alone counts.
    """

    objectives: list[Objective]
    windows: dict[str, tuple[float, float]]
    weights: Array
    incumbents: Array | None

    @classmethod
    def fit(cls, outlook: Outlook) -> Self:
        """Take the incumbents, and the spread of each objective, from these rows."""
        outlook, goal = _with_every_interval(outlook), outlook.goal
        is_likely = (outlook.chance >= _LIKELY) & (outlook.excess_cost == 0)
        objectives, windows = [], {}
        for own in goal.objectives:
            if isinstance(own.aim, str) or not goal.is_target(own):
                objectives += [] if goal.is_chance(own) else [own]
            elif is_likely.any():
                forecast = outlook.forecasts[own.name]
                aim = forecast.on_scale(own.aim)
                reach = np.nanmin((abs(forecast.centre - aim) + forecast.std)[is_likely])
                windows[own.name] = aim - reach, aim + reach
        if not (objectives and is_likely.any()):
            return cls([], windows, np.ones((0, 1)), None)
        turns = np.array([_WEIGHTS, np.subtract(1, _WEIGHTS)] if objectives[1:] else [[1.0]])
        means, stds = _moments(outlook, objectives)
        spreads = np.hypot(np.nanstd(means, axis=0), np.nanmedian(stds, axis=0))
        unset = cls(objectives, windows, turns / np.where(spreads > 0, spreads, 1)[:, None], None)
        mean, std = unset._mixed(outlook)
        return replace(unset, incumbents=np.nanmax((mean + std)[is_likely], axis=0))

    def values(self, outlook: Outlook) -> Array:
        """Return a column for each turn. It is 0 for a row that is of no use."""
        outlook, goal = _with_every_interval(outlook), outlook.goal
        if goal.explores or not (goal.specified or goal.objectives):
            value = (_doubt(outlook) * _might_meet(outlook))[:, None]
        else:
            value = outlook.chance[:, None]
            for name, window in self.windows.items():
                value = value * outlook.forecasts[name].chance_between(*window)[:, None]
            if self.incumbents is not None:
                value = value * np.minimum(outlook.chance[:, None] / _LONG_SHOT, 1) ** 2
                mean, std = self._mixed(outlook)
                z = (mean - self.incumbents) / std
                value = value * std * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))
            value = value.clip(_TINY)
        return np.nan_to_num(value) * (outlook.excess_cost == 0)[:, None]

    def _mixed(self, outlook: Outlook) -> tuple[Array, Array]:
        means, stds = _moments(outlook, self.objectives)
        return means @ self.weights, np.sqrt(stds**2 @ self.weights**2).clip(_LEAST_STD)


def _moments(outlook: Outlook, objectives: list[Objective]) -> tuple[Array, Array]:
    """Return a column for each objective, in its own unit, and turned so that higher is better.

    Only the favourable side of a skewed interval can bring a gain, so it sets the deviation.
    """
    means, stds = np.zeros((2, len(outlook), len(objectives)))
    for k, own in enumerate(objectives):
        if outlook.goal.is_target(own):
            value, forecast = outlook.ends(own.name, False)[0], outlook.forecasts[own.name]
            hope = _interval(forecast)[int(own.aim == MAXIMIZE)]
            stds[:, k] = abs(hope - value) / ndtri((1 + forecast.coverage) / 2)
        else:
            value = outlook.value(own)
        is_direction = own.aim in (MAXIMIZE, MINIMIZE)
        means[:, k] = value if is_direction else abs(value - float(own.aim))
        means[:, k] *= 1 if own.aim == MAXIMIZE else -1
    return means, stds


def _with_every_interval(outlook: Outlook) -> Outlook:
    filled = replace(outlook)
    filled.forecasts.update(
        {name: _filled(outlook, name, own) for name, own in outlook.forecasts.items()}
    )
    return filled


def _filled(outlook: Outlook, target: str, forecast: Forecast) -> Forecast:
    """Let leverage stand in for a missing interval: the highest counts as twice the widest."""
    half = (forecast.below + forecast.above) / 2
    if (has_interval := np.isfinite(half)).all():
        return forecast
    if "leverage" not in (frame := outlook.assessed[target]):
        model = outlook.goal.models.by_target[target]
        if has_interval.any() or hasattr(model, "assess"):
            return forecast
        raise InputError(
            f"{type(model).__name__} cannot say how sure it is, and the next experiments depend on "
            "that. Fit it inside ApplicabilityDomain(..., coverage=0.9)."
        )
    leverage = frame["leverage"].to_numpy(np.float64)
    highest = np.nan_to_num(leverage[~has_interval], nan=0, posinf=0).max() or 1
    widest = half[has_interval].max() if has_interval.any() else np.nanstd(forecast.centre) or 1
    guess = 2 * widest * np.fmin(leverage / highest, 1)
    below, above = np.where(has_interval, [forecast.below, forecast.above], guess)
    return replace(forecast, below=below, above=above)


def _doubt(outlook: Outlook) -> Array:
    """Multiply the width of each interval, and the doubt about each class."""
    doubt = np.ones(len(outlook))
    for name, frame in outlook.assessed.items():
        if (forecast := outlook.forecasts.get(name)) is None:
            doubt *= 1 - frame.filter(regex="^probability_").to_numpy().max(axis=1)
        else:
            doubt *= np.subtract(*_interval(forecast)[::-1])
    return doubt.clip(_TINY)


def _might_meet(outlook: Outlook) -> Mask:
    might = np.ones(len(outlook), dtype=bool)
    for name, forecast in outlook.forecasts.items():
        if name in outlook.goal.limits:
            (low, high), (lowest, highest) = _interval(forecast), outlook.goal.limits[name]
            might &= (high >= lowest) & (low <= highest)
    return might


def _interval(forecast: Forecast) -> Array:
    ends = np.array([forecast.centre - forecast.below, forecast.centre + forecast.above])
    is_finite = np.isfinite(ends)
    ends[is_finite] = forecast.scale.inverse(ends[is_finite])
    return ends
