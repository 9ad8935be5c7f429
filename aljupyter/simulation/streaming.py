"""The strategy "stream": the pool goes by once, and each document is asked about then or never."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..corpus import Corpus, column
from ..strategies import ENTRIES, Entry
from ..strategies.gate import Gate, doubts
from ..study import Study

#: The study itself is never asked, so any strategy can stand in.
STREAM: Entry = replace(
    ENTRIES["random"],
    name="stream",
    help="Sees each document once, and asks about it only if it is among the most doubtful of late.",
    source="Miller, Linder and Mebane 2019, section 3.2",
    group="Uncertainty",
)
#: The documents whose doubt is worked out at a time.
LOOK_AHEAD = 256


def arrival(corpus: Corpus, order: Any) -> Ints | None:
    """Each document's rank by the column `order`. Equal values arrive in random order."""
    if order is None:
        return None
    values = corpus.table[column(corpus.table, order)].iloc[corpus.first_row]
    if values.isna().any():
        raise ValueError(f"The column {order!r} has blanks, so it cannot give the order of the stream.")
    return pd.factorize(values, sort=True)[0]


class Passing:
    """One pass over a study's pool, at the rate that spends `budget` by its end."""

    def __init__(self, study: Study, ranks: Ints | None, budget: int) -> None:
        rng = np.random.default_rng(study.seed)
        docs = rng.permutation(len(study.corpus))
        self._to_come = docs if ranks is None else docs[np.argsort(ranks[docs], kind="stable")]
        self._study, self._unspent, self._gate = study, budget, Gate(budget / len(docs), rng)

    def __call__(self, count: int) -> list[int]:
        model, asked = self._study.trainer.model(), []
        while True:
            docs = self._to_come[:LOOK_AHEAD]
            scores = [None] * len(docs) if model is None else doubts(model, docs).tolist()
            for doc, doubt in zip(docs.tolist(), scores, strict=True):
                # The last few are asked outright, so that every strategy ends with the same labels spent.
                is_asked = self._gate.asks(doubt) or len(self._to_come) <= self._unspent
                self._to_come = self._to_come[1:]
                if is_asked:
                    asked.append(doc)
                    self._unspent -= 1
                    if len(asked) == count:
                        return asked
