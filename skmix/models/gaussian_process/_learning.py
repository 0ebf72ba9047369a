"""Learn the hyperparameters, the warp, the law and each row's noise, by marginal likelihood.

Each round linearises the law (Gauss-Newton), takes a Newton step in the log hyperparameters, and
reweights the rows as Student's t noise asks. The number of rounds is fixed, so the result is a
smooth function of the data. Nothing in this module is read by a prediction.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.linalg import cho_solve

from skmix._utils.types import Array
from skmix.models.gaussian_process._algebra import factorise, row_sums
from skmix.models.gaussian_process._covariance import Covariance
from skmix.models.gaussian_process._hyperparameters import (
    Derivative,
    Gradient,
    JointPrior,
    Prior,
    Solution,
)
from skmix.models.gaussian_process._interactions import PAIR_FAMILY
from skmix.models.gaussian_process._kernels import KernelMatrices, standard_kernels
from skmix.models.gaussian_process._law import DEFAULT_LAW, Latents, Levels, LinearisationPoint
from skmix.models.gaussian_process._law_terms import VALUE_FAMILY
from skmix.models.gaussian_process._noise import squared_errors, student_factors
from skmix.models.gaussian_process._observations import Observations, Sites
from skmix.models.gaussian_process._process import Inputs, Process
from skmix.models.gaussian_process._steps import GaussNewtonSteps, NewtonSteps
from skmix.models.gaussian_process._term import (
    Cache,
    Context,
    Lifetime,
    TrainingBlock,
    TrainingData,
)
from skmix.models.gaussian_process._warp import Warp

_GAUSSIAN_ROUNDS = 2  # no row is taken for an outlier before the variances are roughly right
_SETTLING_ROUNDS = 2  # the last rounds only let the law converge
_FIRST_NOISE = 0.03
_UNEXPLAINED_BY_PURE_VALUES = 0.002
_BEND_SPREAD = 1.5
_TRIAL_BENDS = np.linspace(-20, 20, 81)
_FIRST_BEND_SHARE = 0.7
_BEND_STEP = 1e-3  # of the finite difference


class Schedule(NamedTuple):
    n_rounds: int
    costly_rounds: tuple[int, ...]  # those that renew what terms keep for the lifetime "law"


THOROUGH = Schedule(20, (0, 2, 5, 9, 14))
QUICK = Schedule(12, (0, 2, 6))


class _Start(NamedTuple):
    shifts: dict[str, float]  # of each family's log variances from their priors
    n_steps: int


# The likelihood has one peak where interactions explain the target, as for an excess property,
# and one where pure values and a law do.
_STARTS = (_Start({VALUE_FAMILY: -8, PAIR_FAMILY: 3}, 1), _Start({PAIR_FAMILY: -2}, 3))
# Given pure values add a third, where they are far off and the values are learned after all.
_START_OF_DISTRUST = _Start({VALUE_FAMILY: 8, PAIR_FAMILY: -2}, 3)


class Learned(NamedTuple):
    process: Process
    noise: Array  # of each row, without that of its site
    sites: Sites


class _Fit(NamedTuple):
    """The linearised problem, solved."""

    covariance: Covariance
    block: TrainingBlock
    noise: Array
    factor: Array
    alpha: Array
    evidence: float  # the log marginal likelihood at the best overall scale, up to a constant
    point: LinearisationPoint
    latents: Latents

    def solution(self) -> Solution:
        return Solution.of(self.factor, self.alpha)


def learn(inputs: Inputs, observed: Observations, schedule: Schedule) -> Learned:
    problem = _Problem(inputs, observed)
    vector, latents = problem.best_start()
    factors = 1 / observed.weights
    newton, gauss_newton = NewtonSteps(problem.prior), GaussNewtonSteps()
    for number in range(schedule.n_rounds):
        warp = problem.warp(vector[-1])
        vector[-1] = warp.bend
        if number in schedule.costly_rounds:
            problem.caches["law"].clear()
        fit = None  # frees the last round's matrices
        fit = problem.solve(vector, warp, latents, factors)
        latents = gauss_newton.step(latents, fit.latents)
        if number < schedule.n_rounds - _SETTLING_ROUNDS:
            solution = fit.solution()
            vector += newton.step(vector, problem.gradient(fit, solution, warp, factors), solution)
            problem.sites = problem.sites.updated(observed.sides, solution, fit.noise)
            if number >= _GAUSSIAN_ROUNDS and not observed.grades:
                usual = fit.noise / factors / observed.weights
                errors = squared_errors(fit.noise, solution)
                factors = student_factors(errors, usual) / observed.weights
    assert fit is not None
    process = Process(inputs.compounds, fit.covariance, warp, DEFAULT_LAW, fit.point)
    return Learned(process, fit.noise, problem.sites)


class _Problem:
    """The training data, with what is carried from round to round.

    The vector that is optimised holds the log hyperparameters, and last the warp's bend.
    """

    def __init__(self, inputs: Inputs, observed: Observations):
        self.inputs, self.observed, self.y = inputs, observed, observed.y
        self.min_bend, self.max_bend = observed.bend_limits()
        starts_all_rows = (
            inputs.baseline is not None or np.isfinite(inputs.compounds.pure_values).all()
        )
        # A new compound's starting point may lie anywhere above zero: the logarithm must reach it.
        if starts_all_rows and 0 < 2 * observed.low < observed.high:
            self.max_bend = min(np.log(observed.high / observed.low), self.max_bend)
        self.first_warp = self.warp(self._first_bend())
        self.sites = observed.first_sites(self.first_warp)

        compounds = inputs.compounds
        self.kernels = KernelMatrices(compounds, compounds)
        self.levels = Levels.of(inputs.table.conditions)
        self.caches: dict[Lifetime, Cache] = {"law": Cache(), "fit": Cache()}
        kernels, unexplained = standard_kernels(compounds), self._unexplained()
        data = TrainingData(
            inputs.table, compounds, kernels, self.kernels, unexplained, inputs.excess is not None
        )
        self.covariance, priors = Covariance.default(data)
        self.prior = JointPrior(
            priors | {"bend": Prior(np.exp(self.first_warp.bend), _BEND_SPREAD)}
        )

    def warp(self, bend: float) -> Warp:
        return self.observed.warp(np.clip(bend, self.min_bend, self.max_bend))

    def solve(self, vector: Array, warp: Warp, latents: Latents, noise_factors: Array) -> _Fit:
        inputs, theta = self.inputs, self.prior.hyperparameters(vector)
        del theta["bend"]
        covariance = replace(self.covariance, hyperparameters=theta)
        context = Context(theta, self.kernels, covariance.conditions)
        means, blends = inputs.linearise(DEFAULT_LAW, warp, latents)
        block = TrainingBlock(context, blends, self.levels, self.caches)
        noise = covariance.noise_variance(inputs.table) * noise_factors
        factor = factorise(
            covariance.matrix(block), noise + self.sites.variances, covariance.noise.jitter
        )
        target = warp.forward(self.y) + self.sites.shifts - means
        alpha = cho_solve((factor, True), target, check_finite=False)
        misfit = len(target) / 2 * np.log(max(alpha @ target, np.finfo(float).tiny))
        evidence = float(-misfit - np.log(np.diag(factor)).sum())
        point = LinearisationPoint.of(blends.rows, alpha, self.levels)
        latents = covariance.latents(inputs.prior_values(warp), inputs.table, context, point)
        return _Fit(covariance, block, noise, factor, alpha, evidence, point, latents)

    def gradient(self, fit: _Fit, solution: Solution, warp: Warp, factors: Array) -> Gradient:
        covariance = fit.covariance
        return (
            covariance.gradient(fit.block, solution)
            | covariance.noise.gradient(fit.block.theta, self.inputs.table, factors, solution)
            | {"bend": self._by_bend(fit, warp)}
        )

    def best_start(self) -> tuple[Array, Latents]:
        warp, prior = self.first_warp, self.prior
        first = Latents(self.inputs.prior_values(warp), np.zeros(len(self.inputs.compounds)), 0.0)
        results, factors = [], 1 / self.observed.weights
        is_given = np.isfinite(self.inputs.compounds.pure_values).all()
        for shifts, n_steps in (*_STARTS, _START_OF_DISTRUST) if is_given else _STARTS:
            vector, latents, steps = prior.mean.copy(), first, GaussNewtonSteps()
            vector[prior.slices["noise"]] = np.log(_FIRST_NOISE)
            for family, shift in shifts.items():
                vector[prior.families == family] += shift
            for _ in range(n_steps):
                *_, evidence, _, found = self.solve(vector, warp, latents, factors)
                latents = steps.step(latents, found)
            results.append((evidence, vector, latents))
        return max(results, key=lambda result: result[0])[1:]

    def _first_bend(self) -> float:
        """Go most of the way to the warp that makes the target look Gaussian."""
        scores = [
            self.observed.log_likelihood_as_gaussian(self.warp(bend)) for bend in _TRIAL_BENDS
        ]
        penalties = 0.5 * (_TRIAL_BENDS / _BEND_SPREAD) ** 2
        return _FIRST_BEND_SHARE * _TRIAL_BENDS[np.argmax(scores - penalties)]

    def _unexplained(self) -> float:
        inputs, warp = self.inputs, self.first_warp
        if inputs.baseline is not None:
            missed = np.var(warp.forward(self.y) - inputs.prior_offsets(warp))
            return float(np.clip(missed, _UNEXPLAINED_BY_PURE_VALUES, 1))
        is_given = np.isfinite(inputs.compounds.pure_values).all()
        return _UNEXPLAINED_BY_PURE_VALUES if is_given else 1.0

    def _by_bend(self, fit: _Fit, warp: Warp) -> Derivative:
        """The warp moves the target, not the covariance; scaled so, it fits the same step."""
        inputs, y, rows = self.inputs, self.y, fit.block.a.rows
        step = _BEND_STEP if warp.bend < 0 else -_BEND_STEP
        moved = self.warp(warp.bend + step)

        def residuals(own: Warp) -> Array:
            blended = row_sums(rows.fractions, rows.by_value * inputs.prior_values(own))
            return own.forward(y) - blended - inputs.prior_offsets(own)

        change = residuals(moved) - residuals(warp)
        jacobian = self.observed.log_jacobian(moved) - self.observed.log_jacobian(warp)
        return Derivative(np.array([-2 * jacobian / step]), -2 * change[:, None] / step)
