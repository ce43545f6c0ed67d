"""dbt's two YAML specs for the semantic layer, and which versions read each."""

import re
from collections.abc import Iterable
from pathlib import Path

from kpi.dbt.program import Version

READS_NEW_SPEC = (1, 12)
IGNORES_LEGACY_SPEC = (2, 0)

_NEW_SPEC = re.compile(rb"^[ \t-]+semantic_model:[ \t]*(?![ \t]|false)", re.MULTILINE | re.IGNORECASE)
_LEGACY_SPEC = re.compile(rb"^(?:\xef\xbb\xbf)?semantic_models:", re.MULTILINE)


def unread_definitions(root: Path, paths: Iterable[str], version: Version | None) -> str | None:
    """If some of the project's files define metrics in a way that this version ignores, the cause and the fix."""
    if version is None:
        return None
    paths, name = sorted(paths), "dbt {}.{}".format(*version)
    if version >= IGNORES_LEGACY_SPEC and (found := _matching(root, paths, _LEGACY_SPEC)):
        return (
            f"{name} ignores the metrics in {found}: they use the legacy YAML spec (`semantic_models:`). "
            "Move them to the new spec with `dbt-autofix deprecations --semantic-layer`, or put dbt 1 first on PATH."
        )
    if version < READS_NEW_SPEC and (found := _matching(root, paths, _NEW_SPEC)):
        return (
            f"{name} can't read the metrics in {found}: they use the new YAML spec (`semantic_model:` on a model). "
            "Put dbt 1.12 or later first on PATH."
        )
    documents = [path for path in paths if path.lower().startswith("osi/") and path.endswith(".json")]
    if version < READS_NEW_SPEC and documents:
        return f"{name} can't read the OSI definitions in {_listed(documents)}. Put dbt 1.12 or later first on PATH."
    return None


def _matching(root: Path, paths: Iterable[str], spec: re.Pattern[bytes]) -> str:
    # A `semantic_model` key in dbt_project.yml or in vars.yml is a setting, not a definition.
    files = (path for path in paths if path.endswith((".yml", ".yaml")) and "/" in path)
    return _listed([path for path in files if (root / path).is_file() and spec.search((root / path).read_bytes())])


def _listed(paths: list[str]) -> str:
    others = len(paths) - 1
    return f"{paths[0]} and {others:,} more file{'s' * (others > 1)}" if others > 0 else "".join(paths)
