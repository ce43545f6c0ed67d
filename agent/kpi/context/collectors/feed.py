"""An RSS or Atom feed: news, or a search engine's announcements."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import feedparser
from pydantic import Field

from kpi.context.collectors.collector import Item, Names, Run
from kpi.context.collectors.document import Document
from kpi.context.collectors.web import Web, next_page
from kpi.context.markdown import without_html
from kpi.errors import KpiError
from kpi.text.words import Lexicon, words

# A validator that the server sent, and the header in which it is sent back.
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Feed(Document):
    keywords: Names = Field((), description="Only entries that mention one of these.")

    def fetch(self, run: Run) -> Iterator[Item]:
        wanted = Lexicon[str]()
        for keyword in self.keywords:
            wanted.add(words(keyword), keyword)
        entries = _parse(self.file(run).read_bytes()).entries if self.path else self._download(run)
        undated = 0
        for entry in entries:
            moment, summary = _moment(entry, "published_parsed", "updated_parsed"), _text(entry, "summary")
            title = _text(entry, "title") or summary
            undated += not moment
            if moment and moment >= run.earliest and (not self.keywords or wanted.find(words(f"{title} {summary}"))):
                key = entry.get("id") or entry.get("link") or title
                yield Item(key, run.day(moment), title, entry.get("link"), body=summary, time=run.time(moment))
        if undated:
            run.notes.append(f"Entries with no date were left out: {undated}.")

    def _download(self, run: Run) -> Iterator[Any]:
        url, seen = self.address(), set[str]()
        conditions = {asked: run.marks[given] for given, asked in _VALIDATORS.items() if given in run.marks}
        with Web() as web:
            reply = web.get(url, headers=conditions)
            if reply.status == 304:
                return
            run.marks = {given: reply.headers[given] for given in _VALIDATORS if given in reply.headers}
            while True:
                feed = _parse(reply.content, reply.headers.get("Content-Type"))
                yield from feed.entries
                seen.add(url)
                moments = (_moment(entry, "updated_parsed", "published_parsed") for entry in feed.entries)
                older = [link["href"] for link in feed.feed.get("links", ()) if link.get("rel") == "next"]
                if not older or not any(moment and moment >= run.since for moment in moments):
                    return
                if (url := next_page(url, older[0])) in seen:
                    return
                reply = web.get(url)


def _parse(content: bytes, content_type: str | None = None) -> Any:
    # Given bytes, feedparser would try them as the name of a file.
    feed = feedparser.parse(io.BytesIO(content), response_headers={"content-type": content_type or "application/xml"})
    if not feed.get("version"):
        raise KpiError("That is not an RSS or Atom feed. Give the feed's own address, not the page that links to it.")
    return feed


def _moment(entry: Any, *fields: str) -> datetime | None:
    parts = next((dict.get(entry, name) for name in fields if dict.get(entry, name)), None)
    return datetime(parts[0], parts[1], parts[2], parts[3], parts[4], tzinfo=UTC) if parts else None


def _text(entry: Any, field: str) -> str:
    text: str = entry.get(field, "")
    is_html = "html" in entry.get(f"{field}_detail", {}).get("type", "")
    return without_html(text) if is_html else text
