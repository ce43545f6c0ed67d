"""dbt's artifacts, read as plain JSON: a strict schema would break on each dbt release."""

import gzip
import json
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kpi.errors import InputError

Json = dict[str, Any]


class UnreadableArtifactError(InputError):
    """An artifact that is missing, cut short or not dbt's."""


@dataclass(frozen=True)
class Artifacts:
    manifest: Json
    semantic_manifest: Json | None = None
    warehouse_columns: Json = field(default_factory=dict)
    """From `catalog.json`: for each unique id, its columns as the warehouse had them."""
    changed_since_listed: frozenset[str] = frozenset()
    """The SQL files edited since `catalog.json` was written."""


def read_json(path: Path) -> Json:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            content = json.load(file)
    except UnicodeDecodeError:
        raise UnreadableArtifactError(
            f"{path} is cut short or is not UTF-8 text. Use the file that dbt wrote, named .gz if it is gzipped."
        ) from None
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile, RecursionError) as error:
        raise UnreadableArtifactError(
            f"{path} is cut short or is not JSON ({error}). Run `dbt parse` to write it again."
        ) from None
    except OSError as error:
        raise UnreadableArtifactError(f"Can't read {path}: {error.strerror}.") from None
    if not isinstance(content, dict):
        raise UnreadableArtifactError(f"{path} is not a dbt artifact. Use the manifest.json that `dbt parse` writes.")
    return content


def read_optional(path: Path) -> Json:
    """An artifact that the catalog can do without: empty if it can't be read."""
    try:
        return read_json(path)
    except UnreadableArtifactError:
        return {}


def read_manifest(path: Path) -> Json:
    manifest = read_json(path)
    schema = str(mapping(manifest.get("metadata")).get("dbt_schema_version", "/manifest/"))
    if not isinstance(manifest.get("nodes"), dict) or "/manifest/" not in schema:
        raise UnreadableArtifactError(f"{path} is not a dbt manifest. Use the manifest.json that `dbt parse` writes.")
    return manifest


def read_warehouse_columns(path: Path) -> Json:
    listing = read_optional(path)
    tables = mapping(listing.get("nodes")) | mapping(listing.get("sources"))
    return {unique_id: columns for unique_id, table in tables.items() if (columns := mapping(table).get("columns"))}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """A list as it is, nothing as an empty list, and anything else as a list of one."""
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]


def parents_of(entry: Json) -> list[str]:
    return list(dict.fromkeys(listed(mapping(entry.get("depends_on")).get("nodes"))))


def moment(text: object) -> datetime | None:
    try:
        read = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return read if read.tzinfo else read.replace(tzinfo=UTC)
