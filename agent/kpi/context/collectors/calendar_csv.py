"""A campaign calendar as a spreadsheet saves it: any separator, a title above the header, columns in any order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta

from kpi.context.collectors.collector import Item
from kpi.errors import InputError
from kpi.text.dates import Dated, Order, order_of, read_dates
from kpi.text.tables import find_header, rows_below
from kpi.text.words import fold

# Each role's names, the likeliest first.
_COLUMNS = {
    "name": "campaignname campaign name title subject eventname event promotion summary"
    " キャンペーン名 施策名 キャンペーン 施策 イベント名 件名 名称 名前 タイトル イベント description 内容",
    "start": "startdate start starts startson startday begin begindate from launchdate date dates period day"
    " 開始日 開始 開始日時 実施日 配信日 日付 期間 実施期間",
    "end": "enddate end ends endson endday to until finish 終了日 終了 終了日時",
    "url": "url link リンク",
    "status": "status ステータス 状態",
    "id": "id campaignid eventid",
}
_LEFT_OUT = re.compile(r"owner|author|contact|assignee|mail|budget|cost|time|allday|private|^no$|担当|予算|費用|時刻")
_UNDECIDED = ("", "tbd", "tba", "tbc", "ongoing", "n/a", "na", "null", "none", "-", "–", "—", "未定", "継続中", "なし")
_CANCELLED = ("cancelled", "canceled", "中止", "キャンセル")
_SHOWN_FAULTS = 5


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    columns: dict[str, int]


def read_campaigns(text: str, order: Order | None, notes: list[str]) -> Iterator[Item]:
    """The rows that can be read. If some can't, an error that names their lines follows the rest."""
    if not text.strip(" \t\r\n,;"):
        return
    found = find_header(text, lambda cells: len(_columns(cells)))
    if not found or not _columns(found.cells):
        raise InputError("The calendar has no header with a name and a start. Head its columns name, start and end.")
    header = _Header([cell.strip() for cell in found.cells], _columns(found.cells))
    rows = [(line, [" ".join(cell.split()) for cell in cells]) for line, cells in rows_below(text, found)]
    order = order or order_of(_cell(header, cells, role) for _, cells in rows for role in ("start", "end"))
    faults, undated = [], []
    keys: dict[str, int] = {}
    for line, cells in rows:
        if fold(_cell(header, cells, "start")) in _UNDECIDED or _is_remark(cells):
            undated += [line] if _cell(header, cells, "name") and not _is_remark(cells) else []
            continue
        try:
            yield _item(header, cells, order, keys)
        except InputError as error:
            faults.append(f"Line {line}: {error}")
    if undated:
        notes.append(f"Rows with no start date were left out: line {', '.join(map(str, undated[:_SHOWN_FAULTS]))}.")
    if faults:
        hint = " Or set date_order to day_first or month_first." if "month first" in faults[0] else ""
        more = f" {len(faults) - _SHOWN_FAULTS} more lines can't be read." if len(faults) > _SHOWN_FAULTS else ""
        raise InputError(" ".join(faults[:_SHOWN_FAULTS]) + more + hint)


def _columns(cells: list[str]) -> dict[str, int]:
    """Each role's place in a header. Nothing, unless it has both a name and a start."""
    names = list(map(_name, cells))
    columns = {
        role: names.index(known[0])
        for role, spellings in _COLUMNS.items()
        if (known := [each for each in spellings.split() if each in names])
    }
    return columns if "name" in columns and "start" in columns else {}


def _name(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", fold(heading))


def _cell(header: _Header, cells: list[str], role: str) -> str:
    place = header.columns.get(role, len(cells))
    return cells[place] if place < len(cells) else ""


def _is_remark(cells: list[str]) -> bool:
    """Whether a row is a subheading or a footnote: words in one cell, and nothing else."""
    filled = [cell for cell in cells if cell]
    return filled[0].startswith("# ") or (len(filled) == 1 and not filled[0][0].isdigit())


def _item(header: _Header, cells: list[str], order: Order | None, keys: dict[str, int]) -> Item:
    name, last = _cell(header, cells, "name"), _cell(header, cells, "end")
    if not name:
        raise InputError("The campaign has no name. Give it one.")
    if any(cells[len(header.cells) :]):
        raise InputError("It has more cells than the header. Put quotation marks around text that holds the separator.")
    when = _days(_cell(header, cells, "start"), order)
    start, end = when.start, when.end
    if fold(last) not in _UNDECIDED:
        end = _days(last, order).start
    if end and end < start:
        raise InputError(f"{name[:40]!r} ends on {end}, before it starts. Correct its dates.")
    facts = [
        cell
        for place, (heading, cell) in enumerate(zip(header.cells, cells, strict=False))
        if heading and place not in header.columns.values() and not _LEFT_OUT.search(_name(heading))
        if fold(cell) not in _UNDECIDED and re.search(r"[^\W\d]", cell)
    ]
    key = _cell(header, cells, "id") or f"{fold(name)} {start}"
    keys[key] = keys.get(key, 0) + 1
    text = f"{name} ({'; '.join(facts)})" if facts else name
    is_cancelled = fold(_cell(header, cells, "status")) in _CANCELLED
    url = _cell(header, cells, "url")
    # A spreadsheet writes midnight after a date that has no time.
    clock = when.start_time if when.start_time != time() else None
    return Item(
        f"{key} {keys[key]}", start, text, url, end if end != start else None, withdrawn=is_cancelled, time=clock
    )


def _days(cell: str, order: Order | None) -> Dated:
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", cell, re.ASCII):  # A date cell that lost its format.
        return Dated(date(1899, 12, 30) + timedelta(int(float(cell))), None, "")
    return read_dates(cell, order=order)
