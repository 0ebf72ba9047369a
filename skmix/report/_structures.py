"""Drawings of the compounds, and of the simplexes in an equation."""

import re
from collections import Counter
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from markupsafe import Markup
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from skmix._inspect import ModelFacts
from skmix.compounds import has_structure
from skmix.mixtures import MixturesLike
from skmix.validation import ValidationResult

_MOST_DRAWN, _MOST_COMPONENTS = 36, 3
_WIDTH, _HEIGHT = 150, 76


@runtime_checkable
class _DrawsFeatures(Protocol):
    def draw(self, name: str, mixture: MixturesLike, /) -> str: ...


class Drawn(NamedTuple):
    """A compound of the data. One without a structure has no SMILES and no drawing."""

    name: str
    smiles: str
    n_rows: int
    svg: Markup


def draw_compounds(results: list[ValidationResult]) -> list[Drawn]:
    """Draw the most frequent compounds. Each is counted for the target that has it most often."""
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    for result in results:
        table = result.table
        counts |= Counter(
            dict(zip(table.compounds, np.bincount(table.members.indices).tolist(), strict=True))
        )
        names |= {own: result.labels.name_of(own) for own in table.compounds}
    return [
        Drawn(names[own], own, n_rows, _draw(own))
        if has_structure(own)
        else Drawn(names[own], "", n_rows, Markup())
        for own, n_rows in counts.most_common(_MOST_DRAWN)
    ]


def draw_simplexes(result: ValidationResult, facts: ModelFacts) -> list[Markup]:
    """Draw each simplex of an equation on the smallest training mixture that holds it."""
    equation = facts.equation
    if equation is None or facts.steps or not isinstance(equation.featurizer, _DrawsFeatures):
        return []
    rows = result.fitted["row"].to_numpy()
    rows = rows[result.table.n_components[rows] <= _MOST_COMPONENTS]
    if not rows.size:
        return []
    table = result.table.take(rows)
    sizes = (table.fractions > 0) @ np.array([len(smiles) for smiles in table.compounds])
    examples = np.where(equation.features(table).T > 0, sizes, np.inf).argmin(axis=1)
    return [
        Markup(equation.featurizer.draw(name, table.take([row])))
        for name, row in zip(equation.coefficients.index, examples, strict=True)
        if name not in result.table.condition_names
    ]


def _draw(smiles: str) -> Markup:
    drawer = rdMolDraw2D.MolDraw2DSVG(_WIDTH, _HEIGHT)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.clearBackground = False
    options.fixedBondLength, options.bondLineWidth, options.padding = 20, 1.2, 0.04
    options.minFontSize, options.maxFontSize = 7, 13
    drawer.DrawMolecule(Chem.MolFromSmiles(smiles))
    drawer.FinishDrawing()
    shapes = drawer.GetDrawingText().partition("<!-- END OF HEADER -->")[2]
    shapes = re.sub(r" class='[^']*'|;?(?:fill-rule|stroke-(?:line\w+|opacity)):\w+", "", shapes)
    return Markup(f"<svg viewBox='0 0 {_WIDTH} {_HEIGHT}' aria-hidden='true'>{shapes}")
