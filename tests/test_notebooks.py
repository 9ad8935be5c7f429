"""Runs each teaching notebook under nbval: offline, in a folder of its own, and with its solutions."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import aljupyter as al

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def run_offline(*arguments):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path("no models").resolve())}
    quiet = {"TQDM_DISABLE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    environment = {**os.environ, **offline, **quiet}
    run = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def prose_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_notebook_gives_its_saved_outputs_and_its_solutions_run(path):
    notebook = nbformat.read(path, as_version=4)
    solutions = re.findall(r"^```python\n(.*?)^```", prose_of(notebook), re.M | re.S)
    compared = [cell for cell in notebook.cells if cell.get("outputs") and not cell.metadata.get("tags")]
    assert solutions
    assert len(compared) >= 2
    notebook.cells += map(nbformat.v4.new_code_cell, solutions)
    nbformat.write(notebook, path.name)

    nbval = ["-p", "nbval.plugin", "--nbval", "--nbval-current-env", "--nbval-cell-timeout=120"]
    run_offline("-m", "pytest", "-xq", *nbval, path.name)


def test_one_line_switches_to_the_students_own_file(posts):
    """It has a second column of text, numbers for labels, and rows with no label."""
    labels = (posts["label"] == "protest").astype(int).where(posts.index < 100)
    own = {"my texts": posts["text"], "title": posts["text"].str[:30], "my labels": labels}
    pd.DataFrame(own).to_excel("my_file.xlsx", index=False)

    cells = [cell for path in NOTEBOOKS[:6] for cell in nbformat.read(path, as_version=4).cells]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert set(re.findall(r'load\("(\w+)"', code)) <= set(al.datasets.names())
    code = re.sub(r"^# (?=data, .*al\.read)", "", code, flags=re.M).replace('"my class"', '"1"')
    assert run_offline("-c", code).count("100 documents, of which 20% are 1.") == 6


def test_the_notebooks_are_small_and_link_to_each_other():
    assert [path.name[0] for path in NOTEBOOKS] == list("12345678")
    for path, following in zip(NOTEBOOKS, [*NOTEBOOKS[1:], None], strict=True):
        links = re.findall(r"\]\((.*?)\)", prose_of(nbformat.read(path, as_version=4)))
        assert links == ([following.name] if following else [])
        assert path.stat().st_size < 200_000


def test_binder_opens_on_the_first_notebook():
    layout = json.loads((ROOT / "binder/workspace.json").read_text())["data"]
    opened = layout[layout["layout-restorer:data"]["main"]["current"]]
    assert ROOT / opened["data"]["path"] == NOTEBOOKS[0]
