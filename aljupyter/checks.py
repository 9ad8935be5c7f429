"""Checks on the numbers that options take. Each returns the number in its plain type."""

from math import inf
from numbers import Integral, Real
from typing import Any


def share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} is a share from 0 to 1, such as 0.1, not {value!r}.")
    return float(value)


def inner_share(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} is a share above 0 and below 1, such as 0.2, not {value!r}.")
    return float(value)


def above_zero(name: str, value: Any, example: float, most: float = inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        limit = "" if most == inf else f" and at most {most:g}"
        raise ValueError(f"{name} is a number above 0{limit}, such as {example:g}, not {value!r}.")
    return float(value)


def whole(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is a whole number, {least} or more, not {value!r}.")
    return int(value)


def seed(value: Any) -> int:
    return whole("seed", value, 0)
