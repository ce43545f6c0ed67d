"""One run of the watch, from the metrics to check to what the team is told."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from kpi.analyses.diagnosis.saved import save_diagnosis
from kpi.analyses.review.screening import Screening, metrics_to_screen, screen, stand_out
from kpi.analyses.review.stories import find_stories
from kpi.context.layout import locked
from kpi.errors import InputError, suggest
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.request import Request
from kpi.watch.digest import Digest
from kpi.watch.journal import Journal, read_journal, write_journal
from kpi.workspace import Workspace

GRAINS = ("day", "week", "month")
_WAIT_SECONDS = 3600


def watch(
    workspace: Workspace,
    deliver: Callable[[Digest], None],
    metrics: Sequence[str] = (),
    *,
    false_alarms: float | None = None,
    area: str | None = None,
    period: str = "week",
    language: Language | None = None,
    save: bool = True,
) -> Digest:
    """An incident counts as known only once `deliver` has returned, so one that failed to arrive is sent again."""
    project = workspace.project
    chosen = workspace.knowledge.area(area) if area else None
    like = Request(area=chosen.name if chosen else None, language=language or project.settings.language)
    span = _span(workspace, period)
    wanted = metrics or metrics_to_screen(workspace, chosen)
    names = list(dict.fromkeys(workspace.catalog.metric(name).name for name in wanted))
    if not names:
        raise InputError("The project has no metrics to watch. `kpi init` drafts some.")
    workspace.progress(Phrases("kpi.watch", like.language or "en")("progress.screen", count=len(names)))
    with locked(project, "watch", _WAIT_SECONDS) if save else nullcontext():
        journal = read_journal(project)
        screening = screen(workspace, names, span, like)
        screening.require_readings()
        digest = investigate(workspace, screening, journal, like, false_alarms)
        for incident in (*digest.new, *digest.seasonal) if save else ():
            for each in incident.diagnoses:
                save_diagnosis(workspace, each, remember=False)
        deliver(digest)
        if save:
            write_journal(project, journal.after(digest.reported, digest.stalled))
            for incident in digest.new:
                save_diagnosis(workspace, incident.lead)
    return digest


def _span(workspace: Workspace, period: str) -> Period | str:
    word = {"daily": "day", "weekly": "week", "monthly": "month"}.get(period.strip().lower(), period.strip().lower())
    if word in GRAINS:
        return word
    if not any(map(str.isdigit, word)):
        raise InputError(f"--period takes day, week, month or A..B, not {period[:40]!r}.{suggest(word, GRAINS)}")
    return workspace.calendar.parse(period)


def investigate(
    workspace: Workspace, screening: Screening, journal: Journal, like: Request, false_alarms: float | None = None
) -> Digest:
    """Diagnose the metrics that stand out, and sort the incidents into new, known and seasonal."""
    area = workspace.knowledge.area(like.area) if like.area else None
    moved = stand_out(screening.readings, false_alarms)
    incidents, undiagnosed = find_stories(workspace, screening, moved, area.metrics if area else ())
    seasonal = [each for each in incidents if each.lead.verdict == "seasonal"]
    since = [(each, journal.known_since(each, workspace.memory)) for each in incidents if each not in seasonal]
    stalled = screening.stalled(workspace.calendar.today())
    return Digest(
        language=screening.language,
        area=area,
        period=screening.period,
        readings=tuple(screening.readings),
        new=tuple(each for each, day in since if not day),
        known=tuple((each, day) for each, day in since if day),
        seasonal=tuple(seasonal),
        undiagnosed=tuple(undiagnosed),
        stalled=stalled,
        is_stall_known=stalled in journal.stalled,
        skipped=screening.skipped,
        failures=screening.failures,
    )
