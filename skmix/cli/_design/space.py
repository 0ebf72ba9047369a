"""The ingredients, bounds and conditions as they were typed, in the names of the training file."""

import re
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Basis
from skmix._utils.units import condition_quantity
from skmix._utils.wording import Option
from skmix.cli._names import densities_of, identify_typed, resolve_typed
from skmix.compounds import has_molar_mass, has_structure, id_of_name, name_of_id
from skmix.design import BlendSpace
from skmix.handbook import UnresolvedNamesError
from skmix.io import (
    ReadOptions,
    SavedModel,
    condition_name,
    read_densities,
    read_names,
    read_prices,
)
from skmix.mixtures import TableSchema

# Not a charge as in [Na+], nor a sign as in (+)-limonene.
_PLUS = re.compile(r"\+(?![^\[(]*[\])])")
_UNIT = re.compile(r"\s*[(\[].*")
_ANY = "any"


@dataclass(frozen=True)
class Typed:
    """A space, each candidate's id by its label, and its label by each text that was typed."""

    space: BlendSpace
    ids: dict[str, str]
    labels: dict[str, str]
    trained: list[str]


def read_space(arguments: Namespace, saved: SavedModel | None) -> Typed:
    """Take the compounds named, or else those of training; and any that an option speaks of."""
    record = (saved and saved.reading) or ReadOptions()
    models = saved.by_target.values() if saved else ()
    tables = sorted((own.training_ for own in models), key=len, reverse=True)
    trained = list(tables[0].compounds[tables[0].fractions.sum(axis=0) > 0]) if tables else []
    spelled = dict(saved.names) if saved else {}
    spelled |= {k: name_of_id(k) for k in trained if not has_structure(k) and k not in spelled}
    names = {key: key for own in tables for key in own.compounds if record.kind == "smiles"}
    names |= {name: key for key, name in spelled.items()}
    names |= read_names(record.names) | read_names(arguments.names)

    groups = [_members(text, [*names, *arguments.compounds]) for text, _ in arguments.bounds]
    balance = arguments.balance or record.balance
    texts = [*arguments.compounds, *(text for group in groups for text in group)]
    texts += filter(None, [arguments.most, arguments.least, balance])
    try:
        found = _resolve(texts, arguments, names)
    except UnresolvedNamesError as error:
        products = [repr(spelled[key]) for key in trained if not has_structure(key)]
        known = f"\nThe model knows {some_of(products, limit=30)} by name." if products else ""
        raise UnresolvedNamesError(*error.parts, known, questions=error.questions) from None
    wanted = {} if arguments.compounds else {key: spelled.get(key, key) for key in trained}
    for text in texts:
        key = found[text]
        is_respelled = text == key or not has_structure(key)
        wanted.setdefault(key, spelled.get(key, text) if is_respelled else text)
    ids: dict[str, str] = {}
    for key, label in wanted.items():
        ids[f"{label} ({key})" if label in ids else label] = key
    label_of = {key: label for label, key in ids.items()}
    labels = {text: label_of[found[text]] for text in texts}

    keys = [tuple(sorted({labels[text] for text in group})) for group in groups]
    if len(set(keys)) < len(keys):
        raise InputError("A compound has more than one bound. Give each as one LOW:HIGH.")
    has_moles = all(map(has_molar_mass, ids.values())) or (tables and tables[0].basis == "mole")
    basis = cast(Basis, arguments.basis or record.basis or ("mole" if has_moles else "mass"))
    structureless = [label for label, key in ids.items() if not has_structure(key)]
    names |= {label: key for label, key in ids.items() if has_structure(key) and label != key}
    densities = prices = None
    if basis == "liquid_volume":
        given: dict[str, float] = {}
        for source in (record.densities, arguments.densities):
            given |= read_densities(source, names, structureless=structureless)
        densities = densities_of(ids.values(), given)
    if arguments.prices:
        prices = read_prices(arguments.prices, names, structureless=structureless)
    schema = next((own.schema_ for own in models), None)
    space = BlendSpace(
        {
            label: key if has_structure(key) or key in trained else None
            for label, key in ids.items()
        },
        bounds={key: bound for key, (_, bound) in zip(keys, arguments.bounds, strict=True)},
        n_components=arguments.n_components,
        step=arguments.step,
        basis=basis,
        densities=densities,
        conditions=_conditions(arguments, schema, names),
        prices=prices and {key: prices[key] for key in ids.values() if key in prices},
        balance=balance and labels[balance],
    )
    return Typed(space, ids, labels, trained)


