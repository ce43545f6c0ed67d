"""What the catalog knows about a project."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

TABLE_TYPES = ("model", "seed", "snapshot", "source")
RESOURCE_TYPES = (*TABLE_TYPES, "metric", "semantic_model", "saved_query", "exposure")


@dataclass(frozen=True)
class Column:
    name: str
    type: str | None = None
    description: str = ""
    usage: str = ""
    pii: bool | None = None
    """As declared on this column: None when nobody said. `Catalog.pii_columns` adds what comes from upstream."""


@dataclass(frozen=True)
class JoinKey:
    """How a table joins another. One written as prose has only its `note`."""

    columns: tuple[str, ...] = ()
    to: str = ""
    to_columns: tuple[str, ...] = ()
    to_id: str | None = None
    cardinality: str | None = None
    inferred: bool = False
    note: str = ""

    def __str__(self) -> str:
        if not self.to:
            return self.note or ", ".join(self.columns)
        target = ", ".join(f"{self.to}.{column}" for column in self.to_columns) or self.to
        remarks = [
            (self.cardinality or "").replace("_", " "),
            f"inferred from {self.note}" * self.inferred or self.note,
        ]
        remark = "; ".join(filter(None, remarks))
        return f"{', '.join(self.columns)} → {target}" + (f" ({remark})" if remark else "")


@dataclass(frozen=True)
class Risk:
    kind: str
    """zero_rows, late_arriving, duplicates or other."""
    note: str
    check_with: str | None
    origin: str
    origin_id: str

    def __str__(self) -> str:
        check = f" Check with {self.check_with}." if self.check_with else ""
        return f"{self.kind} in {self.origin}" + (f": {self.note}" if self.note else ".") + check


@dataclass(frozen=True)
class Node:
    """A model, source, seed, snapshot, semantic model, metric, saved query or exposure."""

    unique_id: str
    name: str
    resource_type: str
    package: str = ""
    description: str = ""
    relation: str | None = None
    """The quoted SQL name. An ephemeral model has none."""
    path: str = ""
    """The file that defines it, relative to its package."""
    yaml_path: str | None = None
    """The file that holds its annotations, when it has one."""
    materialized: str | None = None
    version: str | None = None
    columns: tuple[Column, ...] = ()
    columns_complete: bool = False
    grain: tuple[str, ...] = ()
    grain_inferred: bool = False
    grain_note: str = ""
    """The grain in the team's words, when it was written as prose."""
    grain_basis: str = ""
    """What an inferred grain was inferred from."""
    unique_keys: tuple[tuple[str, ...], ...] = ()
    join_keys: tuple[JoinKey, ...] = ()
    risks: tuple[Risk, ...] = ()
    """Its own. `Catalog.risks` adds the inherited ones."""
    usage: str = ""
    owner: str | None = None
    partition_column: str | None = None
    tests: int = 0
    parents: tuple[str, ...] = ()
    """Their unique ids."""
    installed: bool = False
    """Whether it comes from an installed package, and not from the project itself."""

    @property
    def grain_text(self) -> str:
        """The grain for a reader, saying so if it is inferred. Empty when it is unknown."""
        columns = ", ".join(self.grain) + (f" (inferred from {self.grain_basis})" if self.grain_inferred else "")
        return "; ".join(filter(None, (self.grain_note, columns)))


@dataclass(frozen=True)
class Metric:
    name: str
    unique_id: str
    label: str
    description: str
    type: str
    aliases: tuple[str, ...] = ()
    good_direction: Literal["up", "down"] | None = None
    companions: tuple[str, ...] = ()
    cross_check: str | None = None
    owner: str | None = None
    unit: str | None = None
    path: str = ""
    fingerprint: str = ""
    """Changes with how it or one of its inputs is computed, and not with wording or timestamps."""
    definition: str = ""
    inputs: tuple[str, ...] = ()
    plan: str | None = None
    """The metric that holds its budget or target."""
    funnel: tuple[str, ...] = ()
    """The metrics that count each step of its funnel, first step first."""


@dataclass(frozen=True)
class Failure:
    unique_id: str
    name: str
    kind: Literal["model", "test", "freshness"]
    status: str
    """As dbt words it: error, fail, warn, skipped, runtime error or partial success."""
    message: str
    nodes: tuple[str, ...]
    """The unique ids of the tables that it concerns."""
    time: datetime | None


@dataclass(frozen=True)
class PipelineStatus:
    failures: tuple[Failure, ...] = ()
    """Most upstream first."""
    built_at: datetime | None = None
    """When the last build that was seen ended. None if none was, so that no failures proves nothing."""
    from_build: bool = False
    """Whether `run_results.json` is still that build's. If not, a later build may have gone unseen."""
    freshness_at: datetime | None = None


@dataclass(frozen=True)
class AnnotationFault:
    severity: Literal["error", "warning"]
    path: str
    subject: str
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.path}: {self.subject}: {self.message} {self.fix}"


@dataclass(frozen=True)
class Hit:
    name: str
    resource_type: str
    unique_id: str
    """For a column, its table's."""
    score: float
    description: str
    why: tuple[str, ...]
    grain: str
    risks: tuple[str, ...]
    metrics: tuple[str, ...]
    """The first few that are built on it, nearest first."""


@dataclass(frozen=True)
class JoinStep:
    left: str
    right: str
    on: str
    cardinality: str | None
    """From left to right, or None if it is unknown."""
    inferred: bool


@dataclass(frozen=True)
class JoinPath:
    steps: tuple[JoinStep, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class ColumnStep:
    model: str
    column: str
    expression: str | None
    """How it is computed, unless it is passed on unchanged or the trail ends here."""
    inputs: tuple[str, ...]
    """Each as `table.column`."""


@dataclass(frozen=True)
class ColumnLineage:
    steps: tuple[ColumnStep, ...]
    """From the column asked about towards its sources."""
    notes: tuple[str, ...]
    """Where the trail was lost, and why."""


def brief(text: str, characters: int = 200) -> str:
    """One line. `textwrap.shorten` would drop the whole of a Japanese sentence, which has no spaces."""
    line = " ".join(text.split())
    return line if len(line) <= characters else f"{line[: characters - 1]}…"
