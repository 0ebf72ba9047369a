"""``skmix lfl``: whether a gas burns in air, and between which limits."""

import math
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.wording import Named, Option
from skmix.cli._console import Console
from skmix.cli._fire import Answers, Blends, FireCommand, OwnValues, Record
from skmix.cli._names import resolve_typed
from skmix.cli._outputs import check_file
from skmix.cli._tables import as_text, number
from skmix.handbook.limits import inert_names
from skmix.handbook.standards import TITLES
from skmix.io import replace_atomically
from skmix.mixtures import MixtureTable, TargetKind
from skmix.models.fire import FlammabilityLimitRegressor

_LIMITS: dict[str, TargetKind] = {"lfl": "lower_limit", "ufl": "upper_limit"}
_DOTS_PER_INCH = 150
_PANS_CAUTION = (
    "Eq. 19 reproduces a paper, and gives no upper limit. Where it differs from Le Chatelier's "
    "rule, the lower value is the safer."
)


def run(arguments: Namespace, console: Console) -> int:
    return _Limits(arguments, console).run()


class _Limits(FireCommand):
    kinds = tuple(_LIMITS.values())
    default_basis = "gas_volume"
    pure_headers: ClassVar = {"cas": "CAS", "lfl": "LFL", "ufl": "UFL", "source": "source"}
    remedy = ("give its limits (", Option("pure_values"), ")")

    def answer(self, table: MixtureTable, own: OwnValues) -> Answers:
        arguments, wording = self.arguments, self.console.wording
        check_file(arguments, "diagram")
        self._check_inerts(table, own)
        self._lower = lower = self._fitted("lower", table, own)
        upper = self._fitted("upper", table, own)
        low, reasons, _, used = lower.findings(table, wording)
        high = upper.assess(table, wording=wording)
        high.loc[~high["in_domain"], ["prediction", "lower", "upper", "fuel_only"]] = np.nan
        rows = pd.DataFrame(
            {
                "flammable": low["flammable"],
                "lfl": low["prediction"],
                "ufl": high["prediction"],
                **{f"lfl_{end}": low[end] for end in ("lower", "upper")},
                **{f"ufl_{end}": high[end] for end in ("lower", "upper")},
                "fuel_only_lfl": low["fuel_only"],
                "fuel_only_ufl": high["fuel_only"],
                "limiting_oxygen": low["limiting_oxygen"],
                "in_domain": low["in_domain"],
                "reason": self.explain(reasons),
                "notes": lower.notes(table, wording=wording),
            }
        )
        for row in np.flatnonzero(low["in_domain"] & ~high["in_domain"]):
            rows.at[row, "notes"] = [f"No upper limit: {high['reason'][row]}.", *rows["notes"][row]]
        if arguments.method == "pan":
            rows = self._by_pans_equation(table, rows)
        pure = lower.components(table).assign(source=used["source"])
        return Answers(rows, pure.assign(source=[_source(part) for _, part in pure.iterrows()]))

    def _fitted(
        self, limit: Literal["lower", "upper"], table: MixtureTable, own: OwnValues
    ) -> FlammabilityLimitRegressor:
        # Each limit needs the pure values of both, under the headers that state their units.
        both = [
            own.pure.get(kind, pd.Series(name=key, dtype=float)) for key, kind in _LIMITS.items()
        ]
        pure_values = pd.DataFrame({values.name: values for values in both}) if own.pure else None
        model = FlammabilityLimitRegressor(
            limit, pure_values=pure_values, source=self.arguments.source
        )
        return model.fit(*own.training("lower_limit" if limit == "lower" else "upper_limit", table))

    def _check_inerts(self, table: MixtureTable, own: OwnValues) -> None:
        found = resolve_typed(self.arguments.inert, self.arguments.kind, own.names)
        inerts = inert_names()
        for text, compound in found.items():
            if compound.smiles not in self.console.names and compound.smiles not in table.compounds:
                raise InputError(f"{text} is declared inert, but has no amount. Give it one.")
            if compound.smiles not in inerts:
                raise InputError(
                    Named.of(compound.smiles),
                    " is not known to be inert, and counting a fuel or an oxidiser as inert makes "
                    f"the limit too high. The inerts are {', '.join(inerts.values())}.",
                )

    def _by_pans_equation(self, table: MixtureTable, rule: pd.DataFrame) -> pd.DataFrame:
        """Give the paper's lower limit, with that of Le Chatelier's rule beside it."""
        from skmix.models import PanLFLRegressor

        if self.arguments.measured:
            raise InputError("Eq. 19 has fixed coefficients. Drop ", Option("measured"), ".")
        rows = []
        for row, notes in enumerate(rule["notes"]):
            try:
                with warnings.catch_warnings(
                    record=True, action="always", category=UserWarning
                ) as caught:
                    (limit,) = PanLFLRegressor().predict(table.take([row]))
            except InputError as error:
                reason = self.console.wording.write(*error.parts)
                rows.append({"in_domain": False, "reason": reason, "notes": []})
                continue
            cautions = [
                str(warning.message) for warning in caught if warning.category is UserWarning
            ]
            rows.append(
                {"flammable": True, "lfl": limit, "fuel_only_lfl": limit, "in_domain": True}
                | {"reason": "", "notes": [*cautions, _PANS_CAUTION, *notes]}
            )
        return pd.DataFrame(rows, columns=rule.columns).assign(le_chatelier_lfl=rule["lfl"])

    def amounts(self, table: MixtureTable) -> tuple[str, MixtureTable]:
        if table.basis == "mole":
            return "vol_pct", table
        return super().amounts(table)

    def as_json(self, record: Record) -> Record:
        return {
            "name": record["name"],
            "method": self.arguments.method,
            "source": TITLES[self.arguments.source],
            "components": record["components"],
            "flammable": record.get("flammable"),
            "whole_gas": {key: record.get(key) for key in _LIMITS},
            "intervals": {
                key: {end: record.get(f"{key}_{end}") for end in ("lower", "upper")}
                for key in _LIMITS
            },
            "fuel_only": {key: record.get(f"fuel_only_{key}") for key in _LIMITS},
            "le_chatelier_lfl": record.get("le_chatelier_lfl", record.get("lfl")),
            "limiting_oxygen": record.get("limiting_oxygen"),
            **{key: record[key] for key in ("in_domain", "reason", "notes")},
        }

    def statement(self, record: Record) -> str:
        if self.arguments.method == "pan":
            rule = f"Le Chatelier's rule, {TITLES[self.arguments.source]}"
            rows = [
                ["Pan et al. 2019, Eq. 19", _limit(record["lfl"])],
                [rule, _limit(record["le_chatelier_lfl"])],
            ]
            return as_text([["vol% in air", "LFL"], *rows], numeric={1})
        if not record["flammable"]:
            return "Not flammable in air, by the calculation of ISO 10156."
        rows = [
            ["vol% in air", "LFL", "UFL"],
            ["whole gas", *(_limit(record[key]) for key in _LIMITS)],
            ["90 % interval", *(_span(record, key) for key in _LIMITS)],
        ]
        if any(part["inert"] for part in record["components"]):
            rows.append(["fuel alone", *(_limit(record[f"fuel_only_{key}"]) for key in _LIMITS)])
        sections = ["Flammable in air.", as_text(rows, numeric={1, 2})]
        if oxygen := record["limiting_oxygen"]:
            least = math.floor(10 * oxygen) / 10
            sections.append(f"Limiting oxygen concentration in nitrogen: at least {least} vol%")
        return "\n\n".join(sections)

    def overview(self, record: Record) -> dict[str, str]:
        limits = {f"{key.upper()} vol%": number(record[key], ".2f") for key in _LIMITS}
        return limits | {"in air": "flammable" if record["flammable"] else "not flammable"}

    def write_files(self, records: Sequence[Record], blends: Blends) -> None:
        if path := self.arguments.diagram:
            if len(records) > 1 or blends.table is None:
                raise InputError(Option("diagram"), " draws one gas that can be judged.")
            self._draw(blends.table, path)
        super().write_files(records, blends)

    def _draw(self, table: MixtureTable, path: str) -> None:
        from matplotlib.figure import Figure

        from skmix.plots import FlammabilityDisplay

        figure = Figure(layout="constrained")
        FlammabilityDisplay.from_estimator(
            self._lower, table, names=self.console.names, ax=figure.add_subplot()
        )
        with replace_atomically(path) as temporary:
            figure.savefig(temporary, dpi=_DOTS_PER_INCH)


def _source(part: pd.Series) -> str:
    """Say where a gas's limits come from, and under which name the handbook lists it."""
    source, upper = part["source"], part["ufl_source"]
    if source and upper and upper != source:
        source += f"; UFL: {upper}"
    return f"{source}: {part['entry']}" if isinstance(part["entry"], str) else source


def _limit(value: float | None) -> str:
    return "not given" if value is None else f"{value:.2f}"


def _span(record: Record, key: str) -> str:
    ends = [number(record[f"{key}_{end}"], ".2f") for end in ("lower", "upper")]
    return "-" if record[key] is None else " to ".join(ends)
