"""A profile as the credentials object of the user's own dbt adapter, so that whatever works for dbt works here."""

import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from kpi.errors import InputError, KpiError
from kpi.warehouse.profile import Profile

_FILE_KEYS = ("keyfile", "private_key_path", "sslcert", "sslkey", "sslrootcert")


def adapter_plugin(profile: Profile) -> Any:
    module = f"dbt.adapters.{profile.adapter}"
    try:
        return import_module(module).Plugin
    except ImportError as error:
        cause = (
            "is not installed beside kpi" if f"{module}.".startswith(f"{error.name}.") else f"can't be loaded ({error})"
        )
        advice = _how_to_install(f"dbt-{profile.adapter}")
        raise KpiError(f"dbt's adapter for {profile.adapter} {cause}. Run: {advice}") from None


def _how_to_install(package: str) -> str:
    """uv and pipx each leave a record in the environment that they made for a tool."""
    if Path(sys.prefix, "uv-receipt.toml").is_file():
        return f"the `uv tool install` that installed kpi again, with `--with {package}`"
    if Path(sys.prefix, "pipx_metadata.json").is_file():
        return f"pipx inject kpi-agent {package}"
    return f"pip install {package}"


def adapter_credentials(profile: Profile, root: Path) -> Any:
    kind = adapter_plugin(profile).credentials
    fields = {key: value for key, value in profile.output.items() if key not in ("type", "threads")}
    for key in fields.keys() & _FILE_KEYS:
        if isinstance(fields[key], str) and (root / fields[key]).is_file():
            fields[key] = str(root / fields[key])
    try:
        fields = kind.translate_aliases(fields)
        kind.validate(fields)
        return kind.from_dict(fields)
    except Exception as error:
        # A schema error quotes the value at fault, which may be a secret.
        where = ".".join(map(str, getattr(error, "path", None) or ()))
        cause = f"`{where}` has the wrong type" if where else first_line(error)
        raise InputError(
            f"Can't use the target {profile.target} in {profile.path}: {cause}. Try `dbt debug`."
        ) from None


def whole_message(error: Exception) -> str:
    """Like `first_line`, with the rest too if that line only introduces the cause, as Snowflake's do."""
    if re.search(r"(:|compilation error.*)$", first := first_line(error)):
        return " ".join(str(error)[str(error).find(first) :].split())[:600].rstrip(".")
    return first


def first_line(error: Exception) -> str:
    """What a library's error says, without the headings that dbt puts above it."""
    lines = (line.strip() for line in str(getattr(error, "message", None) or error).splitlines())
    found = next((line for line in lines if line and line not in ("Database Error", "Runtime Error")), "")
    return found[:600].rstrip(".") or type(error).__name__
