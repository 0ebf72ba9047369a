"""What is asked for: the user's options and, apart from them, the record of the training file."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from skmix._utils.wording import Option
from skmix.compounds import folded
from skmix.handbook import NameTable
from skmix.io._options import ALL, ReadOptions

Labels = Mapping[str, object]


@dataclass(frozen=True)
class Request:
    """The options for one file.

    `training` is the record of a model's training file if `for_model` is set, and else that of any
    files before this one. `structures` maps names to SMILES. `labels` has, for each target that is
    a class, the label of each spelling. The user has no way to give the `lacking` options.
    """

    options: ReadOptions = field(default_factory=ReadOptions)
    training: ReadOptions = field(default_factory=ReadOptions)
    for_model: bool = False
    structures: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, Labels] = field(default_factory=dict)
    lacking: Collection[str] = ()

    @classmethod
    def of(cls, options: ReadOptions, structures: Mapping[str, str]) -> Self:
        training = options.training or ReadOptions()
        recorded = training.names if isinstance(training.names, Mapping) else {}
        own = replace(options, training=None)
        return cls(own, training, options.training is not None, {**recorded, **structures})

    @cached_property
    def name_table(self) -> NameTable:
        return NameTable(self.structures)

    @cached_property
    def listed_structureless(self) -> tuple[str, ...]:
        return *self.training.listed_structureless, *self.options.listed_structureless

    @property
    def accepts_all(self) -> bool:
        """Whether any name that does not resolve is taken as having no structure."""
        names = self.options.structureless
        return names if isinstance(names, bool) else ALL in names

    def accepting(self, names: Iterable[str]) -> Option:
        """Return the option that accepts these names as well."""
        given = *[ALL] * self.accepts_all, *self.options.listed_structureless
        return Option("structureless", (*given, *names))

    def is_structureless(self, name: str) -> bool:
        """Whether this name is listed as having no structure."""
        return folded(name) in self._structureless_keys

    @cached_property
    def _structureless_keys(self) -> frozenset[str]:
        return frozenset(map(folded, self.listed_structureless))
