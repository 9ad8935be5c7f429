"""Labels that came with the table."""

from typing import Any

import numpy as np
import pandas as pd

from ..corpus import Corpus
from ..corpus.keys import normalized
from ..messages import count, listing, notify
from ..question import Answer, Categorical, fold
from ..question.classes import NO_CLASS
from .exporting import companion
from .ledger import EARLIER, Ledger
from .record import Record

#: How R and spreadsheets write a blank. A class of that name wins.
BLANKS = {"", "na", "n/a", "nan", "#n/a", "<na>", "null", "none"}


def cells(corpus: Corpus, known: Any) -> pd.Series:
    """The column's filled cells by row position, without the model's guesses if it is from an export."""
    table = corpus.table
    if companion(table, known, "model_label") == known:
        raise ValueError(
            f"The column {known!r} holds the model's guesses, not a coder's answers. "
            f"Use known={known.replace('model', 'coder')!r}."
        )
    given = table[known].notna().to_numpy() & (corpus.doc_of_row >= 0)
    if companion(table, known, "final_label") == known:
        if not (source := companion(table, known, "final_source")):
            raise ValueError(
                f"The column {known!r} mixes coders' answers with the model's guesses, and the column "
                "that tells them apart (final_source) is gone. Use the export's coder_label as known=."
            )
        given &= table[source].isin(["coder"]).to_numpy()
    return table[known].reset_index(drop=True)[given]


def classes_in(values: pd.Series, multi_label: bool) -> list[Any]:
    """The classes that a column of labels uses, each in its commonest spelling."""
    if multi_label:
        values = values.map(lambda v: v.split(";") if isinstance(v, str) else v).explode().dropna()
    spellings = {fold(name): name for name in values.value_counts().index[::-1]}
    return [spellings[name] for name in sorted(spellings) if name not in ("", NO_CLASS)]


def classes_for(corpus: Corpus, known: Any, multi_label: bool) -> list[Any]:
    """The classes of a study that names none, from its earlier labels."""
    names = classes_in(cells(corpus, known), multi_label)
    # A column has one way of writing a blank: beside empty cells, or in an export, "NA" is an answer.
    if corpus.table[known].map(normalized).eq("").any() or companion(corpus.table, known, "coder_label"):
        return names
    if blanks := [name for name in names if fold(name) in BLANKS]:
        notify(f"In {known!r}, {listing(blanks)} counts as unlabeled. If it is a class, list it in classes=.")
    return [name for name in names if name not in blanks]


def answers_in(corpus: Corpus, known: Any, ledger: Ledger) -> dict[int, Answer]:
    """The earlier answer for each document that has one."""
    question = ledger.question
    blanks = {b for b in BLANKS if not (isinstance(question, Categorical) and question.has(b))}
    answers: dict[int, Answer] = {}
    disputed = set()
    for row, value in cells(corpus, known).items():
        if isinstance(value, str) and fold(value) in blanks:
            continue
        try:
            answer = ledger.parse(value)
        except ValueError as error:
            raise ValueError(
                f"The column {known!r} has {value!r} in row {listing(corpus.table.index[[row]])}. "
                f"{error} Correct or empty that cell{', or add it to classes=' if question.classes else ''}."
            ) from None
        doc = int(corpus.doc_of_row[row])
        if answers.setdefault(doc, answer) != answer:
            disputed.add(doc)
    if disputed:
        rows = corpus.table.index[np.isin(corpus.doc_of_row, list(disputed))].tolist()
        notify(
            f"The column {known!r} gives different labels to rows with the same text (rows {listing(rows)}). "
            f"So {count(len(disputed), 'text')} will be asked again. To avoid that, make those labels agree."
        )
    return {doc: answer for doc, answer in answers.items() if doc not in disputed}


def take_in(record: Record, known: Any, answers: dict[int, Answer]) -> None:
    """Save the earlier answers that are new, or whose cell has changed since the last time."""
    corpus = record.corpus
    cell_of = {int(corpus.doc_of_row[row]): value for row, value in cells(corpus, known).items()}
    with record.writing() as ledger:
        for doc, answer in answers.items():
            saved, cell = ledger.voices(doc).get(EARLIER), fold(cell_of[doc])
            # An unchanged cell keeps its meaning, even if its name has passed to another class since.
            if saved is None or (saved.answer != answer and saved.event.data.get("cell") != cell):
                data = {"answer": answer, "strategy": "known", "cell": cell}
                record.write("label", data, doc, coder=EARLIER)
