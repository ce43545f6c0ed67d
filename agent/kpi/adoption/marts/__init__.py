"""First drafts of annotations, semantic models and metrics, from a mart's tests, types and data."""

from collections.abc import Sequence
from dataclasses import dataclass

from kpi.adoption.marts.keys import find_grain, find_links
from kpi.adoption.marts.mart import Mart
from kpi.adoption.marts.names import Names
from kpi.adoption.marts.semantic import Definitions, define
from kpi.adoption.marts.survey import survey
from kpi.catalog import Node
from kpi.errors import KpiError
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Drafted:
    mart: Mart
    definitions: Definitions | None
    """None where the model has neither a date to measure by nor a key to join on."""


def draft_marts(
    workspace: Workspace, nodes: Sequence[Node], *, connect: bool = True
) -> tuple[list[Drafted], list[str]]:
    """The drafts, and notes on what was left out or taken on trust."""
    marts, notes = [], []
    for node in nodes:
        workspace.progress(f"Looking at {node.name}.")
        try:
            mart = survey(workspace, node, connect=connect)
        except KpiError as error:
            notes.append(f"{node.name} is left out. {error}")
            continue
        if mart.is_calendar:
            continue
        find_grain(workspace, mart)
        marts.append(mart)
    for mart in marts:
        find_links(workspace, mart, marts)
    definitions = define(marts, Names(workspace.catalog), workspace.warehouse.syntax)
    notes += [f"{mart.node.name}: {note}" for mart in marts for note in mart.notes]
    return [Drafted(mart, definitions.get(mart.node.unique_id)) for mart in marts], notes
