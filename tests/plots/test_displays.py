from io import StringIO
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from skmix import ApplicabilityDomain, BlendingRuleRegressor, FlashPointRegressor, plots
from skmix.validation import YRandomization
from tests.report import studies
from tests.support import blends, heavy_atoms


@pytest.fixture
def ax():
    return Figure().subplots()


def points(ax):
    """Map each line's label to its points."""
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_parity_sets_refused_rows_apart_by_marker(ax):
    display = plots.ParityDisplay.from_predictions(
        pd.Series([1, 2, 3], name="LFL"), [1.5, 2, 2.5], in_domain=[1, 0, 1], unit="vol%", ax=ax
    )
    assert (display.ax_, display.figure_) == (ax, ax.figure)
    assert_allclose(points(ax)["in the domain (2)"], [[1, 1.5], [3, 2.5]])
    assert_allclose(points(ax)["outside the domain (1)"], [[2, 2]])
    assert len({line.get_marker() for line in ax.lines}) == 3
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Measured LFL (vol%)", "Predicted LFL (vol%)")
    assert ax.get_xlim() == ax.get_ylim()


def test_training_and_test_rows_share_a_parity_plot_with_the_users_labels(ax):
    result = studies.full()
    plots.ParityDisplay.from_result(
        result, "fit_and_hold_out", xlabel="Observed $x^$", ylabel="Calculated", ax=ax
    )
    is_test = np.arange(len(result.y)) % 5 == 0
    expected = np.column_stack([result.y, result.model.predict(result.table)])
    assert_allclose(points(ax)["training (48)"], expected[~is_test])
    assert_allclose(points(ax)["test (12)"], expected[is_test])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Observed $x^$", "Calculated")
    ax.figure.savefig(StringIO(), format="svg")


def test_on_log_axes_a_residual_is_a_ratio_and_a_negative_prediction_is_counted(ax):
    plots.ResidualDisplay([1, 100, 1000], [2, 50, -1], log=True).plot(ax)
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert_allclose(ax.lines[1].get_xydata(), [[1, 0.5], [100, 2]])
    assert "off the scale (1)" in points(ax)


def test_a_residual_is_measured_minus_predicted(ax):
    plots.ResidualDisplay([1, 2, 3], [1.5, 2, 2.75]).plot(ax)
    assert_allclose(ax.lines[-1].get_xydata(), [[1, -0.5], [2, 0], [3, 0.25]])


@pytest.mark.parametrize("display", [plots.ParityDisplay, plots.ResidualDisplay])
@given(st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(width=32)), min_size=1, max_size=9))
def test_no_row_is_lost_however_wild_its_prediction(display, rows):
    ax = display(*zip(*rows, strict=True)).plot(Figure().subplots()).ax_
    x, y = np.concatenate([line.get_xydata() for line in ax.lines[1:]]).T
    assert len(x) == len(rows)
    assert ax.get_xlim()[0] <= x.min() <= x.max() <= ax.get_xlim()[1]
    assert ax.get_ylim()[0] <= y.min() <= y.max() <= ax.get_ylim()[1]


def test_one_wild_prediction_does_not_squeeze_the_rest(ax):
    plots.ParityDisplay([1, 2, 3], [1, 2, 1e9]).plot(ax)
    assert ax.get_ylim()[1] < 4
    assert "off the scale (1)" in points(ax)


def test_percentage_errors_are_relative_to_the_measurement_and_keep_their_tail(ax):
    predicted = [200 * 1.005] * 20 + [200 * 0.955] * 19 + [2000]
    display = plots.PercentageErrorDisplay([200] * 40, predicted).plot(ax)
    assert_allclose(display.edges_, np.arange(0, 5.5, 0.5))
    assert (display.counts_[:2].sum(), display.counts_[-2:].sum()) == (20, 19)
    assert ax.get_legend().get_texts()[0].get_text() == "over 5 % (1)"


def test_percentage_errors_refuse_a_scale_through_zero():
    with pytest.raises(ValueError, match="above zero, but the lowest is -1"):
        plots.PercentageErrorDisplay([-1, 2], [1, 2])


