"""One sheet of several files' sheets, or a message where they disagree."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import counted, some_of
from skmix._utils.units import condition_quantity, convert, find_unit
from skmix._utils.wording import Option
from skmix.compounds import folded
from skmix.handbook import NameQuestion
from skmix.io._options import ReadOptions
from skmix.io._reader.faults import name_rows
from skmix.io._reader.headers.amounts import mentions_amount
from skmix.io._reader.headers.words import as_setting, header_key
from skmix.io._reader.sheet.campaign import in_file
from skmix.io._reader.sheet.sheet import Sheet
from skmix.mixtures import Target

_SLOT = r"^(name|smiles|x|w)_\d+$"
_SLOT_ORDER = ("name", "smiles", "x", "w")


def joined(
    sheets: Mapping[str, Sheet], asked: Mapping[str, Sequence[str]], targets: Sequence[str]
) -> Sheet:
    """Put the files' rows one below another. `asked` has those of the `targets` that each has."""
    parts, first = list(sheets.values()), next(iter(sheets.values()))
    _refuse_changed_constants(sheets)
    _refuse_doubtful_scales(sheets)
    by_mass = any("w_1" in sheet.X for sheet in parts)
    for file, sheet in sheets.items():
        if by_mass and len(sheet.X) and "w_1" not in sheet.X and sheet._by_mass is None:
            raise InputError(
                f"{file} is by {sheet.basis.replace('_', ' ')} and has an ingredient with no molar "
                "mass, so it cannot join a file that is by mass. Give every amount by mass."
            )
    X = _stacked(sheets, by_mass=by_mass)
    measured = {name: _target(name, sheets, asked) for name in targets}
    Y = pd.DataFrame({target.name: values for target, values, _ in measured.values()})
    files = np.repeat(np.array(list(sheets), dtype=object), [len(sheet.X) for sheet in parts])
    row_numbers = np.concatenate([sheet.row_numbers for sheet in parts])
    starts = np.cumsum([0, *(len(sheet.X) for sheet in parts)])
    doubts = [
        *(
            f"{file} has no column {measured[name][0].name!r}; its rows serve the other targets."
            for file in sheets
            for name in targets
            if name not in asked[file]
        ),
        *_repeats(X, Y, files, row_numbers),
    ]
    mixture_names = [
        np.full(len(sheet.cells), "") if sheet.mixture_names is None else sheet.mixture_names
        for sheet in parts
    ]
    is_named = any(sheet.mixture_names is not None for sheet in parts)
    is_by_mass = all(sheet.basis == "mass" and sheet._by_mass for sheet in parts)
    return replace(
        first,
        X=X,
        Y=Y.reindex(X.index),
        targets=[target for target, _, _ in measured.values()],
        bounds={target.name: signs for target, _, signs in measured.values() if signs.any()},
        cells=_cells(parts),
        positions=np.concatenate(
            [
                np.where(s.positions < 0, -1, s.positions + n)
                for s, n in zip(parts, starts[:-1], strict=True)
            ]
        ),
        problems=np.concatenate([sheet.problems for sheet in parts]),
        is_faulty=np.concatenate([sheet.is_faulty for sheet in parts]),
        mixture_names=np.concatenate(mixture_names, dtype=object) if is_named else None,
        row_numbers=row_numbers,
        files=files,
        rows=np.arange(len(X)),
        names={key: name for sheet in reversed(parts) for key, name in sheet.names.items()},
        _unresolved=partial(_unresolved, parts),
        notes=[f"{file}: {note}" for file in sheets for note in sheets[file].notes] + doubts,
        warnings=[f"{file}: {note}" for file in sheets for note in sheets[file].warnings] + doubts,
        structureless_note=" ".join(filter(None, (sheet.structureless_note for sheet in parts))),
        options=_record([s.options for s in parts], [t.name for t, _, _ in measured.values()]),
        _column=partial(_column, sheets),
        _by_mass=partial(_stacked, sheets, by_mass=True) if is_by_mass else None,
    )


def _refuse_changed_constants(sheets: Mapping[str, Sheet]) -> None:
    """A setting that never changes within a file passes unused, but may differ between files."""
    seen: dict[str, tuple[str, str]] = {}
    for file, sheet in sheets.items():
        for header, value in (sheet.options.constants or {}).items():
            other, before = seen.setdefault(header_key(header), (file, value))
            if before != value:
                raise InputError(
                    f"{header!r} is {before.removesuffix('.0')} in {other} and "
                    f"{value.removesuffix('.0')} in {file}, and may change what a row means. Make "
                    "it a condition (",
                    *(Option("conditions", (header,)), "), or leave it out ("),
                    *(Option("ignore", (header,)), ")."),
                )


