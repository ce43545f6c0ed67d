"""The lines of `memory.md`. kpi writes one form, and reads the many that people type.

    - 2026-03-01..2026-03-15 [event] Spring sale ([calendar](https://example.com/7)) <!-- id:0a1b2c3d4e5f -->

The kind always stands between the dates and the text, and the text is escaped, so no text can pass for either.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Any

from kpi.context.entry import MAX_TEXT, Entry, Kind, digest
from kpi.context.layout import Page
from kpi.context.markdown import Block, blocks, cells, escape, one_line, plain, safe_url
from kpi.errors import InputError
from kpi.text.dates import YEARS, Dated, leading_dates
from kpi.text.words import fold

_KIND_NAMES: dict[Kind, str] = {
    "event": "event timeline イベント 出来事 できごと",
    "finding": "finding conclusion 結論 所見 分析結果",
    "trap": "trap pitfall gotcha 罠 落とし穴 注意点 注意",
    "todo": "todo to-do やること 宿題",
    "definition": "definition 定義",
    "correction": "correction 訂正",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}
_MAX_LINE = 100_000

_MARK = re.compile(r"(?<!\\)<!-- id:(\w+)(?: (\{[^<>]*\}))? -->$")
_STRUCK = re.compile(r"~~(.+)(?<!\\)~~|~~(.+\\\\)~~")
_WRITTEN = re.compile(r"(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d))?(?:\.\.(\d{4}-\d\d-\d\d))? (?=\[)", re.ASCII)
_TAG = re.compile(r"[\[(（【]([^\])）】]{2,12})[\])）】](?!\()[:：]?|\**([^\s:：*]{2,12})\**[:：]\**")
_SOURCE = re.compile(r"\((?:\[([^\]\[\\]{1,40})\]\((https?://[^\s()]+)\)|(?i:source): ?([^()]{1,40}))\)")
_LINK = re.compile(r"(?<!\\)\[([^\]\[]*)\]\((https?://[^\s()]+)\)|[<(（]?(https?://[^\s<>()（）、。]+)[>)）]?")
_BOX = re.compile(r"\[([ xX])\]\s*")
_BETWEEN = " 　\t:：-–—|,、・·"
_SEPARATOR = re.compile(r"(?:[\s:：|,、・·—]|[-–](?!\.?\d)|(?<!\s)[-–])*")
_STRIKE_MARK = re.compile(r"(\\.)|~~")
_RETRACTION = re.compile(r" \(retracted(?:: .*)?\)(?=(?: <!-- id:.*-->| \|)?\s*$)")


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Section:
    """What the headings above a line say about it."""

    level: int = 0
    kind: Kind | None = None
    year: int | None = None
    dates: Dated | None = None


def write_entry(entry: Entry) -> str:
    label = re.sub(r"[^\w .#-]", "", entry.source)[:40].strip() or "note"
    source = f"([{label}]({entry.url}))" if entry.url else f"(source: {label})"
    details = json.dumps(entry.details, ensure_ascii=True, separators=(",", ":")) if entry.details else ""
    details = details.replace("<", r"\u003c").replace(">", r"\u003e").replace("--", r"-\u002d")
    mark = " ".join(filter(None, (f"<!-- id:{entry.id}", details, "-->")))
    body = f"{entry.days} [{entry.kind}] {escape(entry.text)} {source}"
    return f"- ~~{body}~~ (withdrawn at its source) {mark}" if entry.retracted else f"- {body} {mark}"


def strike(line: str, reason: str) -> str:
    """`line` struck through, as a person would retract it, with its bullet and its mark left outside."""
    mark = _MARK.search(line.rstrip())
    body = line[: mark.start()].rstrip() if mark else line.rstrip()
    block = next(blocks(body))
    start = max(body.find(block.text[:10]), 0)
    note = f"(retracted: {escape(reason)})" if reason else "(retracted)"
    if block.kind == "row":
        return "| " + " | ".join(f"~~{cell}~~" if cell else "" for cell in cells(block.text)) + f" {note} |"
    # A last backslash, Markdown's line break, would escape the end of the strike.
    body += "\\" * ((len(body) - len(body.rstrip("\\"))) % 2)
    return f"{body[:start]}~~{body[start:]}~~ {note}{f' {mark[0]}' if mark else ''}"


def unstrike(line: str) -> str:
    """`line` without its strike and the note of why. A to-do that was only ticked loses its tick."""
    restored = _STRIKE_MARK.sub(lambda found: found[1] or "", line)
    return _RETRACTION.sub("", restored) if restored != line else re.sub(r"\[[xX]\]", "[ ]", line, count=1)


def without_separator(text: str) -> str:
    """What follows a date, without the colon or dash between them. A minus sign stays."""
    return _SEPARATOR.sub("", text, count=1)


def read_entries(text: str, page: Page) -> Contents:
    contents = Contents()
    for block, more, section in _items(text):
        try:
            if entry := _entry(block, more, section, page):
                contents.entries.append(entry)
        except InputError as error:
            contents.faults.append(f"{page.shown}:{block.line}: {error}")
    # A merge that keeps both sides can leave an entry twice, once struck through. The retraction holds for both.
    struck = {entry.id for entry in contents.entries if entry.retracted}
    contents.entries[:] = [replace(each, retracted=True) if each.id in struck else each for each in contents.entries]
    return contents


def _items(text: str) -> Iterator[tuple[Block, list[str], _Section]]:
    """Each line that may be an entry, with the lines that continue it."""
    sections = [_Section()]
    item: tuple[Block, list[str], _Section] | None = None
    last_line = 0
    for block in blocks(text):
        if block.kind == "code" or not block.text:
            continue
        block.text = block.text[:_MAX_LINE]
        if item and _continues(item[0], block, last_line):
            item[1].append(block.text)
        else:
            if item:
                yield item
            if block.kind == "heading":
                sections = [each for each in sections if each.level < block.level]
                sections.append(_section_under(block, sections[-1]))
            item = (block, [], sections[-1])
        last_line = block.line
    if item:
        yield item


def _continues(item: Block, block: Block, last_line: int) -> bool:
    if block.kind in ("heading", "row") or item.kind == "row" or block.text.endswith("-->"):
        return False
    if item.kind == "heading":
        follows = block.kind == "paragraph" and bool(_title_after_dates(item.text))
    else:
        wrapped = block.kind == "paragraph" and block.line == last_line + 1 and not item.text.endswith("-->")
        follows = wrapped or (block.level > item.level and _title_after_dates(item.text) != "")
    return follows and _title_after_dates(block.text) is None


def _title_after_dates(text: str) -> str | None:
    """What follows the dates that open `text`. None when it doesn't open with any."""
    try:
        found = _dates(text.removeprefix("~~"), None)
    except InputError:
        return text
    return found.rest if found else None


