"""The way to a segment or a model that has no metric yet: draft one, and query the draft."""

import re
from typing import TYPE_CHECKING

from pydantic import Field

from kpi.errors import InputError
from kpi.language import Language, Phrases
from kpi.tools.arithmetic import is_constant
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.tools.queries import QueryMetrics, query_metrics
from kpi.tools.tool import Days, Input, Where, tool
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.adoption.drafts.store import Draft


class NewDraft(Input):
    """Propose legacy-spec dbt YAML (metrics, saved_queries, semantic_models; an existing semantic model's name adds
    measures or dimensions to it), or give only `model` to have its metrics drafted. Validated on a copy; only the
    user can accept it."""

    yaml: str | None = None
    model: str | None = None


class QueryDraft(Input):
    """query_metrics with a draft in place. By default, its saved query or metrics. Say the values are a draft's."""

    draft: str
    metrics: list[str] = Field([], description="Or one saved query")
    by: list[str] = Field([])
    period: Days | None = None
    where: Where | None = None


@tool("files", "run")
def draft(workspace: Workspace, casefile: Casefile, given: NewDraft) -> Output:
    from kpi.adoption import drafts
    from kpi.adoption.changes import diff

    if bool(given.yaml) == bool(given.model):
        raise InputError("Give either `yaml` or `model`.")
    made, changes = drafts.propose(workspace, given.yaml or drafts.text_for_model(workspace, given.model or ""))
    return Output(
        text=f"Draft {made.id} passed dbt, MetricFlow and the warehouse. The project is unchanged. Use query_draft "
        f"now, and tell the user that `kpi drafts {made.id} --accept` applies this diff.\n{diff(changes)}",
        basis="echo",
    )


@tool("warehouse", "run")
def query_draft(workspace: Workspace, casefile: Casefile, given: QueryDraft) -> Output:
    from kpi.adoption.drafts import open_draft
    from kpi.adoption.drafts.store import find_draft

    found = find_draft(workspace.project, given.draft)
    with open_draft(workspace, found) as trial:
        result = query_metrics.run(trial, casefile, _query(found, given))
    return result if found.accepted else _labelled(result, found, casefile.language or "en")


def _query(found: "Draft", given: QueryDraft) -> QueryMetrics:
    from kpi.adoption.drafts.validation import saved_query

    names, by, where = given.metrics or list(found.saved_queries[:1] or found.metrics), given.by, given.where
    if not names:
        raise InputError(f"The draft {found.id} adds no metric. Name the `metrics` to query with it.")
    if entries := [each for each in found.definitions.get("saved_queries", ()) if [each["name"]] == names]:
        saved = saved_query(entries[0])
        names, by = list(saved.metrics), list(dict.fromkeys([*saved.by, *by]))
        where = f"{saved.where} AND ({where})" if saved.where and where else saved.where or where
    return query_metrics.read({"metrics": names, "by": by, "period": given.period, "where": where})


def _labelled(result: Output, found: "Draft", language: Language) -> Output:
    """The label is in the title and the headings, so that it reaches every chart, deck and report made from them."""
    from kpi.adoption.drafts.reading import texts_under

    say = Phrases("kpi.adoption", language)
    queries = (query.model_copy(update={"purpose": f"draft {found.id}: {query.purpose}"}) for query in result.queries)
    written = " ".join(texts_under(found.definitions, "expr", "fill_nulls_with"))
    literals = map(float, re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", written, re.ASCII))
    return result.model_copy(
        update={
            "text": f"DRAFT {found.id}: these values rest on definitions that nobody has reviewed. {result.text}",
            "title": say("drafted", name=result.title),
            "labels": result.labels
            | {each: say("drafted", name=result.labels.get(each, each)) for each in result.units},
            "queries": tuple(queries),
            # A replay looks these up in the project, where the draft's own metrics are not.
            "definitions": {name: each for name, each in result.definitions.items() if name not in found.metrics},
            "supplied": tuple(each for each in literals if not is_constant(each)),
        }
    )
