"""Units: finding one in a header, and converting temperatures and pressures."""

import re
import unicodedata
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd
from scipy import constants

from skmix._utils.errors import InputError
from skmix._utils.types import Array

Values = TypeVar("Values", float, Array, pd.Series)
CONDITION_PREFIXES = ("temperature", "pressure")
_ROUNDED_KELVINS = 0.25  # 25 °C is also written as 298 K and as 298.2 K
_ROUNDED_SHARE_OF_PRESSURE = 0.015  # and 1 atm as 1 bar


@dataclass(frozen=True)
class Unit:
    """A unit whose SI value is ``scale * value + offset``. `suffix` ends a column's name in X."""

    quantity: str
    symbol: str
    suffix: str
    scale: float = 1.0
    offset: float = 0.0


KELVIN = Unit("temperature", "K", "K")
CELSIUS = Unit("temperature", "°C", "degC", 1.0, constants.zero_Celsius)
FAHRENHEIT = Unit("temperature", "°F", "degF", 5 / 9, constants.zero_Celsius - 32 * 5 / 9)
PASCAL = Unit("pressure", "Pa", "Pa")
_PASCALS = {
    "hPa": 1e2,
    "kPa": 1e3,
    "MPa": 1e6,
    "GPa": 1e9,
    "mbar": 1e2,
    "atm": constants.atm,
    **dict.fromkeys(["bar", "bara", "barg"], constants.bar),
    **dict.fromkeys(["psi", "psia", "psig"], constants.psi),
    **dict.fromkeys(["mmHg", "Torr"], constants.torr),
    "inHg": constants.torr * constants.inch / constants.milli,
    "kgf/cm2": constants.kgf / constants.centi**2,
}
_GAUGE = ("barg", "psig")
_PRESSURES = [
    Unit("pressure", name, name.replace("/", "_"), scale, constants.atm if name in _GAUGE else 0.0)
    for name, scale in _PASCALS.items()
]


def _key(text: str) -> str:
    """Reduce a spelling to its letters and digits, without any word for "degrees"."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text.replace("º", "°")).lower())
    return re.sub(r"^(degrees?|deg|o)(?=.)", "", letters)


_UNITS = {_key(unit.symbol): unit for unit in (KELVIN, CELSIUS, FAHRENHEIT, PASCAL, *_PRESSURES)}
_UNITS |= {"kelvin": KELVIN, "celsius": CELSIUS, "fahrenheit": FAHRENHEIT}

_UNIT_WORD = (
    r"(?:[µμmckMGhd]?(?:g|L|l|m|J|Pa|mol|s|N|W|S|P|St|cal|bar)(?:\^?-?[123²³])?|K|°\s?[CF]|[CF]"
    r"|(?i:deg[ _]?[CF]|kelvin|celsius|atm|psi[ag]?|mmHg|torr|ppm|k|[kM]pa"
    r"|(?:(?:vol|wt|mol|mass|v/v|w/w)\.?[ _-]?)?(?:%|pct|percent)(?:[ _]?(?:vol|v/v|w/w))?))"
)
_UNIT = rf"{_UNIT_WORD}(?:(?:_per_|[ _/·*.]){_UNIT_WORD}){{0,3}}"
_UNIT_AT_END = re.compile(
    rf"(.+?)(?:\s*[(\[]\s*(?:in )?({_UNIT})\s*[)\]]|(?:\s*[/,]\s*|\sin\s|[\s_]+|(?=[°%]))({_UNIT}))"
)
_UNIT_ALONE = re.compile(rf"[(\[][^\d]*[)\]]|{_UNIT}|-|(?i:(mole?|mass|weight|volume) fraction)")
LONGEST_HEADER = 500


def find_unit(text: str) -> Unit | None:
    """Return the unit of temperature or pressure that `text` spells, if it spells one.

    >>> [unit and unit.symbol for unit in map(find_unit, ["deg C", "KPA", "vol%"])]
    ['°C', 'kPa', None]
    """
    return _UNITS.get(_key(text))


def condition_quantity(name: str) -> str | None:
    """Tell a temperature or a pressure among the columns of X."""
    return next((word for word in CONDITION_PREFIXES if name.lower().startswith(word)), None)


def condition_unit(name: str) -> Unit | None:
    """Return the unit that a column of X, such as ``temperature_degC``, states."""
    quantity = condition_quantity(name)
    unit = find_unit(name[len(quantity) :]) if quantity else None
    return unit if unit and unit.quantity == quantity else None


def condition_rounding(name: str, value: float) -> float:
    """Return by how much two spellings of one temperature or pressure differ; else 0.

    >>> [condition_rounding(name, 100) for name in ("temperature_degC", "pressure_kPa", "pH")]
    [0.25, 1.5, 0.0]
    """
    match condition_quantity(name):
        case "temperature":
            return _ROUNDED_KELVINS / (condition_unit(name) or KELVIN).scale
        case "pressure":
            return _ROUNDED_SHARE_OF_PRESSURE * abs(value)
    return 0.0


def convert(values: Values, source: Unit, target: Unit) -> Values:
    """Convert a number, array or Series.

    >>> round(convert(212.0, FAHRENHEIT, CELSIUS), 9)
    100.0
    """
    if source.quantity != target.quantity:
        raise InputError(f"{source.symbol} cannot be converted to {target.symbol}.")
    if source == target:
        return values
    return (values * source.scale + source.offset - target.offset) / target.scale


def plain_header(header: str) -> str:
    text = unicodedata.normalize("NFKC", header[:LONGEST_HEADER].replace("º", "°"))
    return " ".join(text.split())


def split_unit(header: str) -> tuple[str, str]:
    """Split the unit off a header.

    >>> split_unit("Flash point (°C)"), split_unit("density_g_per_mL"), split_unit("lfl_vol_pct")
    (('Flash point', '°C'), ('density', 'g/mL'), ('lfl', 'vol%'))
    """
    if not (match := _UNIT_AT_END.fullmatch(plain_header(header))):
        return header, ""
    unit = re.sub(r"[ _]?(pct|percent)", "%", match[2] or match[3], flags=re.IGNORECASE)
    unit = re.sub(r"^(?i:deg)?[ _]?(?=[CF]$)", "°", unit)
    return match[1], unit.replace("_per_", "/").replace("_", " ")


def is_unit(text: str) -> bool:
    return bool(_UNIT_ALONE.fullmatch(text))
