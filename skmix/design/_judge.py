"""Which blends qualify, and in what order."""

import math
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import is_classifier

from skmix._utils.errors import InputError, about
from skmix._utils.numbers import share
from skmix._utils.text import counted
from skmix._utils.types import Array, Mask
from skmix._utils.wording import Message, Option
from skmix.design._conditions import is_number
from skmix.design._goal import CHANCE, COST, MAXIMIZE, MINIMIZE, Goal, Objective
from skmix.design._outlook import Outlook

# An objective pushes blends to the least chance that is allowed, so it needs a higher one.
CHANCE_IF_RANKED, CHANCE_IF_PUSHED = 0.5, 0.8
# The gravest first.
_CAUSES = (
    "without a finite prediction",
    "outside the domain",
    "without an interval",
    "beyond the limits",
)
_LEAST_CHANCE = 1e-300


@dataclass
class Judge:
    """Scores blends for a `Search`, and counts why they do not qualify.

    With no `min_chance`, limits must hold the whole interval or, if not `cautious`, the prediction.
    """

    goal: Goal
    cautious: bool
    in_domain: bool
    min_chance: float | None
    counts: Counter[str] = field(default_factory=Counter)
    only_outside: Counter[str] = field(default_factory=Counter)  # by the reason

    def __post_init__(self) -> None:
        goal, chance = self.goal, self.min_chance
        if goal.is_empty:
            raise InputError(
                "Give a limit (", Option("at_least"), ", ", Option("at_most"), "), or a goal (",
                Option("goal", MAXIMIZE), ", ", Option("goal", MINIMIZE), ", a class or a value "
                "to aim at).",
            )  # fmt: skip
        if chance is not None and not (is_number(chance) and 0 <= chance < 1):
            raise InputError(f"min_chance must be from 0 to below 1, or None, got {chance!r}.")
        if chance is not None and not (self.cautious and goal.specified):
            raise InputError(
                Option("min_chance"), " needs a limit on a target or a class, and does not go "
                "with ", Option("cautious", False), ".",
            )  # fmt: skip
        for name in goal.targets:
            with about(f"Target {name!r}") if goal.models.is_several else nullcontext():
                self._check_model(name)
        shows_chance = not goal.objectives or any(map(goal.is_chance, goal.objectives))
        if chance is None and self.cautious and (goal.classes or len(goal.specified) > 1):
            self.min_chance = CHANCE_IF_RANKED if shows_chance else CHANCE_IF_PUSHED
        elif chance is None and self.cautious and goal.objectives and shows_chance:
            self.min_chance = CHANCE_IF_RANKED

    @property
    def objectives(self) -> list[Objective]:
        """Those of the goal. Limits alone rank by chance or, on one number, by their margin."""
        goal = self.goal
        if goal.objectives:
            return goal.objectives
        if not goal.specified:
            return [Objective(COST, MINIMIZE)]
        if self.min_chance is not None or goal.classes or len(goal.specified) > 1:
            return [Objective(CHANCE, MAXIMIZE)]
        middle = sum(goal.limits[name := goal.specified[0]]) / 2
        return [Objective(name, {math.inf: MAXIMIZE, -math.inf: MINIMIZE}.get(middle, middle))]

    def score(self, outlook: Outlook) -> Array:
        """Return each row's shortfall, its rank, and its second rank or what breaks ties."""
        causes = np.array([*self._rejections(outlook), np.ones(len(outlook), dtype=bool)])
        gravity = len(_CAUSES) - causes.argmax(axis=0)
        numbers = np.bincount(gravity, minlength=len(_CAUSES) + 1)[::-1].tolist()
        self.counts.update(dict(zip((*_CAUSES, "left"), numbers, strict=True)))
        unknown, outside, unbounded, beyond, _ = causes
        if (rows := outside & ~(unknown | unbounded | beyond)).any():
            self.only_outside.update(_reasons(outlook, rows))
        miss = self._miss(outlook)
        ranks = [self._rank(outlook, own) for own in self.objectives]
        if len(ranks) == 1:
            ranks.append(self._tie(outlook))
        return np.column_stack([np.where(gravity, gravity + miss / (1 + miss), 0), *ranks])

    def summary(self, of_how_many: str) -> str:
        parts = [f"{self.counts[cause]:,} {cause}" for cause in _CAUSES if self.counts[cause]]
        screened = counted(self.counts.total(), "blend") + of_how_many
        text = f"Screened {screened}: {', '.join([*parts, format(self.counts['left'], ',')])} left."
        if self.min_chance:
            text += f" The limits must be met with a chance of at least {share(self.min_chance)}."
        return text

    def why_none(self, nearest: Outlook) -> Message:
        """Say what keeps every blend from qualifying, from the one that comes nearest."""
        if self.only_outside:
            return (
                f" Inside the domain none meets the goal, but outside it "
                f"{self.only_outside.total():,} seem to (", Option("in_domain", False),
                f"). The commonest reason: {self.only_outside.most_common(1)[0][0]}.",
            )  # fmt: skip
        if not np.any(self._rejections(nearest)[:-1]):
            return (self._shortfall(nearest),)
        reason = _reasons(nearest, np.array([True]))[0]
        return (f" The nearest is outside the domain: {reason}.",) if reason else ()

    def _shortfall(self, outlook: Outlook) -> str:
        parts = []
        for name, frame in outlook.assessed.items():
            if name in self.goal.specified:
                predicted, chance = frame["prediction"].iloc[0], outlook.chances[name][0]
                value = predicted if name in self.goal.classes else f"{predicted:.4g}"
                note = f" (chance {share(chance)})" if np.isfinite(chance) else ""
                label = f"{name} =" if self.goal.models.is_several else "the prediction"
                parts.append(f"{label} {value}{note}")
        if self.goal.uses_cost:
            parts.append(f"cost = {outlook.known[COST][0]:.4g}")
        in_all = f", a chance of {share(outlook.chance[0])} in all" * (len(outlook.chances) > 1)
        return f" The goal cannot be met: the nearest blend has {', '.join(parts)}{in_all}."

    def _rejections(self, outlook: Outlook) -> list[Mask]:
        """Mask the rows for each of the causes."""
        goal = self.goal
        unknown, outside, unbounded = np.zeros((3, len(outlook)), dtype=bool)
        beyond = outlook.excess_cost > 0
        for name, frame in outlook.assessed.items():
            if self.in_domain:
                outside |= ~frame["in_domain"].to_numpy(bool)
            if name in outlook.forecasts:
                unknown |= ~np.isfinite(frame["prediction"].to_numpy(np.float64))
                low, high = outlook.ends(name, self.cautious)
                unbounded |= ~np.isfinite(low) | ~np.isfinite(high)
                if name in goal.limits and self.min_chance is None:
                    beyond |= (low < goal.limits[name][0]) | (high > goal.limits[name][1])
            elif name in goal.classes and self.min_chance is None:
                beyond |= ~frame["prediction"].isin(goal.classes[name]).to_numpy()
        if self.min_chance is not None:
            beyond |= ~(outlook.chance >= self.min_chance)
        return [unknown, outside, unbounded, beyond]

    def _miss(self, outlook: Outlook) -> Array:
        """Measure how far each row is from the specification, so that a search can approach it."""
        miss = 100 * outlook.excess_cost
        for name, chance in outlook.chances.items():
            own = -np.log(chance.clip(_LEAST_CHANCE, 1))
            if name in self.goal.limits:
                value, (low, high) = outlook.ends(name, False)[0], self.goal.limits[name]
                size = min(abs(low), abs(high)) or 1
                own = np.where(np.isnan(own), np.abs(value - value.clip(low, high)) / size, own)
            miss += np.nan_to_num(own, nan=0, posinf=0)
        return miss

    def _rank(self, outlook: Outlook, objective: Objective) -> Array:
        if self.goal.is_target(objective):
            low, high = outlook.ends(objective.name, self.cautious)
        else:
            low = high = outlook.value(objective)
        if isinstance(aim := objective.aim, str):
            return -low if aim == MAXIMIZE else high
        return np.maximum(aim - low, high - aim)

    def _tie(self, outlook: Outlook) -> Array:
        """Prefer the narrowest interval of a target that is ranked, or else the safest blend."""
        goal, objective = self.goal, self.objectives[0]
        if goal.is_target(objective):
            return np.ptp(outlook.ends(objective.name, self.cautious), axis=0)
        if self.min_chance is None and len(goal.specified) == 1 and not goal.classes:
            low, high = outlook.ends(name := goal.specified[0], self.cautious)
            return -np.minimum(low - goal.limits[name][0], goal.limits[name][1] - high)
        return -outlook.chance

    def _check_model(self, target: str) -> None:
        model = self.goal.models.by_target[target]
        needs_interval = self.cautious and not is_classifier(model)
        if not hasattr(model, "assess") and (needs_interval or self.in_domain):
            raise InputError(
                f"{type(model).__name__} has no intervals and no domain. Fit it inside "
                "ApplicabilityDomain(..., coverage=0.9), or judge bare predictions (",
                Option("cautious", False), " and ", Option("in_domain", False), ").",
            )  # fmt: skip
        if needs_interval and getattr(model, "coverage", True) is None:
            raise InputError(
                "The model has no intervals, so no blend has a cautious end. Fit it with ",
                Option("coverage", 0.9), ", or judge bare predictions (",
                Option("cautious", False), ").",
            )  # fmt: skip


def _reasons(outlook: Outlook, rows: Mask) -> list[str]:
    """Return the reason of the first target that has one."""
    texts = np.full(rows.sum(), "", dtype=object)
    for frame in outlook.assessed.values():
        if "reason" in frame:
            texts = np.where(texts == "", frame["reason"].to_numpy(object)[rows], texts)
    return texts.tolist()
