"""The tables of a manuscript."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from skmix import metrics
from skmix._utils.quiet import quietly
from skmix._utils.text import labelled
from skmix.compounds import has_structure, id_of_name
from skmix.features import MixingRuleTransformer, before_mixing, rule_formulas
from skmix.report import has_true_zero
from skmix.validation import Equation, ValidationResult

TABLES = {
    "equation": "The coefficients, with their standard errors, t, two-sided p and variance "
    "inflation factors. The descriptors were selected on the same rows, so each p is too small.",
    "definitions": "What each descriptor is, and its mean effect in percent by both papers' "
    "formulas.",
    "descriptors": "The descriptors of each mixture, with the left side of the equation as "
    "observed and as predicted.",
    "correlations": "Pearson's correlations between the descriptors, over the training rows.",
    "sizes": "The search's own RMSE at each number of descriptors. It is no validation.",
    "mixtures": "The training and test mixtures, with measured and predicted values, and their "
    "place in the applicability domain.",
    "compounds": "The compounds, the rows that hold each, and their descriptors before mixing.",
    "statistics": "Statistics of the training and the test rows.",
    "criteria": "Golbraikh and Tropsha's criteria, on the test rows.",
    "cross_validation": "Errors on held-out training rows, with every choice repeated inside each "
    "fold, beside those of simple baselines.",
    "rules": "The equation under each mixing rule, with its statistics on the training rows, on "
    "the test rows, and its cross-validated mean absolute errors.",
    "y_randomization": "R² of each run on shuffled data.",
    "methods": "The data, the hold-out, the counts of descriptors and the settings of the search.",
}
_STATISTICS = {
    "n": "number of rows",
    "q": "number of descriptors",
    "r2": "R², 1 − SSE/SST about the set's own mean; on test rows it is Q²F2",
    "rmse": "root mean square error",
    "aae": "average absolute error",
    "are": "average relative error, %",
    "s": "standard error of the fit, √(SSE/(n − q − 1))",
    "f": "Fisher's F",
    "q2_loo": "leave-one-out Q², with the descriptors fixed",
    "h_star": "warning leverage h*, 3(q + 1)/n",
    "q2_f1": "Q²F1, the papers' Q²ext",
    "q2_f3": "Q²F3",
    "ccc": "Lin's concordance correlation coefficient",
    "rm2": "Roy's mean rm²",
    "rm2_difference": "Roy's Δrm²",
    "pearson_r2": "Pearson's r²",
    "k": "slope k of observed on predicted, through the origin",
    "k_prime": "slope k′ of predicted on observed, through the origin",
    "r0_squared": "r₀² of the line with slope k",
    "r0_prime_squared": "r₀′² of the line with slope k′",
    "accepted": "share of the rows in the applicability domain",
    "coverage": "share of those inside their prediction intervals",
    "random_r2_mean": "Y-randomisation: mean R² on shuffled data",
    "random_r2_std": "Y-randomisation: its standard deviation",
    "random_z": "Y-randomisation: z of the real R²",
    "random_p": "Y-randomisation: p of the real R²",
    "crp2": "Y-randomisation: cRp²",
}
_FRACTION_DECIMALS = 14
_SETS = ("training", "test")
_ASSESSED = ["lower", "upper", "leverage", "std_residual", "outlier", "in_domain", "reason"]
_Tables = Iterator[tuple[str, pd.DataFrame]]


def tables(result: ValidationResult) -> _Tables:
    """Yield each of `TABLES` that the result allows."""
    if result.equation is not None:
        yield from _of_equation(result, result.equation)
    rows = result.assessed
    compounds = _compounds(result, rows)
    yield "mixtures", _mixtures(result, rows)
    yield "compounds", compounds
    yield "statistics", _statistics(result)
    if result.hold_out is not None:
        yield "criteria", pd.DataFrame(result.hold_out.criteria.items(), None, ["criterion", "met"])
    if len(result.scores):
        yield "cross_validation", result.scores.reset_index()
    if result.rules is not None:
        yield "rules", _rules(result, result.rules)
    if result.y_randomization is not None:
        scores = result.y_randomization.null_scores
        yield "y_randomization", pd.DataFrame({"run": np.arange(len(scores)) + 1, "r2": scores})
    yield "methods", pd.DataFrame(_methods(result, compounds), columns=["item", "value"])


def _of_equation(result: ValidationResult, equation: Equation) -> _Tables:
    yield "equation", equation.coefficients.reset_index()
    terms = equation.terms[["definition", "mean_effect_pan", "mean_effect_shen"]]
    yield "definitions", terms.reset_index(names="term")
    values = pd.concat([equation.rows, equation.descriptors], axis=1)
    yield "descriptors", _with_row_labels(result, values)
    yield "correlations", equation.correlations.reset_index(names="term", allow_duplicates=True)
    if len(equation.errors_by_size) > 1:
        yield "sizes", equation.errors_by_size.reset_index()


def _with_row_labels(result: ValidationResult, rows: pd.DataFrame) -> pd.DataFrame:
    """Turn an index of positions in X into a column of what the user calls those rows."""
    labels = [result.labels.rows[position] for position in rows.index]
    return rows.set_axis(labels).reset_index(names="row", allow_duplicates=True)


def _mixtures(result: ValidationResult, rows: pd.DataFrame) -> pd.DataFrame:
    """List every row of X. One that only gave a pure value, or an unused bound, has no set."""
    given, rows = _as_named(result), rows.reindex(range(len(result.y)))
    values = pd.DataFrame({"observed": result.y, "predicted": rows["prediction"]})
    values["residual"] = (values["observed"] - values["predicted"]).mask(result.censored)
    if result.censored.any():
        values["is_bound"] = result.censored
    parts = [rows["set"].fillna("not fitted"), given, values, rows.filter(_ASSESSED)]
    return _with_row_labels(result, pd.concat(parts, axis=1))


def _as_named(result: ValidationResult) -> pd.DataFrame:
    """Write the mixtures with the user's names, and without the noise of rescaled fractions."""
    table, names = result.table, result.labels.names
    given = table.to_frame()
    if table.stated_basis != table.basis:
        stated = table.in_basis(table.stated_basis).to_frame()
        given = stated.join(given.drop(columns=stated.columns, errors="ignore"))
    fractions = given.filter(regex=r"^[xw]_\d+$").columns
    given[fractions] = given[fractions].round(_FRACTION_DECIMALS)
    for column in given.filter(regex=r"^smiles_\d+$") if names else ():
        header, own = column.replace("smiles", "name"), given[column].astype(object)
        if header in given:  # ingredients without a structure
            own = own.where(own.notna(), given.pop(header).map(id_of_name, na_action="ignore"))
        named = own.map(result.labels.name_of, na_action="ignore")
        given.insert(given.columns.get_loc(column), header, named)
    return given


