"""Figures by reference: a model writes `{e1.f3}`, and the program prints the value, so that no digit can be wrong.

A table's cell is `{e2:revenue,ios,2026-02-01}`: its column, then as many of its row's keys as single the row out.
With bars, as in `{|e1.f7|}`, the sign is left out.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kpi.language import Language
from kpi.tools.claims.facts import Fact, facts_of, row_facts
from kpi.tools.evidence import Evidence, written
from kpi.tools.figures import MARK
from kpi.units import Unit
from kpi.wording import Quantity, Topic, Wording

_REFERENCE = re.compile(r"\{(\|?)(e\d+)(?:\.(f\d+)|: ?([^{}|\n]+))\|?\}")
_UNFINISHED = re.compile(r"\{\|?(?:e[^{}\n]{0,200})?$")


@dataclass(frozen=True)
class Printed:
    text: str
    facts: dict[int, Fact]
    """By the position just after each one's first digit."""
    unknown: tuple[str, ...]


def print_references(text: str, evidence: Mapping[str, Evidence], language: Language) -> Printed:
    whole, facts, unknown, at = "", {}, [], 0
    for match in _REFERENCE.finditer(text):
        whole, at = whole + text[at : match.start()], match.end()
        found = evidence.get(match[2])
        source = evidence.get(found.source or "", found) if found else None
        fact = _find(found, source, match[3], match[4]) if found and source else None
        if not fact:
            unknown.append(match[0])
            whole += f"?{MARK}"
            continue
        value = _written(fact, language)
        value = value.lstrip("+-") if match[1] else value
        facts[len(whole) + next(at for at, each in enumerate(value, 1) if each.isdigit())] = fact
        whole += value
    return Printed(whole + text[at:], facts, tuple(unknown))


def split_unfinished(text: str) -> tuple[str, str]:
    """Streamed text that can be shown, and the start of a reference whose end is still to come."""
    start = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
    return text[:start], text[start:]


def _find(evidence: Evidence, source: Evidence, figure: str | None, cell: str | None) -> Fact | None:
    if figure:
        return next((each for each in facts_of(source, source) if each.figure == figure), None)
    table = evidence if evidence.columns else source
    column, *keys = (each.strip() for each in (cell or "").split(","))
    rows = [row for row in table.rows if set(keys) <= set(map(written, row))]
    fact = row_facts(table, source, rows[0]).get(column) if len(rows) == 1 else None
    if not fact or abs(fact.value) in table.supplied:
        return None
    typed = (each for each in facts_of(source, source) if each.figure)
    same = [each for each in typed if (each.value, each.segment) == (fact.value, fact.segment)]
    return max(same, key=lambda each: (each.metrics == fact.metrics, each.period == fact.period), default=fact)


def _written(fact: Fact, language: Language) -> str:
    return Wording(language).quantity(
        Quantity(Topic("", fact.unit or Unit()), fact.role, fact.value, fact.form or "value")
    )
