"""Wakes whoever follows a conversation in this process, when an event is stored."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOOK_AGAIN_SECONDS = 0.5
"""Another process can't wake a follower, who therefore also looks this often."""

_listeners: dict[str, list[Callable[[], object]]] = {}
_lock = threading.Lock()


def signal(conversation: str) -> None:
    with _lock:
        for wake in _listeners.get(conversation, ()):
            wake()


@contextmanager
def listening(conversation: str, wake: Callable[[], object]) -> Iterator[None]:
    """`wake` is called from the writer's thread, and must not block."""
    with _lock:
        _listeners.setdefault(conversation, []).append(wake)
    try:
        yield
    finally:
        with _lock:
            _listeners[conversation].remove(wake)
            if not _listeners[conversation]:
                del _listeners[conversation]


def changes(conversation: str) -> Iterator[None]:
    """Yields at once, and then whenever the conversation may have changed."""
    changed = threading.Event()
    with listening(conversation, changed.set):
        while True:
            yield
            changed.wait(LOOK_AGAIN_SECONDS)
            changed.clear()
