"""The dbt programs on this machine, and their versions."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from kpi.errors import KpiError
from kpi.files import write_atomically

Version: TypeAlias = tuple[int, int]

# From 1.12, installing dbt-core downloads its parser from outside the package index, which many networks forbid.
_DEMO_PACKAGES = ("dbt-core>=1.11,<1.12", "dbt-duckdb>=1.9,<2", "duckdb>=2.0,<3")
# A version manager's shim can start another version without changing itself, so its answer is not kept for long.
_VERSION_KEPT_SECONDS = 3600


@dataclass(frozen=True)
class Dbt:
    path: Path

    @cached_property
    def version(self) -> Version | None:
        """None for the dbt Cloud CLI, whose projects run on a version that is chosen on the server."""
        if core := self._package("dbt_core"):
            return read_version(core.name)
        return None if self.is_cloud_cli else read_version(self._version_text)

    @property
    def is_cloud_cli(self) -> bool:
        return not self._package("dbt_core") and "cloud cli" in self._version_text.lower()

    @property
    def can_build_demo(self) -> bool:
        """The demo needs dbt-duckdb, `meta` on dimensions, which came in 1.10, and the legacy spec, which 2 ignores."""
        return bool(self._package("dbt_duckdb")) and (1, 10) <= (self.version or (0, 0)) < (2, 0)

    def _package(self, name: str) -> Path | None:
        """A package's record in the environment of a dbt that is a Python script. It saves the seconds of a launch."""
        script = self.path.resolve()
        with suppress(OSError), script.open("rb") as file:
            # On Windows the script is at the end of a small executable.
            if b"dbt.cli.main" in file.read(500_000):
                patterns = (
                    f"{folder}/{name}-*.dist-info" for folder in ("lib*/python*/*-packages", "Lib/site-packages")
                )
                return next((found for pattern in patterns for found in script.parents[1].glob(pattern)), None)
        return None

    @cached_property
    def _version_text(self) -> str:
        key = repr((self.path, self.path.stat().st_mtime_ns, os.environ.get("PATH"), Path.cwd()))
        kept = _cache_folder() / "dbt-versions" / hashlib.sha256(key.encode()).hexdigest()[:24]
        with suppress(OSError):
            if time.time() - kept.stat().st_mtime < _VERSION_KEPT_SECONDS:
                return kept.read_text(encoding="utf-8")
        done = run([self.path, "--version"], env=os.environ | {"DBT_DISABLE_VERSION_CHECK": "true"})
        if done.returncode:
            return ""
        with suppress(KpiError):
            write_atomically(kept, done.stdout)
        return done.stdout


def read_version(text: str) -> Version | None:
    found = re.search(r"(\d+)\.(\d+)\.\d", text)
    return (int(found[1]), int(found[2])) if found else None


def installed_dbts() -> list[Dbt]:
    """In order of preference: the one on PATH, the one beside kpi, and the one that `kpi demo` installed."""
    found = (shutil.which("dbt", path=folder) for folder in (None, Path(sys.executable).parent, _demo_programs()))
    return [Dbt(Path(path).absolute()) for path in dict.fromkeys(found) if path]


def dbt_for_demo(progress: Callable[[str], None]) -> Dbt:
    """A dbt that can build the demo. If there is none, one is installed in the user's cache."""
    from filelock import FileLock

    if found := next((each for each in installed_dbts() if each.can_build_demo), None):
        return found
    programs = _demo_programs()
    programs.parents[1].mkdir(parents=True, exist_ok=True)
    progress(f"The demo needs dbt 1.10 to 1.12 with dbt-duckdb. Installing a dbt of its own in {programs.parent}.")
    commands: list[list[str | Path]] = [
        [sys.executable, "-m", "venv", programs.parent],
        [programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", *_DEMO_PACKAGES],
    ]
    with FileLock(f"{programs.parent}.lock"):
        for command in commands:
            if (done := run(command)).returncode:
                shutil.rmtree(programs.parent, ignore_errors=True)
                cause = " ".join((done.stdout + done.stderr).strip().splitlines()[-3:])
                raise KpiError(f"Can't install dbt for the demo: {cause}\nInstall kpi with its `duckdb` extra instead.")
    return Dbt(Path(shutil.which("dbt", path=programs) or programs / "dbt"))


def run(
    command: Sequence[str | Path], *, cwd: Path | None = None, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kpi"


def _demo_programs() -> Path:
    return _cache_folder() / "demo-dbt" / ("Scripts" if os.name == "nt" else "bin")
