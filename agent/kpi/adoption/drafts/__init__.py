"""Proposed metrics, dimensions and saved queries: tried on a copy, queried there, and written once a user accepts."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from filelock import FileLock

from kpi.adoption import yaml_text
from kpi.adoption.changes import Change, apply
from kpi.adoption.drafts import store
from kpi.adoption.drafts.files import changes_for
from kpi.adoption.drafts.guard import guarded
from kpi.adoption.drafts.reading import read_definitions
from kpi.adoption.drafts.store import Draft
from kpi.adoption.drafts.validation import validate
from kpi.adoption.marts import draft_marts
from kpi.adoption.marts.choice import choose_marts
from kpi.adoption.trial import open_trial, require_drafter
from kpi.errors import InputError
from kpi.workspace import Workspace


def propose(workspace: Workspace, text: str) -> tuple[Draft, list[Change]]:
    """Check dbt YAML, and keep it as a draft if it works. None of the project's own files is touched."""
    draft = store.new_draft(guarded(workspace, read_definitions(text)))
    changes = changes_for(workspace, draft)
    workspace.progress("Trying the draft on a copy of the project, with dbt and MetricFlow.")
    with _tried(workspace, draft, changes) as trial:
        draft = draft.model_copy(update={"metrics": validate(trial, workspace.catalog, draft.definitions)})
    store.save(workspace.project, draft)
    return draft, changes


def text_for_model(workspace: Workspace, model: str) -> str:
    """The YAML that `kpi init` would draft for a model and its lookup tables, without the annotations."""
    require_drafter(workspace.project)
    drafted = draft_marts(workspace, choose_marts(workspace.catalog, [model]))
    defined = list(drafted.definitions.values())
    if not defined:
        raise InputError(" ".join([f"Nothing can be drafted for {model} from its data alone.", *drafted.notes]))
    metrics = [metric for each in defined for metric in each.metrics]
    return yaml_text.dump({"semantic_models": [each.semantic_model for each in defined], "metrics": metrics})


@contextmanager
def open_draft(workspace: Workspace, draft: Draft) -> Iterator[Workspace]:
    """The project as it is now, with the draft in it."""
    if draft.accepted:
        yield workspace
        return
    with _tried(workspace, draft, _checked_changes(workspace, draft)) as trial:
        validate(trial, workspace.catalog, draft.definitions, connect=False)
        yield trial


def accept(workspace: Workspace, draft: Draft) -> list[Change]:
    """Write the draft into the project, after trying it again: the project may have moved on."""
    if draft.accepted:
        raise InputError(f"The draft {draft.id} is in the project already.")
    changes = _checked_changes(workspace, draft)
    with _tried(workspace, draft, changes) as trial:
        validate(trial, workspace.catalog, draft.definitions)
        apply(workspace.project, changes)
        store.save(workspace.project, draft.model_copy(update={"accepted": True}))
    shutil.rmtree(store.copy_folder(workspace.project, draft), ignore_errors=True)
    return changes


def _checked_changes(workspace: Workspace, draft: Draft) -> list[Change]:
    """A column may have been marked as personal since the draft was made."""
    guarded(workspace, draft.definitions)
    return changes_for(workspace, draft)


@contextmanager
def _tried(workspace: Workspace, draft: Draft, changes: Sequence[Change]) -> Iterator[Workspace]:
    project = workspace.project
    with FileLock(project.state_dir() / "drafts.lock"):
        store.make_room(project, draft)
        trial = open_trial(workspace, changes, store.copy_folder(project, draft))
        trial.metrics.hide_pii()
        yield trial
