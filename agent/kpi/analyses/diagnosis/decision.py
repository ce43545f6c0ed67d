"""The one decision over all findings: which of them is the answer, and so the verdict."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kpi.analyses.diagnosis.finding import Finding, Related
from kpi.analyses.diagnosis.result import Driver, Verdict
from kpi.segment import Segment


class Rank(NamedTuple):
    """`verdict` follows if this hypothesis is the answer. `left_out` says when its finding is not worth reporting."""

    kind: str
    verdict: Verdict
    left_out: Literal["never", "if_outranked", "if_nothing_changed"] = "never"
    adds_to: str | None = None
    """The answer beside which its aside is still said, or `any`. Otherwise the conclusion tells one story."""


PRECEDENCE = (
    # Broken data comes before any story about the business. Plainer faults come first, as they cause the later ones.
    Rank("broken_values", "data_issue"),
    Rank("late_rows", "data_issue"),
    Rank("missing_rows", "data_issue"),
    Rank("duplicates", "data_issue"),
    Rank("null_surge", "data_issue"),
    Rank("collapse", "data_issue", left_out="if_outranked"),
    Rank("failed_build", "data_issue"),
    # One huge order lies in some segment and on some day, neither of which is its cause.
    Rank("outlier", "localized", adds_to="any"),
    # A holiday hits some segments harder than others, which doesn't make them its cause.
    Rank("calendar", "seasonal"),
    # A few hours say more of a cause than whole days do.
    Rank("hours", "localized"),
    Rank("hours_everywhere", "broad"),
    Rank("segment", "localized"),
    Rank("mix", "localized", left_out="if_nothing_changed", adds_to="segment"),
    Rank("missed_peak", "broad"),
    # Whatever moved and has no narrower explanation.
    Rank("everywhere", "broad"),
    Rank("episode", "no_change", adds_to="everywhere"),
    Rank("relabelled", "no_change", adds_to="any"),
)
"""The first whose finding explains the change is the answer. With none, nothing changed."""


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    answer: Finding | None
    findings: tuple[Finding, ...]
    """In order of precedence, and then those that followed up the answer."""

    @property
    def focus(self) -> Segment:
        return self.answer.segment if self.answer else {}

    @property
    def related(self) -> list[Related]:
        return [each for finding in self.findings for each in finding.related]

    @property
    def records(self) -> list[Driver]:
        """The single records that are drivers."""
        return [each for finding in self.findings for each in finding.drivers]

    def followed_by(self, finding: Finding | None) -> "Decision":
        return replace(self, findings=(*self.findings, finding)) if finding else self


def decide(findings: Iterable[Finding]) -> Decision:
    """The order in which the findings come makes no difference."""
    by_kind = {each.kind: each for each in findings}
    ranked = [(rank, by_kind[rank.kind]) for rank in PRECEDENCE if rank.kind in by_kind]
    verdict: Verdict = "no_change"
    nothing_changed = not any(finding.explains for _, finding in ranked)
    answer, kept = None, []
    for rank, finding in ranked:
        if (rank.left_out == "if_outranked" and answer) or (rank.left_out == "if_nothing_changed" and nothing_changed):
            continue
        if not answer and finding.explains:
            verdict, answer = rank.verdict, finding
        is_outranked = answer and rank.adds_to != "any" and answer.kind not in (rank.kind, rank.adds_to)
        kept.append(replace(finding, aside="") if is_outranked else finding)
    return Decision(verdict, answer, tuple(kept))
