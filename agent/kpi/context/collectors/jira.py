"""Jira issues' changes of status, from Cloud or Data Center."""

import base64
import math
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field

from kpi.context.collectors.collector import Collector, Item, Names, Run, ServiceUrl, secret
from kpi.context.collectors.web import Web

_PAGE = 100


class Jira(Collector):
    url: ServiceUrl = Field(description="The site, as in https://example.atlassian.net.")
    jql: str = Field(description="Which issues, as in `project = WEB`.")
    statuses: Names = Field((), description="Only changes to these statuses. By default, every change.")
    edition: Literal["cloud", "data_center"] | None = Field(None, description="By default, cloud on atlassian.net.")
    cloud_id: str | None = Field(None, pattern=r"^[\w-]+$", exclude=True, description="Needed with a scoped token.")
    api_url: ServiceUrl = Field("https://api.atlassian.com", exclude=True, description="Used only with `cloud_id`.")
    token_env: str = "JIRA_API_TOKEN"
    email_env: str = "JIRA_EMAIL"

    first_days: ClassVar[int] = 90

    @property
    def subject(self) -> str:
        return str(urlsplit(self.url).hostname)

    @property
    def _is_cloud(self) -> bool:
        is_hosted = bool(self.cloud_id) or self.subject.endswith((".atlassian.net", ".jira.com"))
        return self.edition == "cloud" if self.edition else is_hosted

    @property
    def _api(self) -> str:
        """The site refuses a token with scopes, which works only through Atlassian's gateway. Links stay the site's."""
        return f"{self.api_url}/ex/jira/{self.cloud_id}" if self.cloud_id and self._is_cloud else self.url

    def fetch(self, run: Run) -> Iterator[Item]:
        # A date in JQL is read in the account's time zone, which we don't know. A number of minutes has no zone.
        minutes = math.ceil((run.now - run.since).total_seconds() / 60)
        chosen = re.sub(r"(?is)\s*\border\s+by\b[^\"']*$", "", self.jql)
        query = {
            "jql": f"({chosen}) AND updated >= -{minutes}m ORDER BY created ASC",
            "fields": "summary,description",
            "expand": "changelog",
            "maxResults": _PAGE,
        }
        login = f"Check {self.token_env}" + (f" and {self.email_env}." if self._is_cloud else ".")
        if self.cloud_id:
            login += " The token needs the scopes read:jira-work and read:jira-user."
        elif self._is_cloud:
            login += f" A token with scopes also needs `cloud_id`, which {self.url}/_edge/tenant_info shows."
        advice = {400: "Check the jql.", 401: login, 403: "The account needs Browse Projects."}
        where = "Check cloud_id." if self.cloud_id else "Check the url, and set edition to cloud or data_center."
        advice |= dict.fromkeys((404, 410), where)
        with Web(self._authorization(), advice) as web:
            if self._is_cloud:
                # Cloud answers a search with a bad login as it would a stranger: with no issues, and no error.
                web.get(f"{self._api}/rest/api/3/myself")
            for issue in self._cloud_issues(web, query) if self._is_cloud else self._server_issues(web, query):
                yield from self._changes(web, issue, run)

    def _authorization(self) -> str:
        if not self._is_cloud:
            return f"Bearer {secret(self.token_env, 'a personal access token')}"
        login = f"{secret(self.email_env, 'the email of the account')}:{secret(self.token_env, 'its API token')}"
        return f"Basic {base64.b64encode(login.encode()).decode()}"

    def _cloud_issues(self, web: Web, query: dict[str, Any]) -> Iterator[Any]:
        token = None
        while True:
            page = web.get(f"{self._api}/rest/api/3/search/jql", query | {"nextPageToken": token}).json()
            yield from page["issues"]
            if page.get("isLast") or not (token := page.get("nextPageToken")):
                return

    def _server_issues(self, web: Web, query: dict[str, Any]) -> Iterator[Any]:
        return _by_offset(web, f"{self.url}/rest/api/2/search", query, "issues")

    def _changes(self, web: Web, issue: Any, run: Run) -> Iterator[Item]:
        log, key, fields = issue.get("changelog") or {}, issue["key"], issue["fields"]
        histories = log.get("histories", [])
        if self._is_cloud and log.get("total", 0) > len(histories):
            url = f"{self._api}/rest/api/3/issue/{issue['id']}/changelog"
            histories = _by_offset(web, url, {"maxResults": _PAGE}, "values")
        wanted = {status.casefold() for status in self.statuses}
        for history in sorted(histories, key=lambda each: datetime.fromisoformat(each["created"])):
            status = next((each["toString"] for each in history["items"] if _is_status(each)), None)
            moment = datetime.fromisoformat(history["created"])
            if status and moment >= run.earliest and (not wanted or status.casefold() in wanted):
                text, body = f"{key} {fields['summary']} → {status}", _words(fields.get("description"))
                name, link = f"{issue['id']} {history['id']}", f"{self.url}/browse/{key}"
                yield Item(name, run.day(moment), text, link, body=body, time=run.time(moment))


def _is_status(change: Any) -> bool:
    return bool(change.get("fieldId", change.get("field", "")).lower() == "status")


def _by_offset(web: Web, url: str, query: dict[str, Any], listed_as: str) -> Iterator[Any]:
    """The server may send fewer than were asked for, so the next page starts after those that came."""
    seen = 0
    while True:
        page = web.get(url, query | {"startAt": seen}).json()
        yield from page[listed_as]
        seen += len(page[listed_as])
        if not page[listed_as] or seen >= page["total"]:
            return


def _words(rich: Any) -> str:
    """The text of a field: a string in Data Center, and a tree in Atlassian Document Format in Cloud."""
    if not isinstance(rich, dict):
        return str(rich or "")
    inner = "".join(map(_words, rich.get("content", ())))
    return str(rich.get("text", inner + "\n"))