def test_williams_plot_shows_the_leverages_and_their_limit(ax):
    X, y = [[10], [11], [12], [13], [14]], [1.0, 2.1, 2.9, 4.2, 5.0]
    model = ApplicabilityDomain(LinearRegression()).fit(X, y)
    plots.WilliamsDisplay.from_estimator(model, X, y, [[0]], [-9], ax=ax)
    assert_allclose(points(ax)["training (5)"][:, 0], [0.6, 0.3, 0.2, 0.3, 0.6])
    assert_allclose(points(ax)["test (1)"][:, 0], 14.6)
    assert_allclose(points(ax)["h* = 1.2"][:, 0], 1.2)


def test_williams_plot_counts_what_it_cannot_place(ax):
    rows = pd.DataFrame({"leverage": [0.1, 0.2, 1], "std_residual": [1, -np.inf, np.nan]})
    plots.WilliamsDisplay(rows, h_star=0.5).plot(ax)
    assert_allclose(points(ax)["off the scale (1)"], [[0.2, ax.get_ylim()[0]]])
    assert "undefined, not drawn (1)" in points(ax)


def test_the_chance_histogram_holds_every_run(ax):
    runs = YRandomization(0.9, np.array([-1e6, 0.1, 0.2]), "rows", cross_validated=True)
    plots.YRandomizationDisplay.from_result(runs, ax=ax)
    assert sum(bar.get_height() for bar in ax.patches) == 3
    assert_allclose(points(ax)["real data: 0.900"][:, 0], 0.9)
    assert ax.get_xlabel() == "R² out of fold"


def test_the_rule_comparison_leaves_out_the_fit_and_rules_without_errors(ax):
    errors = pd.DataFrame(
        {"r2_fit": [0.9, 0.8, 0.7], "points_out": [2, np.nan, 1]}, index=["a", "b", "c"]
    )
    plots.RuleComparisonDisplay(errors).plot(ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "c"]
    assert {name: own.tolist() for name, own in points(ax).items()} == {
        "points-out": [[2, 0], [1, 1]]
    }


def test_an_estimator_and_its_result_give_the_same_figures_of_the_equation():
    result = studies.full()
    model, X = result.model.estimator_, result.table.take(result.fitted["row"].to_numpy())
    axes = iter(Figure().subplots(4))
    own = plots.MeanEffectDisplay.from_estimator(model, X, total="signed", ax=next(axes))
    same = plots.MeanEffectDisplay.from_result(result, total="signed", ax=next(axes))
    assert_allclose(own.effects, same.effects)
    assert sum(bar.get_width() for bar in own.ax_.patches) == pytest.approx(100)
    own = plots.ModelSizeDisplay.from_estimator(model, ax=next(axes))
    same = plots.ModelSizeDisplay.from_result(result, ax=next(axes))
    assert_allclose(points(own.ax_)["chosen"], [[2, model.selector_.cv_error_]])
    assert_allclose(own.errors, same.errors)


@pytest.mark.parametrize(("pair", "ends"), [(["OC", "CCO"], [3, 2]), (["CCO", "CO"], [2, 3])])
def test_a_profile_runs_from_the_second_compound_to_the_first(ax, pair, ends):
    X = blends(["CO", "CCO", "CCCO"], fractions=[0.2], pure=True)
    y = heavy_atoms(X)
    model = BlendingRuleRegressor("linear").fit(X, y)
    plots.CompositionProfileDisplay.from_estimator(model, pair, X, y, ax=ax)
    assert len(points(ax)["measured"]) == 3
    for x, value in (points(ax)["model"].T, points(ax)["measured"].T):
        assert_allclose(value, np.interp(x, [0, 1], ends))


@pytest.mark.parametrize(
    ("conditions", "at", "n_rows"), [(None, 320, 6), ({"temperature": 300}, 300, 3)]
)
def test_a_profile_shows_only_the_measurements_at_its_conditions(ax, conditions, at, n_rows):
    display = plots.CompositionProfileDisplay.from_result(
        studies.default_with_conditions(), ["CO", "CCO"], conditions=conditions, ax=ax
    )
    x, value = points(ax)["measured"].T
    assert len(x) == n_rows
    assert_allclose(value, 3 - x - at / 75, atol=0.1)
    assert_allclose(np.interp(x, display.curve.index, display.curve["prediction"]), value, atol=0.1)
    assert f"temperature = {at}" in ax.get_title()


