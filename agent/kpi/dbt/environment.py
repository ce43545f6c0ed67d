"""Environment variables as the user's version of dbt sees them."""

import os
from collections.abc import Callable
from io import StringIO
from pathlib import Path

from kpi.dbt.program import Version
from kpi.files import read_text

_PREFIX = "DBT_ENGINE_"
_READS_PREFIX = (1, 11)
_READS_DOTENV = (1, 12)
_OPTIONS = ("PROJECT_DIR", "PROFILES_DIR", "PROFILE", "TARGET", "TARGET_PATH")


def dbt_environment(folder: Path, version: Callable[[], Version | None]) -> dict[str, str]:
    """The variables of a dbt that runs in `folder`, with each option that kpi follows under its name `DBT_OPTION`.

    `version` is only called if the answer depends on it. An unknown version is taken for a recent one.
    """
    variables = dict(os.environ)
    if dotenv := _dotenv_file(folder, version):
        from dotenv.main import DotEnv

        written = DotEnv(None, StringIO(read_text(dotenv)), override=False).dict()
        variables = {name: value for name, value in written.items() if value is not None} | variables
    renamed = {f"DBT_{name}": value for name in _OPTIONS if (value := variables.get(_PREFIX + name))}
    return variables | renamed if renamed and (version() or _READS_PREFIX) >= _READS_PREFIX else variables


def _dotenv_file(folder: Path, version: Callable[[], Version | None]) -> Path | None:
    """dbt reads the one where it is run, which may be the project or our working directory. 1.12 also looks above."""
    here, above = (folder, Path.cwd()), folder.parents
    path = next((each / ".env" for each in (*here, *above) if (each / ".env").is_file()), None)
    if path is None:
        return None
    found = version() or _READS_DOTENV
    return path if found >= _READS_DOTENV and (found < (2, 0) or path.parent in here) else None
