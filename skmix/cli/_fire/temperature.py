"""What the commands for a flash point and an auto-ignition temperature share."""

from abc import abstractmethod
from typing import ClassVar

import pandas as pd

from skmix._utils.text import counted
from skmix._utils.units import CELSIUS, KELVIN, convert
from skmix.cli._fire.command import Answers, FireCommand, Record
from skmix.cli._fire.own_values import OwnValues
from skmix.cli._tables import number
from skmix.handbook import Doubt
from skmix.mixtures import MixtureTable
from skmix.models.fire import FireRegressor

_CAUTION = "No estimate replaces a measurement for a safety decision."
_DECIMALS = 2


class TemperatureCommand(FireCommand):
    """A command with one regressor, whose kelvins it reports as °C."""

    pure_pattern = "z.1f"
    plain_doubts = (Doubt.MIXTURE,)
    temperatures: ClassVar[tuple[str, ...]] = ("prediction", "lower", "upper")

    @abstractmethod
    def regressor(self, own: OwnValues) -> FireRegressor:
        """Return the regressor, not yet fitted."""

    def answer(self, table: MixtureTable, own: OwnValues) -> Answers:
        wording, sentence = self.console.wording, self.console.sentence
        model = self.regressor(own).fit(*own.training(self.kinds[0], table))
        rows, reasons, notes, pure = model.findings(table, wording)
        rows = rows.drop(columns="sources")
        rows = rows.assign(**{name: _celsius(rows[name]) for name in self.temperatures})
        rows["reason"] = self.explain(reasons)
        rows.insert(3, "unit", CELSIUS.symbol)
        common = [_CAUTION]
        if n_measured := model.n_measurements_:
            common.insert(0, f"Refined by {counted(n_measured, 'measurement')} of your own.")
        texts = [[*(sentence(n.text(wording)) for n in own), *common] for own in notes.distinct]
        rows["notes"] = [texts[k] for k in notes.ids.tolist()]
        return Answers(rows, pure.assign(value=_celsius(pure["value"])))


def span(record: Record, pattern: str) -> str:
    """Write the interval, of which only the lower end may be known."""
    if record["lower"] is None:
        return "-"
    lower, upper = (number(record[end], pattern) for end in ("lower", "upper"))
    return f"from {lower}" if record["upper"] is None else f"{lower} to {upper}"


def _celsius(kelvin: pd.Series) -> pd.Series:
    return convert(kelvin, KELVIN, CELSIUS).round(_DECIMALS)
