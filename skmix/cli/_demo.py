"""``skmix demo``."""

import argparse
from pathlib import Path

from skmix.cli._study import add_study_arguments, run_and_print, study_options

_FOLDER = "skmix-demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    add_study_arguments(parser, default_folder=_FOLDER)


def run(arguments: argparse.Namespace) -> int:
    from skmix.workflows.fit import DEMO_SOURCE, demo_sheet

    study, folder = study_options(arguments), arguments.out or Path(_FOLDER)
    return run_and_print(demo_sheet(), study, DEMO_SOURCE, folder, arguments)
