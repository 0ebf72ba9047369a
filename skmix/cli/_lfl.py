"""``skmix lfl``."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from skmix.cli._arguments import named_number
from skmix.cli._printing import aligned, wrapped

if TYPE_CHECKING:
    from skmix.workflows.lfl import GasLimits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: skmix lfl methane=55 hydrogen=15 nitrogen=30 --inert nitrogen"
    parser.add_argument(
        "amounts",
        metavar="GAS=PERCENT",
        nargs="+",
        type=named_number,
        help="each component by name or CAS number, with its percentage by volume, without air",
    )
    parser.add_argument(
        "--inert",
        metavar="GAS",
        action="append",
        default=[],
        help="a component that does not burn; repeat the option for each",
    )
    parser.add_argument(
        "--source",
        type=str.lower,
        choices=("iec", "nfpa"),
        default="iec",
        help="the handbook of pure limits (default: iec, whose lower limits are usually the lower)",
    )
    parser.add_argument(
        "--method",
        type=lambda text: text.lower().replace("-", "_"),
        choices=("le_chatelier", "pan"),
        default="le_chatelier",
        help="Le Chatelier's rule (default), or Pan's Eq. 19 for pairs of ten light hydrocarbons",
    )
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def run(arguments: argparse.Namespace) -> int:
    from skmix.workflows.lfl import gas_limits

    gas = gas_limits(
        arguments.amounts, arguments.inert, source=arguments.source, method=arguments.method
    )
    if arguments.json:
        print(json.dumps(asdict(gas), indent=2, allow_nan=False))
    else:
        print(_components(gas), _limits(gas), wrapped(f"- {n}" for n in gas.notes), sep="\n\n")
    return 0


def _components(gas: GasLimits) -> str:
    rows = [["gas", "structure", "CAS", "vol%", "LFL", "UFL", f"entry in {gas.source}"]]
    for part in gas.components:
        limits = ["-" if limit is None else f"{limit:g}" for limit in (part.lfl, part.ufl)]
        entry = "(declared inert)" if part.inert else part.entry or "-"
        rows.append(
            [part.name, part.smiles, part.cas or "-", f"{part.vol_pct:.4g}", *limits, entry]
        )
    return aligned(rows, numeric={3, 4, 5})


def _limits(gas: GasLimits) -> str:
    if gas.method == "pan":
        return aligned(
            [
                ["vol% in air", "LFL"],
                ["Pan et al. 2019, Eq. 19", _limit(gas.whole_gas.lfl)],
                [f"Le Chatelier's rule, {gas.source}", _limit(gas.le_chatelier_lfl)],
            ],
            numeric={1},
        )
    kinds = {"whole gas": gas.whole_gas, "fuel alone": gas.fuel_only}
    rows = [[kind, _limit(limits.lfl), _limit(limits.ufl)] for kind, limits in kinds.items()]
    return aligned([["Le Chatelier's rule, vol% in air", "LFL", "UFL"], *rows], numeric={1, 2})


def _limit(value: float | None) -> str:
    if value is None:
        return "not given"
    return "over 100" if round(value, 2) > 100 else f"{value:.2f}"
