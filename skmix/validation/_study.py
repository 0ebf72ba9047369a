"""The steps of a validation that follow from one fitted model and its held-out rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from skmix._folds import KEYS, Fold, Splits, run_folds
from skmix._inspect import ModelFacts, categories_of, describe
from skmix._utils.quiet import quietly
from skmix._utils.text import counted, some_of
from skmix._utils.types import Array, Mask, Progress
from skmix._utils.wording import Message, Wording
from skmix.compounds import UNDEFINED_DESCRIPTOR
from skmix.domain import ApplicabilityDomain, assess_as_data, fit_and_hold_out, worded
from skmix.metrics import LEAST_PROBABILITY, observed_probabilities
from skmix.mixtures import Target, parse_mixtures, rare_classes
from skmix.validation import _baselines
from skmix.validation._baselines import Baseline
from skmix.validation._result import BASE_RATE, MEAN, MEDIAN
from skmix.validation._rows import Rows, among
from skmix.validation._scoring import ClassScoring, Scoring, scoring_for

_GUESSES = {MEAN: "training_mean", MEDIAN: "training_median", BASE_RATE: "base_rate"}


@dataclass(frozen=True)
class Study:
    """A fitted model, its training rows, and what it predicted for those that are scored."""

    model: ApplicabilityDomain
    facts: ModelFacts
    training: Rows
    splits: Splits
    held_out: pd.DataFrame
    is_scored: Mask
    n_unjudged: int
    scoring: Scoring

    @classmethod
    def run(
        cls,
        model: ApplicabilityDomain,
        data: Rows,
        splits: Splits | None,
        nested: bool,
        progress: Progress | None,
    ) -> "Study":
        """Fit `model`, and assess each out-of-fold row with intervals that it did not calibrate."""
        held_out = fit_and_hold_out(model, data.X, data.y, progress, data.params, splits)
        rows, splits = held_out.assessed(), held_out.splits
        if nested and splits.folds:
            inner, splits = run_folds(
                clone(model).set_params(n_jobs=1),
                data.X,
                data.y,
                splits,
                _assess_fold,
                params=data.params,
                stage="Nesting the intervals",
                n_jobs=model.n_jobs,
                progress=progress,
            )
            rows = inner[rows.columns] if len(inner) else rows[:0]
        facts = describe(model.estimator_)
        if categories := categories_of(model.estimator_):
            data = replace(data, table=parse_mixtures(data.X, "all", categories=categories))
        is_scored = ~data.is_bound
        if facts.given_pure_values and not data.table.is_pure.all():
            is_scored &= ~data.table.is_pure
        # A physical model gives no value for a row that it cannot judge, whatever the fold.
        has_value = rows["prediction"].notna().groupby(rows["row"]).any()
        unjudged = has_value.index[~has_value.to_numpy(bool)].to_numpy(np.intp)
        is_scored[unjudged] = False
        scoring = scoring_for(Target.of(data.y), data.y[~data.is_bound])
        rows = among(rows, is_scored)
        return cls(model, facts, data, splits, rows, is_scored, len(unjudged), scoring)

    def baselines(
        self, pure_values: pd.DataFrame | None, progress: Progress | None
    ) -> tuple[list[Baseline], list[Message]]:
        """Return each baseline on the rows that the model is scored on, and any note."""
        found = _baselines.statistical_baselines(self.training, self.splits, self.scoring, progress)
        notes: list[Message] = []
        if pure_values is not None:
            rule, notes = _baselines.rule_baseline(
                self.training, pure_values, self.splits, self.held_out
            )
            found += rule
        if physics := self.facts.physics:
            with quietly():
                found.append(_baselines.physics_baseline(physics, self.training, self.held_out))
        return [own._replace(rows=among(own.rows, self.is_scored)) for own in found], notes

    def predictions(self, baselines: list[Baseline], wording: Wording) -> pd.DataFrame:
        """Return the held-out rows by their position in X, beside their fold's plain guesses."""
        guesses = {
            _GUESSES[name]: self._guessed(own) for name, own, _ in baselines if name in _GUESSES
        }
        rows = worded(self.held_out, wording).drop(columns="reasons", errors="ignore")
        return rows[[*KEYS, *rows.columns.drop(KEYS)]].assign(
            row=self.training.positions[rows["row"].to_numpy(np.intp)],
            **guesses,
            reasons=self.held_out["reasons"],
        )

    def _guessed(self, rows: pd.DataFrame) -> Array:
        """Return a guess for each held-out row: a value, or the probability of its own class."""
        keys, guess = ["split", "row"], rows.get("prediction", np.nan)
        if isinstance(self.scoring, ClassScoring) and len(rows):
            rates = observed_probabilities(rows, self.scoring.classes)
            guess = np.maximum(rates, LEAST_PROBABILITY)
        merged = self.held_out[keys].merge(rows[keys].assign(guess=guess), how="left")
        return merged["guess"].to_numpy()

    def assessed(self, data: Rows, wording: Wording) -> pd.DataFrame:
        """Return the final model's word on some rows. A bound has no residual."""
        assessed = self.model.assess(data.X, data.y, wording=wording).reset_index(drop=True)
        if data.is_bound.any():
            assessed.loc[data.is_bound, ["std_residual", "outlier"]] = [np.nan, False]
        return pd.DataFrame({"row": data.positions, "observed": data.y.to_numpy()}).join(assessed)

    def notes(self, wording: Wording) -> list[Message]:
        """Say which held-out rows got no value, or one from descriptors that were filled in."""
        notes: list[Message] = []
        if isinstance(self.scoring, ClassScoring) and (rare := rare_classes(self.training.y)):
            notes.append((rare,))
        if self.n_unjudged:
            rows = counted(self.n_unjudged, "row")
            notes.append((f"The model gives no value for {rows}, which the errors leave out.",))
        reasons = {reason for own in set(self.held_out["reasons"]) for reason in own}
        if filled := {own.text(wording) for own in reasons if own.code == UNDEFINED_DESCRIPTOR}:
            listing = some_of(sorted(filled), limit=3, separator="; ")
            outcome = "Training medians were used, and the domain refused the rows."
            notes.append((f"When held out, {listing}. {outcome}",))
        return notes


def _assess_fold(fold: Fold) -> pd.DataFrame:
    return assess_as_data(fold.fitted, fold.X_test).reset_index(drop=True)
