"""What the user asked for: limits, classes, and what to make as high or as low as can be."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

from sklearn.base import is_classifier

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.wording import Option
from skmix.design._candidates import Candidates
from skmix.design._conditions import is_number
from skmix.design._models import Models

MAXIMIZE, MINIMIZE, MEASURE = "maximize", "minimize", "measure"
COST, CHANCE = "cost", "chance"
Wish: TypeAlias = str | float | bool | Collection[Any]
GoalLike: TypeAlias = Wish | Mapping[str, Wish] | None
Limit: TypeAlias = float | Mapping[str, float] | None
_NO_LIMITS = (-math.inf, math.inf)
_YES = ("true", "yes", "y", "pass", "passed", "1")
_NO = ("false", "no", "n", "fail", "failed", "0")


class Objective(NamedTuple):
    """Something to maximise, to minimise or to bring near a value.

    `name` is a target's, `COST`, `CHANCE`, or that of the candidate at the position `compound`.
    """

    name: str
    aim: str | float
    compound: int | None = None


@dataclass
class Goal:
    """A specification, and up to two objectives. `limits` are on numeric targets and the cost."""

    models: Models
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    classes: dict[str, list[Any]] = field(default_factory=dict)
    objectives: list[Objective] = field(default_factory=list)
    explores: bool = False

    @classmethod
    def read(
        cls,
        models: Models,
        candidates: Candidates | None,
        goal: GoalLike,
        amount_of: str | None,
        at_least: Limit,
        at_most: Limit,
    ) -> Self:
        own = cls(models, explores=isinstance(goal, str) and goal == MEASURE)
        if amount_of is not None:
            if candidates is None:
                raise InputError("amount_of needs a BlendSpace as the candidates.")
            position = candidates.find(amount_of, "amount_of")
            if not _is_direction(goal):
                raise InputError(
                    f"With amount_of, goal must be 'maximize' or 'minimize', got {goal!r}."
                )
            own.objectives.append(Objective(candidates.names[position], str(goal), position))
        elif not own.explores:
            for name, wish in own._by_name(goal, "goal").items():
                own._add(name, wish, candidates)
        for option, limits in (("at_least", at_least), ("at_most", at_most)):
            for name, limit in own._by_name(limits, option).items():
                if not is_number(limit):
                    raise InputError(f"{option} must be a finite number or None, got {limit!r}.")
                own._limit(name, (limit, None) if option == "at_least" else (None, limit))
        if len(own.objectives) > 2:
            raise InputError(
                f"A trade-off has two goals, but {some_of(o.name for o in own.objectives)} are all "
                "to be as high, low or near as can be. Give the others a limit instead."
            )
        if not own.specified and any(map(own.is_chance, own.objectives)):
            raise InputError(
                "There is no chance to maximize without a limit on a target or a class."
            )
        return own

    @property
    def specified(self) -> list[str]:
        """The targets that have a limit or a class to meet."""
        return [name for name in self.models.by_target if name in (*self.limits, *self.classes)]

    @property
    def targets(self) -> list[str]:
        """The targets that the goal speaks of; all of them if it speaks of none."""
        named = {*self.specified, *(own.name for own in self.objectives if own.compound is None)}
        every = list(self.models.by_target)
        return [name for name in every if name in named] or every

    @property
    def uses_cost(self) -> bool:
        names = {*self.limits, *(own.name for own in self.objectives if own.compound is None)}
        return COST in names - set(self.models.by_target)

    @property
    def is_empty(self) -> bool:
        return not (self.limits or self.classes or self.objectives)

    def is_target(self, objective: Objective) -> bool:
        return objective.compound is None and objective.name in self.models.by_target

    def is_chance(self, objective: Objective) -> bool:
        is_named = objective.compound is None and objective.name == CHANCE
        return is_named and not self.is_target(objective)

    def _by_name(self, given: Any, option: str) -> Mapping[str, Any]:
        if given is None or isinstance(given, Mapping):
            return given or {}
        if len(targets := list(self.models.by_target)) > 1:
            numeric = [name for name in targets if not is_classifier(self.models.by_target[name])]
            example = {(numeric or targets)[0]: given}
            raise InputError(
                f"The model has several targets, so {option} must name one, as in "
                f"{example}. They are {some_of(map(repr, targets), limit=20)}."
            )
        return {targets[0]: given}

    def _add(self, name: str, wish: Any, candidates: Candidates | None) -> None:
        target = self.models.named(name)
        if target is not None and is_classifier(model := self.models.by_target[target]):
            self.classes[target] = _labels(target, wish, model.classes_.tolist())
        elif isinstance(wish, tuple | list) and len(wish) == 2:
            self._limit(name, wish)
        elif not (is_number(wish) or _is_direction(wish)):
            raise InputError(
                "goal must be 'maximize', 'minimize', 'measure', a value to aim at, or limits as "
                f"(lowest, highest); got {wish!r}{f' for {name!r}' * self.models.is_several}."
            )
        elif target is not None or name == COST or (name, wish) == (CHANCE, MAXIMIZE):
            self.objectives.append(Objective(target or name, wish))
        elif candidates is not None and (position := candidates.position(name)) is not None:
            self.objectives.append(Objective(candidates.names[position], wish, position))
        else:
            raise self._unknown(name, ", 'cost' or a candidate")

    def _limit(self, name: str, ends: Iterable[Any]) -> None:
        target = self.models.named(name)
        if target is None and name != COST:
            raise self._unknown(
                name, " or 'cost'", " Amounts are limited by ", Option("bounds"), "."
            )
        if target is not None and is_classifier(model := self.models.by_target[target]):
            raise InputError(
                f"{target} is a class, and has no limits. Ask for one or more of "
                f"{some_of(map(repr, model.classes_.tolist()), limit=20)}."
            )
        low, high = self.limits.get(name := target or name, _NO_LIMITS)
        lowest, highest = ends
        if not all(end is None or is_number(end) for end in (lowest, highest)):
            raise InputError(f"The limits of {name} must be finite numbers or None, got {ends!r}.")
        low = low if lowest is None else max(low, lowest)
        high = high if highest is None else min(high, highest)
        if low > high:
            raise InputError(f"Nothing can be at least {low:g} and at most {high:g}.")
        if (low, high) != _NO_LIMITS:
            self.limits[name] = low, high

    def _unknown(self, name: str, others: str, *advice: str | Option) -> InputError:
        targets = some_of(map(repr, self.models.by_target), limit=20)
        return InputError(
            f"The goal names {name!r}, which is no target ({targets}){others}.", *advice
        )


def _is_direction(wish: object) -> bool:
    return isinstance(wish, str) and wish in (MAXIMIZE, MINIMIZE)


def _labels(target: str, wish: Any, classes: list[Any]) -> list[Any]:
    """Find the classes that are wished for, in any letter case. Yes is True, and the higher."""
    known = {str(label).casefold(): label for label in classes}
    for label, text in zip(classes, list(known), strict=False):
        for words, direction in ((_YES, MAXIMIZE), (_NO, MINIMIZE)):
            if len(classes) == 2 and text in words:
                known = dict.fromkeys((*words, direction), label) | known
    labels = []
    for own in [wish] if isinstance(wish, str) or not isinstance(wish, Iterable) else wish:
        if own not in classes and str(own).strip().casefold() not in known:
            raise InputError(
                f"No training row has {own!r} as its {target}. The classes are "
                f"{some_of(map(repr, classes), limit=20)}."
            )
        is_exact = own in classes
        labels.append(
            classes[classes.index(own)] if is_exact else known[str(own).strip().casefold()]
        )
    if not labels:
        raise InputError(f"The goal lists no class of {target}.")
    return list(dict.fromkeys(labels))
