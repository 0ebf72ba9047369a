"""``skmix read``: print a table of mixtures as skmix understands it."""

import sys
from argparse import Namespace

import pandas as pd

from skmix.cli._console import Console
from skmix.cli._outputs import check_file
from skmix.cli._reading import read, reading_options
from skmix.cli._tables import beside
from skmix.io import write_table


def run(arguments: Namespace, console: Console) -> int:
    check_file(arguments)
    sheet = read(arguments.file, reading_options(arguments), arguments, console)
    console.say_each(sheet.notes)
    table = pd.concat([sheet.X, sheet.Y], axis=1)
    for name, signs in sheet.bounds.items():
        header = "censored" if sheet.target else f"{name}_censored"
        table = beside(table, after=pd.DataFrame({header: signs}))
    write_table(table, arguments.out or sys.stdout)
    return 0
