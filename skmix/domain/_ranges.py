"""Do a row's amounts and conditions lie within those of the whole training table?"""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
from scipy.spatial import KDTree

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.units import condition_quantity
from skmix.domain._margins import Margins
from skmix.domain._ruler import extremes
from skmix.mixtures import MixtureTable

_ROUNDING = 1e-9

TOO_MANY_COMPONENTS = ReasonCode(
    "too_many_components", "it has more components than any training mixture (at most {most})"
)
UNUSUAL_FRACTION = ReasonCode(
    "unusual_fraction",
    "the {basis} fraction of {compound} is outside the training range, {low:.3g} to {high:.3g}",
)
UNUSUAL_CONDITION = ReasonCode(
    "unusual_condition", "{name} is outside the training range, {low:g} to {high:g}"
)
CONDITION_GAP = ReasonCode(
    "condition_gap", "{name} lies in a gap of the training values, between {low:g} and {high:g}"
)
UNTRIED_STATE = ReasonCode(
    "untried_state", "no training row has both a similar {first} and a similar {second}"
)
NEW_SOLUTE = ReasonCode("new_solute", "{compound} is in the training rows, but never as {column}")
NO_SOLUTE = ReasonCode("no_solute", "{column} is empty, as in no training row")


def range_reasons(
    table: MixtureTable, training: MixtureTable, margins: Margins, basis: str
) -> RowReasons:
    """Compare tables whose fractions are both of `basis`."""
    most = int(training.n_components.max())
    checks = [
        *_unusual_fractions(table, training, margins, basis),
        *_unusual_conditions(table, training, margins),
        *_condition_gaps(table, training, margins),
        *_untried_states(table, training, margins),
        *_unusual_solutes(table, training),
    ]
    return sum(checks, RowReasons.where(table.n_components > most, TOO_MANY_COMPONENTS(most=most)))


def _unusual_fractions(
    table: MixtureTable, training: MixtureTable, margins: Margins, basis: str
) -> Iterator[RowReasons]:
    trained = training.fractions
    lowest, highest = np.nan_to_num(extremes(trained.data, trained.indices, trained.shape[1]))
    lowest[np.bincount(trained.indices, minlength=len(lowest)) < len(training)] = 0
    # The last entry serves new compounds, which may go as far as any known one.
    lowest, highest = np.append(lowest, 0.0), np.append(highest, highest.max())
    bounds = margins.least_fraction, margins.most_fraction
    margin = np.clip(margins.fraction * (highest - lowest), *bounds) + _ROUNDING
    known = table.positions_in(training.compounds)

    def reason(compound: str, column: int) -> Reason:
        low, high = float(lowest[column]), float(highest[column])
        return UNUSUAL_FRACTION(compound, basis=basis, low=low, high=high)

    x = table.fractions
    too_much = np.flatnonzero(x.data > (highest + margin)[known][x.indices])
    offenders, inverse = np.unique(x.indices[too_much], return_inverse=True)
    ids = np.zeros(len(table), dtype=np.intp)
    ids[table.entry_rows[too_much]] = inverse + 1
    yield RowReasons(
        ids, [(), *((reason(table.compounds[j], known[j]),) for j in offenders.tolist())]
    )
    least = np.maximum(lowest - margin, margins.fraction_floor * lowest)
    for column in np.flatnonzero(least > 0).tolist():
        too_little = x @ (known == column) < least[column]
        yield RowReasons.where(too_little, reason(training.compounds[column], column))


def _unusual_conditions(
    table: MixtureTable, training: MixtureTable, margins: Margins
) -> Iterator[RowReasons]:
    columns = table.conditions.T, training.conditions.T, training.condition_spans
    for name, values, known, span in zip(training.condition_names, *columns, strict=True):
        low, high = float(np.fmin.reduce(known)), float(np.fmax.reduce(known))
        least = low - margins.beyond(name, low, span)
        if low > 0 and condition_quantity(name) != "temperature":
            least = max(least, low * margins.condition_floor)
        below = (values < least) | (np.isnan(values) & ~np.isnan(known).any())
        above = values > high + margins.beyond(name, high, span)
        yield RowReasons.where(below | above, UNUSUAL_CONDITION(name=name, low=low, high=high))


def _condition_gaps(
    table: MixtureTable, training: MixtureTable, margins: Margins
) -> Iterator[RowReasons]:
    """No split holds a condition out, so no interval knows how a property bends over decades."""
    for name, values, known in zip(
        training.condition_names, table.conditions.T, training.conditions.T, strict=True
    ):
        if condition_quantity(name) == "temperature" or (known < 0).any():
            continue
        levels, factor = np.unique(known[known >= 0]).tolist(), margins.condition_factor
        for low, high in pairwise(levels):
            if low * factor < high / factor:
                is_between = (low * factor < values) & (values < high / factor)
                yield RowReasons.where(is_between, CONDITION_GAP(name=name, low=low, high=high))


def _untried_states(
    table: MixtureTable, training: MixtureTable, margins: Margins
) -> Iterator[RowReasons]:
    """Hot at 1 bar and cold at 30 bar say little of hot at 30 bar."""
    names, spans = training.condition_names, training.condition_spans
    varied = [k for k, name in enumerate(names) if condition_quantity(name) and spans[k]]
    for pair in combinations(varied, 2):
        known, asked = training.conditions[:, pair], table.conditions[:, pair]
        known = known[np.isfinite(known).all(axis=1)]
        if len(known) and (span := np.ptp(known, axis=0)).all():
            # What lies beyond the range of one condition has its own reason.
            is_whole = np.isfinite(asked).all(axis=1)
            asked = np.nan_to_num(asked).clip(known.min(axis=0), known.max(axis=0))
            distances = KDTree(known / span).query(asked / span, p=np.inf)[0]
            reason = UNTRIED_STATE(first=names[pair[0]], second=names[pair[1]])
            yield RowReasons.where(is_whole & (distances > margins.state_gap + _ROUNDING), reason)


def _unusual_solutes(table: MixtureTable, training: MixtureTable) -> Iterator[RowReasons]:
    """A new solute is judged as any new compound is, but a known one must keep its role."""
    for column, trained in training.solutes.items():
        known, positions = table.positions_in(training.compounds), table.solutes[column]
        if (trained >= 0).all():
            yield RowReasons.where(positions < 0, NO_SOLUTE(column=column))
        recast = np.flatnonzero((known >= 0) & ~np.isin(known, trained))
        for position in np.intersect1d(recast, positions):
            reason = NEW_SOLUTE(table.compounds[position], column=column)
            yield RowReasons.where(positions == position, reason)
