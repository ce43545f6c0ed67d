"""Reading and writing users' files."""

import codecs
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kpi.errors import InputError, KpiError

_SCRATCH_PREFIX = ".kpi-write-"


def read_text(path: Path, encoding: str | None = None, option: str | None = None) -> str:
    """With every line ending as `\\n`. For the arguments, see `decode`."""
    try:
        return decode(path.read_bytes(), str(path), encoding, option).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def decode(content: bytes, name: str, encoding: str | None = None, option: str | None = None) -> str:
    """UTF-8, unless the user named another encoding. `option` is where they can, as in `--encoding`."""
    try:
        # What Excel calls Shift-JIS is Windows's larger form of it, which has ① and ㈱.
        codec = codecs.lookup(encoding or "utf-8").name.replace("shift_jis", "cp932")
        return content.decode(codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(codec, "replace").count("\n") + 1
        other = f", or name its encoding, as in `{option} shift_jis` or `{option} utf-16`" if option else ""
        raise InputError(f"{name} is not {encoding or 'UTF-8'} text at line {line}. Save it as UTF-8{other}.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Name one such as shift_jis, utf-16 or cp1252.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block succeeds, so no reader sees half a file."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_killed_writes(path.parent)
        with _scratch_folder(path.parent) as folder:
            # dbt looks inside hidden folders, but not at hidden files.
            scratch = folder / f".new{path.suffix}"
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if path.exists():
                shutil.copymode(path, scratch)
            scratch.replace(path)
    except OSError as error:
        raise KpiError(f"Can't write {path}: {error.strerror or error}. It was left as it was.") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder that git ignores. Its `.gitignore` stays locked while the writer lives."""
    folder = parent / f"{_SCRATCH_PREFIX}{os.urandom(6).hex()}"
    folder.mkdir()
    try:
        with (folder / ".gitignore").open("wb", buffering=0) as marker:
            with suppress(OSError):  # Some network disks have no locks.
                _lock(marker, wait=True)
            marker.write(b"*\n")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_killed_writes(parent: Path) -> None:
    for path in parent.glob(f"{_SCRATCH_PREFIX}*/.gitignore"):
        with suppress(OSError):
            with path.open("rb+") as marker:
                _lock(marker, wait=False)
                if not marker.read():  # Its writer is about to lock it.
                    continue
            path.unlink()
            shutil.rmtree(path.parent)


def _lock(file: BinaryIO, *, wait: bool) -> None:
    """Windows needs none: there a file that another process has open can't be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
