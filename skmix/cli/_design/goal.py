"""The goal as it was typed, in the names and units of the model's targets."""

from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import is_classifier

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.units import split_unit
from skmix._utils.wording import Option
from skmix.cli._options.values import Quantity
from skmix.cli._units import in_target_unit
from skmix.design import CHANCE, COST, ONLY_TARGET
from skmix.io import SavedModel
from skmix.mixtures import Target
from skmix.targets import MultiTargetModel

_VALUES = {"at_least": "At least", "at_most": "At most", "nearest": "Nearest to"}


@dataclass
class Request:
    """The keywords for a search, and sentences that say how they were understood."""

    options: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    n_objectives: int = 0

    def add(self, keyword: str, name: str, value: Any) -> None:
        if self.options.setdefault(keyword, {}).setdefault(name, value) != value:
            what = {"goal": "A goal", "at_least": "A lower limit", "at_most": "An upper limit"}
            of = "" if name == ONLY_TARGET else f" for {name}"
            raise InputError(f"{what[keyword]}{of} is given twice, and only one can be used.")


def read_request(
    arguments: Namespace, saved: SavedModel | None, labels: Mapping[str, str]
) -> Request:
    request = Request()
    amounts = (arguments.most, "maximize"), (arguments.least, "minimize")
    typed = [getattr(arguments, name) for name in (*_VALUES, "goal", "classes", "most", "least")]
    if not (any(typed) or arguments.measure_next):
        raise InputError(
            "Say what to look for: --at-least, --at-most, --class, --maximize, --minimize, "
            "--target, --most, --least or --measure-next."
        )
    if saved is None:
        if any(typed):
            request.notes.append("The goal plays no part until there is a model.")
        return request

    for word, direction in arguments.goal:
        request.add("goal", key_of(_find(word, saved), saved), direction)
    for option, words in _VALUES.items():
        for word, quantity in getattr(arguments, option):
            target = _find(word, saved)
            value = _in_unit(quantity, Option(option), target, saved)
            request.add("goal" if option == "nearest" else option, key_of(target, saved), value)
            amount = f"{value:g} {target.unit}".strip()
            is_named = key_of(target, saved) != ONLY_TARGET
            request.notes.append(
                f"{f'{target.name}: {words.lower()}' if is_named else words} {amount}."
            )
    for text, direction in amounts:
        if text:
            request.add("goal", labels[text], direction)
    classifiers = {key_of(k, saved) for k, own in saved.by_target.items() if is_classifier(own)}
    request.n_objectives = len(set(request.options.get("goal", ())) - classifiers)
    for target, classes in _classes(arguments.classes, saved).items():
        request.add("goal", key_of(target, saved), classes)
        request.notes.append(f"{target.name or 'Class'}: {' or '.join(classes)}.")
    return request


def key_of(target: Target, saved: SavedModel) -> str:
    """Return what a search calls the target."""
    is_only = target in saved.by_target and not isinstance(saved.model, MultiTargetModel)
    return ONLY_TARGET if is_only else target.name


def _find(word: str, saved: SavedModel) -> Target:
    """Match a header in any letter case: whole, without its unit, or by its start alone."""
    targets, typed = list(saved.by_target), word.casefold()
    if not word and len(targets) == 1:
        return targets[0]
    known = [*targets, Target(COST), Target(CHANCE)]
    for matches in (
        [own for own in known if own.name.casefold() == typed][:1],
        [own for own in targets if split_unit(own.name)[0].casefold() == typed],
        [own for own in targets if own.name.casefold().startswith(typed)],
    ):
        if len(matches) == 1:
            return matches[0]
    names = some_of((repr(own.name) for own in targets), limit=20)
    if not word:
        raise InputError(f"The model has several targets, so name one in each goal: {names}.")
    raise InputError(
        f"{word!r} is not one of the model's targets ({names}), cost or chance. For the amount of "
        "a compound use --most, --least or --bound, and list candidates before any option."
    )


def _in_unit(typed: Quantity, option: Option, target: Target, saved: SavedModel) -> float:
    if (model := saved.by_target.get(target)) is None:
        if target.name == CHANCE:
            raise InputError("The chance is limited by ", Option("min_chance"), ".")
        return typed.value
    if is_classifier(model):
        raise InputError(f"{target.name} is a class. Ask for one with ", Option("classes"), ".")
    return in_target_unit(typed, option, SavedModel(model, target.name, target.unit))


def _classes(texts: list[str], saved: SavedModel) -> dict[Target, list[str]]:
    classifiers = {key: own for key, own in saved.by_target.items() if is_classifier(own)}
    wanted: dict[Target, list[str]] = {}
    for text in texts:
        word, _, listed = (part.strip() for part in text.partition("="))
        if "=" not in text:
            word, listed = next(iter(classifiers)).name if len(classifiers) == 1 else "", word
        if (target := _find(word, saved)) not in classifiers:
            raise InputError(f"{target.name} is a number, and has no classes. Give it a limit.")
        is_one = listed.casefold() in {str(own).casefold() for own in classifiers[target].classes_}
        wanted.setdefault(target, []).extend(
            [listed] if is_one else map(str.strip, listed.split(","))
        )
    return wanted
