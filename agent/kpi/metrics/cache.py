"""What MetricFlow and sqlglot worked out, kept in `.kpi/` so that the next command needn't import them."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kpi.errors import KpiError
from kpi.project import Project

MAX_ENTRIES = 4000


class Cache:
    """JSON values by key. An entry that can't be read or written is simply computed again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._held: dict[str, Any] = {}

    def get(self, key: object, compute: Callable[[], Any]) -> Any:
        name = hashlib.sha256(json.dumps([_code_version(), key]).encode()).hexdigest()[:32]
        if name not in self._held:
            try:
                self._held[name] = json.loads((self._project.root / ".kpi" / "metrics" / name).read_bytes())
            except (OSError, ValueError):
                text = json.dumps(compute())
                self._held[name] = json.loads(text)
                with suppress(OSError, KpiError):
                    self._store(name, text)
        return self._held[name]

    def _store(self, name: str, text: str) -> None:
        folder = self._project.shared_dir() / "metrics"
        folder.mkdir(exist_ok=True)
        scratch = folder / f"{name}.{os.urandom(4).hex()}"
        try:
            scratch.write_text(text, encoding="utf-8")
            scratch.replace(folder / name)
        finally:
            scratch.unlink(missing_ok=True)
        # Listing the folder costs more than a write, so only one write in sixteen does it.
        if name.startswith("0") and len(entries := list(folder.iterdir())) > MAX_ENTRIES:
            for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: MAX_ENTRIES // 2]:
                entry.unlink(missing_ok=True)


@cache
def _code_version() -> list[int]:
    """Changes when kpi or a library that writes its SQL is upgraded."""
    libraries = (find_spec(name) for name in ("metricflow", "sqlglot"))
    paths = [*Path(__file__).parent.rglob("*.py"), *(Path(spec.origin) for spec in libraries if spec and spec.origin)]
    return sorted(path.stat().st_mtime_ns for path in paths)
