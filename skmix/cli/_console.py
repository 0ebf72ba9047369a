"""Notes, warnings and progress on standard error, in the user's names and our flags."""

import shlex
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from textwrap import TextWrapper

from skmix._utils.wording import Option, Part, Wording, as_keyword

_WIDTH = 100
_ONE_VALUE_EACH = ("target", "classes", "conditions", "solutes", "ignore")


class Console:
    """Words every message of a command. The command adds to `names` as it learns them."""

    def __init__(self, flags: Mapping[Option, str]) -> None:
        self.names: dict[str, str] = {}
        self.wording = Wording(self.names, partial(_as_flag, flags))

    def say(self, *parts: Part) -> None:
        print(self.wording.write(*parts), file=sys.stderr, flush=True)

    def say_each(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            self.say(sentence)

    def sentence(self, text: str) -> str:
        """Add a full stop and a capital letter, which a name or a SMILES must not get."""
        is_named = text.startswith((*self.names, *self.names.values()))
        text = text if is_named else f"{text[:1].upper()}{text[1:]}"
        return text if text.endswith((".", "?")) else f"{text}."

    def show_warning(self, message: Warning | str, *_: object, **__: object) -> None:
        self.say(f"warning: {message}")


def _as_flag(flags: Mapping[Option, str], option: Option) -> str:
    flag = flags.get(Option(option.name))
    if flag is None:
        return f"{as_keyword(option)} in Python"
    if isinstance(option.value, list | tuple):
        words = ["rest" if word is None else str(word) for word in option.value]
    elif option in flags or option.value is True:
        return flags.get(option, flag)
    else:
        words = [str(option.value)]
    if option.name in _ONE_VALUE_EACH:
        return " ".join(f"{flag} {shlex.quote(word)}" for word in words)
    return f"{flag} {shlex.join(words)}"


def wrapped(sentences: Iterable[str]) -> str:
    wrapper = TextWrapper(
        _WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(map(wrapper.fill, sentences))
