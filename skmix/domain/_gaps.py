"""How wide a gap between its mixture's measurements a row lies in."""

import numpy as np

from skmix._utils.types import Array
from skmix.domain._reach import MeasuredRanges
from skmix.domain._ruler import extremes
from skmix.mixtures import MixtureTable


def gap_ratios(ranges: MeasuredRanges, table: MixtureTable) -> Array:
    """Return (1 + gap) / (1 + usual gap) for each row, and at least 1.

    A gap is the distance, in log-odds, to the nearest fraction that was measured for the mixture.
    The usual one is that of a measurement to its nearest neighbour, which held-out rows calibrate.
    """
    ruler, training, x = ranges.ruler, ranges.training, table.fractions.data
    own, trained = (ranges.locate(rows)[1] for rows in (table, training))
    # One sorted axis holds the log-odds of every range, each far from the next.
    width = 2 * ruler.log_odds(1.0)
    measured = np.unique(2 * width * trained + ruler.log_odds(training.fractions.data))
    steps = np.diff(measured)
    steps = steps[steps > ruler.rounding]
    to_nearest = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps))
    if not (usual := to_nearest[to_nearest < width]).size:
        return np.ones(len(table))
    places = 2 * width * own + ruler.log_odds(x)
    above = np.searchsorted(measured, places).clip(max=len(measured) - 1)
    gaps = np.minimum(abs(measured[above] - places), abs(places - measured[above - 1]))
    low, high = ranges.fractions[own].T
    is_inside = (own < len(ranges.keys)) & (low < x) & (x < high)
    widest = extremes(gaps * is_inside, table.entry_rows, len(table))[1]
    return np.maximum((1 + widest) / (1 + np.median(usual)), 1)
