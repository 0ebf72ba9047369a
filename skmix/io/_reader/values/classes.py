"""Which targets are classes, and the one label of each class."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from skmix.compounds import folded
from skmix.io._reader.columns.column import GAPS, Column
from skmix.io._reader.headers.words import word_set
from skmix.io._reader.request import Labels
from skmix.mixtures import Target

_TRUE, _FALSE = word_set("true wahr vrai"), word_set("false falsch faux")
YES = _TRUE | word_set("yes y pass passed ja oui 1")
NO = _FALSE | word_set("no n fail failed nein non 0")
_STARTS_AS_A_NUMBER = re.compile(r"\W*\d")
_SPREADSHEET_ERROR = re.compile(r"=.+|#.*[!?]")
_STRAY = 0.05  # fewer numbers than this share, among words, are slips in a column of classes
_MEASURED_KINDS = ("flash_point", "lower_limit", "upper_limit", "auto_ignition")


def class_key(text: str) -> str:
    """Spell a cell as all of its class are spelt.

    >>> [class_key(text) for text in ("Very-low ", "VERY LOW", "1.0", "-")]
    ['very low', 'very low', '1', '-']
    """
    return re.sub(r"(?<=\d)[.,]0+$", "", re.sub(r"(?<=\w)[-_](?=\w)", " ", folded(text)))


def find_labels(columns: Sequence[Column], is_class: bool | None) -> Labels | None:
    """Return the labels of one target, which has a column in each file; None if it is numeric.

    Unless `is_class` tells, a target is a class if it holds words, or 0 and 1 alone.
    """
    stated = Target.from_header(columns[0].header)
    if is_class is None and (stated.kind in _MEASURED_KINDS or any(map(_has_values, columns))):
        return None
    if is_class is False:
        return None
    spellings = _spellings(columns)
    counts = {key: spellings[key].total() for key in spellings}
    is_yes_or_no = counts.keys() <= YES | NO
    if is_class is None:
        numeric = {key for key in counts if _STARTS_AS_A_NUMBER.match(key)}
        if numeric == counts.keys() and (numeric != {"0", "1"} or stated.unit):
            return None
        if not is_yes_or_no:
            if sum(counts[key] for key in numeric) > _STRAY * sum(counts.values()):
                return None
            counts = {key: count for key, count in counts.items() if key not in numeric}
    if is_yes_or_no:
        return _yes_or_no(spellings)
    if all(re.fullmatch(r"-?\d{1,9}", key) for key in counts):
        return {key: int(key) for key in counts}
    return {key: spellings[key].most_common(1)[0][0] for key in counts}


def _has_values(column: Column) -> bool:
    """Settle a long column of numbers by its first cells."""
    return column.holds_numbers and len({*map(class_key, column.sample)} - YES - NO) > 2


def _spellings(columns: Sequence[Column]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = {}
    for column in columns:
        for text, count in zip(column.texts, np.bincount(column.codes).tolist(), strict=False):
            if count and not _SPREADSHEET_ERROR.fullmatch(text):
                found.setdefault(class_key(text), Counter())[text] += count
    gaps = {*GAPS} - ({"-", "--"} if "+" in found else set())
    # "none" is a class beside "slight" and "severe", and a gap beside "yes" and "no".
    gaps |= {"none"} if found.keys() - gaps <= YES | NO | {"none"} else set()
    return {key: texts for key, texts in found.items() if key not in gaps}


def _yes_or_no(spellings: dict[str, Counter[str]]) -> Labels:
    """Make two classes of TRUE, yes, pass and 1, and their opposites, in the commonest words."""
    commonest = max(spellings, key=lambda key: spellings[key].total(), default="")
    labels: dict[str, object] = {}
    for value, words in ((True, YES), (False, NO)):
        keys = sorted(words.intersection(spellings))
        texts = sum((spellings[key] for key in keys), Counter[str]()).most_common(1)
        for key in keys:
            is_logical, is_number = commonest in _TRUE | _FALSE, commonest.isdecimal()
            labels[key] = value if is_logical else int(value) if is_number else texts[0][0]
    return labels
