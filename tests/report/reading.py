"""Reads each format back with a library other than the one that wrote it, where there is one."""

import zipfile
from io import StringIO

import openpyxl
from lxml import etree, html
from markdown_it import MarkdownIt
from pypdf import PdfReader
from rich.console import Console

from kpi.analyses.reports import print_report, write_report
from kpi.report.formats.html import render_blocks
from kpi.report.narrative import read_markdown


def written(diagnosis, folder, extension):
    path = folder / f"report{extension}"
    write_report(diagnosis, path)
    return path


def printed(diagnosis, width=80, full=False, **options):
    console = Console(file=StringIO(), width=width, **options)
    print_report(diagnosis, console, full=full)
    return console.file.getvalue()


def answer_html(markdown, unverified=()):
    return render_blocks(read_markdown(markdown, unverified))


def page_of(path):
    """An HTML file, or Markdown as a viewer that allows raw HTML would show it."""
    text = path.read_text(encoding="utf-8")
    return html.fromstring(MarkdownIt("commonmark").enable("table").render(text) if path.suffix == ".md" else text)


def parts_of(path, prefix):
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist() if name.startswith(prefix) and ".rels" not in name]


def cells_of(file):
    return [cell for sheet in openpyxl.load_workbook(file) for row in sheet.iter_rows() for cell in row]


def text_of(path):
    match path.suffix:
        case ".html" | ".md":
            return "".join(page_of(path).xpath("//text()[not(parent::style)]"))
        case ".pdf":
            return "\n".join(page.extract_text() for page in PdfReader(path).pages).replace("\u200b", "")
        case ".xlsx":
            return "\n".join(str(cell.value) for cell in cells_of(path) if cell.value is not None)
        case ".docx" | ".pptx":
            parts = parts_of(path, ("word/document", "ppt/slides/", "ppt/notesSlides/"))
            paragraphs = (each for part in parts for each in etree.fromstring(part).iter("{*}p"))
            return "\n".join("".join(each.itertext("{*}t")) for each in paragraphs)
    return path.read_text(encoding="utf-8")
