"""`simulate`: checks the settings, builds the features once, and does every run of the grid."""

from collections import deque
from contextlib import nullcontext, suppress
from pathlib import Path
from threading import Lock
from types import SimpleNamespace
from typing import Any

from ..checks import whole
from ..messages import checks_options, count, notify, progress_bar
from .grid import checked
from .live import Live, Stopped
from .plan import Run
from .results import Results
from .saving import Journal
from .workers import Work


@checks_options
def simulate(
    data: Any,
    gold: Any = "label",
    strategies: Any = None,
    *,
    budget: float = 500,
    batch: Any = 10,
    repeats: int = 20,
    noise: Any = 0,
    balance: Any = None,
    positive: Any = None,
    test: float = 0.2,
    audit: float = 0,
    seed: int = 0,
    text: Any = None,
    id: Any = None,
    metadata: Any = None,
    classes: Any = None,
    multi_label: bool = False,
    scale: tuple[float, float] | None = None,
    features: Any = "auto",
    model: Any = None,
    scored_by: Any = ...,
    random_share: Any = 0,
    order: Any = None,
    stop: Any = None,
    cross_validate: bool = False,
    workers: int | None = None,
    executor: Any = None,
    path: str | Path | None = None,
    live: Live | None = None,
) -> Results:
    """Compare strategies on data whose right answers, in the column `gold`, stand in for a coder.

    `strategies`, `noise`, `balance`, `batch`, `random_share`, `model` and `features` each take one value
    or a list, and every combination is run `repeats` times. The strategies are random, margin and auto
    unless given. docs/simulation.md explains each option.
    """
    grid = checked(SimpleNamespace(**locals()))
    workers = None if workers is None else whole("workers", workers)
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor is a Dask client or a concurrent.futures executor, not {executor!r}.")
    journal = None if path is None else Journal(Path(path).expanduser(), grid.settings)

    is_watched, live, jobs = live is not None, live or Live(), grid.jobs
    live.total, live.results_of = len(jobs), lambda runs: Results(grid.settings, runs, grid.plan, grid.corpus)
    with suppress(Stopped):
        grid.prepare(live.prepare if is_watched else None)
        live.preparing = ""
        for run in journal.start() if journal else ():
            live.finish(run)
        waiting, finishing = deque(job for job in jobs if job not in live.finished), Lock()

        def finish(run: Run) -> None:
            with finishing:
                if journal:
                    journal.add(run)
                live.finish(run)
                if bar is not None:
                    bar.update()

        work = Work(grid.plan, waiting, live, finish)
        try:
            with nullcontext() if is_watched else progress_bar(len(waiting), "Simulating", "runs") as bar:
                work.do(executor, workers, side_by_side=len(grid.plan.strategies) if is_watched else 1)
        except KeyboardInterrupt:
            notify(f"Interrupted. The {live.done:,} of {count(len(jobs), 'run')} that had ended are kept.")
    return live.results_of(list(live.finished.values()))
