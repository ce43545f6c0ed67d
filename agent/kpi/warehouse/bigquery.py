"""BigQuery, where a careless query costs money: each is dry-run, capped, labelled, and cancelled when abandoned."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any, NamedTuple, TypeVar

from dbt.adapters.bigquery.credentials import create_google_credentials
from google.api_core.client_info import ClientInfo
from google.api_core.client_options import ClientOptions
from google.api_core.exceptions import Conflict, GoogleAPICallError, GoogleAPIError, NotFound
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery

from kpi.errors import KpiError
from kpi.project import Project
from kpi.warehouse.budget import Budget
from kpi.warehouse.credentials import adapter_credentials, first_line
from kpi.warehouse.engine import BUILD_FIRST, OverBudgetError, QueryCancelledError, QueryTimeout, WarehouseError
from kpi.warehouse.profile import Profile
from kpi.warehouse.table import Arrays, Table, arrays_of

_Result = TypeVar("_Result")
_REQUEST_SECONDS = 20
_ADVICE = {
    "without a filter over column": "The table requires a partition filter: give a period.",
    "Not found": BUILD_FIRST,
    r"argument types: (TIMESTAMP, DATE|DATE(TIME)?, TIMESTAMP)": (
        "MetricFlow can't join a TIMESTAMP to a date: give the time dimension `expr: date(COLUMN)`."
    ),
    "Access Denied": "The account needs the roles BigQuery Job User and BigQuery Data Viewer.",
}


class _ByteLimitError(OverBudgetError):
    """BigQuery refused a job for its `maximum_bytes_billed`."""


class _DryRun(NamedTuple):
    scanned: int | None = None
    location: str | None = None
    is_hidden: bool = False
    """Whether BigQuery withholds the bytes, as it does for a table with row-level security."""


class BigQuery:
    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        settings, limits = project.settings, project.settings.limits
        credentials = adapter_credentials(profile, project.root)
        # The credentials of older dbt-bigquery versions lack these two.
        self._endpoint, self._reservation = (profile.output.get(key) for key in ("api_endpoint", "reservation"))
        self._budget = Budget(
            limits.bytes_per_query, limits.bytes_per_diagnosis, credentials.maximum_bytes_billed, spent
        )
        self._seconds = min(limits.query_seconds, credentials.job_execution_timeout_seconds or limits.query_seconds)
        self._concurrency = limits.concurrent_queries
        self._timezone = settings.timezone
        self._labels = {
            "app": "kpi",
            "kpi_project": _label(str(project.definition.get("name"))),
            "kpi_run": os.urandom(6).hex(),
        }
        timeout = min(self._seconds, _REQUEST_SECONDS)
        self._request: dict[str, Any] = {"retry": bigquery.DEFAULT_RETRY.with_timeout(timeout), "timeout": timeout}
        self._dry_runs: dict[str, _DryRun] = {}
        self._stops: set[Event] = set()
        try:
            # Not dbt's own client, which would start an interactive gcloud login in the middle of a command.
            self._client = bigquery.Client(
                credentials.execution_project,
                create_google_credentials(credentials),
                location=credentials.location,
                client_info=ClientInfo(user_agent="kpi"),  # type: ignore[no-untyped-call]
                client_options=ClientOptions(quota_project_id=credentials.quota_project, api_endpoint=self._endpoint),
            )
        except Exception as error:
            raise _sign_in_error(error) from None

    @property
    def bytes_billed(self) -> int:
        return self._budget.spent

    def run(self, statements: Sequence[str], max_rows: int | None) -> list[Table]:
        if not statements:
            return []
        stop = Event()
        self._stops.add(stop)
        try:
            self._run_concurrently([partial(self.estimate, sql) for sql in statements], stop)
            known = [sql for sql in statements if not self._dry_runs[sql].is_hidden]
            with self._budget.reserving([self._dry_runs[sql].scanned or 0 for sql in known]) as caps:
                jobs = [partial(self._run, sql, cap, max_rows, stop) for sql, cap in zip(known, caps, strict=True)]
                tables = iter(self._run_concurrently(jobs, stop))
            return [next(tables) if sql in known else self._run_unestimated(sql, max_rows, stop) for sql in statements]
        finally:
            self._stops.discard(stop)

    def arrays(self, sql: str) -> tuple[Arrays, Table]:
        table = self.run([sql], None)[0]
        return arrays_of(table), replace(table, rows=[])

    def estimate(self, sql: str) -> int | None:
        if sql not in self._dry_runs:
            self._dry_runs[sql] = self._dry_run(sql)
        return self._dry_runs[sql].scanned

    def preview(self, relation: str, rows: int) -> Table | None:
        started = time.perf_counter()
        with _explained():
            table = self._client.get_table(relation.replace("`", ""), **self._request)
            if table.table_type != "TABLE":
                return None
            fetched = [row.values() for row in self._client.list_rows(table, max_results=rows, **self._request)]
        return Table.of(
            [field.name for field in table.schema], fetched[:rows], rows, "", time.perf_counter() - started, 0
        )

    def column_types(self, relation: str) -> dict[str, str]:
        """INFORMATION_SCHEMA would bill each query of it, and fail if the dataset has not been made yet."""
        with _explained():
            try:
                fields = self._client.get_table(relation.replace("`", ""), **self._request).schema
            except NotFound:
                return {}
        return {each.name: "ARRAY" if each.mode == "REPEATED" else each.field_type for each in fields}

    def cancel(self) -> None:
        for stop in list(self._stops):
            stop.set()

    def close(self) -> None:
        self.cancel()
        self._client.close()  # type: ignore[no-untyped-call]

    def _run_concurrently(self, tasks: Sequence[Callable[[], _Result]], stop: Event) -> list[_Result]:
        """On Ctrl-C or the first failure, the others cancel their jobs before this returns."""
        pool = ThreadPoolExecutor(self._concurrency, thread_name_prefix="kpi-bigquery")
        try:
            futures = [pool.submit(task) for task in tasks]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        except BaseException:
            stop.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _dry_run(self, sql: str) -> _DryRun:
        # With the cache on, a dry run of a cached query says that it is free.
        config = self._config(dry_run=True, use_query_cache=False)
        try:
            with _explained():
                job = self._client.query(sql, config, job_retry=None, **self._request)
        except WarehouseError as error:
            # The emulator has no dry runs, and no time zones either. The job still carries its byte limit.
            if self._endpoint and re.match(r"Not supported\b.*\bdry.run", error.said):
                self._timezone = "UTC"
                return _DryRun()
            raise
        if job.statement_type not in (None, "SELECT"):
            raise KpiError(f"kpi only reads, so it did not run this {job.statement_type} statement.")
        security = job._properties.get("statistics", {}).get("rowLevelSecurityStatistics") or {}
        if job.total_bytes_processed is None or (
            security.get("rowLevelSecurityApplied") and not job.total_bytes_processed
        ):
            return _DryRun(None, job.location, is_hidden=True)
        return _DryRun(job.total_bytes_processed, job.location)

    def _run_unestimated(self, sql: str, max_rows: int | None, stop: Event) -> Table:
        """Raise the job's byte limit in steps until BigQuery accepts it. A job that it refuses costs nothing."""
        for cap in self._budget.rising_caps():
            with self._budget.holding(cap), suppress(_ByteLimitError):
                return self._run(sql, cap, max_rows, stop)
        raise self._budget.unestimated_refusal()

    def _run(self, sql: str, cap: int, max_rows: int | None, stop: Event) -> Table:
        if stop.is_set():
            raise QueryCancelledError
        started = time.perf_counter()
        config = self._config(maximum_bytes_billed=cap, job_timeout_ms=max(round(self._seconds * 1000), 1))
        # With a name of our own, a job can be cancelled even if the answer to its creation is lost.
        job_id, job, dry_run = f"kpi_{os.urandom(16).hex()}", None, self._dry_runs[sql]
        try:
            with _explained():
                job = self._start(sql, config, job_id, dry_run.location)
                self._await(job, started + self._seconds, stop)
                # A bill that is withheld counts as the most that it can have been.
                is_withheld = dry_run.is_hidden and not job.error_result and not job.cache_hit
                billed = job.total_bytes_billed or (cap if is_withheld else 0)
                self._budget.spend(billed)
                if "timed out" in (job.error_result or {}).get("message", ""):
                    raise QueryTimeout(self._seconds)
                result = job.result(
                    max_results=None if max_rows is None else max_rows + 1, job_retry=None, **self._request
                )
                fetched = [tuple(row) for row in result]
        except BaseException:
            if job is None or job.state != "DONE":
                self._cancel_job(job_id, job.location if job else dry_run.location)
                # A cancelled job may still be billed in full.
                if job:
                    self._budget.spend(cap if dry_run.is_hidden else dry_run.scanned or 0)
            raise
        columns = [field.name for field in result.schema]
        return Table.of(columns, fetched, max_rows, sql, time.perf_counter() - started, billed)

    def _start(self, sql: str, config: bigquery.QueryJobConfig, job_id: str, location: str | None) -> Any:
        try:
            return self._client.query(sql, config, job_id=job_id, location=location, job_retry=None, **self._request)
        except Conflict:
            # The client sent the request again after losing the answer, and the first had made the job.
            return self._client.get_job(job_id, location=location, **self._request)

    def _await(self, job: Any, deadline: float, stop: Event) -> None:
        pause = 0.05
        while job.state != "DONE":
            if stop.wait(pause):
                raise QueryCancelledError
            if time.perf_counter() > deadline:
                raise QueryTimeout(self._seconds)
            job.reload(**self._request)
            pause = min(pause * 1.5, 1)

    def _cancel_job(self, job_id: str, location: str | None) -> None:
        # If this fails too, the job's own time limit ends it.
        with suppress(KpiError), _explained():
            self._client.cancel_job(job_id, location=location, retry=self._request["retry"].with_timeout(1), timeout=5)

    def _config(self, **options: Any) -> bigquery.QueryJobConfig:
        if self._timezone != "UTC":
            options["connection_properties"] = [bigquery.ConnectionProperty("time_zone", self._timezone)]
        if self._reservation:
            options["reservation"] = self._reservation
        return bigquery.QueryJobConfig(labels=self._labels, **options)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except GoogleAuthError as error:
        raise _sign_in_error(error) from None
    except GoogleAPICallError as error:
        fault = error.errors[0] if error.errors and isinstance(error.errors[0], dict) else {}
        said = str(fault.get("message") or re.sub(r"^(GET|POST) \S+: ", "", first_line(error)))
        if error.code == 401:
            raise _sign_in_error(error) from None
        if fault.get("reason") == "bytesBilledLimitExceeded":
            raise _ByteLimitError(
                f"BigQuery stopped a query, free of charge, that would have passed the byte limit: {said} "
                "Ask for a shorter period, or raise the limits in kpi.yml."
            ) from None
        raise WarehouseError(
            "BigQuery", said[:600], next((text for key, text in _ADVICE.items() if re.search(key, said)), "")
        ) from None
    except (GoogleAPIError, OSError) as error:
        cause = getattr(error, "cause", None) or error
        said = first_line(cause) if isinstance(cause, GoogleAPICallError) else type(cause).__name__
        raise KpiError(f"BigQuery did not answer ({said}). Check the network, then try again.") from None


def _sign_in_error(error: Exception) -> KpiError:
    return KpiError(
        f"Can't sign in to BigQuery: {first_line(error)}. Check the profile with `dbt debug`. "
        "For `method: oauth`, run `gcloud auth application-default login`."
    )


def _label(text: str) -> str:
    return re.sub(r"[^a-z0-9_-]", "_", text.lower())[:63]
