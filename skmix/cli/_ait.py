"""``skmix ait``: a screening value for the auto-ignition temperature of a blend."""

from argparse import Namespace
from typing import ClassVar

from skmix._utils.wording import Option
from skmix.cli._console import Console, wrapped
from skmix.cli._fire import OwnValues, Record, TemperatureCommand, span
from skmix.models.fire import AutoIgnitionRegressor


def run(arguments: Namespace, console: Console) -> int:
    return _AutoIgnition(arguments, console).run()


class _AutoIgnition(TemperatureCommand):
    kinds = ("auto_ignition",)
    pure_headers: ClassVar = {"value": "AIT °C", "source": "source"}
    remedy = ("give its auto-ignition temperature (", Option("pure_values"), ")")

    def regressor(self, own: OwnValues) -> AutoIgnitionRegressor:
        return AutoIgnitionRegressor(pure_values=own.pure.get("auto_ignition"))

    def statement(self, record: Record) -> str:
        value = f"{record['prediction']:.0f} °C"
        if self.arguments.measured:
            line = f"Auto-ignition temperature: {value} (90 % interval: {span(record, '.0f')} °C)"
        else:
            line = f"Auto-ignition temperature, as a screening value: {value}, of {_lowest(record)}"
        return wrapped(
            [line, f"Temperature class: {record['temperature_class'] or 'not determined'}"]
        )

    def overview(self, record: Record) -> dict[str, str]:
        value = f"{record['prediction']:.0f}"
        cells = {"screening value °C": value}
        if self.arguments.measured:
            cells = {"AIT °C": value, "90 % interval": span(record, ".0f")}
        kind = record["temperature_class"] or "-"
        return cells | {"class": kind, "lowest component": _lowest(record)}


def _lowest(record: Record) -> str:
    fuels = [part for part in record["components"] if part["value"] is not None]
    return min(fuels, key=lambda part: part["value"])["name"]
