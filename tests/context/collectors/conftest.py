import time
from types import SimpleNamespace

import pytest
import yaml

from kpi.context.collectors.pipeline import collect
from kpi.project import Project


@pytest.fixture
def waits(monkeypatch):
    """The seconds that clients asked to sleep, in place of sleeping."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.fixture
def gather(project, waits):
    """Put these sources in kpi.yml, collect, and give the last one's outcome."""

    def run(*sources, **options):
        settings = {"timezone": "Asia/Tokyo", "collect": list(sources)}
        (project.root / "kpi.yml").write_text(yaml.safe_dump(settings))
        outcomes = list(collect(Project(project.root), **options))
        return SimpleNamespace(**vars(outcomes[-1]), texts=[entry.text for entry in outcomes[-1].added], all=outcomes)

    return run