def _refuse_doubtful_scales(sheets: Mapping[str, Sheet]) -> None:
    """With a balance and no unit, small percentages pass for fractions."""
    in_percent = [file for file, sheet in sheets.items() if sheet.options.amounts == "percent"]
    for file, sheet in sheets.items():
        record = sheet.options
        is_stated = any(mentions_amount(header)[1] for header in record.fractions or () if header)
        if in_percent and record.amounts == "fraction" and record.balance and not is_stated:
            raise InputError(
                f"{in_percent[0]} holds percentages, but the amounts in {file} never exceed 1. If "
                "they are percentages too, say so (",
                *(Option("amounts", "percent"), "); if not, multiply them by 100."),
            )


def _stacked(sheets: Mapping[str, Sheet], *, by_mass: bool) -> pd.DataFrame:
    frames = {
        file: sheet._by_mass() if by_mass and sheet._by_mass else sheet.X
        for file, sheet in sheets.items()
        if len(sheet.X)
    } or {file: sheet.X for file, sheet in sheets.items()}
    slots = pd.concat([X.filter(regex=_SLOT) for X in frames.values()], ignore_index=True)
    kinds = [kind for kind in _SLOT_ORDER if f"{kind}_1" in slots]
    headers = [
        f"{kind}_{k + 1}" for kind in kinds for k in range(slots.filter(like="smiles").shape[1])
    ]
    slots = slots.reindex(columns=headers).fillna({h: 0.0 for h in headers if h[0] in "xw"})
    names = slots.filter(like="name_")
    slots[names.columns] = _spelt_alike(names)
    return slots.assign(
        **_settings({f: X.drop(columns=X.filter(regex=_SLOT)) for f, X in frames.items()})
    )


def _spelt_alike(texts: pd.DataFrame) -> pd.DataFrame:
    """Write what differs only in letter case and spacing as it was first written."""
    first: dict[str, str] = {}
    distinct = pd.Series(pd.unique(texts.to_numpy(object).ravel())).dropna()
    spellings = {text: first.setdefault(folded(text), text) for text in distinct}
    return texts.apply(lambda column: column.map(spellings).astype(column.dtype))


def _settings(frames: Mapping[str, pd.DataFrame]) -> dict[str, pd.Series]:
    """Match the solutes and conditions of the files, and bring them to the first one's units."""
    found: dict[str, dict[str, pd.Series]] = {}
    for file, frame in frames.items():
        for name, values in frame.items():
            key = condition_quantity(str(name)) or header_key(str(name))
            if file in found.get(key, {}) or all(name in other for other in frames.values()):
                key = str(name)
            found.setdefault(key, {})[file] = values
    settings = {}
    for own in found.values():
        (source, model), *others = own.items()
        name, parts = str(model.name), [model]
        if lacking := [file for file in frames if file not in own]:
            raise InputError(
                f"{source} has {name!r}, and {some_of(lacking)} has not, or not in that unit. "
                "Give every file that column, or leave it out (",
                *(Option("ignore"), ")."),
            )
        for file, values in others:
            if (values.dtype.kind == "f") != (model.dtype.kind == "f"):
                raise InputError(
                    f"{name!r} holds numbers in one of {source} and {file}, and text in the other. "
                    "Write it one way."
                )
            if header_key(str(values.name)) != header_key(name):
                units = (getattr(as_setting(str(h)), "unit", None) for h in (values.name, name))
                stated, wanted = (unit.symbol if unit else "" for unit in units)
                values = _converted(values, stated, wanted, f"{name!r} of {source}", file)
            parts.append(values)
        stacked = pd.concat(parts, ignore_index=True)
        is_category = stacked.dtype.kind != "f" and not name.startswith("smiles_")
        settings[name] = _spelt_alike(stacked.to_frame()).iloc[:, 0] if is_category else stacked
    return settings


def _converted(values: pd.Series, stated: str, wanted: str, subject: str, file: str) -> pd.Series:
    source, target = find_unit(stated), find_unit(wanted)
    if source and target and source.quantity == target.quantity:
        return convert(values, source, target)
    # Letter case means nothing in "NTU", and a factor of a billion in "mPa".
    spell = str if "m" in (stated[:1].lower(), wanted[:1].lower()) else str.lower
    if spell(stated).replace(" ", "") != spell(wanted).replace(" ", ""):
        raise InputError(
            f"{subject} is in {wanted or 'no stated unit'}, but that of {file} is in "
            f"{stated or 'no stated unit'}. Convert it if need be, and give both the same header."
        )
    return values


