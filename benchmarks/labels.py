"""How many labels the default learner saves against two baselines, and how it stands up to trouble."""

import sys
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from . import baselines, curves
from .baselines import BASELINES, labels_needed, target
from .tasks import Task, tasks
from .timing import print_table

REPEATS = 20


def savings(chosen: list[Task], setup: str, repeats: int = REPEATS) -> None:
    rows = []
    for task in chosen:
        ours, row = curves.curve(task, setup, repeats), [task.name]
        for name in BASELINES:
            theirs = baselines.curve(name, task, repeats)
            needed = [labels_needed(scores, target(theirs)) for scores in (theirs, ours)]
            row += [f"{needed[0]} / {needed[1]}", needed[0] / needed[1]]
        rows.append([*row, f"{ours[-1]:.3f}"])
    over_a, over_b = (geometric_mean(row[at] for row in rows) for at in (2, 4))
    header = (f"Task ({setup}, {repeats} repeats)", "A / ours", "Saving", "B / ours", "Saving", "F1 at 500")
    print_table(header, [*rows, ("geometric mean", "", over_a, "", over_b, "")])


def under_noise(chosen: list[Task], repeats: int = REPEATS) -> None:
    def last(task: Task) -> list[str]:
        found = [baselines.curve(name, task, repeats, 0.1) for name in BASELINES]
        return [f"{scores[-1]:.3f}" for scores in (curves.curve(task, "noisy", repeats), *found)]

    print_table(("F1 at 500 labels, 10% wrong", "ours", "A", "B"), ((t.name, *last(t)) for t in chosen))


def descriptions(chosen: list[Task], repeats: int = REPEATS) -> None:
    rows = []
    for setup in ("numbered", "default", "described", "misled"):
        scores = np.mean([curves.curve(task, setup, repeats) for task in chosen], axis=0)
        rows.append((setup, *(f"{scores[at]:.3f}" for at in (0, 4, 9, 19, 49))))
    print_table(("Mean F1 at", "10 labels", "50", "100", "200", "500"), rows)


def calibration(chosen: list[Task], repeats: int = REPEATS) -> None:
    def cells(task: Task) -> list[str]:
        means = np.nanmean(curves.runs(task, "default", repeats)[:, [9, 49], 1:], axis=0)
        return [f"{value:.3f}" for value in means.ravel()]

    header = ("Task", "Claimed at 100", "True", "Error", "Claimed at 500", "True", "Error")
    print_table(header, ((task.name, *cells(task)) for task in chosen))


def main(corpora: Path) -> None:
    chosen = tasks(corpora)
    for setup in ("numbered", "default", "described", "words"):
        savings(chosen, setup)
    under_noise(chosen)
    descriptions(chosen)
    calibration(chosen)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
