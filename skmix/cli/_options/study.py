"""The options of ``fit`` and ``demo``."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path

from skmix._utils.choices import PROPERTIES, SHUFFLES
from skmix.cli._options import reading
from skmix.cli._options.values import (
    COLUMN,
    FILE,
    InputFile,
    at_least,
    keyword,
    named_text,
    share,
    workers,
)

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
        help="cross-validate all twelve rules on all splits; the default for gamlr without --rule",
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
    _add_manuscript(parser)

    add = parser.add_argument_group("the run").add_argument
    add("--out", type=Path, metavar="DIR", help=f"where to write (default: {default_folder})")
    add("--json", action="store_true", help="print one JSON object and nothing else")
    add("--seed", dest="random_state", type=at_least(0), default=0, metavar="N", help="default: 0")
    add(
        "--jobs",
        dest="n_jobs",
        type=workers,
        metavar="N",
        help="workers (default: one per core, unless the work is too short to share)",
    )


def _add_equation(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("an equation (each option implies --model gamlr)").add_argument
    add(
        "--protocol",
        type=keyword,
        choices=("pan", "shen"),
        help="the whole study of Pan et al. or Shen et al. 2019, with a manuscript; any other "
        "option changes its setting",
    )
    add("--features", choices=("rules", "simplex"), help="mixing rules (default) or simplexes")
    add("--rule", metavar="NAME", help="a mixing rule; by default a direct one is chosen per fold")
    add(
        "--n-features",
        dest="n_features_to_select",
        type=_size,
        metavar="N",
        help="descriptors in the equation; auto, the default, adds them until gains stop",
    )
    add(
        "--families",
        type=_words,
        metavar="LIST",
        help="descriptors to mix, such as rdkit_2d,burden,morse, or all (default: rdkit_2d)",
    )
    add(
        "--labelings",
        type=_words,
        metavar="LIST",
        help="of the atoms in simplexes (default: elm,CHARGE,LOGP,REFRACTIVITY,HB)",
    )
    add(
        "--max-correlation",
        type=_between(0, 1),
        metavar="R",
        help="the largest |r| between two descriptors that pass the filter (default: 0.9)",
    )
    add(
        "--filter",
        choices=("compounds", "mixtures"),
        help="filter descriptors before they are mixed, or after (default)",
    )
    add(
        "--max-vif",
        type=_between(1, math.inf),
        metavar="VIF",
        help="the largest variance inflation factor in the equation (default: any)",
    )
    add(
        "--fitness",
        choices=("loo", *_UNITS),
        help="what the search holds out to judge an equation (default: loo, one row at a time)",
    )


def _add_manuscript(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the manuscript").add_argument
    add(
        "--manuscript",
        action=BooleanOptionalAction,
        help="write each table and figure to DIR/manuscript; the default with --protocol",
    )
    add("--quantity", metavar="TEXT", help="what its axes call the target, such as 'LFL (vol%%)'")
    add(
        "--axis-label",
        dest="axis_labels",
        type=named_text,
        action="append",
        metavar="AXIS=TEXT",
        help="a whole label, such as 'parity.x=Experimental LFL'; may be repeated",
    )
    add(
        "--mean-effects",
        choices=("absolute", "signed"),
        help="which of them add up to 100 in the figure: as in Pan (default) or in Shen",
    )


def _size(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise ArgumentTypeError(f"must be at least 1, or auto, got {text}")
    return text if text == "auto" else int(text)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split() or [text]


def _between(above: float, highest: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not above < float(text) <= highest:
            limit = f" and at most {highest:g}" if math.isfinite(highest) else ""
            raise ArgumentTypeError(f"must be over {above:g}{limit}, got {text}")
        return float(text)

    return number
