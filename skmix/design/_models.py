"""What a search asks of the user's model, be it of one target or of several."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_is_fitted

from skmix._inspect import describe, fitted_parts
from skmix._utils.quiet import quietly
from skmix._utils.reasons import ReasonsMixin
from skmix._utils.wording import Wording
from skmix.domain import ApplicabilityDomain
from skmix.metrics import probability_column
from skmix.mixtures import MixtureTable, TableSchema, fitted_table, parse_mixtures
from skmix.targets import MultiTargetModel

ModelLike: TypeAlias = BaseEstimator | Mapping[str, BaseEstimator]
ONLY_TARGET = "prediction"


@dataclass(frozen=True)
class Models:
    """The fitted model of each target. There is none before the first experiment."""

    by_target: dict[str, BaseEstimator]
    is_several: bool = False

    @classmethod
    def read(cls, model: ModelLike | None) -> Self:
        if model is None:
            return cls({})
        for own in model.values() if isinstance(model, Mapping) else [model]:
            check_is_fitted(own)
        if isinstance(model, MultiTargetModel | Mapping):
            return cls(dict(model if isinstance(model, Mapping) else model.estimators_), True)
        target = _first_attribute(model, "target_")
        return cls({ONLY_TARGET if target is None else target.name: model})

    def named(self, name: str) -> str | None:
        """Return the target that goes by `name`. A model's only target has a second name."""
        if name == ONLY_TARGET and len(self.by_target) == 1:
            return next(iter(self.by_target))
        return name if name in self.by_target else None

    def column(self, target: str, name: str) -> str:
        """Name a column of `assess`."""
        return f"{target}_{name}" if self.is_several else name

    @cached_property
    def trainings(self) -> list[MixtureTable]:
        """The training rows of every target that remembers them, the longest table first."""
        tables = (_first_attribute(own, "training_") for own in self.by_target.values())
        return sorted((own for own in tables if own is not None), key=len, reverse=True)

    @property
    def training(self) -> MixtureTable | None:
        return next(iter(self.trainings), None)

    @cached_property
    def reader(self) -> Any:
        """The outermost estimator that reads mixtures, if there is one."""
        parts = (part for own in self.by_target.values() for part in fitted_parts(own))
        return next((part for part in parts if hasattr(part, "schema_")), None)

    @property
    def schema(self) -> TableSchema | None:
        return None if self.reader is None else self.reader.schema_

    @property
    def compounds(self) -> list[str]:
        """The compounds that had an amount in training."""
        if (table := self.training) is None:
            return [] if self.schema is None else list(self.schema.compounds)
        return list(table.compounds[table.fractions.sum(axis=0) > 0])

    def parse(self, X: Any) -> MixtureTable:
        """Read X in the basis and the units of training."""
        if self.reader is None:
            return parse_mixtures(X, "all")
        with quietly():
            return fitted_table(self.reader, X)

    def assess_one(self, target: str, X: Any, wording: Wording | None = None) -> pd.DataFrame:
        """Return the target's `assess`, or as much of it as a bare model can fill in."""
        model = self.by_target[target]
        if isinstance(model, ApplicabilityDomain):
            return model.assess(X, wording=wording).reset_index(drop=True)
        if hasattr(model, "assess"):
            return model.assess(X).reset_index(drop=True)
        if is_classifier(model):
            names = [probability_column(label) for label in model.classes_]
            chances = pd.DataFrame(model.predict_proba(X), columns=names)
            return pd.DataFrame({"prediction": model.predict(X)}).join(chances)
        if (with_std := describe(model).predict_with_std) is None:
            return pd.DataFrame({"prediction": np.ravel(model.predict(X))})
        return pd.DataFrame(dict(zip(("prediction", "std"), with_std(X), strict=True)))

    def assess(self, X: Any, wording: Wording) -> dict[str, pd.DataFrame]:
        frames = {}
        for target, model in self.by_target.items():
            with quietly():
                frames[target] = frame = self.assess_one(target, X)
                if "reason" in frame and isinstance(model, ReasonsMixin):
                    frame["reason"] = model.row_reasons(X).texts(wording)
        return frames


def _first_attribute(model: BaseEstimator, name: str) -> Any:
    found = (getattr(part, name, None) for part in fitted_parts(model))
    return next((value for value in found if value is not None), None)
