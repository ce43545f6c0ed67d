"""The digest in a terminal, or in the mail that cron sends."""

from rich.console import Console
from rich.text import Text

from kpi.report.wrapping import Wrapped
from kpi.watch.digest import Line

_WIDEST = 100
_STYLES = {"title": "bold", "heading": "bold", "note": "dim"}


def print_digest(paragraphs: list[list[Line]]) -> None:
    console = Console()
    for place, lines in enumerate(paragraphs):
        if place:
            console.print()
        for line in lines:
            marker = Text("• " if line.role == "item" else "", "dim")
            console.print(
                Wrapped(Text(line.text, _STYLES.get(line.role, "")), marker), width=min(console.width, _WIDEST)
            )
            if line.url:
                console.print(Text(f"  {line.url}", "dim"), soft_wrap=True)
