"""All that a report says about a study, as plain data."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..question import Question


@dataclass(frozen=True)
class Coder:
    name: str
    labels: int
    skips: int
    seconds: float


@dataclass(frozen=True)
class Facts:
    name: str
    question: Question
    partial: bool
    #: Rows with content, and distinct documents.
    rows: int
    documents: int
    labeled: int
    skipped: int
    examples: int
    #: Labels held out of training; those of them that the estimates rest on; those that came with the table.
    held_out: int
    audited: int
    given_audit: int
    by_class: list[int]
    by_strategy: dict[str, int]
    coders: list[Coder]
    earlier: int
    model: str | None
    features: str | None
    estimates: pd.DataFrame | None
    progress: dict[str, str]
    advice: pd.DataFrame | None
    agreement: Any
    seed: int
    versions: dict[str, str]

    @property
    def screened(self) -> bool:
        return self.advice is not None and "recall" in set(self.advice["rule"])
