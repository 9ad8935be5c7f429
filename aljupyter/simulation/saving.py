"""Results on disk, as JSON lines: the settings, then one line for each run."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..messages import listing
from ..safe_writing import atomic
from .plan import Job, Run

FORMAT = "aljupyter results 1"


def _line(content: dict[str, Any]) -> str:
    return (
        json.dumps(content, default=lambda value: value.tolist() if hasattr(value, "tolist") else repr(value))
        + "\n"
    )


def read(path: Path) -> tuple[dict[str, Any], list[Run]]:
    # What follows the last line break was cut short by a crash.
    lines = path.read_bytes().split(b"\n")[:-1]
    try:
        settings = json.loads(lines[0])
        if settings.pop("format") != FORMAT:
            raise ValueError
        saved = map(json.loads, lines[1:])
        return settings, [
            Run(**run | {"job": Job(*run["job"]), "docs": np.array(run["docs"])}) for run in saved
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            f"{path.name} does not hold a simulation's results, or is damaged. It was left as it is."
        ) from None


def write(path: Path, settings: dict[str, Any], runs: list[Run]) -> None:
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_line({"format": FORMAT, **settings}))
        file.writelines(_line(asdict(run)) for run in runs)


class Journal:
    """Saves a grid as it goes. A grid resumes only with the same settings, though it may add repeats."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self.path, self.settings = path, settings
        self.runs: list[Run] = []
        if not path.parent.is_dir():
            raise FileNotFoundError(f"There is no folder {path.parent}. Check path=, and the working folder.")
        if path.exists():
            saved, self.runs = read(path)
            now = json.loads(_line(settings))
            changed = [
                name
                for part in ("fixed", "levels")
                for name, v in now[part].items()
                if saved[part].get(name) != v
            ]
            changed += ["version of aljupyter"] * (saved["version"] != now["version"])
            if changed:
                raise ValueError(
                    f"{path.name} holds a simulation with another {listing(dict.fromkeys(changed))}. "
                    "Go back to those settings to resume it, or give this one another path=."
                )

    def start(self) -> list[Run]:
        """Make the file whole, and give the saved runs that this grid needs."""
        repeats = max([self.settings["repeats"], *(run.job.repeat + 1 for run in self.runs)])
        write(self.path, self.settings | {"repeats": repeats}, self.runs)
        return [run for run in self.runs if run.job.repeat < self.settings["repeats"]]

    def add(self, run: Run) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(_line(asdict(run)))
            file.flush()
            os.fsync(file.fileno())
