"""The file formats. Each is a module here with a function `write(document, path)`, and a line in FORMATS."""

from typing import NamedTuple


class Format(NamedTuple):
    """`needs` are the modules of the `office` extra that it imports."""

    module: str
    needs: tuple[str, ...] = ()


TYPESETTER = ("typst", "noto_cjk_sans_jp_regular", "noto_cjk_sans_jp_bold")

FORMATS = {
    ".html": Format("html"),
    ".md": Format("markdown"),
    ".pdf": Format("pdf", TYPESETTER),
    ".docx": Format("word", ("docx", *TYPESETTER)),
    ".pptx": Format("slides", ("pptx", "xlsxwriter")),
    ".xlsx": Format("workbook", ("xlsxwriter",)),
    ".json": Format("json"),
}
