"""A demo to talk to. Tests share its warehouse and caches. Each has fresh settings, knowledge and history."""

import shutil

import pytest
import yaml

from kpi.assistant.conversations.conversation import Conversation
from kpi.project import Project
from kpi.tools import Casefile, call
from kpi.workspace import Workspace
from tests.projects import copy_of

WEEK = "2026-03-09..2026-03-15"
WHY = "Why is project A's conversion rate down?"
WHAT = "How many visits did we get?"
VISITS = ("query_metrics", {"metrics": ["visits"], "period": WEEK})


@pytest.fixture
def root(demo, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "conversing"
    if not folder.exists():
        copy_of(demo, folder)
    for name in ("knowledge", ".kpi/reports", ".kpi/diagnoses"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for path in folder.glob(".kpi/conversations.*"):
        path.unlink()
    shutil.copytree(demo / "knowledge", folder / "knowledge")
    shutil.copy(demo / "kpi.yml", folder)
    return folder


@pytest.fixture
def talk(root):
    """Start a conversation, with these settings under `claude` in kpi.yml."""

    def start(**settings):
        path = root / "kpi.yml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"claude": settings}))
        return Conversation.start(Project(root))

    return start


@pytest.fixture
def use(root):
    """Call a tool of the registry. The calls of one test share a casefile."""
    casefile = Casefile("test")
    with Workspace(Project(root)) as workspace:
        yield lambda tool, /, **given: call(workspace, casefile, tool, given)


def events_of(conversation, kind):
    return [event for event in conversation.events() if event.type == kind]


def until(conversation, kind, after=0):
    """The first event of that kind in a running turn."""
    return next(event for event in conversation.follow(after) if event.type == kind)


def last_cell(result):
    return result.rsplit(maxsplit=1)[-1]