def _section_under(heading: Block, above: _Section) -> _Section:
    title = fold(plain(heading.text))
    names = (word.removesuffix("s") for word in re.findall(r"[\w-]+", title))
    kind = next((_KINDS[name] for name in names if name in _KINDS), above.kind)
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", title)
    try:
        dates = _dates(heading.text.removeprefix("~~"), above.year)
    except InputError:
        dates = None
    if dates and dates.rest:
        kind = above.kind
    return _Section(heading.level, kind, int(year[0]) if year else above.year, dates or above.dates)


def _dates(text: str, year: int | None) -> Dated | None:
    if written := _WRITTEN.match(text):
        try:
            start, end = date.fromisoformat(written[1]), date.fromisoformat(written[3]) if written[3] else None
            if start.year in YEARS and start <= (end or start):
                return Dated(start, end, text[written.end() :], time.fromisoformat(written[2]) if written[2] else None)
        except ValueError:
            pass
    opened = text.lstrip("*_`[(（【 ")
    found = leading_dates(opened, year=year)
    if not found:
        return None
    rest = found.rest.lstrip(":：").lstrip("*_`])）】") if opened != text else found.rest
    return replace(found, rest=without_separator(rest))


def _tag(text: str) -> tuple[Kind | None, str]:
    found = _TAG.match(text)
    kind = found and _KINDS.get(fold(found[1] or found[2]))
    return (kind, text[found.end() :].lstrip()) if found and kind else (None, text)


