"""How numbers are written for a reader."""

import numpy as np

UNDEFINED = "n/a"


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
