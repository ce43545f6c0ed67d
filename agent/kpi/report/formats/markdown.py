"""GitHub-flavoured Markdown, with its charts in SVG files beside it."""

import glob
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from html import escape
from pathlib import Path
from urllib.parse import quote

from kpi.files import replacing
from kpi.language import Phrases
from kpi.report.charts.chart import Chart
from kpi.report.charts.svg import chart_svg, describe
from kpi.report.document import (
    Block,
    Bullets,
    Cell,
    ChartBlock,
    Code,
    Document,
    Paragraph,
    QueryBlock,
    Span,
    Table,
    Text,
)

# Markup, and the characters by which a bare address would become a link. An underscore inside a word is neither.
_ACTIVE = re.compile(r"[\\`*\[\]|~$#@]|(?<!\w)_+|(?<!_)_+(?!\w)|:(?=//)|(?<=www)\.", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"^\s*(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-+=](?=[-=\s]|$))")


def write(document: Document, path: Path) -> None:
    pictures: dict[str, str] = {}

    def picture(chart: Chart) -> str:
        name = f"{path.stem}-chart-{len(pictures) + 1}.svg"
        pictures[name] = chart_svg(chart)
        return name

    text = render(document, picture)
    # No file takes its place until all are written, so old text never stands beside new charts.
    with ExitStack() as files:
        for name, content in {**pictures, path.name: text}.items():
            files.enter_context(replacing(path.with_name(name))).write_bytes(content.encode())


def with_charts_inside(path: Path) -> str:
    """A written report as one text, for a download, which would leave the files beside it behind."""
    text = path.read_text(encoding="utf-8")
    for picture in path.parent.glob(f"{glob.escape(path.stem)}-chart-*.svg"):
        if not picture.is_symlink():
            inside = f"data:image/svg+xml;base64,{b64encode(picture.read_bytes()).decode()}"
            text = text.replace(f"]({quote(picture.name)})", f"]({inside})")
    return text


def render(document: Document, picture: Callable[[Chart], str] | None = None) -> str:
    """`picture` gives the file that shows a chart. Without it, charts are left out."""
    parts = [f"# {_escaped(document.name)}"]
    if document.conclusion:
        verdict = f"{_text((document.verdict,), document.say)} · " if document.verdict else ""
        parts.append(verdict + _text(document.conclusion, document.say))
    parts += _blocks(document.supporting, document.say, picture)
    if document.headlines:
        labels = tuple(Cell.of(each.label) for each in document.headlines)
        values = tuple(Cell(each.value.text) for each in document.headlines)
        notes = tuple(Cell(each.value.note) for each in document.headlines)
        parts.append(_table(Table(labels, (values, notes)), document.say))
    parts += _blocks(document.opening, document.say, picture)
    for section in document.sections:
        # A note on a chart is left out with the chart.
        kinds = {block.kind for block in section.blocks}
        if (picture or kinds != {"figure", "paragraph"}) and (
            blocks := list(_blocks(section.blocks, document.say, picture))
        ):
            parts += [f"## {_escaped(section.title.text)}", *blocks]
    if document.footer.text:
        parts += ["---", _escaped(document.footer.text)]
    return "\n\n".join(parts) + "\n"


def _blocks(blocks: Iterable[Block], say: Phrases, picture: Callable[[Chart], str] | None) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph():
                lead = {"heading": "### ", "warning": f"> **{say('warning')}** · "}.get(block.role, "")
                yield lead + _text(block.text, say)
            case Bullets():
                yield "\n".join(
                    f"{'    ' * item.depth}{marker if marker.endswith('.') else '-'} {_cell(item, say)}"
                    for item, marker in zip(block.items, block.markers, strict=True)
                )
            case Table():
                yield _table(block, say)
            case ChartBlock() if picture:
                yield f"![{_escaped(describe(block.chart))}]({quote(picture(block.chart))})"
            case Code():
                yield _fenced(block.source, "")
            case QueryBlock():
                summary = escape(" · ".join(filter(None, (block.id.text, block.purpose.text, block.facts.text))))
                yield f"<details>\n<summary>{summary}</summary>"
                yield _fenced(block.sql.source, "sql")
                yield from _blocks(block.blocks(say)[1:], say, picture)
                yield "</details>"


def _fenced(source: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}{language}\n{source}\n{fence}"


def _table(table: Table, say: Phrases) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    head, *body = (["&emsp;" * cell.depth + _cell(cell, say) for cell in row] for row in (table.columns, *table.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def _cell(cell: Cell, say: Phrases) -> str:
    return _text(cell.text, say) + (f" — {_text(cell.note, say)}" if cell.note else "")


def _text(text: Text, say: Phrases) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\\2", "".join(_span(span, say) for span in text).strip())


def _span(span: Span, say: Phrases) -> str:
    words = _escaped(span.written(say))
    if span.url:
        return f"[{words}]({quote(span.url, safe='/:?=&#%@+,;')})"
    if span.style == "code" and re.fullmatch(r"[^`|<\[\\]+", span.text):
        return f"`{span.text}`"
    if span.style in ("strong", "emphasis") and (core := words.strip()):
        # Stars beside punctuation can go unseen, above all in Japanese, where no space follows them.
        stars, tag = ("**", "strong") if span.style == "strong" else ("*", "em")
        safe = core[0].isalnum() and core[-1].isalnum()
        return words.replace(core, f"{stars}{core}{stars}" if safe else f"<{tag}>{core}</{tag}>")
    return words


def _escaped(text: str) -> str:
    return escape(_ACTIVE.sub(lambda found: "".join(f"\\{each}" for each in found[0]), text), quote=False)
