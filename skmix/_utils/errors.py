"""The errors that are the input's fault. Any other exception is a bug, and is never caught."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from skmix._utils.wording import Part, Wording


class InputError(ValueError):
    """The data or an option is wrong. The message is kept in `parts`, for `Wording.write`.

    >>> from skmix._utils.wording import Option
    >>> print(InputError("Say what the amounts measure (", Option("basis", "mass"), ")."))
    Say what the amounts measure (basis='mass').
    """

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.args

    def __str__(self) -> str:
        return Wording().write(*self.parts)


class Refusal(InputError):
    """These rows cannot support the model, although others might. A fold catches only this."""


class MissingCompoundError(Refusal):
    """Something that the model needs of `compounds` is not known, such as a pure value."""

    def __init__(self, *parts: Part, compounds: Iterable[str] = ()):
        super().__init__(*parts)
        self.compounds = list(compounds)


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say what an `InputError` from the block is about, where there are several candidates."""
    try:
        yield
    except InputError as error:
        error.args = (f"{subject}: ", *error.parts)
        raise
