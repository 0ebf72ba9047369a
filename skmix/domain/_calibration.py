"""Limits and interval widths for each kind of novelty, from out-of-fold rows."""

import math
from typing import Self

import numpy as np
import pandas as pd
from msgspec import field
from msgspec.structs import replace
from scipy.special import ndtri

from skmix._inspect import Scale
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array
from skmix.domain._checks import BEYOND_RANGE
from skmix.domain._conditions_out import CONDITIONS_OUT
from skmix.domain._departures import Departures, Rank
from skmix.domain._evidence import PLAIN_NOVELTY, Evidence
from skmix.domain._remoteness import Measure
from skmix.domain._ruler import only

_ACCEPTED_SHARE = 0.95
# A limit this close to the typical value would refuse rows that differ only by noise.
_LEAST_LIMIT_OVER_MEDIAN = 1.5
# A row may reach a little further than held-out rows did, and always a factor of about 4.
_REACH_OVER_HELD_OUT, _LEAST_REACH_LIMIT = 1.25, 1.25
# Without held-out conditions, an interval holds only this near those of its own mixture.
_NEAR_CONDITIONS = 0.4
# A jump within this many typical errors may be noise.
_LEAST_JUMP_LIMIT = 2.0
# Longer jumps are trusted if at least this many were held out, and this share of them proved right.
_FEWEST_JUMPS, _RIGHT_JUMPS = 10, 0.8
_FEWEST_UNITS = 3
# Fewer compounds may be one family, whose members predict each other and no stranger.
_MANY_COMPOUNDS = 50
_MARGIN_IN_STANDARD_ERRORS = 0.5
_ROUNDING = 1e-9
_TINY = 1e-300
_COLUMNS = [
    *("split", "row", "unit", "mixture_unit", "novelty", "untried", "plain_cause"),
    *("error", "spread", "remoteness", "reach", "condition_reach", "jump"),
]
_FLAGS = dict.fromkeys(["passed", "is_bound", "is_corner", "is_blind"], bool)

ASSESSED = ["prediction", "lower", "upper", "leverage", "novelty", "in_domain", "reason"]
KIND_IN_WORDS = {
    "known_mixture": "a new composition of a known mixture",
    BEYOND_RANGE: "a known mixture beyond its measured range",
    "new_mixture": "a new mixture of known compounds",
    "new_compound": "a mixture with a new compound",
    PLAIN_NOVELTY: "a new row",
}
_OF_KNOWN_MIXTURES = ("known_mixture", BEYOND_RANGE)
_UNITS = dict.fromkeys(_OF_KNOWN_MIXTURES, "compositions") | {
    "new_mixture": "mixtures",
    "new_compound": "compounds",
    PLAIN_NOVELTY: "rows",
}
_TOO_REMOTE = {
    "standard_deviation": ReasonCode("unsure", "the model is unusually unsure of it, for {kind}"),
    "distance": ReasonCode("distant", "it is unusually far from the training rows, for {kind}"),
}
NO_INTERVAL = ReasonCode(
    "no_interval",
    "the training data is too small to calibrate an interval for {kind}: a coverage of "
    "{percent:g} % needs {needed} held-out {units}, and there were {found}{advice}",
)
TOO_WIDE = ReasonCode("too_wide", "its interval holds every training value, and so says nothing")
JUMP = ReasonCode(
    "jump",
    "it lies beyond the measured range of this mixture, and the prediction changes there more "
    "than the measurements suggest",
)


class Kind(Record, frozen=True):
    """What the held-out rows of one kind of novelty were like.

    Attributes
    ----------
    remoteness_limit, reach_limit : float
        The largest values accepted. The first is 1 for leverage, whose limit needs no data.
    error : float
        The root mean square of the errors, each divided by its row's spread; NaN without rows.
    half_width : float
        Half the interval, in units of the row's spread; NaN if there were too few units.
    n_units : int
        The compositions, mixtures or compounds behind it. Rows of one unit err together.
    """

    remoteness_limit: float
    reach_limit: float
    error: float
    half_width: float
    n_units: int


