"""DuckDB, opened read-only from the profile, with bounded memory and no downloads."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock, Timer
from typing import TYPE_CHECKING, Any

import duckdb

from kpi.errors import KpiError
from kpi.project import Project
from kpi.warehouse.dialects import DIALECTS
from kpi.warehouse.engine import BUILD_FIRST, QueryCancelledError, QueryTimeout, WarehouseError
from kpi.warehouse.profile import Profile
from kpi.warehouse.table import Arrays, Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kpi.settings import Settings

_SYNTAX = DIALECTS["duckdb"]
_REMOTE = re.compile(r"[a-z][a-z0-9_+]+:|:memory:", re.IGNORECASE)
# Connections in one process share a database, and DuckDB refuses two that set it up at the same moment.
_CONNECT_LOCK = Lock()


class DuckDB:
    bytes_billed = None

    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        self._root, settings = project.root, project.settings
        self._seconds = settings.limits.query_seconds
        self._busy = Lock()
        with _CONNECT_LOCK:
            self._connection = self._open(profile.output)
            try:
                for statement in self._setup(profile.output, settings):
                    self._connection.execute(statement)
            except (duckdb.Error, KeyError, TypeError, AttributeError) as error:
                self._connection.close()
                raise _lock_error(error) or KpiError(
                    f"Can't apply the settings, extensions, secrets or attach of {profile.target} in {profile.path}: "
                    f"{_short_message(error)} Run `dbt debug`, which also installs the extensions."
                ) from None

    def run(self, statements: Sequence[str], max_rows: int | None) -> list[Table]:
        tables = []
        for sql in statements:
            started = time.perf_counter()
            with self._running(sql) as result:
                fetched = result.fetchall() if max_rows is None else result.fetchmany(max_rows + 1)
                columns = [column[0] for column in result.description]
            tables.append(Table.of(columns, fetched, max_rows, sql, time.perf_counter() - started))
        return tables

    def arrays(self, sql: str) -> tuple[Arrays, Table]:
        started = time.perf_counter()
        with self._running(sql) as result:
            types = [str(column[1]) for column in result.description]
            fetched = result.fetchnumpy()
        arrays = {name: _without_mask(array, kind) for (name, array), kind in zip(fetched.items(), types, strict=True)}
        return arrays, Table(tuple(arrays), [], sql=sql, seconds=time.perf_counter() - started)

    def estimate(self, sql: str) -> None:
        return None

    def preview(self, relation: str, rows: int) -> None:
        return None

    def column_types(self, relation: str) -> None:
        return None

    def cancel(self) -> None:
        with suppress(duckdb.ConnectionException):
            self._connection.interrupt()

    def close(self) -> None:
        self.cancel()
        with self._busy, _CONNECT_LOCK:
            self._connection.close()

    @contextmanager
    def _running(self, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._busy:
            deadline = time.monotonic() + self._seconds
            timer = Timer(self._seconds, self.cancel)
            timer.daemon = True
            timer.start()
            try:
                yield self._connection.execute(sql)
            except duckdb.InterruptException:
                raise (QueryTimeout(self._seconds) if time.monotonic() >= deadline else QueryCancelledError()) from None
            except duckdb.Error as error:
                raise WarehouseError("DuckDB", _short_message(error), _advice(error)) from None
            except RuntimeError as error:
                if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt) or "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise
            finally:
                timer.cancel()
                # DuckDB aborts the process if this thread is the one to let go of the connection as Python exits.
                timer.join()

    def _open(self, output: dict[str, Any]) -> duckdb.DuckDBPyConnection:
        path = self._resolve_path(output.get("path") or ":memory:")
        if not _REMOTE.match(path) and not Path(path).is_file():
            raise KpiError(f"There is no database at {path}. Run `dbt build` to make it.")
        config = {
            "temp_directory": str(Path(tempfile.gettempdir()) / f"kpi-duckdb-{os.getpid()}-{abs(hash(path))}"),
            **(output.get("config_options") or {}),
            "autoinstall_known_extensions": False,
        }
        config.pop("access_mode", None)
        try:
            return duckdb.connect(path, read_only=not path.startswith(":memory:"), config=config)
        except duckdb.Error as error:
            shown = path.partition("?")[0]
            raise _lock_error(error) or KpiError(
                f"Can't open {shown}: {_short_message(error)} Check it with `dbt debug`."
            ) from None

    def _setup(self, output: dict[str, Any], settings: "Settings") -> Iterator[str]:
        from_kpi_yml = {"memory_limit": f"{int(settings.limits.memory)}B", "timezone": settings.timezone}
        is_set_by_user = {
            "memory_limit": "memory" in settings.limits.model_fields_set,
            "timezone": "timezone" in settings.model_fields_set,
        }
        in_config_options = {key.lower() for key in output.get("config_options") or {}}
        values = {
            "enable_progress_bar": False,
            # Views and external models name their files from the project's folder, where dbt ran.
            "file_search_path": str(self._root),
            **{key: value for key, value in from_kpi_yml.items() if key not in in_config_options},
            **{key.lower(): value for key, value in (output.get("settings") or {}).items()},
            **{key: value for key, value in from_kpi_yml.items() if is_set_by_user[key]},
            "autoinstall_known_extensions": False,
        }
        for extension in output.get("extensions") or []:
            yield f"LOAD {_SYNTAX.literal(extension if isinstance(extension, str) else extension['name'])}"
        for key, value in values.items():
            yield f"SET {key} = {_SYNTAX.literal(str(value))}"
        for number, secret in enumerate(output.get("secrets") or []):
            name = _SYNTAX.name(secret.get("name") or f"secret_{number}")
            options = {key: value for key, value in secret.items() if key not in ("name", "persistent")}
            yield f"CREATE SECRET IF NOT EXISTS {name} ({_options(options)})"
        for attachment in output.get("attach") or []:
            options = {key: attachment.get(key) for key in ("type", "secret")} | (attachment.get("options") or {})
            alias = f" AS {attachment['alias']}" if attachment.get("alias") else ""
            path = _SYNTAX.literal(self._resolve_path(attachment["path"]))
            yield f"ATTACH IF NOT EXISTS {path}{alias} ({_options(options | {'read_only': True}, quotes_kept=True)})"

    def _resolve_path(self, path: object) -> str:
        is_file = not _REMOTE.match(str(path)) and not re.match(r"\w+=", str(path))
        return str(self._root / Path(str(path)).expanduser()) if is_file else str(path)


def _options(options: dict[str, Any], *, quotes_kept: bool = False) -> str:
    """dbt lets the value of an attachment's option come with its own quotes."""

    def as_sql(key: str, value: Any) -> str:
        if key in ("type", "provider", "secret"):
            return str(value)
        if isinstance(value, str) and re.fullmatch(r"'.*'", value) and quotes_kept:
            return value
        if isinstance(value, dict):
            return "MAP {" + ", ".join(f"{as_sql('', name)}: {as_sql('', each)}" for name, each in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(as_sql('', each) for each in value)}]"
        return _SYNTAX.literal(value)

    return ", ".join(f"{key} {as_sql(key, value)}" for key, value in options.items() if value is not None)


