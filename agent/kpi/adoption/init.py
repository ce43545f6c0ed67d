"""`kpi init`: everything that a project lacks for a diagnosis, as one tried set of changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from kpi.adoption.changes import Change
from kpi.adoption.marts import DraftedMarts, draft_marts
from kpi.adoption.marts.choice import choose_marts, models_folder, suggest_marts
from kpi.adoption.marts.files import changes_for
from kpi.adoption.readiness import Requirement, check_foundations, check_semantics
from kpi.adoption.starter_files import starter_files
from kpi.adoption.time_spine import draft_time_spine
from kpi.adoption.trial import open_trial, require_metrics, try_metrics
from kpi.errors import KpiError
from kpi.warehouse import readable_size
from kpi.workspace import Workspace


@dataclass
class Proposal:
    """`before` and `after` are the project's readiness without the changes and with them."""

    changes: list[Change]
    before: list[Requirement]
    after: list[Requirement]
    metrics: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    headline: str | None = None
    """The metric for a first diagnosis. None if there is none, or if its data can't be read."""


def propose(
    workspace: Workspace,
    models: Sequence[str],
    settings: dict[str, str],
    revise: Callable[[list[str]], list[str]] = lambda suggested: suggested,
) -> Proposal:
    """With no `models` the likeliest marts are suggested, and `revise` has the last word on them. It writes nothing."""
    project = workspace.project
    project.settings  # noqa: B018  A kpi.yml that can't be read is refused before anything runs.
    adapter, connection, artifacts = foundations = check_foundations(workspace)
    starters = starter_files(project, workspace.warehouse.profile if adapter.met else None, settings)
    now = [*foundations, *(check_semantics(workspace) if artifacts.met else ())]
    proposal = Proposal(starters, now, now)
    if settings and (project.root / "kpi.yml").exists():
        proposal.notes.append(f"kpi.yml exists and is left as it is. Set {' and '.join(settings)} there.")
    if not (adapter.met and artifacts.met):
        return proposal
    if not models and (suggested := suggest_marts(project, workspace.catalog)):
        models = revise([node.name for node in suggested])
    drafted = draft_marts(workspace, choose_marts(workspace.catalog, models), connect=connection.met)
    proposal.notes += drafted.notes
    if drafted.marts:
        _add_drafts(workspace, proposal, drafted, connect=connection.met)
    if starters and not (project.knowledge_dir / "metrics.md").exists():
        proposal.notes.append(
            "For generated knowledge, add the kpi package to packages.yml, and run `dbt deps` and `kpi check --fix`."
        )
    if billed := workspace.warehouse.bytes_billed:
        proposal.notes.append(f"Looking at the data was billed as {readable_size(billed)}.")
    return proposal


def _add_drafts(workspace: Workspace, proposal: Proposal, drafted: DraftedMarts, *, connect: bool) -> None:
    changes, notes = changes_for(workspace, drafted)
    marts = list(drafted.definitions)
    spine = draft_time_spine(workspace, models_folder(workspace.catalog, marts[0].node)) if marts else []
    if spine:
        notes.append(
            f"Cumulative and offset metrics will need the time spine built: dbt run -s {Path(spine[0].path).stem}"
        )
    metrics = [metric["name"] for definitions in drafted.definitions.values() for metric in definitions.metrics]
    proposal.notes += notes
    if not changes:
        return
    workspace.progress("Trying the draft on a copy of the project, with dbt and MetricFlow.")
    can_query = connect and all(mart.is_built for mart in marts)
    with TemporaryDirectory() as scratch:
        try:
            trial = open_trial(workspace, [*changes, *spine], Path(scratch))
            require_metrics(trial, metrics)
            try_metrics(trial, metrics, {mart.node.unique_id for mart in marts}, connect=can_query)
        except KpiError as error:
            raise KpiError(f"{error}\nNothing was written. Name other models, as in `kpi init MODEL`.") from None
        proposal.after = [*proposal.before[:3], *check_semantics(trial)]
    proposal.changes += [*changes, *spine]
    proposal.metrics += metrics
    proposal.headline = drafted.headline if can_query else None
