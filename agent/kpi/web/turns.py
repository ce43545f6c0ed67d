"""The turns that one server began, which end with it."""

import time

from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Done
from kpi.assistant.turns.turn import POLL_SECONDS
from kpi.errors import InputError
from kpi.web.site import Site

_PATIENCE_SECONDS = 3


def stop_turns(site: Site) -> None:
    """Stopping cancels their queries, which a warehouse would go on running and charging for."""
    stopping = []
    for name, after in list(site.begun.items()):
        try:
            conversation = Conversation.resume(site.project, name)
        except InputError:
            continue
        # If ours is done, the running turn is a terminal's.
        if conversation.running and not any(isinstance(event, Done) for event in conversation.events(after)):
            conversation.stop()
            stopping.append(conversation)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while any(each.running for each in stopping) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
