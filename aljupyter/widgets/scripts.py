"""The JavaScript and CSS that go to the browser."""

import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from ..caching import cache_folder
from ..safe_writing import atomic

STATIC = Path(__file__).with_name("static")
IMPORT = re.compile(r'^import \{[^}]*\} from "(\.[^"]+)";\n', re.MULTILINE)


def joined(entry: str) -> str:
    """One module made of `entry` and all that it imports, since a widget can have only one.

    Imports must read `import { names } from "./file.js";`, and top-level names must differ between files.
    """
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in sources:
            source = path.read_text(encoding="utf-8")
            for imported in IMPORT.findall(source):
                add((path.parent / imported).resolve())
            sources[path] = IMPORT.sub("", source)

    add(STATIC / entry)
    return "\n".join(sources.values())


def styled(*sheets: str) -> str:
    return "\n".join((STATIC / sheet).read_text(encoding="utf-8") for sheet in ("base.css", *sheets))


def vega() -> bytes:
    """Vega as one module, from vl-convert, so that charts need no network."""
    kept = cache_folder() / f"vega-{version('vl-convert-python')}.js"
    if kept.exists():
        return kept.read_bytes()
    # In this process it would hold the interpreter for over a second, and keep 140 MB for good.
    program = (
        "import sys, vl_convert\n"
        "sys.stdout.buffer.write(vl_convert.javascript_bundle('export { vegaEmbed };').encode())"
    )
    script = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, check=True).stdout
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with atomic(kept) as draft:
            draft.write_bytes(script)
    return script
