"""First drafts of annotations, semantic models and metrics, from a mart's tests, types and data.

survey, roles     each column: its type, its counts, and the part that it can play
keys              the column that names a row, and the joins
profiling         what a row is (`shapes`), its dates (`dates`), and which numbers can be added up
lightdash         the metrics that the team has already defined
aggregates, ratios, plans     the metrics that the data suggests
semantic, names   all of it named, as dbt's YAML entries
"""

from collections.abc import Sequence
from dataclasses import dataclass

from kpi.adoption.marts import words
from kpi.adoption.marts.aggregates import draft_aggregates
from kpi.adoption.marts.keys import find_key, find_links
from kpi.adoption.marts.lightdash import Importer, LightdashModel, plain_text, read_lightdash
from kpi.adoption.marts.mart import Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.adoption.marts.names import Names
from kpi.adoption.marts.plans import draft_plans, match_plans
from kpi.adoption.marts.profiling import profile
from kpi.adoption.marts.ratios import Quantities, draft_ratios, quantities_of
from kpi.adoption.marts.roles import event_time
from kpi.adoption.marts.semantic import Definitions, SemanticModels
from kpi.adoption.marts.survey import survey
from kpi.adoption.yaml_files import obstacle_to_latest_spec, reads_legacy_spec
from kpi.catalog import Node
from kpi.errors import KpiError
from kpi.warehouse import QueryCancelledError
from kpi.warehouse.dialects import Dialect
from kpi.workspace import Workspace


@dataclass(frozen=True)
class DraftedMarts:
    marts: list[Mart]
    definitions: dict[Mart, Definitions]
    """A mart has none if it has neither a date to measure by nor a key to join on."""
    headline: str | None
    """The metric that the business most likely watches."""
    notes: list[str]
    """What was left out or taken on trust."""


def draft_marts(workspace: Workspace, nodes: Sequence[Node], *, connect: bool = True) -> DraftedMarts:
    lightdash = read_lightdash(workspace.project, nodes)
    marts, notes = [], []
    for node in nodes:
        if not reads_legacy_spec(workspace) and (obstacle := obstacle_to_latest_spec(node)):
            notes.append(f"{obstacle}, so it is left out. Build a model on it, and run `kpi init` again.")
            continue
        workspace.progress(f"Looking at {node.name}.")
        try:
            mart = survey(workspace, node, connect=connect)
        except QueryCancelledError:
            raise
        except KpiError as error:
            notes.append(f"{node.name} is left out. {error}")
            continue
        if not mart.is_calendar:
            _understand(workspace, mart, lightdash.get(node.name, LightdashModel()))
            marts.append(mart)
    for mart in marts:
        find_links(workspace, mart, marts)
    marts.sort(key=_precedence)
    syntax = workspace.warehouse.syntax
    guesses = [metric for mart in marts for metric in _guesses(mart, syntax)]
    models = SemanticModels(marts, Names(workspace.catalog), syntax)
    metrics = _after(list(Importer(marts, lightdash, syntax, models.dimension_of).metrics()), guesses)
    quantities = {mart: quantities_of(mart, metrics) for mart in marts}
    metrics = _with_ratios(metrics, list(draft_ratios(quantities)))
    match_plans(metrics)
    definitions = models.define(metrics)
    notes += [f"{mart.node.name}: {note}" for mart in marts for note in mart.notes]
    notes += _sums_on_trust(metrics, quantities)
    return DraftedMarts(marts, definitions, _headline(metrics, quantities), notes)


def _understand(workspace: Workspace, mart: Mart, lightdash: LightdashModel) -> None:
    for column in mart.fields:
        column.label = plain_text(lightdash.dimensions.get(column.name.lower(), {}).get("label"))
    find_key(mart)
    declared = mart.field(lightdash.time_column)
    mart.time = declared if declared and declared.role == "time" else event_time(mart)
    profile(workspace.warehouse, mart)


def _precedence(mart: Mart) -> tuple[object, ...]:
    """Who gets a name such as `revenue` first: orders before their lines and payments, and both before a summary."""
    has_parent_event = any(words.SALE.search(words.singular(words.subject_of(link.to.name))) for link in mart.links)
    is_summary = mart.shape == "periodic" and not mart.playing("balance")
    return mart.shape in ("plan", "lookup"), mart.shape == "members", is_summary, has_parent_event


def _guesses(mart: Mart, syntax: Dialect) -> list[DraftedMetric]:
    metrics = draft_aggregates(mart, syntax)
    return draft_plans(mart, metrics, syntax) if mart.shape == "plan" else metrics


def _after(imported: list[DraftedMetric], guesses: list[DraftedMetric]) -> list[DraftedMetric]:
    """The team's metrics, and then the guesses that say something else: not their values, names or columns."""
    same = {each.computation: each for each in reversed(imported)}
    names = {(each.mart, each.word) for each in imported}
    measured = {each.column for each in imported if each.column}
    kept = list(imported)
    for guess in guesses:
        guess.inputs = tuple(same.get(each.computation, each) for each in guess.inputs)
        is_covered = guess.computation in same or (guess.mart, guess.word) in names or guess.column in measured
        if not is_covered and all(each in kept for each in guess.inputs):
            kept.append(guess)
    return kept


def _with_ratios(metrics: list[DraftedMetric], ratios: list[DraftedMetric]) -> list[DraftedMetric]:
    """A ratio that is there already gains the well-known names. The mean of a stored rate gives way to its ratio."""
    kept = list(metrics)
    for ratio in ratios:
        own = [each for each in kept if each.mart is ratio.mart]
        kept = [each for each in kept if each not in own or each.is_imported or each.word != f"average_{ratio.word}"]
        twins = [each for each in own if each.computation == ratio.computation or each.word == ratio.word]
        if twins:
            twins[0].aliases += ratio.aliases
            twins[0].unit = twins[0].unit or ratio.unit * (not twins[0].formula)
            for later in ratios:
                later.inputs = tuple(twins[0] if each is ratio else each for each in later.inputs)
        else:
            kept.append(ratio)
    return kept


def _sums_on_trust(metrics: Sequence[DraftedMetric], quantities: dict[Mart, Quantities]) -> list[str]:
    """Neither a name nor the data tells a count of cells in a sample from a count of items in a box."""
    known = [metric for found in quantities.values() for metric in found.values()]
    names = [
        each.name
        for each in metrics
        if each.agg == "sum" and each.column and each.column.role == "sum" and each.mart.shape == "events"
        if not (each.is_imported or each in known or words.MONEY.search(each.column.word))
    ]
    advice = "If one is a reading, such as a level or a concentration, change its agg to average."
    return [f"These are added up, on a guess: {', '.join(names)}. {advice}"] if names else []


def _headline(metrics: Sequence[DraftedMetric], quantities: dict[Mart, Quantities]) -> str | None:
    wanted = ("mrr", "gmv", "revenue", "conversions", "spend")
    known = [found[name] for name in wanted for found in quantities.values() if name in found]
    totals = [each for each in metrics if each.is_imported and each.unit not in ("", "percent") and each.agg == "sum"]
    planned = [each for each in metrics if each.plan]
    busiest = sorted(metrics, key=lambda each: -(each.mart.rows or 0))
    return next((each.name for each in (*totals, *known, *planned, *busiest) if each.mart.shape != "plan"), None)
