"""Where knowledge files stand, which format they are in, and how they are changed safely."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kpi.errors import InputError, KpiError
from kpi.files import read_text, write_atomically
from kpi.project import Project

FORMAT_VERSION = 1
MAX_BYTES = 100_000_000
LOCK_SECONDS = 60

_VERSION = re.compile(r"^[ \t]*<!--\s*kpi[ :]+format[ :]+(\d{1,9})\b", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Page:
    """One knowledge file, which may not exist yet. `shown` is its path from the project's root."""

    path: Path
    shown: str
    area: str | None

    def read(self) -> str:
        if not self.path.exists():
            return ""
        if self.path.stat().st_size > MAX_BYTES:
            raise InputError(f"{self.shown} is over {MAX_BYTES // 10**6} MB, the limit. Move its older part elsewhere.")
        text = read_text(self.path)
        if (found := _VERSION.search(text, 0, 5000)) and int(found[1]) > FORMAT_VERSION:
            raise InputError(f"{self.shown} is in format {found[1]}, from a newer kpi. Upgrade kpi to read it.")
        return text

    def rewrite(self, changed: dict[int, str], added: list[str], title: str) -> int:
        """Replace lines by number and append others, leaving every other byte alone.

        Returns the number of the first added line. The caller holds `writing`, and has seen the file readable.
        """
        content = self.path.read_bytes() if self.path.exists() else b""
        if content and not os.access(self.path, os.W_OK):
            raise KpiError(f"Can't write {self.shown}: it is read-only. It was left as it was.")
        if not content or content.isspace():
            content = f"# {title}\n\n<!-- kpi format {FORMAT_VERSION} -->\n\n".encode()
        ending = next((mark for mark in (b"\r\n", b"\n", b"\r") if mark in content[:5000]), b"\n")
        if changed:
            lines = content.splitlines(keepends=True)
            for number, line in changed.items():
                old = lines[number - 1]
                lines[number - 1] = line.encode() + old[len(old.rstrip(b"\r\n")) :]
            content = b"".join(lines)
        if added and not content.endswith((b"\n", b"\r")):
            content += ending
        breaks = content.count(b"\n") + (content.count(b"\r") - content.count(b"\r\n") if b"\r" in content else 0)
        write_atomically(self.path, content + b"".join(line.encode() + ending for line in added))
        return breaks + 1


def area_names(project: Project) -> list[str]:
    """All knowledge of an area is found through this list, so one that is hidden from the asker isn't there at all."""
    folder, hidden = project.knowledge_dir / "areas", {area.name for area in project.hidden_areas}
    return sorted(each.name for each in folder.glob("[!.]*") if each.is_dir() and each.name not in hidden)


def page(project: Project, name: str, area: str | None = None) -> Page:
    """The file `name` of one area, or of everyone. Its name may be spelt in another case, or with underscores."""
    folder = project.knowledge_dir / "areas" / area if area else project.knowledge_dir
    path = folder / name
    if not path.exists():
        path = next((each for each in sorted(folder.glob("*")) if each.name.lower().replace("_", "-") == name), path)
    return Page(path, path.relative_to(project.root).as_posix(), area)


def pages(project: Project, name: str) -> list[Page]:
    """Every existing file called `name`: everyone's, then each area's."""
    every = (page(project, name, area) for area in (None, *area_names(project)))
    return [each for each in every if each.path.is_file()]


@contextmanager
def writing(project: Project) -> Iterator[None]:
    """Every change to knowledge is made within this."""
    if project.person:
        project.person.require("editor", "add to the team's knowledge")
    with locked(project, "knowledge", LOCK_SECONDS):
        yield
        if project.person and project.server:
            project.server.wrote_knowledge(project.person)


@contextmanager
def locked(project: Project, name: str, seconds: int) -> Iterator[None]:
    """Keep other processes out. The system frees the lock if its holder is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(project.shared_dir() / f"{name}.lock", timeout=seconds)
    try:
        lock.acquire()
    except Timeout:
        raise KpiError(f"Another kpi has held the lock on {name} for {seconds} s. Try again later.") from None
    except OSError as error:
        raise KpiError(f"Can't lock {lock.lock_file}: {error.strerror}. Make the folder writable.") from None
    try:
        yield
    finally:
        lock.release()
