"""How a result shows itself at a prompt and in a notebook."""

from html import escape
from numbers import Integral, Real

import pandas as pd

from skmix._utils.numbers import number

# Or a notebook would read the text between two dollar signs as a formula.
_NO_MATH = "tex2jax_ignore mathjax_ignore"


class ShownAsTable:
    """Gives a result a short repr and an HTML form. A dataclass needs ``repr=False``."""

    def _headline(self) -> tuple[str, pd.DataFrame]:
        """Return a title, and the few figures that matter most."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, table = self._headline()
        return f"{title}\n{table.map(_cell).to_string()}" if len(table) else title

    def _repr_html_(self) -> str:
        title, table = self._headline()
        figures = table.map(_cell).to_html(border=0) if len(table) else ""
        return f'<div class="{_NO_MATH}"><p><b>{escape(title)}</b></p>{figures}</div>'


def _cell(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return number(float(value))
    return str(value)
