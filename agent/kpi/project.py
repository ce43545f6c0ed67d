"""Where a dbt project's files are, and how to run dbt on it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpi.dbt.environment import dbt_environment
from kpi.dbt.output import failure_in, without_colours
from kpi.dbt.program import Dbt, Version, installed_dbts, read_version, run
from kpi.errors import InputError, KpiError
from kpi.files import read_text
from kpi.person import HiddenArea, Person, Server

if TYPE_CHECKING:
    from kpi.settings import Settings

_PROFILES_GUIDE = "https://docs.getdbt.com/docs/local/profiles.yml"
_MANIFEST_HEAD_BYTES = 16_384


@dataclass(frozen=True)
class Project:
    root: Path
    profiles_flag: Path | None = None
    target: str | None = None
    dbt: Dbt | None = None
    """The dbt to run, in place of the user's own."""
    person: Person | None = field(default=None, kw_only=True)
    """On a team server: who is asking. Every tool, query and file is reached through the project, and so knows."""
    server: Server | None = field(default=None, compare=False, kw_only=True)

    @classmethod
    def find(cls, folder: Path | None = None, profiles_dir: Path | None = None, target: str | None = None) -> "Project":
        """The project in `folder`, or else the nearest one at or above the working directory."""
        named = folder or cls(Path.cwd()).environment.get("DBT_PROJECT_DIR")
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

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables that dbt sees here. `DBT_ENGINE_TARGET` is under `DBT_TARGET`, and so on."""
        return dbt_environment(self.root, lambda: self.dbt_version)

    @cached_property
    def dbt_version(self) -> Version | None:
        """Of the user's dbt, as `(1, 11)`. If that is absent or can't say, of the one that wrote `target/`."""
        if version := next((each.version for each in self._dbts() if each.version), None):
            return version
        with suppress(OSError), (self.root / "target" / "manifest.json").open("rb") as file:
            if written := re.search(rb'"dbt_version":\s*"([^"]+)', file.read(_MANIFEST_HEAD_BYTES)):
                return read_version(written[1].decode(errors="replace"))
        return None

    @property
    def chosen_target(self) -> str | None:
        """The target named by a flag or a variable. None leaves the choice to the profile."""
        return self.target or self.environment.get("DBT_TARGET") or None

    @cached_property
    def profiles_dir(self) -> Path:
        named = self.profiles_flag or self.environment.get("DBT_PROFILES_DIR")
        folders = [Path(named).expanduser().resolve()] if named else [self.root, Path.cwd(), Path.home() / ".dbt"]
        for folder in folders:
            if (folder / "profiles.yml").is_file():
                return folder
        looked = ", ".join(map(str, dict.fromkeys(folders)))
        if "dbt-cloud" in self.definition or (Path.home() / ".dbt" / "dbt_cloud.yml").is_file():
            raise InputError(
                f"There is no profiles.yml in {looked}. The dbt Cloud CLI keeps the connection on dbt's servers, but "
                "kpi queries the warehouse from this machine. In ~/.dbt/profiles.yml, write the profile "
                f"`{self.definition.get('profile')}` with the database and schema that dbt builds into, and a role "
                f"that can only read ({_PROFILES_GUIDE}). Then install kpi with the extra for your warehouse."
            )
        raise InputError(f"There is no profiles.yml in {looked}. Pass its folder with --profiles-dir.")

    @property
    def artifacts_dir(self) -> Path:
        named = self.environment.get("DBT_TARGET_PATH") or self.definition.get("target-path")
        return self.root / str(named or "target")

    @property
    def knowledge_dir(self) -> Path:
        return self.root / "knowledge"

    @property
    def who(self) -> Person:
        assert self.person, "Only a team server has people."
        return self.person

    @property
    def hidden_areas(self) -> tuple[HiddenArea, ...]:
        return self.person.hidden if self.person else ()

    @property
    def state_path(self) -> Path:
        """Where `state_dir` is, for readers, who must not create it."""
        return self.root / ".kpi" / "people" / self.person.folder if self.person else self.root / ".kpi"

    def state_dir(self) -> Path:
        """For conversations, results and caches of figures. On a team server, each person has their own."""
        shared = self.shared_dir()
        if self.state_path != shared:
            self.state_path.mkdir(parents=True, exist_ok=True)
        return self.state_path

    def shared_dir(self) -> Path:
        """`.kpi/`, for locks and for caches with no figures. It is created on first use, and stays out of git."""
        folder = self.root / ".kpi"
        if not folder.is_dir():
            try:
                folder.mkdir(exist_ok=True)
                (folder / ".gitignore").write_text("*\n", encoding="utf-8")
            except OSError as error:
                raise KpiError(f"Can't create {folder}: {error.strerror}. Make the project folder writable.") from None
        return folder

    def run_dbt(self, *arguments: str) -> str:
        """Run the user's own dbt on this project, and return what it printed.

        One that lacks the project's adapter, or is the Cloud CLI, gives way to the next that is installed.
        """
        flags = ["--project-dir", str(self.root), "--profiles-dir", str(self.profiles_dir)]
        flags += ["--target", self.target] if self.target else []
        environment = self.environment | {"DBT_USE_COLORS": "false", "PYTHONUTF8": "1"}
        failure = "dbt is neither on PATH nor installed beside kpi. Install dbt-core and your warehouse's adapter."
        for dbt in self._dbts():
            done = run([dbt.path, *arguments, *flags], cwd=self.root, env=environment)
            if not done.returncode:
                return without_colours(done.stdout + done.stderr)
            said = failure_in(without_colours(done.stdout + done.stderr))
            failure = f"`dbt {arguments[0]}` failed in {self.root}. Fix what it reports:\n{said}"
            if dbt.is_cloud_cli:
                failure = (
                    f"{dbt.path} is the dbt Cloud CLI, which can't parse for a local profile. Install kpi in an "
                    "environment of its own with the extra for your warehouse, which brings dbt-core with it."
                )
            elif "Could not find adapter type" not in said:
                break
        raise KpiError(failure)

    def _dbts(self) -> list[Dbt]:
        return [self.dbt] if self.dbt else installed_dbts()
