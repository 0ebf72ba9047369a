"""The physics that ``skmix fit`` starts from, if the target is a fire property."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix._utils.text import counted
from skmix._utils.units import KELVIN, convert
from skmix._utils.wording import Message, Option, Wording
from skmix.mixtures import MixtureTable, Target
from skmix.models import fire

PROPERTY_NAMES = {
    "flash_point": "a flash point",
    "lower_limit": "a lower flammability limit",
    "upper_limit": "an upper flammability limit",
    "auto_ignition": "an auto-ignition temperature",
}
# Measured blends lie about half of a 90 % interval's width from the physics, or nearer. A typical
# row that lies this many widths away is in another unit, or is another property.
_MOST_WIDTHS_AWAY = 2
_NOT_USED = "The model learns from the data alone, as the physics "


def physics_for(
    table: MixtureTable, y: pd.Series, pure_values: pd.Series | None, wording: Wording
) -> tuple[BaseEstimator | None, Message]:
    """Return the regressor to start from, or None if it cannot judge this data, and a note."""
    target = Target.of(y)
    physics = fire.physics_of(target, pure_values)
    table = table.for_physics()
    try:
        assessed = physics.fit(table).assess(table, wording=wording)
    except InputError as error:
        return None, (f"{_NOT_USED}does not apply. ", *error.parts)
    is_judged = np.isfinite(assessed["prediction"].to_numpy())
    reasons = assessed["reason"][~is_judged & (assessed["reason"] != "")]
    first = f" (first: {reasons.iloc[0]})" if len(reasons) else ""
    if not is_judged.any():
        return None, (f"{_NOT_USED}cannot judge these mixtures{first}.",)

    unit = target.temperature_unit
    measured = (convert(y, unit, KELVIN) if unit else y).to_numpy()
    distance = (assessed["prediction"] - measured).abs() / (assessed["upper"] - assessed["lower"])
    if distance[is_judged].median() > _MOST_WIDTHS_AWAY:
        return None, (
            f"{_NOT_USED}is far from these values, read in {target.unit or physics.unit_}. State "
            "their unit in the header, as in 'Flash point (°C)'; or, if they are not "
            f"{PROPERTY_NAMES[target.kind]}, give ",
            Option("property", "other"),
            ".",
        )
    if is_judged.all():
        return physics, ()
    unjudged = counted(int((~is_judged).sum()), "row")
    return physics, (f"The physics cannot judge {unjudged}{first}. There the data alone is used.",)
