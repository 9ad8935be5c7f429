"""Simulated coders: each gives one answer for every document, right or wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..checks import share
from ..corpus import column
from ..features import Features
from ..question import OneClass
from .gold import Gold
from .gold_column import Reader

#: The chance of an error on the very hardest document.
COIN_TOSS = 0.5


@dataclass(frozen=True)
class Hard:
    """As much error in all as `noise=rate`, but mostly on the documents that are hard to tell apart."""

    rate: float

    @property
    def name(self) -> str:
        return f"hard {self.rate:g}"


@dataclass(frozen=True)
class Votes:
    """Replays real coders: each document gets the answer of one of them, drawn by chance.

    `columns` is a list of columns with one coder's answers each, or {class: column with its count of votes}.
    """

    columns: Sequence[Any] | Mapping[Any, Any]
    name = "votes"

    @property
    def names(self) -> list[Any]:
        return list(self.columns.values() if isinstance(self.columns, Mapping) else self.columns)


@dataclass(frozen=True, eq=False)
class Careless:
    #: One value, or one for each document.
    noise: float | Floats

    def answers(self, gold: Gold, rng: np.random.Generator) -> Floats:
        return gold.question.corrupt(gold.targets, self.noise, rng)


@dataclass(frozen=True, eq=False)
class Drawing:
    """Draws each document's answer from `options`, by that document's row of `weights`."""

    options: Floats
    weights: Floats

    def answers(self, gold: Gold, rng: np.random.Generator) -> Floats:
        edges = self.weights.cumsum(1)
        return self.options[(edges <= rng.random((len(edges), 1)) * edges[:, -1:]).sum(1)]


@dataclass(frozen=True, eq=False)
class Replaying:
    """Draws one of each document's real answers. `targets` is sorted by document."""

    targets: Floats
    counts: Ints

    def answers(self, gold: Gold, rng: np.random.Generator) -> Floats:
        return self.targets[self.counts.cumsum() - self.counts + rng.integers(self.counts)]


Coder = Careless | Drawing | Replaying
#: Some coders need the features, which are built only once every setting is known to be good.
MakeCoder = Callable[[Features], Coder]


def coder_for(noise: Any, gold: Gold, read: Reader) -> tuple[float | str, MakeCoder]:
    """How the results name this `noise=`, and its coder."""
    if isinstance(noise, Hard):
        if share("The rate of Hard", noise.rate) > COIN_TOSS:
            raise ValueError(f"Hard takes a rate up to {COIN_TOSS}, where every answer is a coin toss.")
        return noise.name, lambda features: Careless(_chances(gold, features, noise.rate))
    if isinstance(noise, Votes):
        replaying = _replaying(noise, gold, read)
        return noise.name, lambda _: replaying
    if isinstance(noise, pd.DataFrame) and "measure" in noise and hasattr(noise, "noise"):
        noise = noise.noise  # What `Study.agreement` measured.
    if isinstance(noise, pd.DataFrame) or np.ndim(noise) == 2:
        drawing = _confused(noise, gold)
        return "confusion", lambda _: drawing
    if not isinstance(noise, Real) or not 0 <= float(noise) <= 1:
        raise ValueError(
            f"noise is the chance that an answer is wrong, from 0 to 1, not {noise!r}. "
            "It can also be a confusion matrix, Hard(0.1) or Votes([...])."
        )
    return float(noise), lambda _: Careless(float(noise))


def _chances(gold: Gold, features: Features, rate: float) -> Floats:
    """Each document's chance of an error: it rises with its rank in difficulty, within its class."""
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold, cross_val_predict

    if not rate:
        return np.zeros(len(gold.targets))
    folds = KFold(min(5, len(gold.targets)), shuffle=True, random_state=0)
    guesses = cross_val_predict(Ridge(), features.matrix, gold.targets, cv=folds).reshape(gold.targets.shape)
    by_class = pd.Series(((guesses - gold.targets) ** 2).sum(1)).groupby(gold.targets.argmax(1))
    size = by_class.transform("size").to_numpy()
    top = by_class.rank(method="first").to_numpy() / size
    # The mean of COIN_TOSS * rank ** (power - 1) over each document's own slice of the ranks from 0 to 1.
    power = COIN_TOSS / rate
    return rate * size * (top**power - (top - 1 / size).clip(0) ** power)


def _confused(matrix: Any, gold: Gold) -> Drawing:
    question = gold.question
    if not isinstance(question, OneClass):
        raise ValueError(
            f"A confusion matrix needs one class for each document, and this asks for {question}."
        )
    names = list(question.classes)
    expected = f"A confusion matrix has a row for each true class and a column for each answer, of {names}"
    if isinstance(matrix, pd.DataFrame):
        try:
            matrix = matrix.rename(index=question.name, columns=question.name).loc[names]
        except (KeyError, ValueError):
            raise ValueError(f"{expected}, but this has {[*matrix.index]} and {[*matrix.columns]}.") from None
        matrix = matrix.reindex(columns=names, fill_value=0)
    weights = np.asarray(matrix, float)
    if weights.shape != (len(names), len(names)) or not (weights >= 0).all() or not weights.sum(1).all():
        raise ValueError(f"{expected}. It holds counts or chances, with at least one above 0 in each row.")
    return Drawing(question.encode(names), weights[gold.targets.argmax(1)])


def _replaying(votes: Votes, gold: Gold, read: Reader) -> Drawing | Replaying:
    corpus, question = gold.corpus, gold.question
    table = corpus.table[[column(corpus.table, name) for name in votes.names]].set_axis(corpus.doc_of_row)
    table = table[table.index >= 0]
    coder: Drawing | Replaying
    if isinstance(votes.columns, Mapping):
        counts = table.apply(pd.to_numeric, errors="coerce").groupby(level=0).sum().to_numpy(float)
        if (counts < 0).any():
            raise ValueError("A count of votes cannot be below 0.")
        coder, totals = Drawing(question.encode(list(map(read, votes.columns))), counts), counts.sum(1)
    else:
        cells = table.melt(ignore_index=False).iloc[:, -1].dropna().sort_index(kind="stable")
        totals = np.bincount(cells.index, minlength=len(corpus))
        coder = Replaying(question.encode(list(map(read, cells))), totals)
    if not totals.all():
        row = corpus.ids(totals == 0).tolist()[0]
        raise ValueError(f"Row {row!r} has no vote in {votes.names}. Leave out the rows that nobody coded.")
    return coder