def test_effects_are_drawn_per_percent_under_the_users_names(ax):
    model = BlendingRuleRegressor("linear").fit([["CO", 1], ["O", 1]], [10, 30])
    X = [["CO", "O", 0.25, 0.75], ["CO", "O", 0.5, 0.5]]
    plots.EffectDisplay.from_estimator(model, X, names={"CO": "methanol"}, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["methanol", "O"]
    assert_allclose(points(ax)["mean"][:, 0], [-0.125, 0.075])


def test_a_wild_effect_outside_the_domain_is_counted_and_moves_no_mean(ax):
    effects, reasons = pd.DataFrame({"a": [100, 300, 1e6]}), pd.DataFrame({"a": ["", "", "far"]})
    assert plots.EffectDisplay(effects, reasons).plot(ax).means_["a"] == pytest.approx(2)
    assert ax.get_xlim()[1] < 5
    assert "outside, and off the scale (1)" in points(ax)


def test_the_curves_of_classes_show_the_results_own_figures():
    result, (left, right) = studies.two_classes(), Figure().subplots(2)
    areas = plots.RocDisplay.from_result(result, "points_out", ax=left).areas_
    assert areas == {True: pytest.approx(result.scores.loc[("points_out", "model"), "roc_auc"])}
    bins = plots.ReliabilityDisplay.from_result(result, "points_out", ax=right).bins
    rows = result.predictions.query("split == 'points_out'")
    assert bins["n"] @ points(right)["True"][:, 1] == pytest.approx(rows["observed"].sum())
    with pytest.raises(ValueError, match="The target is a class"):
        plots.WilliamsDisplay.from_result(result)


def test_the_gallery_shows_every_display():
    gallery = (Path(__file__).parents[2] / "docs/gallery.md").read_text(encoding="utf-8")
    assert [name for name in plots.__all__ if f"plots.{name}" not in gallery] == []


def test_a_profile_has_the_interval_of_any_model_that_assesses(ax):
    X = [["CCCCCCCC", "CCCCCCCCCC", 0.5, 0.5]]
    model = FlashPointRegressor(coverage=0.8).fit(X)
    display = plots.CompositionProfileDisplay.from_estimator(model, X[0][:2], ax=ax)
    assert_allclose(display.curve.loc[0.5, "lower"], model.assess(X)["lower"])
    assert ax.collections[0].get_label() == "80 % interval"


def test_a_profile_promises_no_interval_outside_the_domain(ax):
    curve = pd.DataFrame(
        {"prediction": 2, "lower": 1, "upper": 3, "in_domain": [True, True, False]}, [0, 0.5, 1]
    )
    plots.CompositionProfileDisplay(curve, names="ab").plot(ax)
    assert ax.collections[0].get_paths()[0].vertices[:, 0].max() == 0.5
    assert_allclose(points(ax)["outside the domain"][:, 1], [np.nan, 2, 2])


@pytest.mark.parametrize(
    ("display", "arguments", "message"),
    [
        (plots.ParityDisplay, ["compounds_out"], r"one of \['points_out', 'fit'.*cannot make"),
        (plots.RuleComparisonDisplay, [], "compare_rules=True"),
        (plots.YRandomizationDisplay, [], "no Y-randomisation"),
        (plots.CompositionProfileDisplay, [["CO", "OC"]], "two different compounds"),
        (plots.CompositionProfileDisplay, ["CO"], "two different compounds"),
    ],
)
def test_asking_for_what_a_result_lacks_is_a_clear_error(display, arguments, message):
    with pytest.raises(ValueError, match=message):
        display.from_result(studies.one_pair(), *arguments)


def test_without_axes_a_pyplot_figure_is_made_and_text_stays_text():
    from matplotlib import pyplot

    display = plots.ParityDisplay([1, 2], [1, 2], target=studies.AWKWARD).plot()
    assert pyplot.fignum_exists(display.figure_.number)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(svg := StringIO(), format="svg")
    pyplot.close(display.figure_)
    assert "Measured &lt;b&gt;x&lt;/b&gt; $y^$</text>" in svg.getvalue()
