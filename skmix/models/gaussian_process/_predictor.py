"""The fitted predictor: everything that a prediction reads, as one record."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from skmix._inspect import LookUps
from skmix._utils.reasons import RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, Texts
from skmix.mixtures import MixtureTable, TableSchema, Target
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
from skmix.models.gaussian_process._limits import Limits
from skmix.models.gaussian_process._look_ups import find_look_ups
from skmix.models.gaussian_process._measured import Measured
from skmix.models.gaussian_process._observations import Observations, expected_grades
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._process import Inputs
from skmix.models.gaussian_process._scaling import Scaling
from skmix.models.gaussian_process._summary import LawSummary, summarise_law
from skmix.models.gaussian_process._threads import one_thread
from skmix.models.gaussian_process._trees import Lean
from skmix.models.gaussian_process._warp import Warp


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

    @property
    def remarks(self) -> list[str]:
        """Sentences on what the fit chose to do with these data."""
        caps = (("lowest", self.limits.floor, "most"), ("highest", self.limits.ceiling, "least"))
        remarks = [
            f"Many rows share the {end} value, {cap:g}, which was read as a limit of the "
            f"measurement: a prediction of {cap:g} means at {side} that."
            for end, cap, side in caps
            if np.isfinite(cap) and not self.grades
        ]
        if self.grades:
            remarks.append(f"The target's {len(self.grades)} values were read as grades.")
        if self.lean:
            remarks.append(
                "Trees came close to it on held-out rows, so where it is unsure of a new mixture, "
                f"its prediction moves up to {self.lean.strength:.0%} of the way to theirs."
            )
        return remarks

    def to_target(self, z: Array) -> Array:
        """Undo the warp. A target that is modelled on a log scale stays positive."""
        y = self.warp.inverse(z)
        return np.maximum(y, 0) if self.limits.is_logarithmic else y

    def without_caps(self, target: Target) -> Self:
        return replace(self, limits=self.limits.without_caps(target))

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
        """Return the predictions, and standard deviations that hold only if asked for."""
        warp, (inputs, doubts) = self.warp, self._inputs(table, new, baseline)
        novelty = self.posterior.novelty(inputs)
        lean = self.lean if novelty.mixture.any() else None
        with one_thread():
            mean, variance = self.posterior.predict(
                inputs,
                novelty,
                with_variance=with_std or bool(self.grades or lean),
                value_variances=doubts if baseline is None and doubts.any() else None,
            )
        values, variance = (
            self._graded(mean, variance) if self.grades else (warp.inverse(mean), variance)
        )
        predictions, is_held = self.limits.clip(self.limits.capped(values, mean, warp), inputs)
        cut_off = np.where(is_held, mean - warp.forward(predictions), 0)
        variance += np.maximum(cut_off**2, self.limits.beyond_reach(mean) ** 2)
        stds = np.sqrt(variance) / warp.slope(predictions)
        return lean.apply(predictions, stds, inputs, novelty) if lean else (predictions, stds)

    def cap_reasons(
        self, table: MixtureTable, new: Described | None, baseline: Array | None
    ) -> RowReasons:
        """Find the rows for which a cap, or an end grade, is not to be trusted."""
        inputs = self._inputs(table, new, baseline)[0]
        with one_thread():
            mean = self.posterior.predict(inputs, self.posterior.novelty(inputs))[0]
        return self.limits.reasons(mean, self.warp)

    def _inputs(
        self, table: MixtureTable, new: Described | None, baseline: Array | None
    ) -> tuple[Inputs, Array]:
        """Also return the variance of each compound's pure value, where that is an estimate.

        Training compounds have their stored numbers, and `new` describes the others.
        """
        compounds = self.posterior.process.training
        doubts = np.zeros(len(compounds))
        if new is not None:
            compounds = compounds.followed_by(embedded(self.space, new))
            stds = np.nan_to_num(new.pure_value_stds * self.warp.slope(new.pure_values))
            doubts = np.concatenate([doubts, stds**2])
        held = table.positions_in(compounds.compounds)
        excess = self.unifac.excess(table) if self.unifac else None
        scored = with_scores(table, self.conditions, self.levels)
        return Inputs(scored, compounds.take(held), baseline, excess), doubts[held]

    def _graded(self, mean: Array, variance: Array) -> tuple[Array, Array]:
        """Return the expected grade, and a warped variance that is never below that of rounding."""
        grades = np.array(self.grades)
        cuts = self.warp.forward((grades[1:] + grades[:-1]) / 2)
        expected, scatter = expected_grades(grades, cuts, mean, np.sqrt(variance))
        rounding = np.median(np.diff(grades)) ** 2 / 12
        expected = np.clip(expected, grades[0], grades[-1])
        return expected, (scatter + rounding) * self.warp.slope(expected) ** 2


def fit_predictor(
    measured: Measured,
    described: Described,
    baseline: Array | None,
    *,
    handbook: bool,
    target: Target,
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
    # A fire property, or what has starting points, is a quantity: few values are only rounded.
    observed = Observations.of(*measured, is_quantity=bool(target.unsafe_sign or inputs.has_start))
    with one_thread():
        posterior, lean = fit_posterior(inputs, observed)
        summary = summarise_law(posterior.process, inputs, observed)
        look_ups = find_look_ups(posterior, inputs, target.kind) if handbook else None
        limits = Limits.default(posterior, inputs, observed, target)
    return Predictor(
        space, levels, conditions, posterior, limits, lean, observed.grades, unifac, look_ups
    ), summary
