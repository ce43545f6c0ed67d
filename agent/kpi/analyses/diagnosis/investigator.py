"""The built-in investigator, from a request to a diagnosis."""

from collections.abc import Callable
from functools import partial

from kpi.analyses.diagnosis.bridge.build import build_bridge
from kpi.analyses.diagnosis.decision import decide
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.follow_ups import FOLLOW_UPS
from kpi.analyses.diagnosis.hypotheses import HYPOTHESES
from kpi.analyses.diagnosis.narration import narrate
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.other_readings import other_readings
from kpi.analyses.diagnosis.observations.start import observe
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.diagnosis.verification import verify
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.scope import Ask
from kpi.request import Request
from kpi.wording import Wording, phrase
from kpi.workspace import Workspace


def diagnose(
    workspace: Workspace, request: Request, ask: Ask | None = None, observer: Observer | None = None
) -> Diagnosis:
    """Explain a metric's change. It saves nothing. With `ask`, readings that change the answer are put to the user."""
    start = observe(workspace, request, ask, observer)
    seen = start.seen
    findings = [_test(seen, kind, partial(examine, seen)) for kind, examine in HYPOTHESES.items()]
    decision = decide(filter(None, findings))
    for kind, follow_up in FOLLOW_UPS.items():
        decision = decision.followed_by(_test(seen, kind, partial(follow_up, seen, decision)))
    say = Wording(seen.observer.say.language, "kpi.analyses.diagnosis")
    for each in decision.findings:
        workspace.progress(say(f"progress.{each.status}", statement=say(f"{each.kind}.statement")))
    checks = verify(seen, decision, start.filter_evidence)
    bridge = build_bridge(seen, start.terms, decision)
    return narrate(request, start, decision, checks, other_readings(seen), bridge)


def _test(seen: Observations, kind: str, examine: Callable[[], Finding | None]) -> Finding | None:
    """What was already paid for is kept when a further query passes the limit on time or cost."""
    try:
        return examine()
    except TOO_LARGE as error:
        seen.observer.setbacks.append(phrase("retry.untested", statement=phrase(f"{kind}.statement")))
        return Finding(kind, "untested", str(error))
