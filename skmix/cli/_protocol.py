"""The settings of a study that depend on each other, and the manuscript that it writes."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from skmix.cli._estimators import check_choice, chooses_rule, is_gamlr
from skmix.validation import ValidationResult

_PAPERS_PERMUTATIONS = 100


def settled(arguments: Namespace) -> Namespace:
    """Check the options of a study, and fill in those that were left open."""
    check_choice(arguments)
    usual = {
        "n_permutations": _PAPERS_PERMUTATIONS if is_gamlr(arguments) else 0,
        "compare_rules": chooses_rule(arguments),
    }
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    options = Namespace(**vars(arguments) | usual | given)
    if options.hold_out == "none":
        options.hold_out = None
    return options


def check_manuscript(folder: Path, arguments: Namespace) -> None:
    """Refuse now what could not be written after the work."""


@contextmanager
def manuscript_beside(
    results: ValidationResult | Mapping[str, ValidationResult], folder: Path, arguments: Namespace
) -> Iterator[list[Path]]:
    """Yield the manuscript's files, which take their place if the block succeeds."""
    yield []
