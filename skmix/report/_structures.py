"""Drawings of the compounds, and of the simplexes in an equation."""

import re
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from skmix.features import SimplexTransformer
from skmix.validation import ValidationResult

_MOST_DRAWN, _MOST_COMPONENTS = 36, 3
_WIDTH, _HEIGHT = 150, 76


class Drawn(NamedTuple):
    name: str
    smiles: str
    n_rows: int
    svg: Markup


def draw_compounds(result: ValidationResult) -> list[Drawn]:
    """Draw the most frequent compounds."""
    table, names = result.table, result.labels.names
    counts = np.bincount(table.fractions.indices)
    frequent = np.argsort(-counts, kind="stable")[:_MOST_DRAWN]
    return [
        Drawn(names.get(smiles, ""), smiles, int(n_rows), _draw(smiles))
        for smiles, n_rows in zip(table.compounds[frequent], counts[frequent], strict=True)
    ]


def draw_simplexes(result: ValidationResult, regressor: Any) -> list[Markup]:
    """Draw each simplex of an equation on the smallest training mixture that holds it."""
    if result.equation is None or not isinstance(regressor.featurizer_, SimplexTransformer):
        return []
    rows = result.fitted["row"].to_numpy()
    rows = rows[result.table.n_components[rows] <= _MOST_COMPONENTS]
    if not rows.size:
        return []
    table = result.table.take(rows)
    sizes = (table.fractions > 0) @ np.array([len(smiles) for smiles in table.compounds])
    examples = np.where(regressor.selected_features(table).T > 0, sizes, np.inf).argmin(axis=1)
    return [
        Markup(regressor.featurizer_.draw(name, table.take([row])))
        for name, row in zip(regressor.selected_names_, examples, strict=True)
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
