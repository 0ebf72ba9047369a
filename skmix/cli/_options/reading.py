"""The options of ``read`` and ``predict``, and those of every command that reads a table."""

from argparse import ArgumentParser, _ActionsContainer

from skmix._utils.choices import BASES, KINDS
from skmix.cli._options.values import COLUMN, FILE, InputFile, Once
from skmix.io import AMOUNTS, DECIMAL_MARKS, LAYOUTS

TABLE_FILE = "a CSV, TSV, xlsx, xls, ods or Parquet file"


def read(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    parser.add_argument(
        "file", nargs="+", metavar="FILE", type=InputFile, help=f"{TABLE_FILE}, or several"
    )
    parser.add_argument("--out", metavar="FILE", help="write a CSV or xlsx file and print no table")
    add_measurements(parser)
    add_table(parser)


def predict(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL FILE [options]"
    add_model(parser)
    add = parser.add_argument
    add("file", metavar="FILE", type=InputFile, help="new mixtures, written as in training")
    add("--out", metavar="FILE", help="write a CSV or xlsx file and print no table")
    add("--json", action="store_true", help="print one JSON object in place of the table")
    add_table(parser)


def add_model(parser: ArgumentParser, *, optional: bool = False) -> None:
    add = parser.add_argument
    nargs = "?" if optional else None
    add(
        "model_file",
        nargs=nargs,
        metavar="MODEL",
        type=InputFile,
        help="a model.skmix from skmix fit",
    )
    add(
        "--descriptors",
        **FILE,
        help="descriptors or pure values of new compounds, if the model was trained with such",
    )
    add(
        "--allow-drift",
        action="store_true",
        help="go on even if the model no longer gives the predictions that it was saved with",
    )


def add_measurements(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the measurements").add_argument
    add("--target", action="append", metavar="COLUMN", help="a measured property; may be repeated")
    add(
        "--class",
        dest="classes",
        action="append",
        metavar="COLUMN",
        help="a target whose numbers are classes, such as grades 1 to 4; may be repeated",
    )
    add("--skip-text-targets", action="store_true", help="leave out rows whose target is text")
    add(
        "--condition",
        dest="conditions",
        action="append",
        metavar="COLUMN",
        help="a condition besides temperature and pressure; may be repeated",
    )
    add(
        "--solute",
        dest="solutes",
        action="append",
        metavar="COLUMN",
        help="a column of compounds that have no amount; may be repeated",
    )
    add("--skip-faulty-rows", action="store_true", help="leave out, and list, unreadable rows")


def add_compounds(group: _ActionsContainer) -> None:
    add = group.add_argument
    add("--basis", choices=BASES, help="what the amounts measure, if nothing else says")
    add("--kind", choices=KINDS, help="how compounds are written")
    add("--names", **FILE, help="your own names: a table of name and smiles")
    add("--densities", **FILE, help="your own densities in g/mL: a table of name and density")


def add_table(parser: ArgumentParser, *, structureless: bool = True) -> None:
    """Add the fields of `ReadOptions` that concern any table of mixtures."""
    add_compounds(group := parser.add_argument_group("what the file holds"))
    add = group.add_argument
    if structureless:
        add(
            "--structureless",
            nargs="*",
            action="extend",
            metavar="NAME",
            help="accept these ingredients without a structure; with no NAME, or with 'all' "
            "among them, all that have none",
        )
    add("--balance", metavar="NAME", action=Once, help="what has no column and makes up the rest")
    add("--amounts", choices=AMOUNTS, help="their scale; parts need not add up to anything")
    add("--components", nargs="+", **COLUMN, help="the columns of compounds, slot by slot")
    add(
        "--fractions",
        nargs="+",
        type=lambda header: None if header == "rest" else header,
        **COLUMN,
        help="the columns of amounts, slot by slot; 'rest' is the remainder",
    )
    add("--layout", choices=LAYOUTS, help="a column per slot, a row or a column per compound")
    add("--mixture-id", **COLUMN, help="what groups the rows of the long layout")
    add("--ignore", action="append", metavar="COLUMN", help="leave a column out; may be repeated")

    add = parser.add_argument_group("the file's form, where skmix cannot tell it").add_argument
    add("--sheet", metavar="NAME", action=Once, help="the sheet of a workbook")
    add("--header-row", type=int, metavar="N", help="the row of headers, counted from 1")
    add(
        "--separator",
        type=lambda text: "\t" if text in ("tab", r"\t") else text,
        metavar="CHAR",
        help="what stands between cells, or 'tab'",
    )
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
