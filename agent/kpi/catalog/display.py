"""The catalog's answers as text for a terminal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from typer import style

from kpi.catalog.artifacts import Json
from kpi.catalog.values import ColumnLineage, Hit, JoinPath

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SHOWN_ELSEWHERE = ("name", "resource_type", "unique_id", "description", "columns", "columns_complete", "more")
_ONE_A_LINE = ("join_keys", "risks", "failures")
_LABEL_WIDTH = 16


def hits_text(hits: Sequence[Hit]) -> str:
    blocks = []
    for hit in hits:
        facts = [("why", "; ".join(hit.why)), ("grain", hit.grain), ("metrics", ", ".join(hit.metrics))]
        facts += [("risk", risk) for risk in hit.risks]
        lines = [_title(hit.name, hit.resource_type), *([_inert(hit.description)] if hit.description else [])]
        lines += [f"{style(label.ljust(7), dim=True)} {_inert(value)}" for label, value in facts if value]
        blocks.append("\n  ".join(lines))
    return "\n\n".join(blocks) or "Nothing matches. Try other words, or fewer."


def description_text(page: Json) -> str:
    lines = [
        _title(page["name"], page["resource_type"]),
        *([_inert(page["description"])] if "description" in page else []),
        "",
    ]
    for key, value in page.items():
        if key not in _SHOWN_ELSEWHERE:
            values = value if key in _ONE_A_LINE else [", ".join(value) if isinstance(value, list | tuple) else value]
            label = style(key.replace("_", " ").capitalize().ljust(_LABEL_WIDTH), dim=True)
            lines.append(label + f"\n{' ' * _LABEL_WIDTH}".join(map(_inert, values)))
    if columns := page.get("columns"):
        is_partial = not page["columns_complete"] and page["resource_type"] != "semantic_model"
        lines += ["", style("Documented columns" if is_partial else "Columns", bold=True)]
        widths = [max(len(column.get(key, "")) for column in columns) for key in ("name", "type")]
        for column in columns:
            notes = ["[PII]" * column.get("pii", False), column.get("description"), column.get("usage")]
            cells = (
                column["name"].ljust(widths[0]),
                column.get("type", "").ljust(widths[1]),
                " ".join(filter(None, notes)),
            )
            lines.append(_inert(f"  {'  '.join(filter(None, cells))}".rstrip()))
    return "\n".join([*lines, *_more(page)])


def lineage_text(page: Json) -> str:
    lines = [_title(page["name"], page["resource_type"])]
    for way in ("upstream", "downstream"):
        if way in page:
            counts = ", ".join(f"{count:,} {_plural(kind, count)}" for kind, count in page[f"{way}_counts"].items())
            lines += ["", f"{style(way.capitalize(), bold=True)}: {counts or 'nothing'}"]
            shown = {each["unique_id"] for each in page[way]}
            branches: dict[str | None, list[Json]] = defaultdict(list)
            for each in page[way]:
                branches[each["via"] if each["via"] in shown else None].append(each)
            lines += _tree(branches, None, "")
    return "\n".join([*lines, *_more(page)])


def join_path_text(path: JoinPath) -> str:
    lines = [style(_inert(path.steps[0].left), bold=True)]
    for step in path.steps:
        remark = (step.cardinality or "cardinality unknown").replace("_", " ") + ", inferred" * step.inferred
        lines.append(f"  join {_inert(step.right)} on {_inert(step.on)}  {style(f'({remark})', dim=True)}")
    return "\n".join([*lines, *(style(f"\n{_inert(warning)}", fg="yellow") for warning in path.warnings)])


def column_lineage_text(lineage: ColumnLineage) -> str:
    lines: list[str] = []
    for step in lineage.steps:
        if step.inputs or step.expression or not lines:
            lines.append(style(_inert(f"{step.model}.{step.column}"), bold=True))
            lines += [f"  = {_inert(step.expression)}"] if step.expression else []
            lines += [f"  ← {_inert(each)}" for each in step.inputs]
    return "\n".join([*lines, *(f"\n{_inert(note)}" for note in lineage.notes)])


def _tree(branches: dict[str | None, list[Json]], stem: str | None, indent: str) -> Iterator[str]:
    """Each node once, under the neighbour by which it is nearest."""
    for each in branches[stem]:
        is_last = each is branches[stem][-1]
        kind = "ephemeral model" if each.get("ephemeral") else each["resource_type"].replace("_", " ")
        risks = style(f"  risk: {', '.join(each['risks'])}", fg="yellow") if "risks" in each else ""
        yield f"{indent}{'└─' if is_last else '├─'} {_inert(each['name'])}  {style(_inert(kind), dim=True)}{risks}"
        yield from _tree(branches, each["unique_id"], indent + ("   " if is_last else "│  "))


def _plural(kind: str, count: int) -> str:
    word = _inert(kind).replace("_", " ")
    return word if count == 1 else f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"


def _title(name: str, kind: str) -> str:
    return f"{style(_inert(name), bold=True)}  {style(_inert(kind).replace('_', ' '), dim=True)}"


def _more(page: Json) -> list[str]:
    return ["", page["more"].replace("pass offset", "pass --offset")] if "more" in page else []


def _inert(value: object) -> str:
    """A project's text can't move the cursor or set the window's title."""
    return _CONTROL.sub("", str(value))
