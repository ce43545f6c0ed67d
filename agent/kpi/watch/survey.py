"""One run of the watch, from the metrics to check to what the team is told."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from datetime import date

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.saved import save_diagnosis
from kpi.context.layout import locked
from kpi.errors import InputError, KpiError, suggest
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.request import Request
from kpi.watch.digest import Digest
from kpi.watch.incidents import group
from kpi.watch.journal import Journal, read_journal, write_journal
from kpi.watch.screening import GRAINS, USUAL_LAG_DAYS, Screening, screen, stand_out
from kpi.workspace import Workspace

MOST_DIAGNOSED = 30
_WAIT_SECONDS = 3600


def watch(
    workspace: Workspace,
    deliver: Callable[[Digest], None],
    metrics: Sequence[str] = (),
    *,
    false_alarms: float,
    area: str | None = None,
    period: str = "week",
    language: Language | None = None,
    save: bool = True,
) -> Digest:
    """An incident counts as known only once `deliver` has returned, so one that failed to arrive is sent again."""
    project = workspace.project
    chosen = workspace.knowledge.area(area) if area else None
    like = Request(area=chosen.name if chosen else None, language=language or project.settings.language)
    span = _span(period)
    wanted = metrics or (chosen.metrics if chosen else ()) or workspace.catalog.metric_names()
    names = list(dict.fromkeys(workspace.catalog.metric(name).name for name in wanted))
    if not names:
        raise InputError("The project has no metrics to watch. `kpi init` drafts some.")
    workspace.progress(Phrases("kpi.watch", like.language or "en")("progress.screen", count=len(names)))
    with locked(project, "watch", _WAIT_SECONDS) if save else nullcontext():
        journal = read_journal(project)
        screening = screen(workspace, names, span, like)
        _require_readings(screening)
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


def _span(period: str) -> Period | str:
    word = {"daily": "day", "weekly": "week", "monthly": "month"}.get(period.strip().lower(), period.strip().lower())
    if word in GRAINS:
        return word
    if not any(map(str.isdigit, word)):
        raise InputError(f"--period takes day, week, month or A..B, not {period[:40]!r}.{suggest(word, GRAINS)}")
    return Period.parse(period)


def _require_readings(screening: Screening) -> None:
    """With nothing checked, a digest would read as good news."""
    if not screening.readings:
        metric, reason = next(iter((screening.failures | screening.skipped).items()))
        raise (KpiError if screening.failures else InputError)(f"No metric could be checked. {metric}: {reason}")


def investigate(
    workspace: Workspace, screening: Screening, journal: Journal, like: Request, false_alarms: float
) -> Digest:
    """Diagnose the metrics that stand out, and sort the incidents into new, known and seasonal."""
    say, moved, diagnoses = Phrases("kpi.watch", like.language or "en"), stand_out(screening.readings, false_alarms), []
    for reading in moved[:MOST_DIAGNOSED]:
        workspace.progress(say("progress.diagnose", metric=reading.metric))
        with screening.attempt(workspace, reading.metric) as own:
            diagnoses.append(diagnose(own, reading.request))
    incidents = group([each for each in diagnoses if each.verdict != "no_change"])
    seasonal = [each for each in incidents if each.lead.verdict == "seasonal"]
    since = [(each, journal.known_since(each, workspace.memory)) for each in incidents if each not in seasonal]
    period = Counter(each.period for each in screening.readings).most_common(1)[0][0]
    stalled = _stalled(screening, period, workspace.memory.today())
    return Digest(
        language=say.language,
        area=workspace.knowledge.area(like.area) if like.area else None,
        period=period,
        readings=tuple(screening.readings),
        new=tuple(each for each, day in since if not day),
        known=tuple((each, day) for each, day in since if day),
        seasonal=tuple(seasonal),
        undiagnosed=tuple(each.metric for each in moved[MOST_DIAGNOSED:]),
        stalled=stalled,
        is_stall_known=stalled in journal.stalled,
        skipped=screening.skipped,
        failures=screening.failures,
    )


def _stalled(screening: Screening, period: Period, today: date) -> date | None:
    """The last day of data, if that is long ago. Without this, a warehouse that stopped loading would look calm."""
    loaded = screening.loaded
    # Data that ends with a long period may well come a period at a time.
    allowed = USUAL_LAG_DAYS + (period.days if loaded == period.end else 1)
    return loaded if loaded and (today - loaded).days > allowed else None
