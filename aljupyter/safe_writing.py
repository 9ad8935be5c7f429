"""Writes a file whole or not at all, and never over one that the work needs."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

Protected = Iterable[str | os.PathLike[str] | None]


def checked_target(path: str | os.PathLike[str], protect: Protected) -> Path:
    target = Path(path).expanduser().resolve()
    for kept in (Path(file).expanduser().resolve() for file in protect if file is not None):
        if target == kept or (target.exists() and kept.exists() and target.samefile(kept)):
            raise ValueError(f"That would overwrite {kept.name}, which the study needs. Choose another name.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent}. Create it, or choose another place.")
    if target.exists() and not target.is_file():
        raise ValueError(f"{target} is not a file. Give the name of a file to write.")
    return target


@contextmanager
def atomic(path: str | os.PathLike[str], protect: Protected = ()) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block ends well.

    A `path` that is one of the files in `protect`, under any name, is refused.
    """
    target = checked_target(path, protect)
    temporary = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise type(error)(
            f"Could not write {target}: {error.strerror or error}. Nothing was changed. If the file is open "
            "in another program, close it; if the disk is full or locked, choose another place."
        ) from error
    finally:
        temporary.unlink(missing_ok=True)
