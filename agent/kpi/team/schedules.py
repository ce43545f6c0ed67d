"""What the server does by the clock: `collect`, `watch` and `review`, following main, and deleting what is old."""

import logging
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger

from kpi.context.layout import writing
from kpi.errors import InputError, KpiError
from kpi.request import Request
from kpi.settings.team import Schedule
from kpi.team.people import scheduler_for
from kpi.team.retention import delete_what_is_old
from kpi.team.server import Team
from kpi.team.sharing import link_to
from kpi.team.slack.poster import post, slack_client
from kpi.watch.digest import Digest, Line
from kpi.workspace import Workspace

CATCH_UP = timedelta(hours=12)
"""A run that fell due while the server was down is made up for, unless it is older than this."""


def start_schedules(team: Team) -> BackgroundScheduler:
    """The schedules are read each minute, so an edit of kpi.yml needs no restart."""
    zone = ZoneInfo(team.project.settings.timezone)
    for each in team.settings.schedules:
        _trigger(each, zone)
    scheduler = BackgroundScheduler(timezone=zone, job_defaults={"coalesce": True, "misfire_grace_time": None})
    now = datetime.now(zone)
    scheduler.add_job(run_what_is_due, "cron", [team], second=1, next_run_time=now)
    scheduler.add_job(delete_what_is_old, "interval", [team], hours=6, next_run_time=now)
    if team.branch and team.settings.knowledge:
        scheduler.add_job(team.branch.follow, "interval", minutes=team.settings.knowledge.minutes, next_run_time=now)
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
    scheduler.start()
    return scheduler


def run_what_is_due(team: Team, now: datetime | None = None) -> None:
    """A run is put on record before it starts, so no restart repeats it. One that is killed is not run again."""
    zone = ZoneInfo(team.project.settings.timezone)
    now = now or datetime.fromtimestamp(time.time(), zone)
    for each in team.settings.schedules:
        try:
            due = _last_due(_trigger(each, zone), now)
            if due and team.records.once(f"schedule {each.model_dump_json()} {due.timestamp():.0f}"):
                team.records.log("kpi", "scheduled", f"{each.run} for {due:%Y-%m-%d %H:%M}")
                _run(team, each)
        except (KpiError, OSError) as error:
            team.records.log("kpi", "failed", f"{each.run}: {error}")
            logging.getLogger(__name__).error("The scheduled %s failed: %s", each.run, error)


def _trigger(schedule: Schedule, zone: ZoneInfo) -> CronTrigger:
    try:
        return CronTrigger.from_crontab(schedule.cron, zone)
    except ValueError as error:
        raise InputError(f"Fix the cron {schedule.cron!r} in kpi.yml: {error}") from None


def _last_due(trigger: CronTrigger, now: datetime) -> datetime | None:
    due, following = None, trigger.get_next_fire_time(None, now - CATCH_UP)
    while following and following <= now:
        due, following = following, trigger.get_next_fire_time(None, following + timedelta(seconds=1))
    return due


def _run(team: Team, schedule: Schedule) -> None:
    if not schedule.channel or schedule.run == "collect":
        return _collect(team)
    from kpi.analyses.review.reviewer import review
    from kpi.analyses.saved import save_result
    from kpi.watch.review_post import review_paragraphs
    from kpi.watch.survey import watch

    client, channel = slack_client(team.settings.slack_url), schedule.channel
    project = team.project_as(scheduler_for(team.project, channel))

    def deliver(digest: Digest) -> None:
        if digest.is_news:
            post(client, channel, digest.paragraphs(saved=False))

    with Workspace(project) as workspace:
        workspace.metrics.hide_pii()
        if schedule.run == "watch":
            watch(workspace, deliver, area=schedule.area, period=schedule.period)
            return None
        result = review(workspace, Request(analysis="review", area=schedule.area, grain=schedule.period))
    save_result(project, result)
    link = Line("note", result.subject, link_to(team, project, "result", result.id))
    return post(client, channel, [*review_paragraphs(result), [link]])


def _collect(team: Team) -> None:
    from kpi.assistant.claude.summaries import summariser
    from kpi.context.collectors.pipeline import collect

    with Workspace(team.project) as workspace, summariser(workspace, "auto") as summarise:
        errors = [f"{each.name}: {each.error}" for each in collect(team.project, summarise=summarise) if each.error]
    if team.branch:
        with writing(team.project):
            team.branch.commit(None)
    if errors:
        raise KpiError(" ".join(errors))