class Calibration(Record, frozen=True):
    """The limits and widths of every kind of novelty.

    Attributes
    ----------
    fewest_units : int
        What an interval of this `coverage` needs.
    jump_limit : float
        In typical errors.
    untried : dict
        The kinds of `Reach.untried` that enough held-out rows had. Their `reach_limit` is that of
        the conditions, and their widths apply where those of the row's novelty are less.
    condition_limit : float
        The largest reach of the conditions for any other row.
    least_for_new_compound : float
        The least half-width of that kind, whatever its held-out rows say.
    least_half : float
        No interval is narrower than twice this, on the scale of the errors.
    """

    measure: Measure
    coverage: float | None
    fewest_units: int
    kinds: dict[str, Kind]
    jump_limit: float
    untried: dict[str, Kind] = field(default_factory=dict)
    condition_limit: float = _NEAR_CONDITIONS
    least_for_new_compound: float = 0.0
    least_half: float = 0.0

    @classmethod
    def fit(
        cls, held_out: pd.DataFrame, measure: Measure, coverage: float | None, fallback_limit: float
    ) -> Self:
        """Calibrate on out-of-fold rows; `fallback_limit` serves if there are none."""
        # Of m units, the worst bounds the next one with a probability of m / (m + 1).
        needed = math.ceil(coverage / (1 - coverage) - _ROUNDING) if coverage else 0
        return cls._fit(held_out, measure, coverage, max(needed, _FEWEST_UNITS), fallback_limit)

    def with_gaussian_floors(self, held_out: pd.DataFrame, least_spread: float) -> Self:
        """Keep to Gaussian intervals where held-out rows say too little, if spreads are deviations.

        A few held-out compounds can show that a model is too sure, but not that it is too modest.
        And a model that is too modest of held-out compositions may still be right about its noise,
        which is the `least_spread` of a training row, unless held-out errors were smaller.
        """
        if self.coverage is None:
            return self
        least = float(ndtri((1 + self.coverage) / 2))
        are_few = self.kinds["new_compound"].n_units < _MANY_COMPOUNDS
        rows = held_out.reindex(columns=["novelty", "error"])
        errors = rows["error"][rows["novelty"].isin((*_OF_KNOWN_MIXTURES, PLAIN_NOVELTY))].abs()
        noise = float(np.fmin(least * least_spread, errors.quantile(self.coverage)))
        return replace(self, least_for_new_compound=least * are_few, least_half=noise)

    def on_fewer(self, held_out: pd.DataFrame) -> Self:
        """Calibrate on some of the same rows, to test the intervals that this one issues."""
        fewer = self._fit(held_out, self.measure, self.coverage, _FEWEST_UNITS, np.inf)
        kinds = {}
        for name, own in fewer.kinds.items():
            whole = self.kinds[name]
            if whole.n_units < self.fewest_units:
                own = replace(own, half_width=math.nan, n_units=whole.n_units)
            kinds[name] = own if math.isnan(own.half_width) else replace(own, n_units=whole.n_units)
        untried = {name: own for name, own in fewer.untried.items() if name in self.untried}
        # The noise was learned from all rows, also from those that are now to be tested.
        return replace(
            self, kinds=kinds, jump_limit=fewer.jump_limit, untried=untried, least_half=0.0
        )

    @classmethod
    def _fit(
        cls,
        held_out: pd.DataFrame,
        measure: Measure,
        coverage: float | None,
        fewest_units: int,
        fallback_limit: float,
    ) -> Self:
        rows = held_out.reindex(columns=[*_COLUMNS, *_FLAGS]).astype(_FLAGS)
        rows = rows.assign(score=rows["error"].abs() / rows["spread"].clip(lower=_TINY))
        rows = rows[np.isfinite(rows["score"].to_numpy(float))]
        at_other_conditions = rows[rows["untried"] != ""]
        rows = rows[rows["split"] != CONDITIONS_OUT]
        is_accepted, kinds = rows["passed"].copy(), {}
        for name, (limit, reach_limit) in _limits(rows, measure, fallback_limit).items():
            own = rows[rows["novelty"] == name]
            is_near = (own["remoteness"] <= limit) | (measure == "leverage")
            is_accepted[own.index] &= is_near & (own["reach"] <= reach_limit)
            kinds[name] = Kind(
                limit, reach_limit, *_widths(own, is_accepted, coverage, fewest_units)
            )

        # Spreads grow with reach, so all rows of known mixtures can vouch for both their kinds.
        of_known = rows[rows["novelty"].isin(_OF_KNOWN_MIXTURES)]
        error, half_width, n_units = _widths(of_known, is_accepted, coverage, fewest_units)
        widest = float(np.fmax(half_width, kinds[BEYOND_RANGE].half_width))
        for name, width in zip(_OF_KNOWN_MIXTURES, (half_width, widest), strict=True):
            kinds[name] = replace(kinds[name], error=error, half_width=width, n_units=n_units)
        beyond = rows[is_accepted & (rows["novelty"] == BEYOND_RANGE)]
        result = cls(
            measure,
            coverage,
            fewest_units,
            kinds,
            jump_limit=_jump_limit(beyond, error),
            condition_limit=_NEAR_CONDITIONS if coverage else _LEAST_REACH_LIMIT,
        )
        return result._with_untried(at_other_conditions)

    def _with_untried(self, rows: pd.DataFrame) -> Self:
        """Add a kind for each cause of `Reach.untried`. None is narrower than `beyond_range`.

        All compositions of a mixture err together at another condition, so the units are mixtures.
        In a corner that is not blind they are compositions, as the mixture's other rows show it.
        """
        beyond, untried = self.kinds[BEYOND_RANGE], {}
        is_near = (rows["remoteness"] <= beyond.remoteness_limit) | (self.measure == "leverage")
        is_accepted = rows["passed"] & is_near & (rows["reach"] <= beyond.reach_limit)
        units = rows["unit"].where(rows["is_corner"] & ~rows["is_blind"], rows["mixture_unit"])
        rows, causes = rows.assign(unit=units), rows["untried"]
        is_known = rows["novelty"] == BEYOND_RANGE
        for name in sorted({*causes, *rows["plain_cause"]} - {""}):
            # What is new even to a compound vouches for what is only new to the mixture.
            own = rows[(causes == name) | ((rows["plain_cause"] == name) & is_known)]
            error, width, n_units = _widths(own, is_accepted, self.coverage, self.fewest_units)
            if n_units >= self.fewest_units:
                longest = float(np.quantile(own["condition_reach"], _ACCEPTED_SHARE))
                untried[name] = replace(
                    beyond,
                    reach_limit=max(self.condition_limit, _REACH_OVER_HELD_OUT * longest),
                    error=float(np.fmax(error, beyond.error)),
                    half_width=float(np.maximum(width, beyond.half_width)),
                )
        return replace(self, untried=untried)

    def apply(self, evidence: Evidence) -> tuple[pd.DataFrame, RowReasons]:
        """Return the rows with their ``leverage`` and any interval, and the verdict's reasons."""
        rows, reasons = evidence.rows, evidence.reasons
        codes, names = pd.factorize(rows["novelty"])
        kinds = [self.kinds[name] for name in names]
        numbers = [(k.remoteness_limit, k.reach_limit, k.error, k.half_width) for k in kinds]
        limit, reach_limit, error, half_width = np.array(numbers).T[:, codes]
        is_new = rows["novelty"].to_numpy() == "new_compound"
        half_width = np.maximum(half_width, self.least_for_new_compound * is_new)
        departures = evidence.departures
        own_limit, own_error, own_half_width = self._of_departures(departures)
        with np.errstate(invalid="ignore"):  # a kind without an interval has NaN, and keeps it
            np.maximum.at(error, departures.rows, own_error)
            np.maximum.at(half_width, departures.rows, own_half_width)
        leverage = rows["remoteness"].to_numpy() / limit
        # The limit may be this very row's remoteness, summed in another order.
        leverage[np.isclose(leverage, 1, rtol=1e-8)] = 1

        reasons += only(evidence.reach_reasons, rows["reach"].to_numpy() > reach_limit)
        reasons += departures.take(departures.reach > own_limit).worst_reasons(len(rows))
        ends: dict[str, Array] = {}
        if evidence.scale is not None:
            ends, doubts = self._intervals(rows, evidence.scale, error, half_width)
            reasons += doubts
        for code, (name, kind) in enumerate(zip(names, kinds, strict=True)):
            words, is_kind = KIND_IN_WORDS[name], codes == code
            if self.measure != "leverage":
                too_remote = _TOO_REMOTE[self.measure](kind=words)
                reasons += RowReasons.where(is_kind & ~(leverage <= 1), too_remote)
            if self.coverage is not None and kind.n_units < self.fewest_units:
                too_few = NO_INTERVAL(
                    kind=words,
                    percent=100 * self.coverage,
                    needed=self.fewest_units,
                    units=_UNITS[name],
                    found=kind.n_units,
                    advice=_supported_coverage(kind.n_units),
                )
                reasons += RowReasons.where(is_kind, too_few)
        return rows.assign(**ends, leverage=leverage), reasons

    def _of_departures(self, departures: Departures) -> tuple[Array, Array, Array]:
        """Return the limit of each departure's cause, and its least error and half-width."""
        # An interaction grows with both sides of a corner, and its reach is only the shorter one.
        is_blind = (departures.rank == Rank.BLIND_CORNER) & (self.coverage is not None)
        limit = np.where(is_blind, 0.0, self.condition_limit)
        error, half_width = np.zeros((2, len(limit)))
        for name, kind in self.untried.items():
            own = departures.cause == name
            limit[own], error[own], half_width[own] = kind.reach_limit, kind.error, kind.half_width
        return limit, error, half_width

    def _intervals(
        self, rows: pd.DataFrame, scale: Scale, error: Array, half_width: Array
    ) -> tuple[dict[str, Array], RowReasons]:
        centre, spread = rows["centre"].to_numpy(), rows["spread"].to_numpy()
        is_jump = rows["jump"].to_numpy() > self.jump_limit * error * spread
        reasons = RowReasons.where(is_jump, JUMP())
        reasons += RowReasons.where(half_width * spread > rows["extent"].to_numpy(), TOO_WIDE())
        # Beyond a bound no error was ever measured, so the interval reaches back to the bound.
        half = np.maximum(half_width * spread, rows["past_bounds"].to_numpy()).clip(self.least_half)
        past_cap = rows["past_cap"].to_numpy()
        ends = {
            "lower": centre - half + np.minimum(past_cap, 0),
            "upper": centre + half + np.maximum(past_cap, 0),
        }
        for values in ends.values():
            if (is_finite := np.isfinite(values)).any():  # a user's function may refuse NaN
                values[is_finite] = scale.inverse(values[is_finite])
        return ends, reasons

    def standardise(self, errors: Array, rows: pd.DataFrame) -> Array:
        """Divide errors by the held-out errors of their kind."""
        typical = rows["novelty"].map({name: kind.error for name, kind in self.kinds.items()})
        for name, kind in self.untried.items():
            typical = typical.mask((rows["untried"] == name) & (typical < kind.error), kind.error)
        with np.errstate(over="ignore"):  # any residual is infinite beside an error of zero
            return errors / np.maximum((typical * rows["spread"]).to_numpy(float), _TINY)


