"""Learn the variances, the warp, the law and each row's noise together, by marginal likelihood.

Each round linearises the law (Gauss-Newton), takes an average-information Newton step in the log
parameters, and reweights the rows as Student's t noise asks. The number of rounds is fixed, so
the result is a smooth function of the data.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._compounds import (
    Embedding,
    compound_kernels,
    squared_distances,
)
from skmix.models.gaussian_process._covariance import (
    CURVATURE_VARIANCE,
    KERNELS,
    Loadings,
    Matrix,
    Parameters,
    anchored_rbf,
    condition_kernel,
    fast,
    moments,
    outer,
    pair_kernel,
    series_kernel,
    summed,
    value_kernel,
)
from skmix.models.gaussian_process._law import Array, Blend, Latents, Warp, blend, row_sums
from skmix.models.gaussian_process._priors import BEND_SPREAD, Prior, expected_log_weights

DEGREES_OF_FREEDOM = 3.0
_ROUNDS = 22
_SETTLING_ROUNDS = 3  # the last rounds only let the law converge
_PAIR_ROUNDS = (0, 2, 4, 7, 11, 15)  # pair kernels are costly, and change little with the law
_FIRST_NOISE = 0.03
_LEAST_NOISE = 1e-7
_MAX_STEP = 1.5


class Learned(NamedTuple):
    parameters: Parameters
    warp: Warp
    latents: Latents
    noise_factors: Array


def expected_values(compounds: Embedding, warp: Warp) -> Array:
    """The prior mean of each compound's value: its measured one, if there is one."""
    return np.nan_to_num(warp.forward(compounds.pure_values))


def noise_variance(parameters: Parameters, table: MixtureTable) -> Array:
    return parameters["noise"] + parameters["pure_noise"] * (table.n_components == 1) + _LEAST_NOISE


def linear_target(
    table: MixtureTable, compounds: Embedding, warp: Warp, y: Array, latents: Latents, law: Blend
) -> Array:
    """Return what the zero-mean process must explain, with the law replaced by its tangent."""
    columns = table.fractions.indices
    values = latents.values - expected_values(compounds, warp)[columns]
    weights = (latents.log_weights - expected_log_weights(compounds))[columns]
    tangent = row_sums(table.fractions, law.by_value * values + law.by_log_weight * weights)
    return warp.forward(y) - law.result + tangent + law.by_curvature * latents.curvature


def learn(table: MixtureTable, compounds: Embedding, y: Array, warp: Warp) -> Learned:
    system = _System(table, compounds)
    prior = Prior(compounds, system.kernels, table.conditions.shape[1])
    vector = prior.mean.copy()
    prior.split(vector)["noise"][:] = np.log(_FIRST_NOISE)
    vector[-1] = _first_bend(y, warp)
    warp = warp.standardised(y, vector[-1])
    values = expected_values(compounds, warp)[table.fractions.indices]
    latents = Latents(values, expected_log_weights(compounds), 0.0)
    factors = np.ones(len(y))
    newton, gauss_newton = _NewtonSteps(prior), _LawSteps()

    for number in range(_ROUNDS):
        parameters = prior.split(np.exp(vector))
        warp = warp.standardised(y, vector[-1])
        law = blend(table.fractions, latents)
        system.linearise(law, with_pairs=number in _PAIR_ROUNDS or number == _ROUNDS - 2)
        system.solve(parameters, factors, linear_target(table, compounds, warp, y, latents, law))
        latents = gauss_newton.step(latents, system.latents(warp))
        if number < _ROUNDS - _SETTLING_ROUNDS:
            inverse = system.inverse()
            derivatives = system.derivatives(inverse) | {"bend": system.bend_derivative(y, warp)}
            vector += newton.step(vector, derivatives, inverse, system.weights)
            if number >= 2:
                factors = system.noise_factors(inverse)
    del parameters["bend"]
    return Learned(parameters, warp, latents, factors)


def _first_bend(y: Array, warp: Warp) -> float:
    """Go most of the way to the warp that makes the target look Gaussian."""
    bends = np.linspace(-20, 20, 81)
    scores = [warp.standardised(y, bend).log_jacobian(y) for bend in bends]
    return 0.7 * bends[np.argmax(scores - 0.5 * (bends / BEND_SPREAD) ** 2)]


class _Derivative(NamedTuple):
    """For the derivatives D of the covariance K: each tr(K⁻¹ D), and the columns D K⁻¹ y."""

    traces: Array
    directions: Array


class _NewtonSteps:
    def __init__(self, prior: Prior):
        self.prior = prior
        self.limits = np.full(len(prior.mean), _MAX_STEP)
        self.last = np.zeros(len(prior.mean))

    def step(
        self, vector: Array, derivatives: dict[str, _Derivative], inverse: Array, weights: Array
    ) -> Array:
        prior = self.prior
        traces = np.concatenate([derivatives[name].traces for name in prior.names])
        directions = np.hstack([derivatives[name].directions for name in prior.names])
        gradient = (weights @ directions - traces) / 2 - prior.precision @ (vector - prior.mean)
        information = directions.T @ inverse @ directions / 2 + prior.precision
        # Far from the optimum, the information underrates the curvature by about the gradient.
        step = np.linalg.solve(information + np.diag(np.abs(gradient) / 2), gradient)
        self.limits = np.minimum(self.limits * np.where(step * self.last < 0, 0.6, 1.2), _MAX_STEP)
        self.last = np.clip(step, -self.limits, self.limits)
        return self.last


