"""One page that works offline. It has no script at all: tooltips and folding are the browser's own."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from kpi.files import write_atomically
from kpi.language import Phrases
from kpi.report.charts.canvas import PHONE_WIDTH
from kpi.report.charts.svg import chart_svg
from kpi.report.document import Block, Document, QueryBlock
from kpi.report.palette import COLOURS


def write(document: Document, path: Path) -> None:
    write_atomically(path, render(document))


def render(document: Document) -> str:
    blocks = (block for section in document.sections for block in section.blocks)
    queries = {block.id.text: block.purpose.text for block in blocks if isinstance(block, QueryBlock)}
    page = _templates().get_template("page.html")
    return page.render(document=document, say=document.say, queries=queries, colours=COLOURS, phone_width=PHONE_WIDTH)


def render_blocks(blocks: Sequence[Block]) -> str:
    fragment = _templates().from_string('{% from "blocks.html" import draw with context %}{{ draw(blocks) }}')
    return fragment.render(blocks=blocks, say=Phrases("kpi.report", "en"), queries={}, phone_width=None).strip()


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("kpi.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["chart_svg"] = chart_svg
    return templates
