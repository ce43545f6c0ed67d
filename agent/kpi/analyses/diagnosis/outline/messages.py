"""What each section of a diagnosis comes to, in a line that can be a slide's title."""

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.typography import day_text
from kpi.units import percent
from kpi.wording import Wording

_SECOND_SOURCES = ("cross_check", "check_with")


def message_of(section: str, diagnosis: Diagnosis, say: Phrases) -> str:
    """`section` is its key in the catalog. One with nothing to sum up keeps its title."""
    unit, language, verdict = diagnosis.unit, diagnosis.language, diagnosis.verdict
    match section:
        case "trend" if diagnosis.actual is not None and diagnosis.expected is not None:
            figures = {"actual": unit.value(diagnosis.actual), "expected": unit.value(diagnosis.expected)}
            form = (
                "reported"
                if diagnosis.request.reference.is_reported
                else "steady"
                if verdict == "no_change"
                else "moved"
            )
            return say(f"messages.trend_{form}", label=diagnosis.label, **figures)
        case "hours" if diagnosis.window:
            return say("messages.hours", window=Wording(language).hours(diagnosis.window))
        case "bridge" if diagnosis.comparison and diagnosis.comparison.method != "none" and diagnosis.comparison.lines:
            line = max(diagnosis.comparison.lines, key=lambda each: ("rest" not in each.effects, abs(each.amount)))
            return say("messages.bridge", part=line.label, amount=unit.gap(line.amount, language))
        case "events" if diagnosis.events:
            return say("messages.events", day=day_text(diagnosis.events[0].date, language, "day"))
        case "drivers" if diagnosis.drivers:
            driver = diagnosis.drivers[0]
            if verdict == "localized" and driver.share and driver.share > 0:
                return say(
                    "messages.driver_share" if round(driver.share, 2) < 1 else "messages.driver_all",
                    segment=driver.label,
                    share=percent(driver.share),
                )
            return say("messages.driver", segment=driver.label, amount=unit.gap(driver.contribution, language))
        case "related" if diagnosis.related:
            moved = list(
                dict.fromkeys(
                    each.label for each in diagnosis.related if each.moved and each.role not in _SECOND_SOURCES
                )
            )
            return say("messages.related", labels=say("comma").join(moved[:3])) if moved else say("messages.unrelated")
        case "hypotheses" if diagnosis.hypotheses:
            statuses = [each.status for each in diagnosis.hypotheses]
            return say("messages.hypotheses", count=len(statuses), rejected=statuses.count("rejected"))
        case "next_steps" if diagnosis.next_steps:
            return say("messages.next_steps")
    return ""
