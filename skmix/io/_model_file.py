"""The durable model file: a zip archive of JSON and arrays, which runs no code when opened."""

import json
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from skmix.compounds import UndefinedDescriptorWarning
from skmix.io._atomic import replace_atomically
from skmix.io._options import ReadOptions, option
from skmix.io._serialise import decode, encode
from skmix.mixtures import MixtureTable, parse_mixtures

FORMAT = "skmix-model"
FORMAT_VERSION = 1
MAX_MODEL_BYTES = 2 * 2**30
_MAX_JSON_BYTES = 256 * 2**20
_MANIFEST = "model.json"
_REFERENCE_ROWS = 4
_REFERENCE_TOLERANCE = 1e-6
# A model may keep its training compounds' descriptors, so only a stranger shows a changed RDKit.
_STRANGERS = ("CCCC(C)C(=O)OCC=C", "CCCCC(O)c1ccccc1")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)
_DAMAGE += (AttributeError, RuntimeError, MemoryError)  # type: ignore[assignment]


@dataclass(frozen=True)
class SavedModel:
    """What a model file holds.

    Attributes
    ----------
    model : estimator
    target, unit : str
    names : dict
        Canonical SMILES to the user's name for the compound.
    reading : ReadOptions or None
        How the training file was read.
    """

    model: Any
    target: str = ""
    unit: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    reading: ReadOptions | None = None


def save_model(model: Any, path: str | PathLike[str]) -> None:
    """Write a fitted model to a file that later releases open, whole or not at all.

    Parameters
    ----------
    model : estimator or SavedModel
        An `ApplicabilityDomain` or regressor built from skmix's own estimators and tables.
    path : path

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor
    >>> path = getfixture("tmp_path") / "rule.skmix"
    >>> X = [["C", "CCC", 0.5, 0.5]]
    >>> rule = BlendingRuleRegressor("linear", pure_values={"C": 5.0, "CCC": 2.0})
    >>> save_model(rule.fit(X, [3.0]), path)
    >>> load_model(path).predict(X)
    array([3.5])
    """
    saved = model if isinstance(model, SavedModel) else SavedModel(model)
    check_is_fitted(saved.model)
    arrays: list[NDArray[Any]] = []

    def store(array: NDArray[Any]) -> int:
        arrays.append(array)
        return len(arrays) - 1

    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_with": {name: version(name) for name in ("skmix", "rdkit", "scikit-learn")},
        "conditions": list(getattr(saved.model, "condition_names_", ())),
    } | {name: encode(value, store) for name, value in vars(saved).items()}
    manifest["references"] = encode(_references(saved.model), store)
    text = json.dumps(manifest, allow_nan=False)
    if len(text) > _MAX_JSON_BYTES or sum(a.nbytes for a in arrays) + len(text) > MAX_MODEL_BYTES:
        raise ValueError(f"The model is larger than a file may be, {MAX_MODEL_BYTES >> 20} MB.")
    with replace_atomically(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            with archive.open(f"arrays/{number}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_model(path: str | PathLike[str], *, allow_drift: bool = False) -> Any:
    """Open a model file, and return the fitted model.

    Parameters
    ----------
    path : path
    allow_drift : bool, default=False
        The file holds a few reference predictions. If they come out differently now, as when
        RDKit has changed a descriptor, that is an error; True makes it a warning.
    """
    return load_saved(path, allow_drift=allow_drift).model


def load_saved(path: str | PathLike[str], *, allow_drift: bool = False) -> SavedModel:
    """Like `load_model`, with the target, unit, names and reading options beside the model."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = _read_manifest(archive)

                def load(number: int) -> NDArray[Any]:
                    with archive.open(f"arrays/{number}.npy") as member:
                        return np.lib.format.read_array(member, allow_pickle=False)

                names = SavedModel.__dataclass_fields__
                saved = SavedModel(**{name: decode(manifest[name], load) for name in names})
                drift = _drift(saved.model, decode(manifest["references"], load))
        except _Refusal as error:
            raise ValueError(f"{path} {error}") from None
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is not a skmix model file, or is damaged ({error})."
            ) from None
    if drift:
        then = manifest["written_with"]
        message = (
            f"{path} no longer gives the predictions that it was saved with: {drift}. It was "
            f"written with skmix {then['skmix']} and RDKit {then['rdkit']}, and these are "
            f"{version('skmix')} and {version('rdkit')}. Install those versions, fit again, or "
            f"allow the drift {option('allow_drift', True)}."
        )
        if not allow_drift:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)
    return saved


class _Refusal(Exception):
    """The file is sound, as far as can be seen, but will not be opened."""


def _read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_MODEL_BYTES or archive.getinfo(_MANIFEST).file_size > _MAX_JSON_BYTES:
        raise _Refusal(
            f"is too large: it unpacks to {unpacked >> 20:,} MB, and the limit is "
            f"{MAX_MODEL_BYTES >> 20:,} MB, of which {_MAX_JSON_BYTES >> 20} MB JSON."
        )
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']!r}")
    if manifest["format_version"] > FORMAT_VERSION:
        raise _Refusal(
            f"has format version {manifest['format_version']}, which is newer than this skmix "
            f"reads ({FORMAT_VERSION}). Upgrade skmix."
        )
    return manifest


def _references(model: Any) -> list[tuple[pd.DataFrame, NDArray[np.float64]]]:
    """Predict a few training rows, and one with compounds that the model has not seen."""
    names = tuple(getattr(model, "condition_names_", ()))
    strangers = parse_mixtures([[*_STRANGERS, 0.4, 0.6, *[300.0] * len(names)]], names)
    tables = [strangers]
    if isinstance(training := getattr(model, "training_", None), MixtureTable):
        known = training.take(np.linspace(0, len(training) - 1, _REFERENCE_ROWS).astype(int))
        tables = [known, replace(strangers, conditions=known.conditions[:1])]
    references = []
    for frame in map(MixtureTable.to_frame, tables):
        try:
            references.append((frame, _predict(model, frame)))
        except ValueError:  # a model that rests on tables cannot predict strangers
            continue
    return references


def _predict(model: Any, frame: pd.DataFrame) -> NDArray[np.float64]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UndefinedDescriptorWarning)
        return model.predict(frame)


def _drift(model: Any, references: list[tuple[pd.DataFrame, NDArray[np.float64]]]) -> str:
    """Describe the first reference prediction that has changed, if any has."""
    scale = max((np.abs(expected).max() for _, expected in references), default=0.0)
    for frame, expected in references:
        found = _predict(model, frame)
        for then, now in zip(expected, found, strict=True):
            if not abs(now - then) <= _REFERENCE_TOLERANCE * scale:
                return f"{then:.7g} has become {now:.7g}"
    return ""
