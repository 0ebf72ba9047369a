"""What is wrong with single rows. Each step returns its faults, and they are reported together."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.text import counted, some_of
from skmix._utils.types import Indices, Mask, Texts
from skmix._utils.wording import Message, Part, Wording

Cause = Callable[[str], Message]
MOST_LISTED = 500


class Fault(NamedTuple):
    """One kind of problem, on some `lines` of the table. `cause` words it for each of `found`."""

    kind: str
    lines: Indices
    column: str
    found: Texts
    cause: Cause


def faults_where(lines: Mask, column: object, *cause: Part) -> list[Fault]:
    """Return the fault of the marked lines, if there are any."""
    blanks = np.full(np.count_nonzero(lines), "", dtype=object)
    return faults_of(str(cause), lines, column, blanks, lambda _: cause)


def faults_of(kind: str, lines: Mask, column: object, found: Texts, cause: Cause) -> list[Fault]:
    """Like `faults_where`, for a cause that quotes what was found on each marked line."""
    where = f"column {column}" if column else ""
    return [Fault(kind, np.flatnonzero(lines), where, found, cause)] if len(found) else []


def faulty_lines(faults: Iterable[Fault], n_lines: int) -> Mask:
    faulty = np.zeros(n_lines, dtype=bool)
    for fault in faults:
        faulty[fault.lines] = True
    return faulty


def only_on(lines: Mask, faults: Iterable[Fault]) -> list[Fault]:
    return [
        fault._replace(lines=fault.lines[kept], found=fault.found[kept])
        for fault in faults
        if (kept := lines[fault.lines]).any()
    ]


def sentences_by_line(faults: Iterable[Fault], n_lines: int, wording: Wording) -> Texts:
    """Return each line's faults as sentences, or ""."""
    reasons = np.full(n_lines, "", dtype=object)
    for fault in faults:
        codes, distinct = pd.factorize(fault.found)
        start = f"{fault.column}: " if fault.column else ""
        causes = (wording.write(start, *fault.cause(text), ".") for text in distinct)
        sentences = np.array([text[0].upper() + text[1:] for text in causes], dtype=object)
        before = reasons[fault.lines]
        reasons[fault.lines] = np.where(before == "", before, before + " ") + sentences[codes]
    return reasons


def summary(faults: Sequence[Fault], row_numbers: Indices) -> Message:
    """Write one line for each kind of fault, in their order, with the source's row numbers."""
    n_rows = int(faulty_lines(faults, len(row_numbers)).sum())
    parts: list[Part] = [f"{counted(n_rows, 'row')} cannot be read:"]
    for kind in dict.fromkeys(fault.kind for fault in faults):
        alike = [fault for fault in faults if fault.kind == kind]
        first = min(alike, key=lambda fault: fault.lines[0])
        where = ", ".join(filter(None, [f"Row {row_numbers[first.lines[0]]}", first.column]))
        parts += [f"\n  {where}: ", *first.cause(first.found[0]), "."]
        lines = np.unique(np.concatenate([fault.lines for fault in alike]))
        found = pd.unique(np.concatenate([first.found, *(fault.found for fault in alike)]))
        if len(lines) > 1 or len(found) > 1:
            others = f" ({some_of(map(repr, found[1:]))})" if len(found) > 1 else ""
            parts.append(
                f" Likewise {name_rows(row_numbers[lines[int(len(lines) > 1) :]])}{others}."
            )
    return tuple(parts)


def name_rows(numbers: Indices, limit: int = 10) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {some_of(numbers.tolist(), limit=limit)}"
