"""Write out an estimator in full. Its own repr cuts long ones short, and spills tables."""

from inspect import signature
from typing import Any

import numpy as np

_WIDTH, _MOST_VALUES = 88, 20


def settings(value: Any, room: int = _WIDTH) -> str:
    """Write an estimator as a call, with the settings that differ from its defaults.

    >>> from sklearn.linear_model import Ridge, RidgeCV
    >>> settings([Ridge(alpha=2.0, fit_intercept=True), RidgeCV(np.ones(50))])
    '[Ridge(alpha=2.0), RidgeCV(alphas=<ndarray of 50 values>)]'
    """
    if hasattr(value, "get_params") and not isinstance(value, type):
        parts = [f"{name}={settings(own, room - 4)}" for name, own in _changed(value).items()]
        return _enclosed(f"{type(value).__name__}(", parts, ")", room)
    if isinstance(value, np.ndarray) and value.size <= _MOST_VALUES:
        value = value.tolist()
    if shape := getattr(value, "shape", ()):
        return f"<{type(value).__name__} of {' × '.join(map(str, shape))} values>"
    if isinstance(value, dict):
        parts = [f"{key!r}: {settings(own, room - 4)}" for key, own in value.items()]
        return _enclosed("{", parts, "}", room)
    if isinstance(value, list | tuple):
        opening, closing = "[]" if isinstance(value, list) else "()"
        return _enclosed(opening, [settings(own, room - 4) for own in value], closing, room)
    return getattr(value, "__name__", None) or repr(value)


def _changed(estimator: Any) -> dict[str, Any]:
    defaults = {name: own.default for name, own in signature(type(estimator)).parameters.items()}
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if repr(value) != repr(defaults.get(name))
    }


def _enclosed(opening: str, parts: list[str], closing: str, room: int) -> str:
    if len(parts) > 2 * _MOST_VALUES:
        parts = [*parts[:_MOST_VALUES], f"<{len(parts) - _MOST_VALUES:,} more>"]
    line = f"{opening}{', '.join(parts)}{closing}"
    if len(line) <= room and "\n" not in line:
        return line
    lines = "".join(f"\n{part}," for part in parts).replace("\n", "\n    ")
    return f"{opening}{lines}\n{closing}"
