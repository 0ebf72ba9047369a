"""Plain-text tables and notes."""

import textwrap
from collections.abc import Container, Iterable, Sequence

_WIDTH = 100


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
