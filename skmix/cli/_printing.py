"""Arguments of the form NAME=VALUE, and plain-text tables and notes."""

import argparse
import textwrap
from collections.abc import Container, Iterable, Sequence

_WIDTH = 100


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


def aligned(rows: Sequence[Sequence[str]], numeric: Container[int]) -> str:
    """Line up columns: those at the positions `numeric` to the right, the others to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(widths[k]) if k in numeric else cell.ljust(widths[k])
            for k, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def wrapped(sentences: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH, subsequent_indent="  ") for text in sentences)
