"""The fitted predictor: everything that a prediction reads, as one record."""

from typing import Self

import numpy as np

from skmix._inspect import LookUps
from skmix._utils.records import Record
from skmix._utils.types import Array, Mask, Texts
from skmix.mixtures import MixtureTable, TableSchema
from skmix.models.gaussian_process._algebra import row_range
from skmix.models.gaussian_process._compounds import CompoundSpace
from skmix.models.gaussian_process._descriptors import Described
from skmix.models.gaussian_process._encoding import (
    CategoryLevels,
    condition_scaling,
    embedded,
    with_scores,
)
from skmix.models.gaussian_process._excess import Unifac
from skmix.models.gaussian_process._fitting import fit_posterior
from skmix.models.gaussian_process._look_ups import find_look_ups
from skmix.models.gaussian_process._observations import Observations, expected_grades
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs
from skmix.models.gaussian_process._scaling import Scaling
from skmix.models.gaussian_process._starting_points import Measured
from skmix.models.gaussian_process._summary import LawSummary, summarise_law
from skmix.models.gaussian_process._threads import one_thread
from skmix.models.gaussian_process._trees import Lean
from skmix.models.gaussian_process._warp import Warp

_LEAST_SHARE_OF_LOW = 0.1


class Limits(Record, frozen=True):
    """Predictions stay within these, widened to the pure values and the baseline of their row.

    Nothing widens `floor` and `ceiling`, which are bounds of the measurement itself. With
    `adds_doubt`, what the other limits cut off a prediction is added to its standard deviation.
    """

    low: float
    high: float
    is_logarithmic: bool
    adds_doubt: bool
    floor: float = -np.inf
    ceiling: float = np.inf

    @classmethod
    def default(cls, warp: Warp, observed: Observations) -> Self:
        """Allow one span of the target beyond its range."""
        span = warp.high - warp.low
        is_logarithmic = bool(warp.low > 0 and warp.bend > np.log(warp.high / warp.low) / 2)
        low = max(warp.low - span, _LEAST_SHARE_OF_LOW * warp.low if is_logarithmic else -np.inf)
        return cls(low, warp.high + span, is_logarithmic, True, observed.floor, observed.ceiling)

    def clip(self, free: Array, inputs: Inputs) -> tuple[Array, Mask]:
        """Return the predictions within the limits, and which of them are in more doubt for it."""
        lowest, highest = row_range(inputs.table.fractions, inputs.compounds.pure_values)
        if inputs.baseline is not None:
            lowest, highest = np.fmin(lowest, inputs.baseline), np.fmax(highest, inputs.baseline)
        possible = np.clip(free, self.floor, self.ceiling)
        held = np.clip(possible, np.fmin(self.low, lowest), np.fmax(self.high, highest))
        return held, (held != possible) & self.adds_doubt


class Predictor(Record, frozen=True):
    """From a table to predictions in the target's unit. A graded target has its `grades`."""

    space: CompoundSpace
    levels: CategoryLevels
    conditions: Scaling
    posterior: Posterior
    limits: Limits
    lean: Lean | None = None
    grades: tuple[float, ...] = ()
    unifac: Unifac | None = None
    look_ups: LookUps | None = None

    @property
    def warp(self) -> Warp:
        return self.posterior.process.warp

    def to_target(self, z: Array) -> Array:
        """Undo the warp. A target that is modelled on a log scale stays positive."""
        y = self.warp.inverse(z)
        return np.maximum(y, 0) if self.limits.is_logarithmic else y

    def new_among(self, compounds: Texts) -> Texts:
        known = set(self.posterior.process.training.compounds)
        return compounds[[key not in known for key in compounds]]

    def predict(
        self,
        table: MixtureTable,
        new: Described | None,
        baseline: Array | None,
        *,
        with_std: bool,
    ) -> tuple[Array, Array]:
        """Return the predictions, and standard deviations that hold only if asked for.

        Training compounds have their stored numbers, and `new` describes the others.
        """
        warp, compounds = self.warp, self.posterior.process.training
        doubts = np.zeros(len(compounds))
        if new is not None:
            compounds = compounds.followed_by(embedded(self.space, new))
            stds = np.nan_to_num(new.pure_value_stds * warp.slope(new.pure_values))
            doubts = np.concatenate([doubts, stds**2])
        held = table.positions_in(compounds.compounds)
        excess = self.unifac.excess(table) if self.unifac else None
        inputs = Inputs(
            with_scores(table, self.conditions, self.levels), compounds.take(held), baseline, excess
        )
        novelty = self.posterior.novelty(inputs)
        lean = self.lean if novelty.mixture.any() else None
        with one_thread():
            mean, variance = self.posterior.predict(
                inputs,
                novelty,
                with_variance=with_std or bool(self.grades or lean),
                value_variances=doubts[held] if baseline is None and doubts.any() else None,
            )
        if self.grades:
            return self._graded(mean, variance)
        predictions, is_held = self.limits.clip(warp.inverse(mean), inputs)
        variance[is_held] += (mean - warp.forward(predictions))[is_held] ** 2
        stds = np.sqrt(variance) / warp.slope(predictions)
        return lean.apply(predictions, stds, inputs, novelty) if lean else predictions, stds

    def _graded(self, mean: Array, variance: Array) -> tuple[Array, Array]:
        """Return the expected grade, with a deviation that is never below that of rounding."""
        grades = np.array(self.grades)
        cuts = self.warp.forward((grades[1:] + grades[:-1]) / 2)
        expected, scatter = expected_grades(grades, cuts, mean, np.sqrt(variance))
        rounding = np.median(np.diff(grades)) ** 2 / 12
        return np.clip(expected, grades[0], grades[-1]), np.sqrt(scatter + rounding)


def fit_predictor(
    measured: Measured, described: Described, baseline: Array | None, *, handbook: bool, kind: str
) -> tuple[Predictor, LawSummary]:
    """Fit a target that is not constant."""
    table = measured.table
    space = CompoundSpace.fit(
        table.compounds, described.descriptors, described.properties, handbook
    )
    unifac = Unifac.fit(table) if handbook else None
    levels = TableSchema.of(table).levels
    conditions = condition_scaling(table, levels)
    inputs = Inputs(
        with_scores(table, conditions, levels),
        embedded(space, described),
        baseline,
        unifac.excess(table) if unifac else None,
    )
    observed = Observations.of(*measured)
    with one_thread():
        posterior, lean = fit_posterior(inputs, observed)
        summary = summarise_law(posterior.process, inputs, observed)
        look_ups = find_look_ups(posterior, inputs, kind) if handbook else None
    limits = Limits.default(posterior.process.warp, observed)
    return Predictor(
        space, levels, conditions, posterior, limits, lean, observed.grades, unifac, look_ups
    ), summary
