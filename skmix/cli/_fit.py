"""``skmix fit``: a study of the user's table."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from skmix._utils.errors import InputError
from skmix.cli._console import Console
from skmix.cli._protocol import settled
from skmix.cli._reading import read, reading_options
from skmix.cli._study import run_study


def run(arguments: Namespace, console: Console) -> int:
    if arguments.target is None:
        raise InputError("Name the measured column with --target COLUMN.")
    arguments = settled(arguments)
    paths = [Path(name) for name in arguments.file]
    options = reading_options(arguments)
    if arguments.test_column:  # it marks rows, and is no part of a mixture
        options = replace(options, ignore=(*(options.ignore or ()), arguments.test_column))
    sheet = read(paths, options, arguments, console)
    folder = arguments.out or Path(f"skmix-{paths[0].stem}")
    return run_study(sheet, ", ".join(path.name for path in paths), folder, arguments, console)
