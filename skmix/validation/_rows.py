"""The rows of a study: which are held out, which are bounds, and which give pure values."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from skmix._folds import is_censored, take_params, take_rows
from skmix._inspect import NeedsPureValues, recipe_parts
from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choice
from skmix._utils.text import counted
from skmix._utils.types import ByCompound, Indices, Mask, RandomState
from skmix._utils.wording import Message, Option
from skmix.mixtures import MixturesLike, MixtureTable, gather_pure_values, pin_basis
from skmix.splitters import hold_out_mask

TestRows: TypeAlias = Literal["points", "mixtures", "compounds"] | ArrayLike | None
# Pan et al. held out a fifth of the points, and Shen et al. a quarter of the rows by compound.
_TEST_SIZES = {"points": 0.2, "mixtures": 0.2, "compounds": 0.25}


@dataclass(frozen=True)
class Rows:
    """Some rows of the data: their positions in X, and each input cut down to them."""

    positions: Indices
    X: MixturesLike
    table: MixtureTable
    y: pd.Series
    params: dict[str, Any]
    is_bound: Mask

    @classmethod
    def of(
        cls, X: MixturesLike, table: MixtureTable, y: pd.Series, params: dict[str, Any]
    ) -> "Rows":
        return cls(np.arange(len(y)), pin_basis(X), table, y, params, is_censored(params, len(y)))

    def take(self, mask: Mask) -> "Rows":
        rows = np.flatnonzero(mask)
        return Rows(
            self.positions[rows],
            take_rows(self.X, rows),
            self.table.take(rows),
            self.y.iloc[rows],
            take_params(self.params, rows, len(mask)),
            self.is_bound[rows],
        )

    def pure_values(self, given: ByCompound | None) -> pd.DataFrame | None:
        """Return the pure values that were given and those of the pure rows, if there are any."""
        measured = self.take(~self.is_bound)
        by_name = not self.table.has_structure.all()
        found = gather_pure_values(given, measured.table, measured.y, by_name=by_name)
        return found.to_frame() if len(found) else None


def takes_bounds(estimator: BaseEstimator) -> bool:
    parts = (part for part in recipe_parts(estimator) if hasattr(part, "fit"))
    return any(has_fit_parameter(part, "censored") for part in parts)


def needs_pure_values(estimator: BaseEstimator) -> bool:
    return any(isinstance(part, NeedsPureValues) for part in recipe_parts(estimator))


def with_pure_values(
    estimator: BaseEstimator, data: Rows, given: ByCompound | None, is_test: Mask
) -> BaseEstimator:
    """Hand each part that needs them its pure values. Those of the hold-out only fill gaps."""
    result = clone(estimator)
    for part in recipe_parts(result):
        if not isinstance(part, NeedsPureValues):
            continue
        if part.pure_values is None:
            part.pure_values = given
        for rows in (data.take(~data.is_bound & ~is_test), data.take(~data.is_bound)):
            if not (found := part.gather_pure_values(rows.table, rows.y)).empty:
                part.pure_values = found
    return result


def hold_out_rows(
    table: MixtureTable,
    is_used: Mask,
    test: TestRows,
    test_size: float | None,
    random_state: RandomState,
    *,
    keeps_pure_rows: bool = False,
) -> tuple[Mask, str]:
    """Mark the rows of the hold-out, and say in words how they were chosen."""
    is_test = np.zeros(len(table), dtype=bool)
    if test_size is not None and not isinstance(test, str):
        raise InputError(Option("test_size"), " is the share of a hold-out that is drawn. Drop it.")
    if test is None:
        return is_test, ""
    if isinstance(test, str):
        usual = _TEST_SIZES[check_choice("test", test, _TEST_SIZES)]
        share, rows = usual if test_size is None else test_size, "rows"
        if keeps_pure_rows and test != "compounds" and 0 < table.is_pure[is_used].mean() < 1:
            is_used, rows = is_used & ~table.is_pure, "blends"
        is_test[is_used] = hold_out_mask(table.take(is_used), test, share, random_state)
        return is_test, f"{100 * is_test[is_used].mean():.0f} % of the {rows}, held out by {test}"
    is_test = np.asarray(test)
    if is_test.dtype != bool or is_test.shape != (len(table),):
        raise InputError(f"test must be a mask of {len(table):,} booleans, one for each row of X.")
    if is_test[is_used].all() or not is_test[is_used].any():
        only_blends = table.is_pure.any() and not is_used[table.is_pure].any()
        rows = "blends" if only_blends else "rows"
        unused = "" if is_used.all() else " Rows that the model leaves out do not count."
        raise InputError(
            f"test must mark some {rows} as the hold-out, and leave some to train on.{unused}"
        )
    return is_test, "the rows marked as the test set"


def repeated_compositions(table: MixtureTable, training: Rows, tested: Rows) -> list[Message]:
    """Say if the user's own hold-out repeats training blends, which a drawn one never does."""
    ids = table.composition_ids
    if not (n_rows := int(np.isin(ids[tested.positions], ids[training.positions]).sum())):
        return []
    return [
        (
            f"The hold-out repeats the composition of a training row in {counted(n_rows, 'row')}, "
            "so its errors may be smaller than those of a new blend.",
        )
    ]


def among(held_out: pd.DataFrame, is_kept: Mask) -> pd.DataFrame:
    """Keep the out-of-fold rows that a mask over the training rows marks."""
    return held_out[is_kept[held_out["row"].to_numpy(np.intp)]].reset_index(drop=True)
