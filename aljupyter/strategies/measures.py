"""Measures of doubt. They take `question.choices`: (..., documents, choices, options)."""

import numpy as np

from ..arrays import Floats, Ints, gaps
from .registry import by_chance, top
from .view import View


def entropies(choices: Floats) -> Floats:
    """For each document, the entropy of its whole answer, in nats."""
    shares = choices.astype(float, copy=False)
    return -np.einsum("...co,...co->...", shares, np.log(np.maximum(shares, 1e-300)))


def choices_of(view: View) -> Floats:
    return view.question.choices(view.probabilities)


def precise(choices: Floats) -> Floats:
    """For a measure that is flat at its top, where float32's rounding would shuffle the leaders."""
    shares = choices.astype(float)
    return shares / np.einsum("...o->...", shares)[..., None]


def sample(view: View, size: int) -> Ints:
    """Positions of so many candidates, drawn by chance, or of all."""
    return by_chance(np.arange(len(view.candidates)), min(size, len(view.candidates)), view.rng)


def closest(view: View, size: int) -> Ints:
    """Positions of so many candidates with the smallest margins, or of all."""
    return top(-gaps(choices_of(view)), min(size, len(view.candidates)), view.rng)


def shortlist(view: View, size: int) -> Ints:
    """Positions of so many candidates: half with the smallest margins, and half of the rest by chance."""
    close = closest(view, size // 2)
    rest = np.delete(np.arange(len(view.candidates)), close)
    return np.r_[close, by_chance(rest, min(size - size // 2, len(rest)), view.rng)]


def best(view: View, positions: Ints, scores: Floats, count: int) -> Ints:
    """The candidates at those of `positions` that score highest."""
    return view.candidates[positions[top(scores, count, view.rng)]]
