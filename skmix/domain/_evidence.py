"""Everything that one fitted model and its training rows say of a row, before calibration."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from skmix._folds import classify
from skmix._inspect import ModelFacts, Scale, describe, row_reasons, table_holders
from skmix._utils.arrays import as_dense
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.types import Array, Texts
from skmix.domain._checks import Checked, Checks
from skmix.domain._classes import Classes
from skmix.domain._components import Components
from skmix.domain._departures import Departures
from skmix.domain._measurements import Measurements
from skmix.domain._remoteness import Remoteness
from skmix.domain._ruler import Part
from skmix.domain._untried import Untried
from skmix.mixtures import MixtureTable

PLAIN_NOVELTY = "unknown"
PLAIN_SCALE = Scale(np.asarray, np.asarray, np.ones_like)
# A model whose standard deviation is always zero then gets intervals of one width, not of none.
_LEAST_STD = 1e-100

NOT_FINITE = ReasonCode("not_finite", "the prediction is not a finite number")


class Evidence(NamedTuple):
    """What is known of each row.

    Attributes
    ----------
    rows : DataFrame
        ``prediction``, ``novelty`` and ``remoteness``; of its `Reach` the ``mixture``, what is
        ``untried`` with its ``condition_reach`` and the other columns of `Untried`, and the
        ``reach`` of the fractions. On `scale` also the prediction as ``centre``, its ``jump``, its
        ``spread`` (its error, up to one factor) and its ``extent`` (its distance from the furthest
        training value). ``past_bounds`` is how far it lies where only bounds were measured, and
        ``past_cap`` is what an inferred cap took off it, with a sign.
    reasons : RowReasons
        Those that need no calibration.
    reach_reasons : RowReasons
        Those that apply if ``reach`` proves too long.
    departures : Departures
        All ways in which the rows lie apart from the measured conditions.
    scale : Scale or None
        None for classes, whose rows have a probability for each, and a spread of 1.
    """

    rows: pd.DataFrame
    reasons: RowReasons
    reach_reasons: RowReasons
    departures: Departures
    scale: Scale | None


class _Seen(NamedTuple):
    """Rows, and how they differ from the training mixtures. Plain numbers have no `table`."""

    X: Any
    table: MixtureTable | None
    checked: Checked | None
    listed: set[str]


@dataclass(frozen=True)
class Examiner:
    """A fitted model with its training rows. `checks` is None for plain numbers."""

    fitted: BaseEstimator
    checks: Checks | None
    remoteness: Remoteness
    target: Measurements | Classes

    def __call__(self, X: Any, table: MixtureTable | None) -> Evidence:
        """Run the model and every check on X."""
        facts, seen = describe(self.fitted), _Seen(X, None, None, set())
        if self.checks is not None and table is not None:
            tables = (own for part in table_holders(self.fitted) for own in part.tables)
            listed = {key for own in tables for key in own.compounds}
            seen = _Seen(X, table, self.checks(table, listed), listed)
        if isinstance(self.target, Classes):
            return self._of_classes(facts, seen, self.target)
        return self._of_values(facts, seen, self.target)

    def _of_classes(self, facts: ModelFacts, seen: _Seen, classes: Classes) -> Evidence:
        columns = classify(self.fitted, seen.X, classes.labels)
        columns["spread"] = np.ones(len(columns["prediction"]))
        columns["remoteness"], remote = self._remoteness(facts, seen, columns["spread"])
        reasons = row_reasons(self.fitted, seen.X) + remote
        if seen.checked is not None:
            reasons = seen.checked.reasons + reasons
        return _evidence(columns, seen.checked, reasons, None)

    def _of_values(self, facts: ModelFacts, seen: _Seen, measurements: Measurements) -> Evidence:
        scale = facts.scale if facts.scale and measurements.on_learned_scale else PLAIN_SCALE
        prediction, spread = self._predict(facts, seen.X, scale)
        remoteness, remote = self._remoteness(facts, seen, spread)
        if self.remoteness.measure == "leverage" and not facts.gives_std:
            spread = np.sqrt(1 + remoteness)

        centre, jump = scale.forward(prediction), np.zeros(len(prediction))
        reasons = RowReasons.where(~np.isfinite(prediction), NOT_FINITE())
        checks, table = self.checks, seen.table
        if checks is not None and table is not None and seen.checked is not None:
            _, reach, widening, unusual = seen.checked
            if not (facts.gives_std or facts.is_linear or facts.physics):
                widening *= checks.gap_widening(table)  # such a model only interpolates
            components = Components(self.fitted, facts, scale, checks, measurements, seen.listed)
            by_contrast, extreme = components.judge(table, reach.mixture < 0)
            spread = spread * widening * by_contrast
            jump = measurements.jumps(checks, reach, centre, scale)
            reasons += unusual + extreme
        reasons += row_reasons(self.fitted, seen.X) + remote
        reasons += measurements.beyond_values(prediction, scale)
        past_cap = np.zeros(len(centre))
        if facts.uncapped is not None:
            uncapped = facts.uncapped(seen.X)
            past_cap = scale.forward(np.where(np.isfinite(uncapped), uncapped, prediction)) - centre
        columns = {
            "prediction": prediction,
            "centre": centre,
            "jump": jump,
            "extent": measurements.extents(centre, scale),
            "past_bounds": measurements.past_bounds(centre, scale),
            "past_cap": past_cap,
            "remoteness": remoteness,
            "spread": spread,
        }
        return _evidence(columns, seen.checked, reasons, scale)

    def _remoteness(self, facts: ModelFacts, seen: _Seen, std: Array) -> tuple[Array, RowReasons]:
        numbers = facts.inputs(seen.X) if self.remoteness.needs_inputs else None
        training = None if self.checks is None else self.checks.training
        return self.remoteness.measured(numbers, std, seen.table, training)

    def _predict(self, facts: ModelFacts, X: Any, scale: Scale) -> tuple[Array, Array]:
        """Return the predictions, and their standard deviations on `scale` or else ones."""
        if facts.predict_with_std is None:
            prediction = as_dense(self.fitted.predict(X)).ravel()
            return prediction, np.ones(len(prediction))
        prediction, std = (as_dense(values).ravel() for values in facts.predict_with_std(X))
        return prediction, np.maximum(std * scale.slope(prediction), _LEAST_STD)


def _evidence(
    columns: dict[str, Any], checked: Checked | None, reasons: RowReasons, scale: Scale | None
) -> Evidence:
    """Add to a model's answers what the checks of the mixtures found."""
    n_rows = len(reasons)
    if checked is None:
        novelty: Texts = np.full(n_rows, PLAIN_NOVELTY, dtype=object)
        untried = Untried.of(Departures.none(), n_rows)
        fractions = Part(np.zeros(n_rows), RowReasons.none(n_rows))
        columns["mixture"] = -1
    else:
        novelty, reach = checked.novelty, checked.reach
        fractions, untried = reach.of_fractions, reach.untried
        columns["mixture"] = reach.mixture
    columns |= {
        "reach": fractions.reach,
        "condition_reach": untried.reach,
        "novelty": pd.Series(novelty, dtype=object),
        "untried": pd.Series(untried.cause, dtype=object),
        "plain_cause": pd.Series(untried.plain_cause, dtype=object),
        "is_corner": untried.is_corner,
        "is_blind": untried.is_blind,
    }
    rows = pd.DataFrame(columns, copy=False)
    return Evidence(rows, reasons, fractions.reasons, untried.departures, scale)
