"""The warnings and errors in what dbt prints."""

import re

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# dbt 1 starts each message with the time. dbt 2 starts it with its level, and ends the list with a ruled heading.
_MESSAGE_START = re.compile(r"^\d\d:\d\d:\d\d  |^(?=\[(?:warning|error)\] |={5,})", re.MULTILINE)
_WARNING = re.compile(r"\[warning\]:? ?", re.IGNORECASE)
# These repeat other warnings, or concern an export that kpi does not read.
_IRRELEVANT = re.compile(r"DeprecationsSummary|Summary of encountered deprecations|the OSI document")
_SEMANTIC = re.compile(r"semantic|metric|measure|time.spine", re.IGNORECASE)
_SHOWN_WARNINGS = 5
_WARNING_CHARACTERS = 400
_SHOWN_LINES = 15


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def warnings_in(printed: str) -> list[str]:
    """A line for each of the first few warnings, those about the semantic layer first, and a count of the rest."""
    messages = (" ".join(each.split()) for each in _MESSAGE_START.split(printed))
    found = dict.fromkeys(
        _WARNING.sub("", each, 1) for each in messages if _WARNING.match(each) and not _IRRELEVANT.search(each)
    )
    ranked = sorted(found, key=lambda warning: not _SEMANTIC.search(warning))
    lines = [f"dbt warns: {warning[:_WARNING_CHARACTERS]}" for warning in ranked[:_SHOWN_WARNINGS]]
    more = len(ranked) - len(lines)
    return [*lines, f"dbt has {more:,} more warning{'s' * (more > 1)}, which `dbt parse` shows."] if more else lines


def failure_in(printed: str) -> str:
    """The lines that say why dbt failed: dbt 1 ends with them, and dbt 2 marks them."""
    errors = [each.strip() for each in _MESSAGE_START.split(printed) if each.startswith("[error] ")]
    lines = "\n".join(errors).splitlines()[:_SHOWN_LINES] if errors else printed.strip().splitlines()[-_SHOWN_LINES:]
    return "\n".join(lines)
