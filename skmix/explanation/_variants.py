"""Ask a model about the rows of X with other fractions, and everything else as it was."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.utils.validation import check_is_fitted

from skmix._inspect import fitted_parts, row_reasons
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.quiet import quietly
from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.text import labelled
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.compounds import has_structure, name_of_id
from skmix.domain import ApplicabilityDomain
from skmix.metrics import probability_column
from skmix.mixtures import (
    SLOT,
    MixturesLike,
    MixtureTable,
    has_slot_names,
    named_columns,
    parse_mixtures,
    written_names,
)

NO_VALUE = ReasonCode("no_value", "the model gives no value for this blend")
NEVER_VARIED = ReasonCode(
    "never_varied", "the fraction of {compound} was the same in every training row"
)
_CHECKED_ROWS = 50
_TOLERANCE = 1e-6  # of a fraction, and of the size of the predictions


@dataclass(frozen=True)
class Variants:
    """A fitted model, and the rows of X as `fractions` in X's basis beside their `settings`."""

    model: BaseEstimator
    compounds: Texts
    fractions: csr_array
    basis: Literal["mole", "mass"]
    settings: pd.DataFrame
    slot_columns: list[str]
    is_positional: bool
    names: dict[str, str]

    @classmethod
    def of(cls, model: BaseEstimator, X: MixturesLike, more: Iterable[str] = ()) -> Self:
        """Read X, and make room for `more` compounds than it holds."""
        check_is_fitted(model)
        if isinstance(X, MixtureTable):
            X = X.in_basis(X.stated_basis).to_frame()
        table = parse_mixtures(X, "all")
        table = table.in_basis(table.stated_basis)
        frame = pd.DataFrame(named_columns(X, ())).reset_index(drop=True)
        slots = [name for name in frame if SLOT.fullmatch(name)]
        compounds = np.array(list(dict.fromkeys([*table.compounds, *more])), dtype=object)
        own = table.fractions
        variants = cls(
            model,
            compounds,
            csr_array((own.data, own.indices, own.indptr), (len(table), len(compounds))),
            table.basis,
            frame.drop(columns=slots),
            slots,
            not has_slot_names(X),
            written_names(X, or_smiles=True),
        )
        variants._check_against(frame)
        return variants

    @cached_property
    def labels(self) -> Texts:
        """The user's name of each compound, with its SMILES where two share a name."""
        names = pd.Index(
            self.names.get(key, key if has_structure(key) else name_of_id(key))
            for key in self.compounds
        )
        in_full = [labelled(key, self.names) for key in self.compounds]
        return np.where(names.duplicated(keep=False), in_full, names).astype(object)

    @property
    def outputs(self) -> list[str]:
        """What is predicted. Of two classes, the first has the opposite effects of the second."""
        if not is_classifier(self.model):
            return ["prediction"]
        names = [probability_column(label) for label in self.model.classes_]
        return names[1:] if len(names) == 2 else names

    @cached_property
    def baseless(self) -> dict[str, Reason]:
        """The ingredients of whose effect the model can know nothing, and why."""
        found, model = {}, self.model
        if isinstance(model, ApplicabilityDomain) and (training := model.training_) is not None:
            x = training.in_basis(training.stated_basis).fractions
            spans = (x.max(axis=0) - x.min(axis=0)).toarray().ravel()
            is_fixed = (spans < _TOLERANCE) & (x.sum(axis=0) > 0)
            found = {key: NEVER_VARIED(key) for key in training.compounds[is_fixed]}
            model = model.estimator_
        # A new name is known by its descriptors at most. The model says if it has none.
        known = trained_on(model)
        is_new = [not (has_structure(key) or key in known) for key in self.compounds]
        if (new := np.flatnonzero(is_new)).size:
            alone = self._frame(np.zeros_like(new), self.entries(new, np.ones(len(new))))
            doubts = (reason for own in row_reasons(model, alone).distinct for reason in own)
            found |= {own.compound: own for own in doubts if own.compound in self.compounds[new]}
        return found

    def with_added(self, rows: Indices, compounds: Indices, shares: Array) -> csr_array:
        """Return x + t (e - x) for each row x, pure compound e and share t."""
        kept = csr_array(self.fractions[rows].multiply(1 - shares[:, None]))
        return kept + self.entries(compounds, shares)

    def entries(self, compounds: Indices, amounts: Array) -> csr_array:
        """Return one row per amount, which holds only that."""
        shape = (len(amounts), len(self.compounds))
        return csr_array((amounts, compounds, np.arange(len(amounts) + 1)), shape)

    def predict(self, rows: Indices, fractions: csr_array) -> Array:
        """Return a column per output, with NaN where the model cannot take so many components."""
        values = np.full((len(rows), len(self.outputs)), np.nan)
        for is_own, X, is_crowded in self._batches(rows, fractions):
            try:
                values[is_own] = self._outputs_for(X)
            except InputError as error:
                if not is_crowded or isinstance(error, MissingCompoundError):
                    raise
        return values

    def reasons(self, rows: Indices, fractions: csr_array) -> RowReasons:
        """Return the model's doubts about blends that it gives a value for."""
        with quietly():
            return row_reasons(self.model, self._as_given(self._frame(rows, fractions)))

    def _batches(
        self, rows: Indices, fractions: csr_array
    ) -> Iterator[tuple[Mask, pd.DataFrame, bool]]:
        """Keep apart the blends with more components than any row of X, which may be refused."""
        is_crowded = np.diff(fractions.indptr) > np.diff(self.fractions.indptr).max()
        if not is_crowded.all():
            yield ~is_crowded, self._frame(rows[~is_crowded], fractions[~is_crowded]), False
        # A ColumnTransformer would drop a further slot, and the rest would pass for the blend.
        picks_columns = any(isinstance(p, ColumnTransformer) for p in fitted_parts(self.model))
        if is_crowded.any() and not picks_columns:
            yield is_crowded, self._frame(rows[is_crowded], fractions[is_crowded]), True

    def _frame(self, rows: Indices, fractions: csr_array) -> pd.DataFrame:
        table = MixtureTable(self.compounds, fractions, np.empty((len(rows), 0)), (), self.basis)
        slots = table.to_frame()
        if not self.is_positional:
            empty = [name for name in self.slot_columns if name not in slots]
            slots = slots.assign(**{k: 0.0 if k.startswith(("x", "w")) else None for k in empty})
        return pd.concat([slots, self.settings.iloc[rows].reset_index(drop=True)], axis=1)

    def _as_given(self, frame: pd.DataFrame) -> MixturesLike:
        return frame.to_numpy(object) if self.is_positional else frame

    def _outputs_for(self, frame: pd.DataFrame) -> Array:
        predict = self.model.predict_proba if is_classifier(self.model) else self.model.predict
        with quietly():
            values = np.asarray(predict(self._as_given(frame)), dtype=np.float64)
        return values.reshape(len(frame), -1)[:, -len(self.outputs) :]

    def _check_against(self, frame: pd.DataFrame) -> None:
        """Refuse a model that tells a row of X from the same blend in other slots."""
        rows = np.arange(0, len(frame), -(-len(frame) // _CHECKED_ROWS))
        given = self._outputs_for(frame.iloc[rows])
        rewritten = self.predict(rows, self.fractions[rows])
        size = np.abs(given[np.isfinite(given)]).max(initial=0)
        if not np.allclose(given, rewritten, rtol=0, atol=_TOLERANCE * size, equal_nan=True):
            raise InputError(
                "The model's predictions depend on the order or spelling of the ingredients in a "
                "row, so an ingredient has no effect of its own. Does a step take a column such as "
                "'x_1' as a plain number?"
            )


def trained_on(model: BaseEstimator) -> set[str]:
    """Return the ids of the compounds that some part of a model was fitted on."""
    parts = (part for part in fitted_parts(model) if hasattr(part, "schema_"))
    return {compound for part in parts for compound in part.schema_.compounds}
