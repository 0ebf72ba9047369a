"""What the report's functions take: the result of one target, or those of several."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from skmix.validation import ValidationResult

Results: TypeAlias = ValidationResult | Mapping[str, ValidationResult]


def listed(results: Results) -> list[ValidationResult]:
    """List the results. Those of a mapping are named by their keys."""
    if isinstance(results, ValidationResult):
        return [results]
    values = list(results.values()) if isinstance(results, Mapping) else []
    if not values or not all(isinstance(own, ValidationResult) for own in values):
        raise TypeError(
            f"result must be what validate returns, or a dict of such results, got {results!r:.60}."
        )
    return [replace(own, labels=replace(own.labels, target=name)) for name, own in results.items()]


def shared_notes(results: list[ValidationResult]) -> list[str]:
    """Return the notes that all of several results have, which are said only once."""
    first, *others = results
    return [note for note in first.notes if others and all(note in own.notes for own in others)]
