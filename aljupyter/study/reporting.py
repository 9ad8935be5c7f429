"""Gathers the facts and the charts of a study for its report."""

import platform
from collections import Counter
from importlib.metadata import version
from typing import Any

import numpy as np

from .. import __version__
from ..report import Coder, Facts, Report, page
from . import sampling
from .findings import Findings
from .ledger import EARLIER, Act
from .training import one_model

#: A longer gap between two answers is a break.
BREAK_SECONDS = 300


@one_model()
def report(study: Findings) -> Report:
    learning = study.chart("learning")  # First, as it shows progress while past models are refitted.
    facts = _facts(study)
    charts = _charts(study, facts) | ({} if study.partial else {"learning": learning})
    return page(facts, charts, study.protected)


def _facts(study: Findings) -> Facts:
    fit, question = study.trainer.fit(), study.question
    with study.record.reading() as ledger:
        sample = sampling.sample(study.record)
        firsts = [ledger.acts_on[doc][0] for doc in sample.docs.tolist()]
        acts = [act for act in ledger.acts.values() if act.doc >= 0]
        draws = [ledger.audit[act.doc] for act in firsts if act.doc in ledger.audit]
        by_strategy = Counter(
            "audit" if act.doc in ledger.audit and act.coder != EARLIER else act.strategy for act in firsts
        )
        shared = ledger.is_double_coded
        examples = len(ledger.examples)
    has_model = fit is not None and fit.model is not None
    goals: dict[str, Any] = (
        {"recall": 0.95} if "find" in by_strategy and question.positive is not None else {}
    )
    source = study.corpus.source or study.path
    return Facts(
        name=source.stem if source else "Study",
        question=question,
        partial=study.partial,
        rows=int(study.corpus.sizes.sum()),
        documents=len(study.corpus),
        labeled=len(firsts),
        skipped=len({act.doc for act in acts}) - len(firsts),
        examples=examples,
        held_out=len(draws),
        audited=sample.answers,
        given_audit=sum(draw.coder == EARLIER for draw in draws),
        by_class=sample.targets.sum(0).astype(int).tolist()[: len(question.classes)],
        by_strategy=dict(by_strategy.most_common()),
        coders=[_coder(name, acts) for name in dict.fromkeys(act.coder for act in acts) if name != EARLIER],
        earlier=len({act.doc for act in acts if act.coder == EARLIER}),
        model=fit.learner.name if fit and has_model else None,
        features=fit.corpus_features.name if fit and has_model else None,
        estimates=None if study.partial else study.estimate(),
        progress={name: rows[0]["text"] for name, rows in study.progress().items() if name.endswith("_note")},
        advice=None if study.partial else study.stopping(**goals),
        agreement=study.agreement() if shared else None,
        seed=study.seed,
        versions={
            "aljupyter": __version__,
            "Python": platform.python_version(),
            **{name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")},
        },
    )


def _coder(name: str, acts: list[Act]) -> Coder:
    """The time is what the widget measured, else the gaps between answers, without breaks."""
    own = sorted((act for act in acts if act.coder == name), key=lambda act: act.event.time)
    gaps = np.diff([act.event.time for act in own], prepend=own[0].event.time)
    seconds = sum(
        act.event.data.get("seconds", gap if gap <= BREAK_SECONDS else 0)
        for act, gap in zip(own, gaps, strict=True)
    )
    labeled = {act.doc for act in own if act.answer is not None}
    return Coder(name, len(labeled), len({act.doc for act in own} - labeled), float(seconds))


def _charts(study: Findings, facts: Facts) -> dict[str, Any]:
    kinds = ["found"]
    if not study.partial:
        kinds += ["prevalence", "scores", *(["recall"] if facts.screened else [])]
    charts = {kind: study.chart(kind) for kind in kinds}
    return charts if facts.agreement is None else charts | {"agreement": facts.agreement.chart()}