def _widths(
    everything: pd.DataFrame, is_accepted: pd.Series, coverage: float | None, fewest_units: int
) -> tuple[float, float, int]:
    """Return the error, half-width and units of the accepted rows or, if too few, of all rows."""
    accepted = everything[is_accepted[everything.index]]
    exact = [rows[~rows["is_bound"]] for rows in (accepted, everything)]
    scores = exact[0]["score"] if len(exact[0]) else exact[1]["score"]
    error = float(np.sqrt(np.mean(scores**2))) if len(scores) else math.nan
    for rows, measured in zip((accepted, everything), exact, strict=True):
        n_units = int(measured["unit"].nunique())
        if coverage is not None and n_units >= fewest_units:
            level = _quantile_level(coverage, measured["row"].nunique(), n_units)
            # A broken bound tells only the least error, so it may widen and never narrow.
            samples = (measured["score"], rows["score"])
            half_width = max(np.quantile(own, level, method="inverted_cdf") for own in samples)
            return error, float(half_width), n_units
    return error, math.nan, n_units


def _supported_coverage(n_units: int) -> str:
    percent = 100 * n_units // (n_units + 1)
    return f", enough for {percent} %" if n_units >= _FEWEST_UNITS else ""


def _quantile_level(coverage: float, n_rows: int, n_units: int) -> float:
    """Raise the coverage c to the conformal level c(1 + 1/m), counting units, which err together.

    For few units that is the very worst row, so the margin is at most half a standard error.
    """
    standard_error = math.sqrt(coverage * (1 - coverage) / n_units)
    margin = min(coverage / n_units, _MARGIN_IN_STANDARD_ERRORS * standard_error)
    return min(coverage + max(margin, coverage / n_rows), 1)


