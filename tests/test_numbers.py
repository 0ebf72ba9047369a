import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmix._utils.notebook import ShownAsTable
from skmix._utils.numbers import deserved, with_interval


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (296.4321, 0.03, "296.43"),
        (296.4321, 0.029, "296.432"),
        (-17.26, 2.9, "-17.3"),
        (99.97, 1, "100.0"),
        (312, 5000, "310"),
        (0, 0.5, "0.0"),
        (1e-12, 0.5, "0.0"),
        (2.5, 1e-14, "2.50000"),
        (1234.5678, 0, "1235"),
        (3.21e9, 4e8, "3.2e+09"),
        (np.nan, 1, "n/a"),
    ],
)
def test_a_value_ends_at_the_digit_that_its_error_puts_in_doubt(value, error, text):
    assert deserved(value, error) == text


@given(st.floats(-1e12, 1e12), st.floats(1e-6, 1e9))
def test_rounding_adds_at_most_a_sixth_to_the_error(value, error):
    assert abs(float(deserved(value, error)) - value) <= max(error / 5.99, 5.01e-6 * abs(value))


def test_an_open_interval_takes_its_digits_from_the_other_end():
    assert with_interval(23.456, 19.2, np.inf) == ("23", "19", "inf")
    assert with_interval(23.456, np.nan, np.nan) == ("23.5", "n/a", "n/a")


def test_a_result_shows_its_figures_rounded_and_the_users_words_as_text():
    class Result(ShownAsTable):
        def _headline(self):
            return "<b>y</b>", pd.DataFrame({"n": [1200], "mae": [0.123456]}, ["<i>"])

    assert repr(Result()).split() == ["<b>y</b>", "n", "mae", "<i>", "1200", "0.123"]
    html = Result()._repr_html_()
    assert "mathjax_ignore" in html
    assert "&lt;b&gt;y" in html
    assert "<th>&lt;i&gt;</th>" in html
    assert "<td>0.123</td>" in html
