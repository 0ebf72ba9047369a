"""Draw the README's figure: held-out predictions of the default model on the embedded flash points.

Run as ``python benchmarks/readme_figure.py docs/images/parity.png``.
"""

import argparse
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from skmix import MixtureRegressor, validate
from skmix.datasets import load_flash_point
from skmix.plots import ParityDisplay
from skmix.validation import MODEL, Labels, ValidationResult

TITLES = {
    "points_out": "Composition held out",
    "mixtures_out": "Pair held out",
    "compounds_out": "Compound held out",
}


def draw(result: ValidationResult, n_flagged: int) -> Figure:
    values = result.predictions[["observed", "prediction"]]
    limits = (values.min(axis=None) - 8, values.max(axis=None) + 8)
    figure = Figure((10, 4.7), layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.08))
    for ax, (split, title) in zip(figure.subplots(1, 3, sharey=True), TITLES.items(), strict=True):
        ParityDisplay.from_result(result, split, ax=ax, limits=limits)
        ax.label_outer()
        ax.set_title(title, fontweight="bold")
        scores = result.scores.loc[(split, MODEL)]
        errors = f"MAE {scores['mae']:.1f} K\nRMSE {scores['rmse']:.1f} K"
        ax.text(0.05, 0.96, errors, transform=ax.transAxes, va="top", linespacing=1.4)
    figure.supxlabel(
        f"{len(result.y)} flash points of {len(result.table.compounds)} compounds, most of them "
        "similar esters. The model is refitted in every fold.\n"
        f"{n_flagged} doubtful rows are kept; most repeat another series, which flatters the "
        "held-out pairs and compounds a little.",
        fontsize=9,
        color="#58626e",
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    data = load_flash_point()
    result = validate(MixtureRegressor(), data.data, data.target, labels=Labels("flash point", "K"))
    with matplotlib.style.context("default"):
        draw(result, (data.flags != "").sum()).savefig(out, dpi=140)
    print(result.scores.xs(MODEL, level="predictor"))


if __name__ == "__main__":
    main()
