"""The options of ``design``."""

from argparse import Action, ArgumentParser, ArgumentTypeError
from typing import Any

from skmix.cli._options import reading
from skmix.cli._options.values import (
    FILE,
    Once,
    Quantity,
    at_least,
    bound,
    named_text,
    quantity,
    step,
)


class _Objective(Action):
    """Collect each direction with its target, which is empty if none was named."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option: str | None = None) -> None:
        namespace.goal = [*namespace.goal, ("" if values is self.const else values, self.const)]


def _of_target(text: str) -> tuple[str, Quantity]:
    name, _, value = text.rpartition("=")
    return name.strip(), quantity(value)


def _percent(text: str) -> float:
    percent = float(text.removesuffix("%"))
    if not (percent == 0 or 1 <= percent < 100):
        raise ArgumentTypeError(f"must be a percentage from 1 to 99, such as 80; got {text}")
    return percent / 100


def design(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL [COMPOUND ...] [options]\n       "
    parser.usage += "%(prog)s --measure-next COMPOUND COMPOUND ... [options]"
    parser.epilog = "example: skmix design model.skmix --at-least '60 °C' --most ethanol"
    reading.add_model(parser, optional=True)
    add = parser.add_argument
    add("compounds", metavar="COMPOUND", nargs="*", help="candidates (default: those of training)")
    add("--out", metavar="FILE", help="also write a CSV or xlsx file: every column, or a lab sheet")
    add("--plot", metavar="FILE", help="draw a trade-off between two goals, as PNG, SVG or PDF")
    add("--json", action="store_true", help="print the result as one JSON object")
    add("--top", metavar="N", type=at_least(1), default=10, help="blends to list (default: 10)")
    add(
        "--per-mixture",
        metavar="N",
        type=at_least(1),
        help="compositions of one set of compounds to list (default: 1; any for experiments)",
    )
    _add_goal(parser)
    _add_blends(parser)
    _add_experiments(parser)


def _add_goal(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "the goal",
        "A VALUE is in its target's unit, or has its own: '60 °C'. Name the TARGET if the model "
        "has several; cost is one too. Two things to make high or low give their trade-off.",
    ).add_argument
    value: dict[str, Any] = {"metavar": "[TARGET=]VALUE", "type": _of_target}
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--at-least", **value, **repeated, help="a lower limit")
    add("--at-most", **value, **repeated, help="an upper limit")
    add(
        "--class",
        dest="classes",
        metavar="[TARGET=]CLASS",
        **repeated,
        help="the class to be in, or several: Stable=yes, Viscosity=MEDIUM,HIGH",
    )
    for word, words in (("maximize", "highest value first"), ("minimize", "lowest value first")):
        optional: dict[str, Any] = {"metavar": "TARGET", "nargs": "?", "default": []}
        add(f"--{word}", dest="goal", action=_Objective, const=word, **optional, help=words)
    add("--target", dest="nearest", **value, **repeated, help="nearest to this value first")
    add("--most", metavar="COMPOUND", action=Once, help="as much of it as the limits allow")
    add("--least", metavar="COMPOUND", action=Once, help="as little of it as they allow")
    add("--min-chance", metavar="PERCENT", type=_percent, help="of meeting every limit and class")
    add(
        "--by-prediction",
        dest="cautious",
        action="store_false",
        help="do not judge by the interval's cautious end",
    )
    add(
        "--allow-outside",
        dest="in_domain",
        action="store_false",
        help="also list blends outside the domain",
    )


def _add_blends(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the blends", "Amounts are in percent, by default in the basis of the training file."
    )
    add = group.add_argument
    add(
        "--bound",
        dest="bounds",
        metavar="COMPOUND=LOW:HIGH",
        type=bound,
        action="append",
        default=[],
        help="such as ethanol=10:40 or ethanol=:40, or for a group 'A + B + C=10:20'; repeatable",
    )
    add(
        "--components",
        dest="n_components",
        metavar="N",
        type=at_least(1),
        nargs="+",
        help="compounds in a blend, with the balance; 2 3 searches both (default: as in training)",
    )
    add("--step", metavar="PERCENT", type=step, help="between amounts (default: 5, or finer)")
    add("--balance", metavar="COMPOUND", action=Once, help="what makes up the rest of every blend")
    add("--prices", **FILE, help="a table of name and price per unit of mass")
    add("--exhaustive", action="store_const", const=True, help="try every blend, however slow")
    add(
        "--condition",
        dest="conditions",
        metavar="NAME=VALUE",
        type=named_text,
        action="append",
        default=[],
        help="for each of the model's: 'T (°C)=25', or to search it Age=7:28, Mixer=A,B or Age=any",
    )
    reading.add_compounds(group)


def _add_experiments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the next experiments").add_argument
    add(
        "--measure-next",
        action="store_true",
        help="list the blends most worth measuring for the goal; with no MODEL, a first design",
    )
    add(
        "--structureless",
        nargs="*",
        action="extend",
        metavar="NAME",
        help="accept these new ingredients without a structure; with no NAME, all that have none",
    )
    add(
        "--result",
        dest="results",
        metavar="COLUMN",
        action="append",
        help="a column that a first design leaves blank; may be repeated (default: Result)",
    )
