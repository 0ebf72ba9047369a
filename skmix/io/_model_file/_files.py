"""Save and load a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from skmix._utils.errors import InputError
from skmix._utils.notebook import ShownAsTable
from skmix._utils.types import FilePath
from skmix.io._atomic import replace_atomically
from skmix.io._model_file._archive import Archive, TooLargeError, read_archive, write_archive
from skmix.io._model_file._probes import change_in, take_probes
from skmix.io._model_file._schema import (
    FORMAT,
    FORMAT_VERSION,
    Builder,
    Manifest,
    Model,
    parameter_to_tree,
    state_to_tree,
)
from skmix.io._model_file._spelling import new_spellings, respelled
from skmix.io._model_file.from_v1 import from_v1, keep_old_drawings
from skmix.io._options import ReadOptions
from skmix.mixtures import Drift, Target, TargetKind
from skmix.targets import MultiTargetModel

# The libraries that a model's numbers depend on, as messages name them.
_LIBRARIES = {"skmix": "skmix", "rdkit": "RDKit", "chemicals": "chemicals", "thermo": "thermo"}


@dataclass(frozen=True, repr=False)
class SavedModel(ShownAsTable):
    """What a model file holds.

    Parameters
    ----------
    model : estimator
        The fitted model.
    target, unit : str, default=""
        What it predicts. Empty for a `MultiTargetModel`, which knows its own.
    names : dict, default={}
        Canonical SMILES to the user's name for the compound.
    reading : ReadOptions, default=None
        How the training file was read.
    kind : str, default=None
        The kind of property, such as ``"flash_point"``. None infers it from `target`.
    """

    model: BaseEstimator
    target: str = ""
    unit: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    reading: ReadOptions | None = None
    kind: TargetKind | None = None

    @property
    def target_record(self) -> Target:
        """The target of a model that has one."""
        inferred = Target.from_header(self.target, self.unit)
        return Target(self.target, self.unit, self.kind or inferred.kind)

    @property
    def by_target(self) -> dict[Target, BaseEstimator]:
        """The model of each target."""
        if isinstance(model := self.model, MultiTargetModel):
            return {model.targets_[name]: own for name, own in model.estimators_.items()}
        return {self.target_record: model}

    def _headline(self) -> tuple[str, pd.DataFrame]:
        rows = {own.name: (own.unit, own.kind) for own in self.by_target}
        table = pd.DataFrame.from_dict(rows, orient="index", columns=["unit", "property"])
        return f"A saved {type(self.model).__name__}", table


def save_model(model: BaseEstimator | SavedModel, path: FilePath) -> None:
    """Write a fitted model to a file that later releases open, whole or not at all.

    Parameters
    ----------
    model : estimator or SavedModel
        An `ApplicabilityDomain`, `MultiTargetModel`, regressor, classifier or transformer built
        from skmix's own estimators, splitters and tables, or a Pipeline of these.
    path : path
        The file to write, by custom ending in ``.skmix``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skmix import BlendingRuleRegressor
    >>> X = [["C", "CCC", 0.5, 0.5]]
    >>> rule = BlendingRuleRegressor("linear", pure_values={"C": 5.0, "CCC": 2.0})
    >>> with TemporaryDirectory() as folder:
    ...     save_model(rule.fit(X, [3.0]), f"{folder}/rule.skmix")
    ...     loaded = load_model(f"{folder}/rule.skmix")
    >>> loaded.predict(X)
    array([3.5])
    """
    saved = model if isinstance(model, SavedModel) else SavedModel(model)
    check_is_fitted(saved.model)
    models, written_with = [], {name: version(name) for name in (*_LIBRARIES, "scikit-learn")}
    for target, estimator in saved.by_target.items():
        if drift := getattr(estimator, "drift_", None):
            written_with = drift.written_with
        models.append(Model(target, estimator, drift.probes if drift else take_probes(estimator)))
    manifest = Manifest(
        FORMAT,
        FORMAT_VERSION,
        written_with,
        dict(saved.names),
        parameter_to_tree(saved.reading),
        models,
        isinstance(saved.model, MultiTargetModel),
    )
    with replace_atomically(path) as temporary:
        write_archive(state_to_tree(manifest), temporary)


def load_model(path: FilePath, *, allow_drift: bool = False) -> BaseEstimator:
    """Open a model file, and return the fitted model.

    Parameters
    ----------
    path : path
        A file that `save_model` or ``skmix fit`` wrote, in this release or an earlier one.
    allow_drift : bool, default=False
        The file holds the outputs for a few rows. If they come out differently now, as when RDKit
        has changed a descriptor, the model refuses the compounds affected. True makes it warn.

    Returns
    -------
    estimator
        It gives the numbers that it gave when it was saved.
    """
    return load_saved(path, allow_drift=allow_drift).model


def load_saved(path: FilePath, *, allow_drift: bool = False) -> SavedModel:
    """Open a model file, and return the model with all that was saved beside it.

    Parameters
    ----------
    path : path
        The model file.
    allow_drift : bool, default=False
        As in `load_model`.

    Returns
    -------
    SavedModel
        The model, its target and unit, the compounds' names, and the reading options.
    """
    builder = Builder()
    with Path(path).open("rb") as file:
        try:
            manifest = builder.state(_current_tree(read_archive(file)), Manifest)
            for model in manifest.models:
                _check(model, builder.parts[model.estimator], manifest.written_with, allow_drift)
            reading = builder.parameter(manifest.reading)
        except (TooLargeError, _NewerFormatError) as error:
            raise InputError(f"{path}: ", *error.parts) from None
        except ImportError:
            raise
        except Exception as error:  # a damaged file can break any library in any way
            raise InputError(
                f"{path} is not a skmix model file, or is damaged ({error})."
            ) from None
    if manifest.is_multi_target:
        whole = MultiTargetModel.from_fitted({own.target: own.estimator for own in manifest.models})
        return SavedModel(whole, names=manifest.names, reading=reading)
    name, unit, kind = msgspec.structs.astuple(model.target)
    return SavedModel(model.estimator, name, unit, manifest.names, reading, kind)


class _NewerFormatError(InputError):
    """A later release wrote the file."""


def _current_tree(archive: Archive) -> Any:
    tree = archive.tree
    if tree["format"] != FORMAT:
        raise ValueError(f"its format is {tree['format']!r}")
    if tree["format_version"] > FORMAT_VERSION:
        raise _NewerFormatError(
            f"Its format version, {tree['format_version']}, is newer than this skmix reads "
            f"({FORMAT_VERSION}). Upgrade skmix."
        )
    is_v1 = tree["format_version"] == 1
    if not (is_v1 or archive.is_intact):  # version 1 has no checksum
        raise ValueError("its contents have changed since it was saved")
    tree = from_v1(tree) if is_v1 else tree
    if spellings := new_spellings([model["estimator"] for model in tree["models"]]):
        tree = respelled(tree, spellings)
        if is_v1:
            keep_old_drawings(tree, {new: old for old, new in spellings.items()})
    return tree


def _check(
    model: Model, parts: list[BaseEstimator], then: dict[str, str], is_allowed: bool
) -> None:
    """Run the probes. If an output has changed, tell every part of the model."""
    check_is_fitted(model.estimator)
    if not any(probe.is_new for probe in model.probes):
        take_probes(model.estimator)  # damage in a version-1 file must show now, not later
    changes = [(probe, change_in(model.estimator, probe)) for probe in model.probes]
    if not (changed := [(probe, change) for probe, change in changes if change]):
        return
    versions = ", ".join(
        f"{label} {then[name]} (now {version(name)})"
        for name, label in _LIBRARIES.items()
        if name in then
    )
    cause = (
        f"It no longer gives the outputs that it was saved with: {changed[0][1]}. It was written "
        f"with {versions}."
    )
    schemas = [part.schema_ for part in parts if hasattr(part, "schema_")]
    trained_on = frozenset(compound for schema in schemas for compound in schema.compounds)
    unaffected = trained_on if all(probe.is_new for probe, _ in changed) else frozenset()
    for part in parts:
        part.drift_ = Drift(cause, unaffected, is_allowed, model.probes, then)
