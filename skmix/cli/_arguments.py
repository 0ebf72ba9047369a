"""Types and checks of arguments that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path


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


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}, got {text}")
        return int(text)

    return whole_number


def input_files(arguments: argparse.Namespace) -> list[Path]:
    """Return the files that a command was told to read."""
    options = ("file", "model_file", "descriptors", "pure", "names", "densities")
    return [Path(path) for name in options if (path := getattr(arguments, name, None))]
