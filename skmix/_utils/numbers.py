"""How numbers are written for a reader."""

import numpy as np

UNDEFINED = "n/a"
STDS_OF_90_PERCENT = 1.645  # the half-width of a Gaussian's central interval
# An error below 3 in its first digit keeps a second one, or rounding would add a sixth to it.
_ONE_DIGIT_FROM = 3
_MOST_DIGITS = 6
_PLAIN_RANGE = (1e-4, 1e7)  # beyond it, a power of ten is easier to read than the zeros


def deserved(value: float, error: float) -> str:
    """Write a value down to the digit that its error leaves in doubt, in ASCII.

    `error` is any measure of that doubt, such as a mean error or the half-width of an interval.
    Without one, three digits are written.

    >>> deserved(296.4321, 4.2), deserved(296.4321, 1.5), deserved(-0.04, 5)
    ('296', '296.4', '0')
    >>> deserved(12345.6, 400), deserved(2.3456e-9, 4e-11), deserved(2.3456, float("nan"))
    ('12300', '2.35e-09', '2.35')
    """
    if not np.isfinite(value):
        return UNDEFINED if np.isnan(value) else str(value)
    first = _first_place(value)
    last = _first_place(error / _ONE_DIGIT_FROM) if 0 < error < np.inf else min(first - 2, 0)
    # However large the error, a whole number keeps two digits.
    last = (
        int(np.clip(last, first - _MOST_DIGITS + 1, max(first - 1, 0))) if value else min(last, 0)
    )
    rounded = round(float(value), -last)
    if not rounded or _PLAIN_RANGE[0] <= abs(rounded) < _PLAIN_RANGE[1]:
        return f"{rounded:z.{np.clip(-last, 0, None if rounded else _MOST_DIGITS)}f}"
    return f"{rounded:.{max(_first_place(rounded) - last, 0)}e}"


def with_interval(value: float, lower: float, upper: float) -> tuple[str, str, str]:
    """Write a value and the ends of its interval, with the digits that the nearer end deserves.

    >>> with_interval(23.456, 19.21, 27.93), with_interval(1.2345, 1.1023, 1.4)
    (('23', '19', '28'), ('1.23', '1.10', '1.40'))
    """
    error = min((gap for gap in (value - lower, upper - value) if gap > 0), default=np.nan)
    return deserved(value, error), deserved(lower, error), deserved(upper, error)


def _first_place(value: float) -> int:
    """Return the power of ten of the first digit."""
    return int(f"{value:e}".partition("e")[2])


def number(value: float, digits: int = 3) -> str:
    """Round to significant digits, but keep every digit before the point.

    >>> number(0.5), number(1234.5), number(2.5e-9), number(float("nan"))
    ('0.500', '1,234', '2.50e-09', 'n/a')
    """
    if np.isnan(value):
        return UNDEFINED
    if value == 0:
        return "0"
    if value < 0:
        return "−" + number(-value, digits)
    if value == np.inf:
        return "∞"
    if 10 ** (digits - 1) - 0.05 <= value < 1e7:
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".removesuffix(".")


def amount(value: float, unit: str, digits: int = 3) -> str:
    return f"{number(value, digits)} {unit}".strip()


def score(value: float) -> str:
    """Write an R² or the like to three places, unless it is far below zero."""
    return f"{value:z.3f}".replace("-", "−") if abs(value) < 10 else number(value)


def share(value: float) -> str:
    """Write a share in percent, and never round it to none or all.

    >>> share(0.9), share(0.999), share(0.001)
    ('90 %', '99.9 %', '0.1 %')
    """
    if np.isnan(value):
        return UNDEFINED
    if 0 < value < 0.01 or 0.99 < value < 1:
        return f"{np.clip(100 * value, 0.1, 99.9):.1f} %"
    return f"{100 * value:.0f} %"


def exact(value: float) -> str:
    """Write a measured value or a coefficient to six digits, without trailing zeros."""
    return f"{value:z.6g}".replace("-", "−", int(value < 0))