def _target(
    name: str, sheets: Mapping[str, Sheet], asked: Mapping[str, Sequence[str]]
) -> tuple[Target, pd.Series, np.ndarray]:
    """Return a target as the first file states it, with its values and bounds in all files."""
    own = {f: sheets[f].targets[asked[f].index(name)] for f in sheets if name in asked[f]}
    filled = {file: t for file, t in own.items() if sheets[file].Y[t.name].notna().any()} or own
    source, target = next(iter(filled.items()))
    gap, values, signs = sheets[source].Y[target.name].iloc[:0], [], []
    for file, sheet in sheets.items():
        column, bounds = gap.reindex(range(len(sheet.X))), None
        if stated := filled.get(file):
            subject = f"{target.name!r} of {source}"
            column = _converted(sheet.Y[stated.name], _unit(stated), _unit(target), subject, file)
            bounds = sheet.bounds.get(stated.name)
        values.append(column)
        signs.append(np.zeros(len(sheet.X), dtype=np.intp) if bounds is None else bounds)
    return target, pd.concat(values, ignore_index=True), np.concatenate(signs)


def _unit(target: Target) -> str:
    """A unit that skmix does not know still stands in brackets."""
    return target.unit or "".join(re.findall(r"[(\[](.*)[)\]]$", target.name))


def _repeats(
    X: pd.DataFrame, Y: pd.DataFrame, files: np.ndarray, row_numbers: np.ndarray
) -> Iterator[str]:
    """Tell of rows that an earlier file has too, and refuse a file that is a copy of another."""
    keys = pd.util.hash_pandas_object(pd.concat([X, Y], axis=1).round(6), index=False).to_numpy()
    for one, other in combinations(pd.unique(files), 2):
        earlier, later = keys[files == one], keys[files == other]
        is_repeat = np.isin(later, earlier)
        is_copy = is_repeat.all() or np.isin(earlier, later).all()
        if is_copy and is_repeat.sum() > 2 and any(dtype.kind == "f" for dtype in Y.dtypes):
            whole, part = (one, other) if is_repeat.all() else (other, one)
            raise InputError(
                f"{whole} holds every row of {part}, with the same results. Give {whole} alone."
            )
        if is_repeat.any() and not Y.empty:
            rows = name_rows(row_numbers[files == other][is_repeat])
            yield (
                f"{other} repeats {counted(int(is_repeat.sum()), 'mixture')} of {one} with "
                f"the same results, taken as replicates: {rows}."
            )


def _cells(sheets: Sequence[Sheet]) -> pd.DataFrame:
    """Stack the cells under the first spelling of each header, which a file may have twice."""
    spellings: dict[str, object] = {}
    frames = []
    for sheet in sheets:
        headers = pd.Series([spellings.setdefault(folded(str(h)), h) for h in sheet.cells.columns])
        repeats = headers.groupby(headers, sort=False).cumcount()
        frames.append(sheet.cells.set_axis(pd.MultiIndex.from_arrays([headers, repeats]), axis=1))
    return pd.concat(frames, ignore_index=True, sort=False).droplevel(1, axis=1)


def _unresolved(sheets: Sequence[Sheet]) -> list[NameQuestion]:
    return list({q.text: q for sheet in sheets for q in sheet.unresolved}.values())


def _column(sheets: Mapping[str, Sheet], header: str) -> pd.Series:
    parts = []
    for file, sheet in sheets.items():
        with in_file(file):
            parts.append(sheet.column(header))
    return pd.concat(parts, ignore_index=True).rename(parts[0].name)


def _record(records: Sequence[ReadOptions], targets: Sequence[str]) -> ReadOptions:
    """Keep the first file's form, with the ingredients and the unused columns of all."""

    def merged(field: str) -> dict:
        return {k: v for own in reversed(records) for k, v in (getattr(own, field) or {}).items()}

    def listed(field: str, among: Sequence[ReadOptions] = records) -> tuple[str, ...]:
        first: dict[str, str] = {}
        for text in (text for own in among for text in getattr(own, field) or ()):
            first.setdefault(folded(text), text)
        return tuple(first.values())

    record = replace(
        records[0],
        target=tuple(targets),
        names=merged("names"),
        densities=merged("densities"),
        constants=merged("constants") or None,
        structureless=listed("structureless"),
        levels=listed("levels") or None,
        ignore=tuple(dict.fromkeys(h for own in records for h in own.ignore or ())),
    )
    if record.layout != "wide":
        return record
    alike = [own for own in records if (own.layout, own.basis) == ("wide", record.basis)]
    return replace(record, fractions=listed("fractions", alike))
