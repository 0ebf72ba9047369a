"""Format version 2: estimators as a recipe and a declared state, to and from a plain tree."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any, get_origin

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from skmix._utils.errors import InputError
from skmix._utils.records import Record
from skmix._utils.types import Texts
from skmix.io._model_file._archive import cannot_hold
from skmix.io._model_file._classes import declared_state, listed_class, parameter_names
from skmix.mixtures import Probe, TableSchema, Target

FORMAT = "skmix-model"
FORMAT_VERSION = 2
_PLAIN = (str, int, float, np.number, np.bool_, type(None), type(pd.NA))

# What any estimator may record of its input. Every other attribute is declared by its class.
INPUT_STATE = {
    "schema_": TableSchema,
    "condition_names_": tuple[str, ...],
    "n_features_in_": int,
    "feature_names_in_": Texts,
}


class Model(Record, frozen=True):
    """The model of one target, with rows whose outputs it must still give."""

    target: Target
    estimator: BaseEstimator
    probes: list[Probe]


class Manifest(Record, frozen=True):
    """The whole of ``model.json``.

    `reading` is the recipe of a `ReadOptions`. `is_multi_target` has the models open as one
    `MultiTargetModel`.
    """

    format: str
    format_version: int
    written_with: dict[str, str]
    names: dict[str, str]
    reading: Any
    models: Annotated[list[Model], msgspec.Meta(min_length=1)]
    is_multi_target: bool = False


def state_to_tree(value: Any) -> Any:
    """Write typed state. The types are not written, since the reader knows them."""
    if isinstance(value, BaseEstimator):
        return parameter_to_tree(value)
    if isinstance(value, Record):
        config = value.__struct_config__
        tag = {} if config.tag is None else {config.tag_field: config.tag}
        return tag | state_to_tree(msgspec.structs.asdict(value))
    if dataclasses.is_dataclass(value):
        return {f.name: state_to_tree(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: state_to_tree(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [state_to_tree(item) for item in value]
    return value


def parameter_to_tree(value: Any) -> Any:
    """Write the argument of a constructor, which may be of many types, with its type."""
    cls = type(value)
    if cls is listed_class(cls.__name__):
        parameters = {
            name: parameter_to_tree(getattr(value, name)) for name in parameter_names(cls)
        }
        declared = (INPUT_STATE | declared_state(cls)).keys() & vars(value).keys()
        state = {name: state_to_tree(getattr(value, name)) for name in sorted(declared)}
        return {"class": cls.__name__, "parameters": parameters, "state": state}
    match value:
        case list() | range() | pd.Index():
            return [parameter_to_tree(item) for item in value]
        case set() | frozenset():
            return parameter_to_tree(sorted(value))
        case tuple():
            return {"tuple": parameter_to_tree(list(value))}
        case Mapping():
            return {"keys": list(value), "values": parameter_to_tree(list(value.values()))}
        case pd.Series():
            return {"series": [_cells(value), value.index.to_numpy(), value.name]}
        case pd.DataFrame():
            return {"frame": [_cells(value), value.index.to_numpy(), value.columns.to_numpy()]}
        case None | int() | float() | str() | np.generic() | np.ndarray():
            return value
        case np.random.Generator() | np.random.RandomState():
            raise InputError("A model file cannot hold a random generator. Seed with an integer.")
    raise cannot_hold(value)


def _cells(table: pd.Series | pd.DataFrame) -> NDArray[Any]:
    """Return a table's values, with text for cells such as dates, which no estimator reads."""
    if (values := table.to_numpy()).dtype.kind in "biuf":
        return values
    plain = table.astype(object).map(lambda cell: cell if isinstance(cell, _PLAIN) else str(cell))
    return plain.to_numpy(object)


class Builder:
    """Rebuild objects through their constructors, checking all state against its declared type.

    Attributes
    ----------
    parts : dict
        For each estimator that was built, itself and all those inside it.
    """

    def __init__(self) -> None:
        self.parts: dict[BaseEstimator, list[BaseEstimator]] = {}

    def state(self, tree: Any, kind: Any) -> Any:
        return msgspec.convert(tree, kind, dec_hook=self._leaf)

    def parameter(self, tree: Any) -> Any:
        match tree:
            case list():
                return [self.parameter(item) for item in tree]
            case {"class": name, "parameters": parameters, "state": state}:
                return self._object(name, parameters, state)
            case {"tuple": items}:
                return tuple(self.parameter(items))
            case {"keys": keys, "values": values}:
                return dict(zip(keys, self.parameter(values), strict=True))
            case {"series": [values, index, name]}:
                return pd.Series(values, index, name=name)
            case {"frame": parts}:
                return pd.DataFrame(*parts).infer_objects()
            case dict():
                raise ValueError(f"it holds an unknown kind of value, {list(tree)}")
        return tree

    def _leaf(self, kind: Any, tree: Any) -> Any:
        """Build what msgspec does not know: an estimator. An array only has its class checked."""
        cls = get_origin(kind) or kind
        return self.parameter(tree) if issubclass(cls, BaseEstimator) else tree

    def _object(self, name: str, parameters: dict[str, Any], state: dict[str, Any]) -> Any:
        if (cls := listed_class(name)) is None:
            raise ValueError(f"it names the unknown class {name!r}")
        n_earlier = len(self.parts)
        built = cls(**{key: self.parameter(value) for key, value in parameters.items()})
        declared = declared_state(cls)
        if state.keys() - INPUT_STATE.keys() not in (set(), declared.keys() - INPUT_STATE.keys()):
            raise ValueError(f"its {name} has the attributes {sorted(state)}")
        for key, tree in state.items():
            setattr(built, key, self.state(tree, (INPUT_STATE | declared)[key]))
        if isinstance(built, BaseEstimator):
            self.parts[built] = [*list(self.parts)[n_earlier:], built]
        return built
