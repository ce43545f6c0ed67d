"""Bounds on what a query may take."""

from pydantic import ByteSize, Field, field_validator

from kpi.settings.section import Section


class Limits(Section):
    query_seconds: float = Field(default=60, gt=0, le=86_400, description="A query that runs longer is cancelled.")
    rows: int = Field(default=10_000, gt=0, description="The most rows that `kpi query` and `kpi sql` return.")
    memory: ByteSize = Field(
        default=ByteSize(10**9),
        description="What DuckDB may hold in memory, as in `4 GB`. Beyond that it spills to disk.",
    )
    bytes_per_query: ByteSize = Field(
        default=ByteSize(20 * 10**9), description="BigQuery: a query that would scan more, as in `20 GB`, is refused."
    )
    bytes_per_diagnosis: ByteSize = Field(
        default=ByteSize(100 * 10**9),
        description="BigQuery: what all the queries of one diagnosis or command may scan.",
    )
    concurrent_queries: int = Field(default=4, gt=0, le=64, description="BigQuery: how many queries run at once.")

    @field_validator("memory", "bytes_per_query", "bytes_per_diagnosis", mode="before")
    @classmethod
    def _without_separators(cls, size: object) -> object:
        if isinstance(size, str) and "," in size:
            raise ValueError(f"{size!r} has a comma, which could mean thousands or decimals; write it as in 1.5 GB")
        return size

    @field_validator("memory", "bytes_per_query", "bytes_per_diagnosis")
    @classmethod
    def _is_a_usable_size(cls, size: ByteSize) -> ByteSize:
        if size < 10**6:
            raise ValueError(f"{int(size)} bytes is too little for any query; give the unit too, as in 20 GB")
        return size
