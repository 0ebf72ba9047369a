"""Print a table of mixtures as skmix understands it: SMILES, mole fractions and conditions."""

import argparse
import sys

from skmix.cli._progress import say
from skmix.cli._reading import add_reading_arguments, reading_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, xlsx or Parquet file")
    parser.add_argument("--out", metavar="FILE", help="write a CSV or xlsx file and print no table")
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    import pandas as pd

    from skmix.io import read_sheet, write_table

    sheet = read_sheet(arguments.file, reading_options(arguments))
    say("\n".join(sheet.notes))
    write_table(pd.concat([sheet.X, sheet.y], axis=1), arguments.out or sys.stdout)
    return 0
