"""Lists of documents: past answers, search hits, and what waits for review."""

from typing import Any

import numpy as np

from ...corpus import search, spelled
from ...study import Study
from ...study.ledger import EARLIER, Act, Ledger
from ..base import slow_action
from .cards import Cards, as_strings, own_act, own_notes, pieces, rounded

SNIPPET = 220
MOST_LISTED = 2_000
MOST_DOUBTS = 50

#: The history's filters, besides one for each class.
FILTERS = {
    "all": lambda ledger, act: True,
    "skipped": lambda ledger, act: act.answer is None,
    "unsure": lambda ledger, act: act.unsure,
    "noted": lambda ledger, act: act.event.key is not None and own_notes(ledger, act.doc, act.coder),
    "examples": lambda ledger, act: act.event.kind == "example",
}


def _snippet(text: str, query: str = "", regex: bool = False) -> list[str]:
    spans = search.spans(text, query, regex) if query else []
    hit = spans[0][0] if spans else 0
    start = 0
    if hit > SNIPPET // 3:  # At a word, where the script has spaces.
        start = max(text.find(" ", hit - SNIPPET // 6, hit) + 1, hit - SNIPPET // 6)
    first, *rest = pieces(text, spans, start, start + SNIPPET)
    return [f"…{first}" if start else first, *rest]


class Lists:
    def __init__(self, study: Study, cards: Cards) -> None:
        self._study, self._cards = study, cards

    @slow_action
    def history(self, start: int, count: int, only: str, name: str | None, query: str) -> dict[str, Any]:
        """This coder's last word on each document, newest first. `name` is a class that it must hold."""
        record, coder = self._study.record, self._study.coder
        with record.reading() as ledger:
            latest = {
                act.doc: act for who in (EARLIER, coder) for act in ledger.acts.values() if act.coder == who
            }
            examples = [act for act in ledger.examples.values() if act.coder == coder]
            acts = [act for act in (*latest.values(), *examples) if FILTERS[only](ledger, act)]
            if name is not None:
                acts = [act for act in acts if name in (as_strings(act.answer) or ())]
        if words := query.casefold().split():
            acts = [act for act in acts if self._holds(act, words)]
        acts = sorted(acts, key=lambda act: act.event.time)[::-1]
        with record.reading() as ledger:
            rows = [self._past(ledger, act, query) for act in acts[start : start + count]]
        return {"total": len(acts), "rows": rows}

    @slow_action
    def search(self, query: str, how: str) -> dict[str, Any]:
        """`how` is "words", "pattern", "meaning", or "like" with a key as the query. Unanswered hits lead."""
        study = self._study
        if how in ("words", "pattern"):
            docs = search.search(study.corpus, query, how == "pattern")
        else:
            docs = study.closest(self._cards.docs([query])[0] if how == "like" else query)
        with study.record.reading() as ledger:
            answered = np.isin(docs, [*ledger.seen_by.get(study.coder, ()), *ledger.seen_by.get(EARLIER, ())])
        listed = docs[np.argsort(answered, kind="stable")][:MOST_LISTED]
        return {"total": len(docs), "open": (~answered).sum(), "keys": [*map(self._cards.key, listed)]}

    @slow_action
    def review(self) -> dict[str, list[tuple[str, str]]]:
        """For each reason, the keys that wait for a ruling, with a hint on each."""
        study = self._study
        waiting = [(doc, reason, "") for doc, reason in study.to_review()]
        docs, suggested, _ = study.doubtful(MOST_DOUBTS)
        answers, question = study.record.ledger.answers, study.question
        for doc, answer in zip(docs, suggested, strict=True):
            if as_strings(answer) != as_strings(answers.get(doc)):
                hint = ", ".join(as_strings(rounded(question, answer)) or ["none of these"])
                waiting.append((doc, "doubt", f"Perhaps {hint}"))
        blind = study.blind()
        found: dict[str, list[tuple[str, str]]] = {"disagreement": [], "unsure": [], "doubt": []}
        for doc, reason, hint in waiting:
            if doc not in blind:
                found[reason].append((self._cards.key(doc), hint))
        return found

    @slow_action
    def rows(self, keys: list[str], query: str = "", regex: bool = False) -> list[dict[str, Any]]:
        docs, coder = self._cards.docs(keys), self._study.coder
        with self._study.record.reading() as ledger:
            acts = [own_act(ledger, doc, coder) for doc in docs]
        return [
            self._row(self._cards.key(doc), _snippet(self._text(doc), query, regex), act)
            for doc, act in zip(docs, acts, strict=True)
        ]

    def _row(self, key: str | None, snippet: list[str], act: Act | None) -> dict[str, Any]:
        skipped = act is not None and act.answer is None
        return {"key": key, "pieces": snippet, "answer": act and as_strings(act.answer), "skipped": skipped}

    def _past(self, ledger: Ledger, act: Act, query: str) -> dict[str, Any]:
        is_example = act.event.key is None
        tags = ["made up" if is_example else act.strategy, "unsure" * act.unsure, "ruling" * act.is_ruling]
        if not is_example:
            tags += ["not in this table" * (act.doc < 0), *own_notes(ledger, act.doc, act.coder)]
        key = self._cards.key(act.doc) if act.doc >= 0 else None
        row = self._row(key, _snippet(self._text_of(act), query), act)
        return row | {"detail": " · ".join(filter(None, tags)), "event": act.event.id if is_example else None}

    def _holds(self, act: Act, words: list[str]) -> bool:
        text = f"{act.event.row_id or ''} {self._text_of(act)}".casefold()
        return all(word in text for word in words)

    def _text_of(self, act: Act) -> str:
        if act.event.key is None:
            return act.event.data["text"]
        return self._text(act.doc) if act.doc >= 0 else self._study.record.texts[act.event.key]

    def _text(self, doc: int) -> str:
        """A document with no text goes by its id and its fields."""
        if text := self._study.corpus.documents.texts[doc]:
            return text
        fields = [f"{name} {value}" for name, value in self._cards.fields(doc)[:8]]
        return " · ".join([f"Row {spelled(self._study.record.id_of(doc))}", *fields])
