"""Read a table as the command's options say."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from skmix.cli._console import Console
from skmix.cli._names import asking_for_names
from skmix.io import ReadOptions, Sheet, read_sheet


def reading_options(arguments: Namespace) -> ReadOptions:
    """Collect the fields of `ReadOptions` that the command has."""
    given = {f.name: getattr(arguments, f.name, None) for f in fields(ReadOptions)}
    if (names := given["structureless"]) is not None:
        given["structureless"] = tuple(names) or True
    if kind := getattr(arguments, "property", None):
        given["classes"] = given["classes"] or kind == "class"
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})


def read(
    source: Any, options: ReadOptions, arguments: Namespace, console: Console, lenient: bool = False
) -> Sheet:
    """Call `read_sheet`, and let the console learn the file's names."""
    lacking = [f.name for f in fields(ReadOptions) if not hasattr(arguments, f.name)]
    if "conditions" in lacking:  # such a command trains nothing, and its --target is another file's
        lacking.append("target")
    with asking_for_names(arguments):
        sheet = read_sheet(
            source, options, lenient=lenient, wording=console.wording, lacking=lacking
        )
    console.names |= sheet.names
    return sheet