def _compounds(result: ValidationResult, rows: pd.DataFrame) -> pd.DataFrame:
    compounds, members = result.table.compounds, result.table.members[rows.index.to_numpy()] > 0
    n_training, n_test = (members.T @ (rows["set"] == own).to_numpy(int) for own in _SETS)
    listed = {
        "name": [result.labels.name_of(compound) for compound in compounds],
        "smiles": [compound if has_structure(compound) else "" for compound in compounds],
        "training_rows": n_training,
        "test_rows": n_test,
        "held_out": (n_training == 0) & (n_test > 0),
    }
    listing = pd.DataFrame(listed, compounds)[n_training + n_test > 0]
    if (mixer := _mixer(result)) is None:
        return listing
    assert result.equation is not None
    with quietly():  # the rows' reasons tell of descriptors that are filled in
        pure = before_mixing(mixer, result.equation.terms.index, listing.index)
    return pd.concat([listing, pure], axis=1)


def _mixer(result: ValidationResult) -> MixingRuleTransformer | None:
    featurizer = result.facts.equation and result.facts.equation.featurizer
    return featurizer if isinstance(featurizer, MixingRuleTransformer) else None


def _statistics(result: ValidationResult) -> pd.DataFrame:
    """Take the errors of both sets in the target's unit, even if its logarithm was fitted."""
    fitted = result.without_bounds(result.fitted).dropna(subset="prediction")
    y, predicted, test = fitted["observed"], fitted["prediction"], {}
    training: dict[str, float] = {
        "n": len(y),
        "r2": metrics.q2_f2(y, predicted),
        "rmse": metrics.rmse(y, predicted),
        "aae": metrics.aae(y, predicted),
        "are": metrics.are(y, predicted),
        "accepted": fitted["in_domain"].mean(),
    }
    meanings = dict(_STATISTICS)
    if (equation := result.equation) is not None:
        training = equation.statistics | training
        if not result.facts.keeps_unit:
            for name in ("s", "f", "q2_loo"):
                meanings[name] += f"; of {equation.response}"
    if (runs := result.y_randomization) is not None:
        training |= {
            "random_r2_mean": runs.mean,
            "random_r2_std": runs.std,
            "random_z": runs.z_score,
            "random_p": runs.p_value,
            "crp2": runs.crp2,
        }
    if result.hold_out is not None:
        found = result.hold_out.statistics
        test = found | {"r2": found["q2_f2"], "pearson_r2": found["r2"]}
    if not has_true_zero(result):
        del meanings["are"]
    lines = [
        (name, meaning, training.get(name), test.get(name))
        for name, meaning in meanings.items()
        if name in training or name in test
    ]
    return pd.DataFrame(lines, columns=["statistic", "meaning", *_SETS], dtype=object)