def _entry(block: Block, more: list[str], section: _Section, page: Page) -> Entry | None:
    mark = _MARK.search(block.text) if block.text.endswith("-->") else None
    text = block.text[: mark.start()].rstrip() if mark else block.text
    text, retracted, kind = _without_strike(_from_row(text) if block.kind == "row" else text)
    if not (tagged := _tag(text))[0] or not (dates := _dates(tagged[1], section.year)):
        dates = _dates(text, section.year)
        tagged = _tag(dates.rest) if dates else tagged
        text = tagged[1]
    else:
        text = dates.rest
    if not dates and block.kind in ("heading", "row"):
        return None
    dates, kind = dates or section.dates, tagged[0] or kind or section.kind
    if not dates and kind in (None, "event", "finding"):
        if block.kind == "bullet" and not retracted:
            raise InputError("This line has no date. Start it with one, as in 2026-03-07, or with [trap] or [todo].")
        return None
    text, source, url = _split_source(text, more, by_kpi=bool(mark))
    if not text:
        return None
    start, end = (dates.start, dates.end) if dates else (None, None)
    kind = kind or "event"
    name = mark[1] if mark else digest(kind, page.area, start, end, text)
    details = _details(mark[2]) if mark and mark[2] else {}
    place, clock = (page.shown, block.line), dates.start_time if dates else None
    return Entry(name, start, kind, text, source, url, end, page.area, retracted, details, *place, clock)


def _without_strike(text: str) -> tuple[str, bool, Kind | None]:
    """`text` without a strike or a tick box, whether it is retracted or done, and the kind that a box implies."""
    if struck := _STRUCK.match(text):
        inner, _, kind = _without_strike(struck[1] or struck[2]) if not text.startswith("~~~~") else ("", True, None)
        return inner, True, kind
    if box := _BOX.match(text):
        return text[box.end() :], box[1] != " ", "todo"
    head, _, tail = text.partition("~~")
    if tail and not head.endswith("\\") and "~~" in tail and _title_after_dates(head) == "":
        return head + tail.replace("~~", ""), True, None
    return text, False, None


def _from_row(row: str) -> str:
    """A table row as a line: its dates first, whichever columns they are in."""
    struck = row.lstrip("| ").startswith("~~")
    filled = [cell for cell in cells((unstrike(row) if struck else row).replace("~~", "")) if cell.strip("-")]
    days = [cell for cell in filled if _title_after_dates(cell) == ""][:2]
    kinds = [f"[{cell}]" for cell in filled if fold(cell) in _KINDS][:1]
    others = [cell for cell in filled if cell not in days and fold(cell) not in _KINDS]
    line = " ".join(filter(None, ("..".join(days), *kinds, *others)))
    return f"~~{line}~~" if struck else line


def _split_source(text: str, more: list[str], *, by_kpi: bool) -> tuple[str, str, str | None]:
    """The words of an entry, its source and its link."""
    source, url = "note", None
    found = _SOURCE.search(text, max(text.rfind("(["), text.rfind("(source:"), 0))
    if found and (by_kpi or found.end() == len(text)):
        text, source, url = text[: found.start()] + text[found.end() :], found[1] or found[3], found[2]
    text = " ".join([text, *more])
    if not by_kpi and not url and (link := _LINK.search(text)):
        url = link[2] or link[3].rstrip(".,")
        text = f"{text[: link.start()]}{link[1] or ''}{text[link.end() :]}".rstrip(_BETWEEN)
    return one_line(plain(text))[:MAX_TEXT], one_line(source), safe_url(url)


def _details(written: str) -> dict[str, Any]:
    try:
        return dict(json.loads(written))
    except (ValueError, RecursionError):
        return {}
