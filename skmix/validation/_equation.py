"""A fitted equation, with all that a reader needs to check it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from skmix import metrics
from skmix._inspect import LinearEquation, ModelFacts, describe
from skmix._utils.notebook import ShownAsTable
from skmix._utils.text import counted
from skmix._utils.types import Array
from skmix._utils.wording import Message, Option
from skmix.domain import ApplicabilityDomain
from skmix.features import define_features
from skmix.mixtures import MixtureTable, Target
from skmix.validation._rows import Rows
from skmix.validation._search import describe_search

# The customary least ratio in QSPR, below which a search finds good fits by chance.
_FEWEST_ROWS_PER_DESCRIPTOR = 5


@dataclass(frozen=True, repr=False)
class Equation(ShownAsTable):
    """A least-squares equation and the statistics of its fit. None of them is a validation.

    Parameters
    ----------
    text : str
        The equation on one line.
    intercept : float
        Its constant.
    terms : DataFrame
        Indexed by descriptor: ``coefficient``, ``vif``, ``mean_effect_pan``, ``mean_effect_shen``
        and the ``definition`` in words.
    coefficients : DataFrame
        Indexed by term, ``"intercept"`` first: ``coefficient``, ``std_error``, ``t``, the
        two-sided ``p``, and ``vif``. The descriptors were selected for their fit to these rows, so
        each p is too small.
    rows : DataFrame
        The measured training and test rows, indexed by their position in X: their ``set``, and
        `response` as ``observed`` and as ``predicted`` by this equation.
    descriptors : DataFrame
        The values of the terms in those rows.
    statistics : dict
        ``n``, ``q``, ``r2``, ``rmse``, ``aae``, ``are``, ``s``, ``f``, ``q2_loo`` and ``h_star``.
    errors_by_size : Series
        The selector's lowest inner RMSE at each number of descriptors.
    search : dict
        How many descriptors were offered and kept, and the settings of the search, in words.
    baseline : str
        The blending rule that the equation is added to, if any.
    response : str
        The left side: the target, or what was fitted in its place, such as ``ln(viscosity)``.
    unit : str
        The unit of the errors. If the target was transformed there is none, and all statistics
        are those of `response`.
    """

    text: str
    intercept: float
    terms: pd.DataFrame
    coefficients: pd.DataFrame
    rows: pd.DataFrame
    descriptors: pd.DataFrame
    statistics: dict[str, float]
    errors_by_size: pd.Series
    search: dict[str, str]
    baseline: str = ""
    response: str = "y"
    unit: str = ""

    @property
    def correlations(self) -> pd.DataFrame:
        """Pearson's correlations between the descriptors, over the training rows."""
        return self.descriptors[self.rows["set"] == "training"].corr()

    def _headline(self) -> tuple[str, pd.DataFrame]:
        return self.text, self.coefficients


def equation_of(
    model: ApplicabilityDomain,
    target: Target,
    table: MixtureTable,
    training: Rows,
    tested: Rows | None,
) -> Equation | None:
    """Describe the model's equation, if it has one, and its fit."""
    facts, data = describe(model.estimator_), training.take(~training.is_bound)
    if (line := facts.equation or _of_pipeline(facts, data)) is None:
        return None
    rows, descriptors = _evaluate(facts, line, data, "training")
    features, slopes = descriptors.to_numpy(), line.coefficients.to_numpy()
    terms = pd.DataFrame(
        {
            "coefficient": slopes,
            "vif": metrics.vif(features),
            "mean_effect_pan": metrics.mean_effects(slopes, features),
            "mean_effect_shen": metrics.mean_effects(slopes, features, total="signed"),
            "definition": define_features(line.featurizer, descriptors.columns, table),
        },
        index=descriptors.columns.rename("descriptor"),
    )
    has_intercept = getattr(facts.final, "fit_intercept", True)
    coefficients = _coefficients(
        line, features, rows["observed"] - rows["predicted"], has_intercept
    )
    y, fitted = data.y.to_numpy(), np.ravel(model.predict(data.X))
    if not facts.keeps_unit:
        y, fitted = facts.response(data.X, y), facts.response(data.X, fitted)
    statistics = fit_statistics(y, fitted, features) | {
        "are": metrics.are(y, fitted) if facts.keeps_unit else np.nan,
        "h_star": model.h_star_,
    }
    if tested is not None and not tested.is_bound.all():
        more = _evaluate(facts, line, tested.take(~tested.is_bound), "test")
        rows, descriptors = pd.concat([rows, more[0]]), pd.concat([descriptors, more[1]])
    start, response = facts.baseline, facts.response_name(target.name)
    return Equation(
        line.text(response),
        line.intercept,
        terms,
        coefficients.assign(vif=[np.nan, *terms["vif"]]),
        rows.sort_index(),
        descriptors.sort_index(),
        statistics,
        line.errors_by_size,
        describe_search(facts.final),
        baseline=start.final.get_params().get("rule", start.name) if start else "",
        response=response,
        unit=target.unit if facts.keeps_unit else "",
    )


