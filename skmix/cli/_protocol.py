"""The settings of a study, which a paper's protocol may supply, and the manuscript it writes."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skmix import manuscript
from skmix._utils.errors import InputError
from skmix._utils.wording import Option
from skmix.cli._estimators import (
    asks_for_rules,
    check_choice,
    chooses_rule,
    is_gamlr,
    uses_simplexes,
)
from skmix.cli._outputs import check_folder
from skmix.validation import ValidationResult

_FOLDER = "manuscript"
_PAPERS_PERMUTATIONS = 100
_PROTOCOLS: dict[str, dict[str, Any]] = {
    "pan": {"features": "rules", "hold_out": "points", "mean_effects": "absolute"},
    "shen": {"features": "simplex", "hold_out": "compounds", "mean_effects": "signed"},
}
_BOTH_PAPERS = {"n_features_to_select": 6, "manuscript": True}
# On one split, the comparison takes a third of the searches. `--compare-rules` asks for all three.
_PANS_RULES = {"compare_rules": "points_out"}
_PANS_DESCRIPTORS = {"families": ["all"], "filter": "compounds"}
_OF_MANUSCRIPT = ("quantity", "axis_labels", "mean_effects")


def settled(arguments: Namespace) -> Namespace:
    """Check the options of a study, and fill in those that were left open."""
    check_choice(arguments)
    options = _filled(arguments, _of_protocol(arguments))
    usual = {
        "n_permutations": _PAPERS_PERMUTATIONS if is_gamlr(options) else 0,
        "compare_rules": chooses_rule(options),
        "manuscript": bool(_manuscript_options(arguments)),
    }
    options = _filled(options, usual)
    if options.hold_out == "none" or options.test_column:
        options.hold_out = None
    if options.test_size and not options.hold_out:
        advice = "Add --hold-out points, mixtures or compounds, or drop it."
        if options.test_column:
            advice = "--test-column marks the rows itself, so drop one of the two."
        raise InputError(f"--test-size is the share of a hold-out that is drawn. {advice}")
    if options.manuscript:
        _check_one_number(options)
        manuscript.check_axis_labels(dict(options.axis_labels or ()))
    return options


def _of_protocol(arguments: Namespace) -> dict[str, Any]:
    """Return the paper's settings, but for those that the user's other options rule out."""
    if arguments.protocol is None:
        return {}
    settings = _BOTH_PAPERS | _PROTOCOLS[arguments.protocol]
    if uses_simplexes(arguments):
        return settings | {"features": "simplex"}
    if asks_for_rules(arguments) or arguments.features:
        settings["features"] = "rules"
    if settings["features"] == "simplex":
        return settings
    has_own_descriptors = arguments.descriptors or arguments.lift
    return settings | _PANS_RULES | ({} if has_own_descriptors else _PANS_DESCRIPTORS)


def _filled(arguments: Namespace, defaults: Mapping[str, Any]) -> Namespace:
    given = vars(arguments)
    return Namespace(**given | {k: value for k, value in defaults.items() if given[k] is None})


def _check_one_number(options: Namespace) -> None:
    # `demo` has one target, and no options that name it.
    targets, classes = (getattr(options, name, None) or () for name in ("target", "classes"))
    if len(set(targets)) > 1 or classes or options.property == "class":
        raise InputError(
            Option("protocol" if options.protocol else "manuscript"),
            " is for one measured number. Give one --target, and run it again for the next.",
        )


def _manuscript_options(arguments: Namespace) -> dict[str, Any]:
    given = {name: value for name in _OF_MANUSCRIPT if (value := getattr(arguments, name))}
    return given | ({"axis_labels": dict(given["axis_labels"])} if "axis_labels" in given else {})


def check_manuscript(folder: Path, arguments: Namespace) -> None:
    """Refuse now what could not be written, or must not be removed, after the work."""
    folder = folder / _FOLDER
    names = manuscript.FILE_NAMES if arguments.manuscript else manuscript.files_in(folder)
    if names:
        check_folder(folder, names, arguments)


@contextmanager
def manuscript_beside(
    results: ValidationResult | Mapping[str, ValidationResult], folder: Path, arguments: Namespace
) -> Iterator[list[Path]]:
    """Yield the manuscript's folder, if any. It replaces an earlier one if the block succeeds."""
    folder = folder / _FOLDER
    if arguments.manuscript:
        with manuscript.staged(results, folder, **_manuscript_options(arguments)):
            yield [folder]
    else:
        with manuscript.removing_manuscript(folder):
            yield []
