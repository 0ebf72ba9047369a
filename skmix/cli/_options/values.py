"""The kinds of value that options take."""

import argparse
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_NUMBER_AND_UNIT = re.compile(r"([+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*([^\d.,\s].*)?")


class InputFile(str):
    """The path of a file that the command reads, and so must not write over."""


class Quantity(NamedTuple):
    """A number, with the unit that was typed after it, if any."""

    value: float
    unit: str


class Once(argparse.Action):
    """Store a value, and refuse a different one, of which argparse would keep only the last."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) not in (self.default, values):
            raise argparse.ArgumentError(self, "is given twice, and only one can be used")
        setattr(namespace, self.dest, values)


FILE: dict[str, Any] = {"metavar": "FILE", "type": InputFile, "action": Once}
COLUMN: dict[str, Any] = {"metavar": "COLUMN", "action": Once}


def named_number(text: str) -> tuple[str, float]:
    """Split at the last equals sign, since a SMILES may hold others.

    >>> named_number("C=C=40%")
    ('C=C', 40.0)
    """
    name, _, number = text.rpartition("=")
    try:
        if name.strip():
            return name.strip(), float(number.removesuffix("%"))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not NAME=NUMBER. Use a decimal point, and quote a name that has spaces."
    )


def named_text(text: str) -> tuple[str, str]:
    """Split at the first equals sign."""
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def quantity(text: str) -> Quantity:
    """Read a number that may have a unit.

    >>> quantity("60 °C"), quantity("-1e2")
    (Quantity(value=60.0, unit='°C'), Quantity(value=-100.0, unit=''))
    """
    if not (match := _NUMBER_AND_UNIT.fullmatch(text.strip().replace("−", "-"))):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number such as 333.15 or '60 °C'")
    return Quantity(float(match[1]), match[2] or "")


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}, got {text}")
        return int(text)

    return whole_number


def share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a share between 0 and 1, got {text}")
    return float(text)


def workers(text: str) -> int:
    if not int(text):
        raise argparse.ArgumentTypeError("must be at least 1, or -1 for one per core")
    return int(text)


def bound(text: str) -> tuple[str, tuple[float, float]]:
    """Read COMPOUND=LOW:HIGH in percent, and return the bounds as fractions."""
    name, _, span = text.rpartition("=")
    try:
        low, high = (part.strip().removesuffix("%") for part in span.split(":"))
        fractions = float(low or 0) / 100, float(high or 100) / 100
        if name.strip() and 0 <= fractions[0] <= fractions[1] <= 1:
            return name.strip(), fractions
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not COMPOUND=LOW:HIGH, from 0 to 100 percent")


def step(text: str) -> float:
    """Read a percentage, and return it as a fraction."""
    percent = float(text.removesuffix("%"))
    if not (0.1 <= percent <= 50 and math.isclose(100 / percent, round(100 / percent))):
        raise argparse.ArgumentTypeError(f"must divide 100, and be from 0.1 to 50; got {text}")
    return percent / 100


def keyword(text: str) -> str:
    """Let a choice be typed in any letter case, and with hyphens."""
    return text.lower().replace("-", "_")