def _lock_error(error: Exception) -> KpiError | None:
    if not re.search(r"set lock|used by another process|different configuration", str(error)):
        return None
    holder = re.search(r"PID (\d+)", str(error))
    return KpiError(
        f"The DuckDB database is locked by another program{f' (process {holder[1]})' if holder else ''}, "
        "such as a running dbt or an open DuckDB shell. Let it finish or close it, then try again."
    )


def _short_message(error: Exception) -> str:
    """The message without the SQL that DuckDB appends."""
    text = " ".join(re.split(r"\n+LINE \d+:|\n\n", str(error))[0].split())[:600]
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _advice(error: duckdb.Error) -> str:
    if isinstance(error, duckdb.OutOfMemoryException):
        return "Ask for fewer dimensions, or raise limits.memory in kpi.yml."
    if re.search(r"(Table with name|Catalog|[Ss]chema) .* does not exist", str(error)):
        return BUILD_FIRST
    return ""


def _without_mask(array: Any, kind: str) -> "NDArray[Any]":
    import numpy as np

    values, missing = np.asarray(np.ma.getdata(array)), np.ma.getmaskarray(array)
    if kind == "DATE":
        values = values.astype("datetime64[D]")
    if kind == "UUID":
        values = values.astype(str).astype(object)
    if not missing.any():
        return values
    if values.dtype.kind in "fM":
        return np.where(missing, np.array(None, dtype=values.dtype), values)
    values = values.astype(object)
    values[missing] = None
    return values
