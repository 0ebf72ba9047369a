"""The out-of-fold rows that a domain is calibrated on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skmix._folds import KEYS, Fold, Splits
from skmix._inspect import describe
from skmix._utils.reasons import RowReasons
from skmix._utils.types import Indices, Texts
from skmix.domain._calibration import Calibration
from skmix.domain._checks import Checks
from skmix.domain._classes import Classes
from skmix.domain._conditions_out import CONDITIONS_OUT
from skmix.domain._evidence import PLAIN_SCALE, Evidence, Examiner
from skmix.domain._measurements import Measurements
from skmix.domain._remoteness import Measure, Remoteness

VERDICT = ["leverage", "novelty", "in_domain"]


class CalibrationWarning(UserWarning):
    """The model could not be refitted in some fold, so that split calibrates nothing."""


@dataclass(frozen=True)
class CheckFold:
    """Run the checks of a fold's training rows on its test rows."""

    checks: Checks | None
    target: Measurements | Classes
    measure: Measure

    def __call__(self, fold: Fold) -> pd.DataFrame:
        training = tested = checks = None
        if self.checks is not None:
            training, tested = map(self.checks.training.take, (fold.train, fold.test))
            checks = self.checks.on_rows(training)
        numbers = describe(fold.fitted).inputs(fold.X_train)
        remoteness = Remoteness.fit(numbers, training, self.measure)
        target = self.target.take(fold.train).as_fitted(fold.fitted, fold.X_train)
        examiner = Examiner(fold.fitted, checks, remoteness, target)
        rows, reasons, reach_reasons, departures, scale = examiner(fold.X_test, tested)

        # A model's scale need not survive pickling, as the model does.
        model = None if scale is None or scale is PLAIN_SCALE else fold.fitted
        return rows.assign(
            **self.target.take(fold.test).errors(rows, scale),
            reasons=reasons.per_row(),
            reach_reasons=reach_reasons.per_row(),
            departures=_in_every_row(departures, len(rows)),
            passed=~reasons.is_outside,
            unit=self._units(fold, rows),
            mixture_unit=-1 if self.checks is None else self.checks.ranges.mixture_ids[fold.test],
            model=_in_every_row(model, len(rows)),
        )

    def _units(self, fold: Fold, rows: pd.DataFrame) -> Indices:
        """Number what makes each test row new; rows of one unit err together."""
        if self.checks is None:
            return fold.test
        table = self.checks.training
        members = table.members
        new_compound = members[fold.test].multiply(members[fold.train].sum(axis=0) == 0)
        return np.select(
            [rows["novelty"] == "new_compound", rows["novelty"] == "new_mixture"],
            [new_compound.argmax(axis=1), table.mixture_ids[fold.test]],
            table.composition_ids[fold.test],
        )


@dataclass(frozen=True)
class HeldOut:
    """The out-of-fold rows, the splits behind them, and the calibration that all of them gave.

    The rows of `CONDITIONS_OUT` only calibrate. That split is not in `splits`, nor `assessed`.
    """

    rows: pd.DataFrame
    splits: Splits
    calibration: Calibration
    target: Measurements | Classes

    def assessed(self) -> pd.DataFrame:
        """Assess each fold, calibrating on the residuals of all other rows without refitting."""
        columns = [*KEYS, *self.target.columns, *VERDICT, "reasons"]
        reported = self.rows[self.rows["split"] != CONDITIONS_OUT]
        if not len(reported):
            return reported[KEYS].reindex(columns=columns).astype({"in_domain": bool})
        plain = None if isinstance(self.target, Classes) else PLAIN_SCALE
        parts = []
        for _, own in reported.groupby(["split", "fold"], sort=False):
            others = self.rows[~self.rows["row"].isin(own["row"])]
            model = own["model"].iloc[0]
            evidence = Evidence(
                own,
                RowReasons.from_rows(own["reasons"]),
                RowReasons.from_rows(own["reach_reasons"]),
                own["departures"].iloc[0],
                plain if model is None else describe(model).scale or PLAIN_SCALE,
            )
            result, reasons = self.calibration.on_fewer(others).apply(evidence)
            result = result.assign(in_domain=~reasons.is_outside, reasons=reasons.per_row())
            parts.append(result[columns])
        return pd.concat(parts, ignore_index=True)


def _in_every_row(value: object, n_rows: int) -> Texts:
    """Make a column of what belongs to a whole fold."""
    column = np.empty(n_rows, dtype=object)
    column.fill(value)
    return column
