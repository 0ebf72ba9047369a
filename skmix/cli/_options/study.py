"""The options of ``fit`` and ``demo``."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from skmix._utils.choices import PROPERTIES, SHUFFLES
from skmix.cli._options import reading
from skmix.cli._options.values import COLUMN, FILE, InputFile, at_least, keyword, share, workers

_UNITS = ("points", "mixtures", "compounds")


def fit(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE …] --target COLUMN [options]"
    several = f"{reading.TABLE_FILE}; several files are read as one campaign"
    parser.add_argument("file", metavar="FILE", nargs="+", type=InputFile, help=several)
    reading.add_measurements(parser)
    _add_study(parser, default_folder="skmix-<the file's name>")
    reading.add_table(parser)


def demo(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    parser.set_defaults(out=Path("skmix-demo"))
    _add_study(parser, default_folder="%(default)s")


def _add_study(parser: ArgumentParser, default_folder: str) -> None:
    add = parser.add_argument_group("the model").add_argument
    add(
        "--property",
        type=keyword,
        choices=PROPERTIES,
        help="what the target is, by default told from its header; the default model starts "
        "from the physics of a fire property",
    )
    add(
        "--no-handbook",
        dest="handbook",
        action="store_false",
        help="let the default model look up nothing about the compounds",
    )
    add("--model", choices=("auto", "gamlr"), help="auto (default) is accurate; gamlr, an equation")
    add("--descriptors", **FILE, help="your own table of properties of the pure compounds")
    add(
        "--lift",
        action="append",
        metavar="NAME",
        help="use the columns NAME_1, NAME_2… as a property of the compounds; may be repeated",
    )
    add("--pure", dest="pure_values", **FILE, help="the target's values for the pure compounds")
    _add_equation(parser)

    group = parser.add_argument_group("validation")
    add = group.add_mutually_exclusive_group().add_argument
    add("--test-column", **COLUMN, help="marks your own hold-out, as test/train or 1/0")
    add(
        "--hold-out",
        choices=(*_UNITS, "none"),
        help="one hold-out as in the papers: 20 %% of the points, or 25 %% by compound",
    )
    add = group.add_argument
    add("--test-size", type=share, metavar="SHARE", help="another share of the rows to hold out")
    add(
        "--compare-rules",
        action=BooleanOptionalAction,
        help="validate GA-MLR under all twelve rules; the default for gamlr without --rule",
    )
    add(
        "--permutations",
        dest="n_permutations",
        type=at_least(0),
        metavar="N",
        help="runs of Y-randomisation; by default 100 for gamlr and none for auto",
    )
    add("--shuffle", choices=SHUFFLES, default="rows", help="what they shuffle (default: rows)")
    add("--coverage", type=share, default=0.9, metavar="SHARE", help="of intervals (default: 0.9)")
    add("--nested-coverage", action="store_true", help="check it with inner folds; 15 times slower")

    add = parser.add_argument_group("the run").add_argument
    add("--out", type=Path, metavar="DIR", help=f"where to write (default: {default_folder})")
    add("--json", action="store_true", help="print one JSON object and nothing else")
    add("--seed", dest="random_state", type=at_least(0), default=0, metavar="N", help="default: 0")
    add(
        "--jobs",
        dest="n_jobs",
        type=workers,
        default=-1,
        metavar="N",
        help="workers (default: one per core)",
    )


def _add_equation(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("an equation (each option implies --model gamlr)").add_argument
    add("--features", choices=("rules", "simplex"), help="mixing rules (default) or simplexes")
    add("--rule", metavar="NAME", help="a mixing rule; by default a direct one is chosen per fold")
    add("--n-features", type=at_least(1), metavar="N", help="by default, grown until gains stop")