def _of_pipeline(facts: ModelFacts, data: Rows) -> LinearEquation | None:
    """Read the equation of a Pipeline that ends in ordinary least squares, if it is unique."""
    final, steps = facts.final, facts.steps
    if type(final) is not LinearRegression or final.positive or data.params or not steps:
        return None
    n_terms = final.n_features_in_  # a fit on sparse descriptors states no rank
    if len(data.y) <= n_terms + 1 or getattr(final, "rank_", None) != n_terms:
        return None
    try:
        names = make_pipeline(*steps).get_feature_names_out()
    except AttributeError:  # some step does not name its columns
        return None
    computing = [step for step in steps if not isinstance(step, SelectorMixin)]
    return LinearEquation(
        float(final.intercept_),
        pd.Series(final.coef_, names),
        facts.inputs,
        errors_by_size=pd.Series(dtype=float),
        featurizer=computing[-1],
    )


def overfitting_notes(equation: Equation | None) -> list[Message]:
    """Say if an equation has more descriptors than its training rows can support."""
    if equation is None:
        return []
    n_rows, n_terms = int(equation.statistics["n"]), len(equation.terms)
    if n_terms <= (most := max(1, n_rows // _FEWEST_ROWS_PER_DESCRIPTOR)):
        return []
    return [
        (
            f"The equation has {n_terms} descriptors for {counted(n_rows, 'training row')}. With "
            f"under {_FEWEST_ROWS_PER_DESCRIPTOR} rows for each, a good fit may be chance. Try ",
            Option("n_features_to_select", most),
            ".",
        )
    ]


def fit_statistics(y: Array, fitted: Array, features: Array) -> dict[str, float]:
    """Return the statistics of a least-squares fit on its own rows."""
    left_out, q = metrics.loo_residuals(y - fitted, metrics.leverage(features)), features.shape[1]
    return {
        "n": len(y),
        "q": q,
        "r2": metrics.q2_f2(y, fitted),
        "rmse": metrics.rmse(y, fitted),
        "aae": metrics.aae(y, fitted),
        "s": metrics.standard_error(y, fitted, n_features=q),
        "f": metrics.f_statistic(y, fitted, n_features=q),
        "q2_loo": metrics.q2_f2(y, y - left_out) if np.isfinite(left_out).all() else np.nan,
    }


def _evaluate(
    facts: ModelFacts, line: LinearEquation, data: Rows, name: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return both sides of the equation for some rows, and their descriptors."""
    index = pd.Index(data.positions, name="row")
    descriptors = pd.DataFrame(line.features(data.X), index, line.coefficients.index)
    sides = {
        "set": name,
        "observed": facts.response(data.X, data.y.to_numpy()),
        "predicted": line.intercept + descriptors.to_numpy() @ line.coefficients.to_numpy(),
    }
    return pd.DataFrame(sides, index), descriptors


def _coefficients(
    line: LinearEquation, features: Array, residuals: pd.Series, has_intercept: bool
) -> pd.DataFrame:
    names = pd.Index(["intercept", *line.coefficients.index], name="term")
    values = pd.Series([line.intercept, *line.coefficients], names)
    errors = metrics.coefficient_errors(features, residuals, fit_intercept=has_intercept)
    t, dof = values / errors, len(features) - features.shape[1] - has_intercept
    p = 2 * special.stdtr(dof, -t.abs())
    return pd.DataFrame({"coefficient": values, "std_error": errors, "t": t, "p": p})