def _members(text: str, known: list[str]) -> list[str]:
    if text.casefold() in map(str.casefold, known):
        return [text]
    members = [part.strip() for part in _PLUS.split(text)]
    return members if all(members) else [text]


def _resolve(texts: list[str], arguments: Namespace, names: Mapping[str, str]) -> dict[str, str]:
    """Return each text's id. Only a candidate may be new and without a structure."""
    declared = {id_of_name(name) for name in arguments.structureless or ()}
    found = {text: id_of_name(text) for text in texts if id_of_name(text) in declared}
    known, questions = identify_typed([t for t in texts if t not in found], arguments.kind, names)
    found |= {text: compound.smiles for text, compound in known.items()}
    if arguments.structureless == []:
        listed = {id_of_name(text) for text in (*arguments.compounds, arguments.balance) if text}
        found |= {text: id_of_name(text) for text in questions if id_of_name(text) in listed}
    if unknown := [question for text, question in questions.items() if text not in found]:
        raise UnresolvedNamesError(questions=unknown)
    return found


def _conditions(
    arguments: Namespace, schema: TableSchema | None, names: Mapping[str, str]
) -> dict[str, Any]:
    """Read numbers, levels and solutes. A name may be a header's, such as "T (°C)"."""
    known = schema or TableSchema()
    columns = (*known.condition_names, *known.levels, *known.solute_names)
    own = {(condition_quantity(name) or _UNIT.sub("", name)).lower(): name for name in columns}
    own |= {(condition_name(column) or column).lower(): column for column in columns}
    conditions: dict[str, Any] = {}
    for typed, text in arguments.conditions:
        name = condition_name(typed) or typed
        if (name := own.get(name.lower(), name)) in conditions:
            raise InputError(f"The condition {typed} has more than one value. Give it once.")
        levels = {level.casefold(): level for level in known.levels.get(name, ())}
        if text.casefold() in levels:
            conditions[name] = levels[text.casefold()]
        elif text.casefold() == _ANY:
            conditions[name] = None
        elif name in known.solute_names:  # a name may hold a comma, as in 1,4-dioxane
            found = resolve_typed(re.split(r",\s+", text), arguments.kind, names)
            conditions[name] = [compound.smiles for compound in found.values()]
        elif levels:
            conditions[name] = [
                levels.get(k.strip().casefold(), k.strip()) for k in text.split(",")
            ]
        else:
            conditions[name] = _numbers_or_texts(typed, text)
    absent = [name for name in columns if name not in conditions]
    if absent and set(conditions) <= set(columns):
        raise InputError(
            f"The model needs a value of {some_of(absent)}. Give each as ",
            Option("conditions", f"{absent[0]}=VALUE"), ", or search it with ",
            Option("conditions", f"{absent[0]}={_ANY}"), ".",
        )  # fmt: skip
    return conditions


def _numbers_or_texts(name: str, text: str) -> Any:
    """Read LOW:HIGH as a tuple, and values between commas as a list."""
    parts = [part.strip() for part in re.split("[:,]", text)]
    try:
        numbers = [float(part.removesuffix("%")) for part in parts]
    except ValueError:  # the search refuses text where the model needs a number
        return [part.strip() for part in text.split(",")] if "," in text else text
    if re.fullmatch(r"-?\d+,\d+", text):
        raise InputError(
            f"{name}={text} may be one number or two. Write {text.replace(',', '.')}, or "
            f"'{name}={text.replace(',', ', ')}'."
        )
    if ":" in text and (len(numbers) != 2 or "," in text):
        raise InputError(f"{name}={text} is not LOW:HIGH.")
    return tuple(numbers) if ":" in text else numbers
