"""Checks on the options of `simulate`, and the names that results give their values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from numbers import Real
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
from joblib import hash as digest

from ..features import is_matrix
from ..messages import notify


def several(option: str, given: Any) -> list[Any]:
    """One value or a list of them, as a list."""
    is_list = isinstance(given, list | tuple | range | pd.Series) or (
        isinstance(given, np.ndarray) and given.ndim == 1
    )
    values = list(given) if is_list else [given]
    if values and all(isinstance(row, list | tuple) and np.ndim(row) == 1 for row in values):
        return [given]  # One matrix, written row by row.
    if not values:
        raise ValueError(f"{option} is an empty list. Give it at least one value.")
    return values


def distinct(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Values by name. Namesakes are numbered, and a value given twice counts once."""
    named: dict[Any, Any] = {}
    for name, value in pairs:
        if not isinstance(name, str):
            named[name] = value
        elif not any(
            value is other or (isinstance(other, str) and other == str(value)) for other in named.values()
        ):
            numbered = (f"{name} {number}" for number in range(2, len(named) + 2))
            named[next(free for free in (name, *numbered) if free not in named)] = value
    return named


def by_name(option: str, given: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    """One value, a list, or the user's own {name: value}."""
    if isinstance(given, Mapping):
        return {str(name): given[name] for name in several(option, list(given))}
    return distinct((name_of(value), value) for value in several(option, given))


def name_of(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or "default"
    if is_matrix(value):
        return "matrix"
    name = getattr(value, "__name__", None) or getattr(value, "name", None) or type(value).__name__
    return str(name).strip("<>")


def budgets(budget: Any, pools: dict[float | None, int]) -> dict[float | None, int]:
    """The labels that a run may spend on the pool of each balance."""
    if isinstance(budget, float) and 0 < budget <= 1:
        return {balance: max(1, round(budget * size)) for balance, size in pools.items()}
    if not isinstance(budget, Real) or not float(budget) >= 1 or not float(budget).is_integer():
        raise ValueError(
            f"budget is a number of labels, or a share of the pool such as 0.25, not {budget!r}."
        )
    labels = int(float(budget))
    if cuts := [f"{n:,}{'' if b is None else f' at balance {b}'}" for b, n in pools.items() if n < labels]:
        notify(f"The budget of {labels:,} labels is larger than the pool, so it is cut to {', '.join(cuts)}.")
    return {balance: min(labels, size) for balance, size in pools.items()}


def signature(value: Any) -> str:
    """Short, the same in every session, and different for a different setting."""
    return digest(_essence(value))


def _essence(value: Any) -> Any:
    if isinstance(value, CodeType):  # Without the file and line, which change when a cell is run again.
        return value.co_code, value.co_names, _essence(value.co_consts)
    if hasattr(value, "__code__"):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        return _essence([value.__code__, value.__defaults__, [item for item in held if item is not value]])
    if isinstance(value, Mapping):
        return _essence(list(value.items()))
    if isinstance(value, list | tuple):
        return [_essence(item) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        return type(value).__name__, _essence(value.get_params(deep=False))
    if hasattr(value, "func"):
        return _essence([value.func, value.args, value.keywords])
    if isinstance(value, pd.DataFrame):
        return [*value.index], [*value.columns], value.to_numpy()
    if value is None or is_matrix(value) or isinstance(value, str | Real | Path):
        return value
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if hasattr(value, "__name__"):
        return value.__name__
    return type(value).__name__, _essence(vars(value)) if is_dataclass(value) else None
