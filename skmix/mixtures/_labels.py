"""How an estimator takes in a target that is a class."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import column_or_1d

from skmix._utils.errors import InputError, Refusal
from skmix._utils.text import counted, some_of
from skmix._utils.types import TargetLike
from skmix.mixtures._inputs import named_target
from skmix.mixtures._parser import name_row
from skmix.mixtures._target import Target

_DTYPES = {
    "boolean": bool,
    "integer": np.int64,
    "floating": np.float64,
    "mixed-integer-float": np.float64,
    "string": object,
}
# Below this, five folds cannot each test a row of the class.
_FEW_ROWS = 5


def target_for(estimator: BaseEstimator, y: TargetLike | None, X: object, n_rows: int) -> pd.Series:
    """Check `y` as labels for a classifier, and as numbers for any other estimator."""
    return (named_labels if is_classifier(estimator) else named_target)(y, X, n_rows)


def named_labels(y: TargetLike | None, X: object, n_rows: int) -> pd.Series:
    """Check that `y` is all text, booleans or whole numbers, and index and name it."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):  # NumPy would turn a gap among texts into the text "nan"
        y = np.array(y, dtype=object)
    cells = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(np.asarray(y), warn=True))
    if len(cells) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but y has {len(cells):,} values.")
    name, values = Target.of(y).name, cells.to_numpy()

    def refuse(is_faulty: NDArray[np.bool_], cause: str) -> None:
        if (rows := np.flatnonzero(is_faulty)).size:
            found = f"found {str(values[rows[0]])!r}; {len(rows):,} of {n_rows:,} rows"
            raise InputError(f"Row {name_row(cells, rows[0])}, target {name!r} ({found}): {cause}")

    blanks = [label for label in pd.unique(values) if isinstance(label, str) and not label.strip()]
    refuse(
        pd.isna(values) | cells.isin(blanks), "the class is missing. Fill it in, or drop the row."
    )
    if (kind := pd.api.types.infer_dtype(values)) not in _DTYPES:
        is_odd = np.array([type(value) is not type(values[0]) for value in values], bool)
        cause = "Unknown label type. Classes must be all text, all booleans or all whole numbers."
        refuse(is_odd | ~is_odd.any(), cause)
    values = values.astype(_DTYPES.get(kind, object))  # only an empty y has no kind
    if values.dtype == np.float64:
        refuse(
            np.isinf(values) | (values != values.round()),
            "Unknown label type: continuous. A measured value needs a regressor.",
        )
    labels = pd.Series(values, X.index if isinstance(X, pd.DataFrame) else None, values.dtype)
    return Target(name, kind="class").label(labels)


def class_counts(labels: pd.Series) -> pd.Series:
    """Count the rows of each class, in the order of ``classes_``."""
    classes, counts = np.unique(labels.to_numpy(), return_counts=True)
    return pd.Series(counts, pd.Index(classes, classes.dtype, name="class"), name="n")


def check_classes(labels: pd.Series, least_rows: int = 1) -> None:
    """Refuse training rows in which fewer than two classes have `least_rows`."""
    counts = class_counts(labels)
    if len(counts) == 1:
        raise Refusal(
            f"The training data holds only one class: {_listed(counts)}. A classifier needs rows "
            "of another."
        )
    if (counts >= least_rows).sum() < 2:
        raise Refusal(
            f"Too few rows to learn a class from: {_listed(counts[counts < least_rows])}. At least "
            f"two classes need {least_rows} rows each."
        )


def rare_classes(labels: pd.Series) -> str:
    """Name the classes that have too few rows to rely on; ``""`` if there are none."""
    counts = class_counts(labels)
    if (rare := counts[counts < _FEW_ROWS]).empty:
        return ""
    return (
        f"Too few rows to learn or test a class well: {_listed(rare)}. Check the spelling, add "
        f"rows until each class has {_FEW_ROWS}, or merge classes."
    )


def lookalike_classes(classes: NDArray[Any]) -> str:
    """Name the classes that differ only in spaces or letter case; ``""`` if there are none."""
    plain = pd.Index(["".join(str(label).casefold().split()) for label in classes])
    if not (alike := classes[plain.duplicated(keep=False)]).size:
        return ""
    return (
        f"The classes {some_of(map(repr, alike))} differ only in spaces or letter case, and are "
        "learned apart. If some of them mean the same, write them alike."
    )


def _listed(counts: pd.Series) -> str:
    return some_of(f"{str(label)!r} has {counted(n, 'row')}" for label, n in counts.items())
