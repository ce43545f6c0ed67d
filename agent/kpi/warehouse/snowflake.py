"""Snowflake, through its own connector and dbt-snowflake's credentials."""

import json
import math
import os
import re
from contextlib import suppress
from typing import Any

from kpi.project import Project
from kpi.warehouse.adapter import Adapter
from kpi.warehouse.profile import Profile

_LOGIN_SECONDS = 30
_CANCEL_SECONDS = 5


class Snowflake(Adapter):
    """dbt's own connection takes no session parameters, and rewrites the SQL that it is given to remove comments."""

    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        super().__init__(project, profile, spent)
        tag = {"app": "kpi", "kpi_project": project.definition.get("name"), "kpi_run": os.urandom(6).hex()}
        if self._credentials.query_tag:
            tag["query_tag"] = self._credentials.query_tag
        self._parameters = {
            "QUERY_TAG": json.dumps(tag, ensure_ascii=False),
            "STATEMENT_TIMEOUT_IN_SECONDS": math.ceil(self._seconds),
            "TIMEZONE": project.settings.timezone,
            # DATE_TRUNC follows the account's setting, and MetricFlow's weeks must begin on Monday.
            "WEEK_START": 1,
        }

    def column_types(self, relation: str) -> dict[str, str]:
        """Snowflake lists every integer as a NUMBER, and stores a name written without quotes in upper case."""
        kind = "CASE WHEN data_type = 'NUMBER' AND numeric_scale = 0 THEN 'INTEGER' ELSE data_type END"
        [listed] = self.run([self._syntax.columns_sql(relation, kind)], None)
        return {name.lower() if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) else name: kind for name, kind in listed.rows}

    def _open(self) -> Any:
        from snowflake.connector import connect

        credentials = self._credentials
        return connect(
            **{key: getattr(credentials, key) for key in ("account", "database", "schema", "warehouse", "role")},
            **credentials.auth_args(),
            application="kpi",
            disable_ocsp_checks=bool(credentials.insecure_mode),
            login_timeout=_LOGIN_SECONDS,
            # Without it, the connector retries a server that has stopped answering for ever, and kpi can't exit.
            network_timeout=math.ceil(self._seconds) + 1,
            # Above zero, the connector asks each cloud's metadata service where it runs.
            platform_detection_timeout_seconds=getattr(credentials, "platform_detection_timeout_seconds", 0.0),
            session_parameters=self._parameters,
        )

    def _execute(self, sql: str) -> Any:
        return self._handle.cursor().execute(sql)

    def _interrupt(self) -> None:
        # If this fails, the session's time limit still ends the query.
        with suppress(Exception):
            cancel = f"SELECT SYSTEM$CANCEL_ALL_QUERIES({self._handle.session_id:d})"
            self._handle.cursor().execute(cancel, timeout=_CANCEL_SECONDS)

    def _disconnect(self) -> None:
        handle, self._handle = self._handle, None
        if handle:
            handle.close()

    def _recover(self) -> None:
        """A failed query leaves the session as it was, and signing in again could ask for a second factor."""
