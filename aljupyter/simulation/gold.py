"""A corpus with the right answer for each document."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..corpus import Corpus
from ..lazy import cached_property
from ..messages import count
from ..question import Question, Scale


@dataclass(frozen=True, eq=False)
class Gold:
    """`corpus` has no trace of the answers."""

    corpus: Corpus
    question: Question
    #: One row for each document.
    targets: Floats

    @cached_property
    def is_positive(self) -> Bools | None:
        at = self.question.positive_column
        return None if at is None else self.targets[:, at] > 0

    def numbered(self) -> "Gold":
        """With none of the user's columns, and each document's number as its id: all that a run needs."""
        docs = np.arange(len(self.corpus))
        table = pd.DataFrame(index=range(len(docs)))
        bare = replace(
            self.corpus, table=table, doc_of_row=docs, first_row=docs, id=None, source=None, matrix=None
        )
        return replace(self, corpus=bare)

    def split(self, test: float, balance: float | None, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The pool and the test set. Each answer has the same share in both, and their sizes never vary."""
        docs = rng.permutation(len(self.targets))
        if self.is_positive is None:
            groups = [docs[np.lexsort(self.targets[docs].T)]]
        else:
            groups = [docs[self.is_positive[docs]], docs[~self.is_positive[docs]]]
            groups = [group[:size] for group, size in zip(groups, self._sizes(balance), strict=True)]
        held = []
        for group in groups:
            size = round(test * len(group))
            held.append(group[((np.arange(size) + rng.random()) * len(group) / max(size, 1)).astype(int)])
        tested = np.sort(np.concatenate(held))
        return np.setdiff1d(np.concatenate(groups), tested), tested

    def _sizes(self, balance: float | None) -> tuple[int, int]:
        """How many positives and others remain once the side that is too large is cut down."""
        assert self.is_positive is not None
        positives, others = int(self.is_positive.sum()), int((~self.is_positive).sum())
        if balance is None:
            return positives, others
        odds = balance / (1 - balance)
        return min(positives, round(others * odds)), min(others, round(positives / odds))

    def pool_size(self, test: float, balance: float | None) -> int:
        """Refuses a split that leaves too little to learn from or to score."""
        if balance is not None and self.is_positive is None:
            raise ValueError("balance is the share of one class. Name that class with positive=.")
        pool, tested = self.split(test, balance, np.random.default_rng(0))
        if self.is_positive is None:
            if len(pool) < 2 or len(tested) < 1:
                raise ValueError(f"{count(len(self.corpus), 'document')} are too few for test={test}.")
        elif any(
            side[pool].sum() < 2 or not side[tested].any() for side in (self.is_positive, ~self.is_positive)
        ):
            positives, others = self._sizes(balance)
            cause = (
                "The data has" if balance is None else f"The data cannot give balance={balance}: it leaves"
            )
            raise ValueError(
                f"{cause} {positives:,} {self.question.positive!r} and {others:,} other documents. Each side "
                f"needs two to learn from and one among the {test:.0%} that are tested. "
                f"Use more data{'' if balance is None else ', or a balance nearer 0.5'}."
            )
        return len(pool)


def study_options(question: Question) -> dict[str, Any]:
    """The options with which a `Study` asks this question."""
    if isinstance(question, Scale):
        return {"scale": (question.low, question.high)}
    return {
        "classes": dict(zip(question.classes, question.descriptions, strict=True)),
        "positive": question.positive,
        "multi_label": question.kind == "multi_label",
    }
