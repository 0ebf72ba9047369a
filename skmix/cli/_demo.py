"""``skmix demo``: a study of the embedded flash points."""

from argparse import Namespace
from dataclasses import replace

from skmix.cli._console import Console
from skmix.cli._protocol import settled
from skmix.cli._reading import read
from skmix.cli._study import run_study
from skmix.datasets import load_flash_point
from skmix.io import ReadOptions

_SOURCE = "Flash points of biofuel blends, compiled by Souza and colleagues (Unicamp; MIT licence)"


def run(arguments: Namespace, console: Console) -> int:
    arguments = settled(arguments)
    sheet = read(load_flash_point().path, ReadOptions(target="flash_point_K"), arguments, console)
    note = (
        f"{sheet.column('flag').notna().sum()} rows carry a flag, most because their series seems "
        "copied from another. They are kept, which makes new pairs and compounds look a little "
        "easier than they are."
    )
    sheet = replace(sheet, notes=[], warnings=[note])
    return run_study(sheet, _SOURCE, arguments.out, arguments, console)
