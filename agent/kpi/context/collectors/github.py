"""A GitHub repository's releases and merged pull requests."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from pydantic import Field, field_validator

from kpi.context.collectors.collector import Collector, Item, Run, ServiceUrl, secret
from kpi.context.collectors.web import Web

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_MOST_RELEASES = 1000
"""GitHub refuses the pages past these, the latest."""


class GitHub(Collector):
    repository: str = Field(description="`owner/name`, or its link.")
    releases: bool = True
    pull_requests: bool = True
    branch: str | None = Field(None, description="Only pull requests merged into this branch.")
    token_env: str = "GITHUB_TOKEN"
    api_url: ServiceUrl = "https://api.github.com"

    @field_validator("repository")
    @classmethod
    def _as_owner_and_name(cls, repository: str) -> str:
        found = re.fullmatch(r"(?:https?://[^/]+/)?([\w-]+/[\w.-]+?)(?:\.git)?/?", repository.strip(), re.ASCII)
        if not found:
            raise ValueError("write it as owner/name")
        return found[1].lower()

    @property
    def subject(self) -> str:
        return self.repository

    def fetch(self, run: Run) -> Iterator[Item]:
        # A public repository can be read with no token.
        token = secret(self.token_env, "a token") if os.environ.get(self.token_env, "").strip() else None
        access = f"Check the name, and that {self.token_env} may read its contents and pull requests."
        with Web(token and f"Bearer {token}", {401: f"Check {self.token_env}.", 403: access, 404: access}) as web:
            if self.releases:
                yield from self._releases(web, run)
            if self.pull_requests:
                yield from self._pull_requests(web, run)

    def _releases(self, web: Web, run: Run) -> Iterator[Item]:
        # The list isn't in order of publication, and an old release can be edited, so all of it is read.
        for release in islice(self._listed(web, "releases", {}), _MOST_RELEASES):
            if release["draft"] or release["prerelease"]:
                continue
            if (published := datetime.fromisoformat(release["published_at"])) >= run.earliest:
                notes = _without_markup(release.get("body") or "")
                text = ": ".join(filter(None, (release.get("name") or release["tag_name"], "; ".join(notes))))
                yield Item(
                    f"release {release['id']}",
                    run.day(published),
                    text,
                    release["html_url"],
                    body="\n".join(notes),
                    time=run.time(published),
                )

    def _pull_requests(self, web: Web, run: Run) -> Iterator[Item]:
        query = {"state": "closed", "sort": "updated", "direction": "desc", "base": self.branch}
        for pull in self._listed(web, "pulls", query):
            if datetime.fromisoformat(pull["updated_at"]) < run.since:
                return
            if pull["merged_at"] and (merged := datetime.fromisoformat(pull["merged_at"])) >= run.earliest:
                text, body = f"{pull['title']} (#{pull['number']})", "\n".join(_without_markup(pull.get("body") or ""))
                yield Item(
                    f"pull {pull['number']}", run.day(merged), text, pull["html_url"], body=body, time=run.time(merged)
                )

    def _listed(self, web: Web, kind: str, query: dict[str, Any]) -> Iterator[Any]:
        reply = web.get(f"{self.api_url}/repos/{self.repository}/{kind}", query | {"per_page": 100}, _HEADERS)
        yield from reply.json()
        while reply.next_url:
            reply = web.get(reply.next_url, headers=_HEADERS)
            yield from reply.json()


def _without_markup(notes: str) -> list[str]:
    """The lines of release notes, less headings, links and the credits that GitHub generates."""
    bare = re.sub(
        r"(?s:<!--.*?-->)| by @\S+ in \S+|(?m:^(#|\*\*Full Changelog).*)|\]\(\S*\)|[\[`]|\*\*", "", notes[:20_000]
    )
    return [line for each in bare.splitlines() if (line := each.strip(" \t-*+"))]
