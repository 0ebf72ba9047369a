"""Range checks that, unlike scikit-learn's `check_scalar`, refuse NaN and booleans."""

from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, minimum: int, *, also: str = "") -> None:
    """Require an integer of at least `minimum`; `also` names other values the caller allows."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < minimum:
        other = f" or {also}" if also else ""
        raise ValueError(f"{name} must be an integer of at least {minimum}{other}, got {value!r}.")


def check_range(name: str, value: Any, low: float, high: float) -> None:
    """Require a number from `low` to `high`, both included."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low} to {high}, got {value!r}.")