class _LawSteps:
    """Gauss-Newton steps, shortened when they are long or turn back."""

    def __init__(self) -> None:
        self.rate = 1.0
        self.last: Array | None = None

    def step(self, old: Latents, new: Latents) -> Latents:
        change = new.values - old.values
        length = max(
            abs(new.curvature - old.curvature), np.abs(new.log_weights - old.log_weights).max()
        )
        if self.last is not None:
            turns = change @ self.last < -0.3 * np.linalg.norm(change) * np.linalg.norm(self.last)
            self.rate = float(np.clip(self.rate * (0.6 if turns else 1.2), 0.2, 1))
            length = max(length, np.abs(change).max() / 2)
        self.last = change
        rate = min(self.rate, 0.7 / max(length, 1e-9))
        return Latents(*(a + rate * (b - a) for a, b in zip(old, new, strict=True)))


class _System:
    """The training covariance, kept in the parts that its derivatives need."""

    def __init__(self, table: MixtureTable, compounds: Embedding):
        self.table, self.compounds = table, compounds
        self.kernels = compound_kernels(compounds, compounds)
        self.entries = table.entry_rows, table.fractions.indices
        self.has_conditions = table.conditions.shape[1] > 0
        self.pairs: dict[str, Array] = {}

    def linearise(self, law: Blend, *, with_pairs: bool) -> None:
        self.rows = rows = Loadings.of(self.table, self.compounds, law)
        self.value, self.weight = fast(rows.value), fast(rows.weight)
        if not self.pairs:
            self.distances = squared_distances(rows.position, rows.position)
            self.series = series_kernel(rows, rows, self.kernels["identity"])
        if with_pairs:
            sides = moments(rows)
            for name in KERNELS["pair"]:
                self.pairs[name] = pair_kernel(self.kernels[name], sides, sides)

    def solve(self, parameters: Parameters, noise_factors: Array, target: Array) -> None:
        self.parameters, self.factors = parameters, noise_factors
        kernels, compounds, rows = self.kernels, self.compounds, self.rows
        self.value_side = self.value @ value_kernel(parameters, kernels, compounds, compounds)
        self.weight_side = self.weight @ summed(parameters, kernels, "weight")
        self.nearness = np.exp(self.distances * (-1 / parameters["skew_length"] ** 2))
        self.local = summed(parameters, self.pairs, "skew") + parameters["remainder"]
        self.local *= self.nearness
        interactions = summed(parameters, self.pairs, "pair")
        interactions += self.local

        total = outer(self.value, self.value_side)
        total += outer(self.weight, self.weight_side)
        total += np.outer(CURVATURE_VARIANCE * rows.curvature, rows.curvature)
        total += parameters["series"] * self.series
        total += interactions
        if self.has_conditions:
            self.conditions = condition_kernel(parameters, rows.conditions, rows.conditions)
            self.drift_side = self.value @ summed(parameters, kernels, "drift")
            self.pair_drift = parameters["pair_drift"] * interactions
            self.drift = outer(self.value, self.drift_side) + self.pair_drift
            total += self.drift * self.conditions
        self.noise = noise_variance(parameters, self.table) * noise_factors
        self.factor = factorise(total, self.noise)
        self.weights = cho_solve((self.factor, True), target, check_finite=False)

    def latents(self, warp: Warp) -> Latents:
        weights, (rows, columns) = self.weights, self.entries
        values = (expected_values(self.compounds, warp) + weights @ self.value_side)[columns]
        if self.has_conditions:
            values += ((self.conditions * weights) @ self.drift_side)[rows, columns]
        return Latents(
            values,
            expected_log_weights(self.compounds) + weights @ self.weight_side,
            CURVATURE_VARIANCE * float(weights @ self.rows.curvature),
        )

    def inverse(self) -> Array:
        lower = lapack.dpotri(self.factor, lower=True)[0]
        result = np.add(lower, lower.T, order="C")
        np.fill_diagonal(result, np.diag(lower))
        return result

    def noise_factors(self, inverse: Array) -> Array:
        """Take one EM step for the variance of each row's noise, relative to the common one."""
        noise = self.noise
        squares = (noise * self.weights) ** 2 + np.maximum(noise - noise**2 * np.diag(inverse), 0)
        return (DEGREES_OF_FREEDOM + squares * self.factors / noise) / (DEGREES_OF_FREEDOM + 1)

    def derivatives(self, inverse: Array) -> dict[str, _Derivative]:
        parameters, weights, traits = self.parameters, self.weights, self.compounds.traits

        def of_matrices(scales: Array, matrices: list[Array]) -> _Derivative:
            return _Derivative(
                scales * [np.vdot(matrix, inverse) for matrix in matrices],
                scales * np.column_stack([matrix @ weights for matrix in matrices]),
            )

        def of_diagonal(diagonal: Array) -> _Derivative:
            return _Derivative(np.diag(inverse)[None] @ diagonal, (diagonal * weights)[:, None])

        value_inverse = _sandwich(self.value, inverse)
        result = {
            "value": self._of_kernels("value", self.value, value_inverse),
            "weight": self._of_kernels("weight", self.weight, _sandwich(self.weight, inverse)),
            "trait": _Derivative(
                parameters["trait"] * np.sum(traits * (value_inverse @ traits), axis=0),
                self.value @ (traits * (weights @ self.value @ traits) * parameters["trait"]),
            ),
            "series": of_matrices(parameters["series"], [self.series]),
            "noise": of_diagonal(parameters["noise"] * self.factors),
            "pure_noise": of_diagonal(
                parameters["pure_noise"] * self.factors * (self.table.n_components == 1)
            ),
        }
        pairs, nearness, local = (
            [self.pairs[name] for name in KERNELS["pair"]],
            self.nearness,
            self.local,
        )
        if self.has_conditions:
            gain = 1 + parameters["pair_drift"] * self.conditions
            pairs, nearness, local = [m * gain for m in pairs], nearness * gain, local * gain
            slopes, curve, lengths = self._condition_derivatives()
            result |= {
                "drift": self._of_drift(inverse),
                "pair_drift": of_matrices(np.ones(1), [self.pair_drift * self.conditions]),
                "condition_slope": slopes(inverse),
                "condition_curve": of_matrices(parameters["condition_curve"], [curve]),
                "condition_length": of_matrices(parameters["condition_curve"], lengths),
            }
        skews = [self.pairs[name] * nearness for name in KERNELS["skew"]]
        return result | {
            "pair": of_matrices(parameters["pair"], pairs),
            "skew": of_matrices(parameters["skew"], skews),
            "remainder": of_matrices(parameters["remainder"], [nearness]),
            "skew_length": of_matrices(
                2 / parameters["skew_length"] ** 2, [local * self.distances]
            ),
        }

    def bend_derivative(self, y: Array, warp: Warp) -> _Derivative:
        """The warp moves the target, not the covariance; scaled so, it fits the same step."""
        step = 1e-3 if warp.bend < 0 else -1e-3
        moved = warp.standardised(y, warp.bend + step)
        means = expected_values(self.compounds, moved) - expected_values(self.compounds, warp)
        change = moved.forward(y) - warp.forward(y) - self.value @ means
        jacobian = moved.log_jacobian(y) - warp.log_jacobian(y)
        return _Derivative(np.array([-2 * jacobian / step]), -2 * change[:, None] / step)

    def _of_kernels(self, part: str, loadings: Matrix, inverse: Array) -> _Derivative:
        kernels, variances = [self.kernels[name] for name in KERNELS[part]], self.parameters[part]
        weights = self.weights @ loadings
        return _Derivative(
            variances * [np.vdot(kernel, inverse) for kernel in kernels],
            loadings @ np.column_stack([kernel @ weights for kernel in kernels]) * variances,
        )

    def _of_drift(self, inverse: Array) -> _Derivative:
        kernels = [self.kernels[name] for name in KERNELS["drift"]]
        folded = _sandwich(self.value, inverse * self.conditions)
        weights = (self.conditions * self.weights) @ self.value
        directions = [
            row_sums(self.table.fractions, self.rows.value.data * (weights @ kernel)[self.entries])
            for kernel in kernels
        ]
        variances = self.parameters["drift"]
        return _Derivative(
            variances * [np.vdot(kernel, folded) for kernel in kernels],
            variances * np.column_stack(directions),
        )

    def _condition_derivatives(self):
        conditions = self.rows.conditions
        scaled = conditions / self.parameters["condition_length"]
        rbf, at_origin, _ = anchored_rbf(scaled, scaled)
        curve = (rbf - at_origin[:, None] - (at_origin - 1)) * self.drift
        lengths = []
        for column in scaled.T:
            edge = at_origin * column**2
            lengths.append(
                (rbf * (column[:, None] - column) ** 2 - edge[:, None] - edge) * self.drift
            )

        def slopes(inverse):
            variances = self.parameters["condition_slope"]
            return _Derivative(
                variances * np.sum(conditions * ((inverse * self.drift) @ conditions), axis=0),
                variances * conditions * (self.drift @ (conditions * self.weights[:, None])),
            )

        return slopes, curve, lengths


def factorise(covariance: Array, noise: Array | float) -> Array:
    """Add the noise to a covariance, in place, and return the lower Cholesky factor."""
    diagonal = np.einsum("ii->i", covariance)
    # Rounding errors grow with the largest variance, whatever the noise.
    diagonal += noise + 1e-11 * diagonal.max()
    return cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)


def _sandwich(loadings: Matrix, matrix: Array) -> Array:
    return loadings.T @ (loadings.T @ matrix).T
