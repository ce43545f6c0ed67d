"""The diagnosis, deck or chart itself, for other programs."""

from pathlib import Path

from kpi.files import write_atomically
from kpi.report.document import Document


def write(document: Document, path: Path) -> None:
    write_atomically(path, document.source.model_dump_json(indent=2) + "\n")
