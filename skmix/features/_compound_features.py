"""The fitted form of a `descriptors=` argument: numbers for any compound, from any source."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from skmix._text import some_of
from skmix.compounds import (
    CompoundDescriptors,
    MissingCompoundError,
    canonical_smiles,
    describe_undefined,
    fill_in,
    fill_values,
)
from skmix.mixtures import MixtureTable, as_dense, feature_names

Array = NDArray[np.float64]


class CompoundFeatures(BaseEstimator):
    """Gather the descriptors of compounds from transformers and tables.

    Parameters
    ----------
    descriptors : None, "default", transformer, DataFrame or list of these
        None and ``"default"`` are RDKit's 2D descriptors. A transformer or Pipeline is cloned, and
        fitted on the list of distinct training SMILES. A DataFrame is indexed by SMILES.

    Attributes
    ----------
    names_ : list of str
        Descriptors that are defined for every training compound.
    dropped_ : list of str
        Descriptors that are not.
    is_tabulated_ : ndarray of bool
        Which of `names_` come from a DataFrame.
    """

    def __init__(self, descriptors: Any = None):
        self.descriptors = descriptors

    def fit(self, compounds: Iterable[str]) -> Self:
        """Fit on distinct canonical SMILES."""
        compounds = list(compounds)
        given = self.descriptors
        listed = given if isinstance(given, list | tuple) else [given]
        if not listed:
            raise ValueError("descriptors is an empty list; pass None for the default set.")
        self.sources_ = [_fit_source(source, compounds) for source in listed]
        blocks = [_values(source, compounds) for source in self.sources_]
        names = pd.Index(
            [
                name
                for source, block in zip(self.sources_, blocks, strict=True)
                for name in _names(source, block.shape[1])
            ],
            dtype=object,
        )
        if names.has_duplicates:
            raise ValueError(
                f"More than one descriptor is named {some_of(names[names.duplicated()].unique())}. "
                "Rename the columns of your table."
            )
        self.is_kept_, self.fill_values_ = fill_values(np.hstack(blocks))
        is_table = [isinstance(source, pd.DataFrame) for source in self.sources_]
        self.is_tabulated_ = np.repeat(is_table, [part.shape[1] for part in blocks])[self.is_kept_]
        self.names_: list[str] = names[self.is_kept_].tolist()
        self.dropped_: list[str] = names[~self.is_kept_].tolist() + [
            name for step in self._built_in() for name in step.dropped_
        ]
        return self

    def transform(self, compounds: Iterable[str]) -> Array:
        """Return one row per compound, with a warning where a value had to be filled in."""
        compounds = list(compounds)
        return fill_in(compounds, self.names_, self._kept_values(compounds), self.fill_values_)

    def outside_reasons(self, table: MixtureTable) -> NDArray[np.object_]:
        """Say, for each row, which of its compounds' descriptors are filled in."""
        compounds = table.compounds.tolist()
        notes = describe_undefined(compounds, self.names_, self._kept_values(compounds))
        for step in self._built_in():
            notes |= step.undefined(compounds)
        return table.row_notes(notes)

    def add_compounds(self, table: pd.DataFrame) -> bool:
        """Extend each source table whose columns `table` has; say whether there was one."""
        fits = [
            isinstance(source, pd.DataFrame) and source.columns.isin(table.columns).all()
            for source in self.sources_
        ]
        self.sources_ = [
            with_new_rows(source, table) if is_fit else source
            for source, is_fit in zip(self.sources_, fits, strict=True)
        ]
        return any(fits)

    def _kept_values(self, compounds: list[str]) -> Array:
        return np.hstack([_values(source, compounds) for source in self.sources_])[:, self.is_kept_]

    def _built_in(self) -> list[CompoundDescriptors]:
        """Find the sources that drop and fill undefined values by themselves."""
        return [step for source in self.sources_ for step in _built_in_steps(source)]


def _built_in_steps(source: Any) -> list[CompoundDescriptors]:
    if isinstance(source, Pipeline):
        return _built_in_steps(source[0])
    if hasattr(source, "transformer_list"):
        return [step for _, part in source.transformer_list for step in _built_in_steps(part)]
    return [source] if isinstance(source, CompoundDescriptors) else []


def _fit_source(source: Any, compounds: list[str]) -> Any:
    if source is None or (isinstance(source, str) and source == "default"):
        return CompoundDescriptors().fit(compounds)
    if isinstance(source, pd.DataFrame):
        return canonical_table(source, "descriptors")
    if hasattr(source, "fit") and hasattr(source, "transform"):
        return clone(source).fit(compounds)
    raise ValueError(
        "descriptors must be None, 'default', a transformer of SMILES, a pandas DataFrame indexed "
        f"by SMILES, or a list of these, got {source!r}."
    )


def canonical_index(table: pd.DataFrame, subject: str) -> pd.Index:
    """Return the index of a user's table of compounds as canonical SMILES."""
    try:
        return pd.Index([canonical_smiles(text) for text in table.index], dtype=object)
    except ValueError as error:
        raise ValueError(f"{subject} must be indexed by SMILES: {error}.") from None


def without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Drop each row that repeats both the compound and the values of an earlier one."""
    if not table.index.has_duplicates:
        return table
    return table[~table.reset_index(allow_duplicates=True).duplicated().to_numpy()]


def canonical_table(table: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """Index the numeric columns of a user's table of compounds by canonical SMILES."""
    index = canonical_index(table, f"The {parameter} table")
    numbers = {}
    for name, column in table.items():
        values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        if np.isnan(values).all() and column.notna().any():
            continue
        if (unreadable := np.isnan(values) & column.notna().to_numpy()).any():
            raise ValueError(
                f"The {parameter} table, row {index[unreadable][0]}, column {name!r}: "
                f"{column[unreadable].iloc[0]!r} is not a number. Use NaN for a missing value."
            )
        if str(name) in numbers:
            raise ValueError(f"The {parameter} table has two columns named {name!r}. Rename one.")
        numbers[str(name)] = values
    result = without_repeats(pd.DataFrame(numbers, index=index))
    if result.index.has_duplicates:
        raise ValueError(
            f"The {parameter} table has differing rows for "
            f"{some_of(result.index[result.index.duplicated()].unique())}. Keep one of each."
        )
    return result


def with_new_rows(known: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Append the compounds that `known` lacks. The others keep the values that were trained on."""
    return pd.concat([known, table.loc[~table.index.isin(known.index), known.columns]])


def _values(source: Any, compounds: list[str]) -> Array:
    if isinstance(source, pd.DataFrame):
        if absent := [smiles for smiles in compounds if smiles not in source.index]:
            message = f"The descriptors table has no row for {some_of(absent)}."
            raise MissingCompoundError(message, absent)
        return source.reindex(compounds).to_numpy(np.float64)
    values = as_dense(source.transform(compounds))
    if values.ndim != 2 or len(values) != len(compounds):
        raise ValueError(
            f"{type(source).__name__} must return one row per SMILES, but gave shape "
            f"{values.shape} for {len(compounds)}."
        )
    return values


def _names(source: Any, n_columns: int) -> list[str]:
    if isinstance(source, pd.DataFrame):
        return source.columns.tolist()
    return feature_names(source, n_columns, type(source).__name__.lower())
