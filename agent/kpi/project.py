"""Where a dbt project's files are, and how to run dbt on it."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpi.errors import InputError, KpiError
from kpi.files import read_text

if TYPE_CHECKING:
    from kpi.settings import Settings

_SHOWN_LINES_OF_DBT = 15


@dataclass(frozen=True)
class Project:
    root: Path
    profiles_flag: Path | None = None
    target: str | None = None

    @classmethod
    def find(cls, folder: Path | None = None, profiles_dir: Path | None = None, target: str | None = None) -> "Project":
        """The project in `folder`, or else the nearest one at or above the working directory."""
        named = folder or os.environ.get("DBT_PROJECT_DIR")
        start = Path(named or ".").expanduser().resolve()
        for root in (start,) if named else (start, *start.parents):
            if (root / "dbt_project.yml").is_file():
                return cls(root, profiles_dir.expanduser().resolve() if profiles_dir else None, target)
        raise InputError(
            f"There is no dbt_project.yml in {start}. Run kpi inside a dbt project, or pass --project-dir."
        )

    @cached_property
    def definition(self) -> dict[str, Any]:
        """`dbt_project.yml`, with its Jinja unrendered."""
        import yaml

        path = self.root / "dbt_project.yml"
        try:
            content = yaml.safe_load(read_text(path))
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(content, dict):
            raise InputError(f"{path} has no settings. It needs at least `name` and `profile`.")
        return content

    @cached_property
    def settings(self) -> "Settings":
        from kpi.settings import load_settings

        return load_settings(self.root / "kpi.yml")

    @cached_property
    def profiles_dir(self) -> Path:
        named = self.profiles_flag or os.environ.get("DBT_PROFILES_DIR")
        folders = [Path(named).expanduser().resolve()] if named else [self.root, Path.cwd(), Path.home() / ".dbt"]
        for folder in folders:
            if (folder / "profiles.yml").is_file():
                return folder
        looked = ", ".join(map(str, dict.fromkeys(folders)))
        raise InputError(f"There is no profiles.yml in {looked}. Pass its folder with --profiles-dir.")

    @property
    def artifacts_dir(self) -> Path:
        return self.root / (os.environ.get("DBT_TARGET_PATH") or str(self.definition.get("target-path") or "target"))

    @property
    def knowledge_dir(self) -> Path:
        return self.root / "knowledge"

    def state_dir(self) -> Path:
        """`.kpi/`, for caches and conversations. It is created on first use, and keeps itself out of git."""
        folder = self.root / ".kpi"
        if not folder.is_dir():
            try:
                folder.mkdir(exist_ok=True)
                (folder / ".gitignore").write_text("*\n", encoding="utf-8")
            except OSError as error:
                raise KpiError(f"Can't create {folder}: {error.strerror}. Make the project folder writable.") from None
        return folder

    def run_dbt(self, *arguments: str) -> str:
        """Run the user's own dbt on this project, and return what it printed."""
        program = shutil.which("dbt") or shutil.which("dbt", path=Path(sys.executable).parent)
        if not program:
            raise KpiError("dbt is neither on PATH nor installed beside kpi. Install dbt-core and your adapter.")
        command = [program, *arguments, "--project-dir", str(self.root), "--profiles-dir", str(self.profiles_dir)]
        done = subprocess.run(
            [*command, *(["--target", self.target] if self.target else [])],
            cwd=self.root,
            env=os.environ | {"DBT_USE_COLORS": "false", "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            tail = "\n".join((done.stdout + done.stderr).strip().splitlines()[-_SHOWN_LINES_OF_DBT:])
            raise KpiError(f"`dbt {arguments[0]}` failed in {self.root}. Fix what it reports:\n{tail}")
        return done.stdout