def _limits(
    rows: pd.DataFrame, measure: Measure, fallback: float
) -> dict[str, tuple[float, float]]:
    """Return the largest remoteness and reach that each kind accepts."""
    remoteness, reach, limit = {}, dict.fromkeys(KIND_IN_WORDS, _LEAST_REACH_LIMIT), fallback
    # Among scattered rows most lie in some corner, and too few others would be left for a limit.
    is_only_corner = rows["is_corner"] & (rows["reach"] == 0) & (rows["novelty"] == BEYOND_RANGE)
    novelty = rows["novelty"].mask(is_only_corner, "known_mixture")
    for name in KIND_IN_WORDS:
        # A kind without rows keeps the limit of a less novel kind, which is the stricter.
        if len(own := rows[rows["passed"] & (novelty == name)]):
            usual, high = np.quantile(own["remoteness"], [0.5, _ACCEPTED_SHARE])
            limit = float(max(high, _LEAST_LIMIT_OVER_MEDIAN * usual))
            longest = float(np.quantile(own["reach"], _ACCEPTED_SHARE))
            reach[name] = max(_LEAST_REACH_LIMIT, _REACH_OVER_HELD_OUT * longest)
        remoteness[name] = 1.0 if measure == "leverage" else max(limit, _TINY)
    # A row is not refused for measurements of its mixture, if it would be accepted without any.
    remoteness[BEYOND_RANGE] = max(remoteness[BEYOND_RANGE], remoteness["new_mixture"])
    return {name: (remoteness[name], reach[name]) for name in KIND_IN_WORDS}


def _jump_limit(rows: pd.DataFrame, error: float) -> float:
    """Trust long jumps only where held-out rows bore them out, as for a nearly linear property."""
    jumps = rows["jump"] / (error * rows["spread"]).clip(lower=_TINY)
    long = rows[jumps > _LEAST_JUMP_LIMIT]
    is_right = long["score"] <= _LEAST_JUMP_LIMIT * error
    if long["unit"].nunique() >= _FEWEST_JUMPS and is_right.mean() >= _RIGHT_JUMPS:
        return float(jumps.max())
    return _LEAST_JUMP_LIMIT
