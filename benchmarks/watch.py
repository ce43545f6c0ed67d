"""How often `kpi watch` raises an alarm in the demo's ordinary weeks, and how it tells the weeks with a story.

Run as `python -m benchmarks.watch`. Each metric's history is read once, and each week is judged on the days before it.
"""

from datetime import date

from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.peaks import find_missed_peak
from kpi.analyses.review.screening import Screened, Screening, metrics_to_screen
from kpi.observation.extent import find_extent
from kpi.observation.observer import Observer
from kpi.observation.scope import resolve
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.watch.journal import Journal
from kpi.watch.survey import investigate
from kpi.workspace import Workspace
from tests.projects import DEMO_PARTS, ROOT, built, files_under

DATA = Period(date(2024, 1, 1), date(2026, 3, 15))
WEEKS = [Period.ending(DATA.end, 7).shifted(-7 * back) for back in reversed(range(52))]
STORIES = {
    date(2025, 7, 14): "dropped day",
    date(2025, 9, 1): "broken tracking",
    date(2025, 10, 20): "flood",
    date(2025, 12, 29): "New Year",
    date(2026, 1, 26): "flu",
    date(2026, 3, 9): "release",
}


def screenings(workspace: Workspace) -> dict[Period, Screening]:
    found = {week: Screening() for week in WEEKS}
    for metric in metrics_to_screen(workspace, None):
        observer = Observer(workspace)
        history = observer.histories([observer.subject(metric)], DATA)[0]
        complete = find_extent(observer, metric).complete
        for week, screening in (each for each in found.items() if each[0].end <= complete):
            request = Request(metric=metric, period=week)
            seen = Observations(observer, resolve(observer, request), observer.movement(history, week))
            is_amiss = bool(seen.unreadable_steps or find_missed_peak(seen))
            screening.readings.append(Screened(request, seen.movement, is_amiss=is_amiss))
    return found


def main() -> None:
    journal, alarmed, naive = Journal(), 0, 0
    with Workspace(Project(built(files_under(ROOT, DEMO_PARTS)))) as workspace:
        for week, screening in screenings(workspace).items():
            digest = investigate(workspace, screening, journal, Request())
            journal = journal.after(digest.reported, None)
            story = STORIES.get(week.start)
            alarmed += not story and bool(digest.new)
            naive += not story and any(each.movement.moved for each in screening.readings)
            if story or digest.new:
                print(f"{week} {story or 'ordinary'}: {len(digest.new)} new, {len(digest.seasonal)} seasonal")
            for incident in digest.new:
                print(f"    {incident.lead.verdict}: {', '.join(each.metric for each in incident.members)}")
                print(f"        {incident.lead.headline}", flush=True)
    ordinary = len(WEEKS) - len(STORIES)
    print(f"Ordinary weeks with an alarm: {alarmed} of {ordinary}. With each metric judged alone: {naive}.")


if __name__ == "__main__":
    main()
