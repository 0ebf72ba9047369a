"""What a domain is given. Inputs on which no verdict could be right are refused."""

import re
from collections.abc import Mapping
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from skmix._folds import names_bounds
from skmix._inspect import recipe_parts
from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Array
from skmix._utils.units import condition_quantity, plain_header
from skmix.mixtures import MixtureTable

# A letter is a slot only where it cannot end a word: in "y_A", "yA" and "solvent A".
_SLOT = r"[ _(\[]*(?P<slot>[1-9]|(?<=[_γy ])[abAB])[)\]]?"
_SUFFIX = r"(?:[ _]?(?:exp|calc|obs|inf|∞)\w*)?(?:\s*[(\[/,].*|_\D.*)?"
# "Y1" and "Response 2" are common names of ordinary targets, so a number alone proves nothing.
_FRACTION = re.compile(rf"[xywXYW]{_SLOT}{_SUFFIX}")
_OF_ONE_COMPONENT = re.compile(
    r"(?i)(?:(?:ln|log|log10)[ _(]*)?"
    r"(?:(?:γ|φ|gamma|phi)(?:∞|_?inf)?|activity(?:[ _]coeff\w*)?|fugacity\D*|partial\D+"
    r"|p(?=_?\d[ _(\[/]+(?:[km]?pa|bar|mmhg))|\D*(?:mole?|mass|vapou?r)[ _]fraction\D*"
    rf"|\D*\b(?:of|for)[ _](?:comp(?:onent|ound)?|solvent)){_SLOT}\)?{_SUFFIX}"
)


def check_estimator(estimator: BaseEstimator) -> None:
    if not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise InputError(f"estimator must be a regressor or a classifier, got {estimator!r}.")
    if is_classifier(estimator) and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} gives no probabilities, so nothing could say how far to "
            "trust its classes. Wrap the classifier in CalibratedClassifierCV."
        )


def refuse_slot_target(y: pd.Series) -> None:
    """Refuse a target such as ``y1``, the vapour fraction of whichever compound stands first."""
    name = plain_header(str(y.name or ""))
    is_fraction = y.between(0, 100 if "%" in name else 1).all()
    match = _OF_ONE_COMPONENT.fullmatch(name) or (is_fraction and _FRACTION.fullmatch(name))
    if match:
        raise InputError(
            f"The target {y.name!r} belongs to component {match['slot']}, so it is no property of "
            "the mixture: the order of the components means nothing to a model, and it would give "
            "one value for both orders. If it does describe the whole mixture, rename it."
        )


def refuse_new_conditions(X: Any, table: MixtureTable) -> None:
    """Refuse a temperature or pressure of X that `table`, with the training columns, lacks.

    Not every estimator notices one: a ColumnTransformer drops it in silence.
    """
    columns = X.condition_names if isinstance(X, MixtureTable) else getattr(X, "columns", ())
    trained = set(map(condition_quantity, table.condition_names)) | {None}
    if new := [name for name in map(str, columns) if condition_quantity(name) not in trained]:
        raise InputError(
            f"X has the condition {some_of(map(repr, new))}, which the training data did not. The "
            "model cannot take it into account: drop it, or train with it."
        )


def read_bounds(estimator: BaseEstimator, params: Mapping[str, Any], n_rows: int) -> Array:
    """Return ``censored``, or a Pipeline's ``step__censored``, from the parameters of `fit`."""
    given = [value for name, value in params.items() if names_bounds(name)]
    if not given or given[0] is None:
        return np.zeros(n_rows)
    if np.shape(given[0]) != (n_rows,) or not np.isin(given[0], (-1, 0, 1)).all():
        raise InputError(f"censored must hold -1, 0 or +1 for each of the {n_rows:,} rows.")
    taken = signature(estimator.fit).parameters
    if "censored" not in taken and all(own.kind != own.VAR_KEYWORD for own in taken.values()):
        raise InputError(
            f"{type(estimator).__name__} would take a bound such as '>100' for a measurement. "
            "Leave those rows out, or use MixtureRegressor."
        )
    return np.asarray(given[0], dtype=float)


def parsed_once(fitted: BaseEstimator, X: Any, table: MixtureTable | None) -> Any:
    """Return `table` where the model would only parse X again, to the same result; else X."""
    if table is None or not (hasattr(fitted, "schema_") and isinstance(X, pd.DataFrame)):
        return X
    is_same = (
        all(type(part).__module__.startswith("skmix.") for part in recipe_parts(fitted))
        and set(X.columns) <= set(getattr(fitted, "feature_names_in_", ()))
        and table.condition_names == fitted.schema_.condition_names
        and np.isfinite(table.conditions).all()
    )
    return table if is_same else X
