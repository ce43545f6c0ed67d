"""Runs Typst with a Japanese font of its own, so that a page looks the same on a machine that has none."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import typst

from kpi.report.formats import TYPESETTER

_PICTURE = b"""
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")
"""


def to_pdf(template: str, **inputs: str) -> bytes:
    """`inputs` reach the template as strings, which Typst never reads as markup."""
    return _compiled(template.encode(), "pdf", inputs)


def to_png(svg: str) -> bytes:
    return _compiled(_PICTURE, "png", {"svg": svg})


def _compiled(source: bytes, kind: "typst.OutputFormat", inputs: dict[str, str]) -> bytes:
    output = typst.compile(source, font_paths=_fonts(), format=kind, ppi=200, sys_inputs=inputs)
    assert isinstance(output, bytes)
    return output


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(font_paths=[Path(str(files(package))) for package in TYPESETTER[1:]])
