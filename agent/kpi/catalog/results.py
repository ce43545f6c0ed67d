"""What failed in the pipeline, from `run_results.json` and `sources.json`.

Any dbt command replaces `run_results.json`, and a build of a few models lists only those. So each build's results are
folded into a record of our own, where a node's failure stays until a later build gives it a better result.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kpi.catalog.artifacts import Json, listed, mapping, moment, read_optional
from kpi.catalog.staleness import ran_for_target, signature
from kpi.errors import KpiError
from kpi.files import write_atomically
from kpi.project import Project

_BUILDS = ("build", "run", "test", "seed", "snapshot", "retry", "clone")
_BAD = ("error", "fail", "warn", "skipped", "runtime error", "partial success")
_MESSAGE_CHARACTERS = 500
_FORMAT = 1


@dataclass(frozen=True)
class Outcome:
    unique_id: str
    status: str
    message: str
    time: datetime | None


class Results:
    def __init__(self, target_folder: Path, record: Path) -> None:
        self._target_folder, self._path = target_folder, record
        kept = read_optional(record)
        self._record: Json = kept if kept.get("format") == _FORMAT else {"format": _FORMAT}

    @property
    def built_at(self) -> datetime | None:
        return moment(self._record.get("built_at"))

    @property
    def from_build(self) -> bool:
        return bool(self._record.get("from_build"))

    def keep_last_build(self, project: Project) -> None:
        path = self._target_folder / "run_results.json"
        seen = signature(path)
        if seen == self._record.get("seen"):
            return
        results = read_optional(path)
        arguments = mapping(results.get("args"))
        is_build = arguments.get("which", arguments.get("rpc_method")) in _BUILDS and ran_for_target(project, arguments)
        self._record |= {"seen": seen, "from_build": is_build}
        if is_build:
            time = mapping(results.get("metadata")).get("generated_at")
            failures = mapping(self._record.get("failures"))
            for result in map(mapping, listed(results.get("results"))):
                unique_id, status = str(result.get("unique_id")), result.get("status")
                if status not in _BAD:
                    failures.pop(unique_id, None)
                # A test that was skipped says nothing new. A skipped model holds old rows.
                elif status != "skipped" or not unique_id.startswith(("test.", "unit_test.")):
                    failures[unique_id] = [status, _brief(result.get("message")), time]
            self._record |= {"built_at": time, "failures": failures}
        with suppress(KpiError):  # On a full disk, this command still has what it read.
            write_atomically(self._path, json.dumps(self._record))

    def build_failures(self) -> Iterator[Outcome]:
        for unique_id, (status, message, time) in mapping(self._record.get("failures")).items():
            yield Outcome(unique_id, status, message, moment(time))

    def freshness(self) -> tuple[datetime | None, list[Outcome]]:
        """When sources were last checked, and those found late."""
        checked = read_optional(self._target_folder / "sources.json")
        time = moment(mapping(checked.get("metadata")).get("generated_at"))
        return time, [
            Outcome(str(result.get("unique_id")), result["status"], _lateness(result), time)
            for result in map(mapping, listed(checked.get("results")))
            if result.get("status") in _BAD
        ]


def _lateness(result: Json) -> str:
    age = result.get("max_loaded_at_time_ago_in_s")
    if not isinstance(age, int | float):
        return _brief(result.get("error")) or "Its freshness could not be checked."
    return f"Last loaded at {result.get('max_loaded_at')}, {age / 3600:,.0f} hours before the check."


def _brief(message: object) -> str:
    return " ".join(str(message or "").split())[:_MESSAGE_CHARACTERS]
