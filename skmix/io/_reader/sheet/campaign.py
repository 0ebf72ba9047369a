"""Several files as one campaign: their names, and what is asked of each."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from skmix._utils.errors import InputError, about
from skmix.io._reader.cells.files import Source
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.layout.measured import get_target
from skmix.io._reader.request import Request
from skmix.io._reader.unused.reading import Reading
from skmix.io._reader.values.classes import find_labels


def by_name(source: Source | Sequence[Source]) -> dict[str, Source]:
    """Name each of several sources for the messages. A lone one has the name ""."""
    sources: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if len(sources) < 2:
        if not sources:
            raise InputError("The list of files is empty.")
        return {"": sources[0]}
    paths = {k: Path(each) for k, each in enumerate(sources) if isinstance(each, str | os.PathLike)}
    for one, other in combinations(paths.values(), 2):
        if one.resolve() == other.resolve():
            raise InputError(f"{other} is given twice, so its rows would count twice.")
    is_clear = len({path.name for path in paths.values()}) == len(paths)
    names = {k: path.name if is_clear else str(path) for k, path in paths.items()}
    return {names.get(k, f"table {k + 1}"): each for k, each in enumerate(sources)}


def in_file(name: str) -> AbstractContextManager[None]:
    return about(name) if name else nullcontext()


def requests_for(tables: Mapping[str, Table], request: Request) -> dict[str, Request]:
    """Ask each file for those of the named columns that it has. Some file must have each."""
    options = request.options
    classes = options.classes if isinstance(options.classes, tuple) else ()
    targets = _found(tables, options.targets, get_target, "the target")
    ignored = _found(tables, options.ignore or (), Table.get, needed_for="")
    named = {
        c for own in _found(tables, classes, get_target, "classes").values() for c in own.values()
    }
    labels = {}
    for name in options.targets:
        columns = [own[name] for own in targets.values() if name in own]
        asked = options.classes if isinstance(options.classes, bool) else None
        if found := find_labels(columns, True if named.intersection(columns) else asked):
            labels[name] = found
    headers = {*(options.components or ()), *(options.fractions or ()), options.mixture_id}
    laid_out = _found(tables, filter(None, headers), Table.get)
    requests = {}
    for file in tables:
        # A file with none of the targets is asked for all, and so says that it lacks them.
        own = replace(
            options, target=tuple(targets[file] or options.targets), ignore=tuple(ignored[file])
        )
        if any(laid_out.values()) and not laid_out[file]:
            own = replace(own, components=None, fractions=None, mixture_id=None, layout=None)
        requests[file] = replace(request, options=own, labels=labels)
    return requests


def _found(
    tables: Mapping[str, Table],
    headers: Iterable[str],
    get: Callable[[Table, str], Column | None],
    needed_for: str | None = None,
) -> dict[str, dict[str, Column]]:
    found: dict[str, dict[str, Column]] = {file: {} for file in tables}
    for header in headers:
        for file, table in tables.items():
            with in_file(file):
                if column := get(table, header):
                    found[file][header] = column
        if needed_for is not None and not any(header in own for own in found.values()):
            with in_file(first := next(iter(tables))):
                tables[first].find(header, needed_for)
    return found


def after(request: Request, earlier: Iterable[Reading]) -> Request:
    """Let a file know the ingredients of those before it, so that it need not prove them."""
    training, found = request.training, [reading.ingredients for reading in earlier]
    structureless = tuple(name for each in found for name in each.structureless)
    names = {name: smiles for each in found for name, smiles in each.structures.items()}
    if request.for_model or not found:
        return request
    return replace(request, training=replace(training, structureless=structureless, names=names))
