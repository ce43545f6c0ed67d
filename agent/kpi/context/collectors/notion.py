"""The pages of a Notion database, such as a release log."""

import logging
import re
from collections.abc import Iterator
from typing import Any, ClassVar
from uuid import UUID

import httpx
from notion_client import Client, RetryOptions
from notion_client.errors import HTTPResponseError, RequestTimeoutError
from pydantic import Field, field_validator

from kpi.context.collectors.collector import Collector, Item, Run, ServiceUrl, secret
from kpi.context.collectors.web import ATTEMPTS, LONGEST_WAIT, TIMEOUT_SECONDS
from kpi.errors import KpiError, suggest


class Notion(Collector):
    database: str = Field(description="The database's link or id.")
    date_property: str | None = Field(None, description="By default the only date property, or the day it was made.")
    token_env: str = "NOTION_TOKEN"
    api_url: ServiceUrl = "https://api.notion.com"

    first_days: ClassVar[int] = 90

    @field_validator("database")
    @classmethod
    def _as_id(cls, database: str) -> str:
        # The client's own reader refuses a link on a workspace's own domain. The query holds the id of a view.
        path = re.split(r"[?#]", database.strip())[0].replace("-", "").rstrip("/")
        if not (found := re.search(r"(?i)[0-9a-f]{32}$", path)):
            raise ValueError("give the database's link, or its id of 32 characters")
        return str(UUID(found[0]))

    @property
    def subject(self) -> str:
        return self.database

    def fetch(self, run: Run) -> Iterator[Item]:
        client = Client(
            auth=secret(self.token_env, "the secret of an internal integration"),
            base_url=self.api_url,
            timeout_ms=TIMEOUT_SECONDS * 1000,
            notion_version="2025-09-03",
            retry=RetryOptions(ATTEMPTS - 1, max_retry_delay_ms=LONGEST_WAIT * 1000),
            logger=logging.Logger("notion"),
            log_level=logging.CRITICAL,
        )
        try:
            database: Any = client.databases.retrieve(self.database)
            for table in database["data_sources"]:
                yield from filter(None, (self._item(page, run) for page in _pages(client, table["id"], run)))
        except HTTPResponseError as error:
            advice = {
                400: "Check that the link is a database's, and not a page's.",
                401: f"Check {self.token_env}.",
                403: "Give the integration the capability Read content.",
                404: "Add the integration to the database's connections.",
            }
            raise KpiError(f"Notion answered {error.status}. {advice.get(error.status, 'Try again later.')}") from None
        except (RequestTimeoutError, httpx.HTTPError) as error:
            raise KpiError(f"Can't get an answer from Notion ({type(error).__name__}). Check the network.") from None
        finally:
            client.close()

    def _item(self, page: Any, run: Run) -> Item | None:
        properties = page["properties"]
        title = "".join(_words(each) for each in properties.values() if each["type"] == "title")
        dates = {name: each["date"] for name, each in properties.items() if each["type"] == "date"}
        name = self._date_name(list(dates))
        when = dates[name] if name else {"start": page["created_time"]}
        if not title.strip() or not when:
            return None
        facts = [said for each in properties.values() if each["type"] != "title" and (said := _words(each))]
        text = f"{title} ({'; '.join(facts)})" if facts else title
        end = run.day(when["end"]) if when.get("end") else None
        start, is_deleted = when["start"], bool(page.get("in_trash"))
        return Item(page["id"], run.day(start), text, page["url"], end, withdrawn=is_deleted, time=run.time(start))

    def _date_name(self, names: list[str]) -> str | None:
        if not self.date_property:
            if len(names) > 1:
                raise KpiError(f"The database has several dates. Set date_property to {' or '.join(names)}.")
            return next(iter(names), None)
        for name in names:
            if name.casefold() == self.date_property.casefold():
                return name
        near = suggest(self.date_property, names) or " Correct date_property."
        raise KpiError(f"The database has no date property {self.date_property!r}.{near}")


def _pages(client: Client, table: str, run: Run) -> Iterator[Any]:
    """A query stops at 10,000 rows and says so. A new one then takes up from the last page's time of creation."""
    edited = {"timestamp": "last_edited_time", "last_edited_time": {"on_or_after": run.since.isoformat()}}
    order = [{"timestamp": "created_time", "direction": "ascending"}]
    start = None
    while True:
        created = {"timestamp": "created_time", "created_time": {"on_or_after": start}}
        query: dict[str, Any] = {"filter": {"and": [edited, created]} if start else edited, "sorts": order}
        last, is_cut, has_more = start, False, True
        while has_more:
            answer: Any = client.data_sources.query(table, page_size=100, **query)
            for page in answer["results"]:
                last = page["created_time"]
                if page["object"] == "page":
                    yield page
            is_cut |= (answer.get("request_status") or {}).get("type") == "incomplete"
            has_more, query["start_cursor"] = answer["has_more"], answer["next_cursor"]
        if not is_cut:
            return
        if last == start:
            raise KpiError("Notion can't list that many pages made in one minute. Split the database.")
        start = last


def _words(value: Any) -> str:
    """A property's text or choices. People, files and numbers are left out."""
    content = value.get(value["type"])
    if value["type"] in ("title", "rich_text"):
        return "".join(piece["plain_text"] for piece in content or ())
    if value["type"] in ("select", "status", "multi_select") and content:
        return ", ".join(choice["name"] for choice in (content if isinstance(content, list) else [content]))
    return ""