def _rules(result: ValidationResult, rules: pd.DataFrame) -> pd.DataFrame:
    chosen = mixer.rules_ if (mixer := _mixer(result)) else []
    formulas = rules.index.map(rule_formulas(result.table))
    first = {"formula": formulas, "chosen": rules.index.isin(chosen)}
    counts = dict.fromkeys(rules.columns.intersection(["n_features", "n_test"]), "Int64")
    rules = rules.astype(counts).rename(columns={split: f"mae_{split}" for split in result.n_folds})
    return pd.DataFrame(first, rules.index).join(rules).reset_index()


def _methods(result: ValidationResult, compounds: pd.DataFrame) -> Iterator[tuple[str, object]]:
    labels, equation = result.labels, result.equation
    if labels.source:
        yield "Data", labels.source
    yield "Target", labels.target
    if labels.unit:
        yield "Unit", labels.unit
    yield "Rows", len(result.y)
    yield "Compounds", len(result.table.compounds)
    basis, stated = result.table.basis, result.model.basis or result.table.stated_basis
    converted = f", converted from {stated.replace('_', ' ')} fractions" if stated != basis else ""
    yield "Fractions", basis + converted
    yield "Model", result.facts.name
    if steps := result.facts.steps:
        yield "Steps before it", ", ".join(" ".join(repr(step).split()) for step in steps)
    yield "Training rows", len(result.fitted)
    yield "Hold-out", result.hold_out.description if result.hold_out else "none"
    if result.hold_out is not None:
        yield "Test rows", len(result.hold_out.rows)
        held_out = [labelled(own, labels.names) for own in compounds.index[compounds["held_out"]]]
        yield "Compounds only in the test rows", "; ".join(held_out) or "none"
    if equation is not None:
        yield from equation.search.items()
        yield "Equation", equation.text
    for split, number_or_reason in (result.n_folds | result.unsupported).items():
        yield f"Folds, {split.replace('_', '-')}", number_or_reason
    if (runs := result.y_randomization) is not None:
        how = "the whole fit repeated; R² is cross-validated"
        if result.facts.equation:
            kept = ", under the chosen rule" if _mixer(result) else ""
            how = f"the selection of descriptors repeated{kept}; R² is that of the fit"
        yield "Y-randomisation", f"{len(runs.null_scores)} runs; {runs.shuffle} shuffled, and {how}"
    yield "Seed of the hold-out, the folds and the shuffles", result.random_state
    yield "Software", ", ".join(f"{name} {version}" for name, version in result.versions.items())
    yield from (("Note", note) for note in result.notes)
