"""A campaign calendar, as CSV or iCalendar. It is read whole each time, so moved and removed campaigns follow."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any, ClassVar

from pydantic import Field

from kpi.context.collectors.calendar_csv import read_campaigns
from kpi.context.collectors.collector import Item, Run
from kpi.context.collectors.document import Document
from kpi.context.collectors.web import Web
from kpi.context.markdown import without_html
from kpi.errors import InputError
from kpi.files import decode, read_text
from kpi.text.dates import Order

_DAYS_AHEAD = 90
# Google Calendar puts HTML in a description, and doesn't say so.
_HTML = re.compile(r"</\w+>|<br ?/?>")


class Calendar(Document):
    date_order: Order | None = Field(None, description="How to read 03/04/2026, when no other date settles it.")
    encoding: str | None = Field(None, exclude=True, description="If not UTF-8: shift_jis, utf-16 or another.")

    worth_summarising: ClassVar[bool] = False
    lists_everything: ClassVar[bool] = True

    def fetch(self, run: Run) -> Iterator[Item]:
        text = self._read(run)
        is_icalendar = text.lstrip()[:15].upper() == "BEGIN:VCALENDAR"
        first = run.day(run.now)
        for item in _occurrences(text, run) if is_icalendar else read_campaigns(text, self.date_order, run.notes):
            first = min(first, item.date)
            yield item
        # Rows before the first one were probably cleared away, which doesn't mean that they never happened.
        run.complete_from = max(first, run.day(run.earliest)) if is_icalendar else first

    def _read(self, run: Run) -> str:
        if self.path:
            if self.path.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
                raise InputError(f"{self.path} is a workbook. Save the sheet as CSV in UTF-8.")
            return read_text(self.file(run), self.encoding, "encoding:")
        with Web() as web:
            return decode(web.get(self.address()).content, "The calendar", self.encoding, "encoding:")


def _occurrences(text: str, run: Run) -> Iterator[Item]:
    """Every single event, and the repeats from `run.earliest` until a little past today."""
    import icalendar
    import recurring_ical_events

    try:
        # A space before a fold is part of the text.
        trimmed = re.sub(r"(?<![ \t])[ \t]+(?=\r?\n\S)", "", text.strip())
        calendar: Any = icalendar.Calendar.from_ical(trimmed.encode())
        events = calendar.walk("VEVENT")
        repeating = {str(each.get("UID")) for each in events if "RRULE" in each or "RDATE" in each}
        if any(each.get("RRULE", {}).get("FREQ", [""])[0] in ("SECONDLY", "MINUTELY", "HOURLY") for each in events):
            raise InputError("An event repeats more often than daily. Leave it out of the campaign calendar.")
        yield from (_item(each, run, "") for each in events if str(each.get("UID")) not in repeating)
        repeats = recurring_ical_events.of(calendar).between(run.earliest, run.now + timedelta(_DAYS_AHEAD))
        for each in repeats:
            if str(each.get("UID")) in repeating:
                yield _item(each, run, str(each.get("RECURRENCE-ID", each["DTSTART"]).dt))
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise InputError(f"The calendar is not valid iCalendar ({str(error)[:100]}). Export it again.") from None


def _item(event: Any, run: Run, repeat: str) -> Item:
    def day(moment: date) -> date:
        return run.day(moment) if isinstance(moment, datetime) else moment

    # An event's end is the first moment that is not part of it.
    start = day(event.start)
    end = day(event.end - (timedelta(seconds=1) if isinstance(event.end, datetime) else timedelta(1)))
    title, description = (str(event.get(name, "")).strip() for name in ("SUMMARY", "DESCRIPTION"))
    text = ": ".join(filter(None, (title, without_html(description) if _HTML.search(description) else description)))
    key = f"{event.get('UID') or (text, start.isoformat())} {repeat}"
    is_cancelled = str(event.get("STATUS", "")).upper() == "CANCELLED"
    link, clock = str(event.get("URL", "")), run.time(event.start) if isinstance(event.start, datetime) else None
    return Item(key, start, text, link, end if end > start else None, withdrawn=is_cancelled, time=clock)
