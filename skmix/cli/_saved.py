"""Open the saved model of ``predict`` and ``design``."""

from argparse import Namespace
from pathlib import Path

from sklearn.base import BaseEstimator

from skmix._inspect import table_holders
from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.wording import Message, Option
from skmix.cli._console import Console
from skmix.cli._outputs import MODEL_FILE
from skmix.domain import ApplicabilityDomain
from skmix.io import ReadOptions, SavedModel, load_saved, read_descriptors


def open_model(arguments: Namespace, console: Console) -> SavedModel:
    """Load the model, and extend its tables by the compounds of ``--descriptors``."""
    if (inside := Path(arguments.model_file) / MODEL_FILE).is_file():
        raise InputError(f"{arguments.model_file} is a folder. Give the model in it, {inside}.")
    saved = load_saved(arguments.model_file, allow_drift=arguments.allow_drift)
    models = saved.by_target.values()
    if any(not isinstance(own, ApplicabilityDomain) or own.training_ is None for own in models):
        raise InputError(
            "This model cannot say how far to trust its predictions of mixtures. Fit it inside an "
            "ApplicabilityDomain, and save that."
        )
    console.names |= saved.names
    if arguments.descriptors:
        _add_compounds(saved, arguments.descriptors)
    return saved


def how_to_add(model: BaseEstimator, compounds: list[str]) -> Message:
    """Name the option that supplies compounds, if one of the model's tables lacks any of them."""
    tables = (table for part in table_holders(model) for table in part.tables)
    if all(table.has(compounds).all() for table in tables):
        return ()
    return " Give the values of new compounds with ", Option("descriptors"), "."


def _add_compounds(saved: SavedModel, source: str) -> None:
    record = saved.reading or ReadOptions()
    new = read_descriptors(source, names=record.names, structureless=bool(record.structureless))
    holders = [part for own in saved.by_target.values() for part in table_holders(own)]
    if not sum(part.add_compounds(new) for part in holders):
        tables = (table for part in holders for table in part.tables)
        wanted = dict.fromkeys(some_of(map(repr, table.all_columns)) for table in tables)
        why = f"it needs {', or '.join(wanted)}" if wanted else "the model uses structures alone"
        raise InputError(f"{source} adds nothing: {why}.")
