"""``skmix predict``: every row of a file, with what a saved model says of it."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from skmix.compounds import MissingCompoundError, UndefinedDescriptorWarning
from skmix.domain import ApplicabilityDomain
from skmix.io import ReadOptions, SavedModel, Sheet, read_descriptors, read_sheet
from skmix.mixtures import parse_mixtures

_ASSESSED = ["prediction", "lower", "upper", "leverage", "novelty", "in_domain", "reason"]


def read_for(saved: SavedModel, source: Any, overrides: ReadOptions) -> Sheet:
    """Read new mixtures as the training file was read, keeping the rows that cannot be."""
    if not isinstance(saved.model, ApplicabilityDomain) or saved.model.training_ is None:
        raise ValueError(
            "This model cannot say how far to trust its predictions of mixtures. Fit it inside an "
            "ApplicabilityDomain, and save that."
        )
    record = saved.reading or ReadOptions(conditions=saved.model.condition_names_)
    return read_sheet(source, record.for_prediction(overrides), lenient=True)


def add_compounds(saved: SavedModel, source: Any) -> None:
    """Give a model that rests on tables of descriptors or pure values the rows of new compounds."""
    table = read_descriptors(source, names=saved.reading.names if saved.reading else None)
    if not sum(part.add_compounds(table) for part in _table_holders(saved.model)):
        raise ValueError(
            f"{source} adds nothing: it needs every column of a table of descriptors or pure "
            "values that the model was trained with."
        )


def _table_holders(estimator: Any) -> Iterator[Any]:
    if hasattr(estimator, "add_compounds"):
        yield estimator
    for name, part in vars(estimator).items():
        if name.endswith("_") and isinstance(part, BaseEstimator):
            yield from _table_holders(part)


def predict_sheet(model: ApplicabilityDomain, sheet: Sheet) -> tuple[pd.DataFrame, int]:
    """Return the input's rows with the columns of `assess`, and how many got no prediction."""
    assessed = _assess_what_can_be(model, sheet.X).reindex(sheet.positions)
    has_failed = assessed["prediction"].isna().to_numpy()
    assessed["in_domain"] = assessed["in_domain"].eq(True)
    assessed["reason"] = np.where(sheet.positions < 0, sheet.problems, assessed["reason"])
    taken = set(sheet.cells.columns)
    assessed.columns = [_unused_name(name, taken) for name in assessed.columns]
    parts = [part.reset_index(drop=True) for part in (sheet.cells, assessed)]
    return pd.concat(parts, axis=1), int(has_failed.sum())


def _unused_name(name: str, taken: set[Any]) -> str:
    return _unused_name(f"skmix_{name}", taken) if name in taken else name


def _assess_what_can_be(model: ApplicabilityDomain, X: pd.DataFrame) -> pd.DataFrame:
    """Assess all rows but those with a compound that the model's tables lack."""
    X, refused = X.reset_index(drop=True), []
    while len(X):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UndefinedDescriptorWarning)  # it is in the reason
                refused.append(model.assess(X))
            break
        except MissingCompoundError as error:
            advice = "is not in the model's descriptors or pure values; add it with --descriptors"
            notes = {smiles: f"{smiles} {advice}" for smiles in error.compounds}
            reasons = pd.Series(parse_mixtures(X, "all").row_notes(notes), X.index, name="reason")
            if (reasons == "").all():
                raise
            refused.append(reasons[reasons != ""].to_frame())
            X = X[reasons == ""]
    return (pd.concat(refused) if refused else pd.DataFrame()).reindex(columns=_ASSESSED)
