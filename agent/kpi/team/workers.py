"""A bounded pool of workers with a queue."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kpi.errors import KpiError

MOST_QUEUED = 500
MOST_WAITING = 200


class Workers:
    """Unlike `ThreadPoolExecutor`, a worker that waits for a person's reply gives up its place meanwhile."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._queue: deque[Callable[[], None]] = deque()
        self._busy = self._waiting = 0
        self._changed = threading.Condition()

    @property
    def load(self) -> dict[str, int]:
        return {"busy": self._busy, "queued": len(self._queue), "waiting": self._waiting}

    def submit(self, work: Callable[[], None]) -> None:
        with self._changed:
            if len(self._queue) >= MOST_QUEUED:
                raise KpiError("Too many questions are waiting. Ask again in a minute.")
            self._queue.append(work)
            self._start_one()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        with self._changed:
            if self._waiting >= MOST_WAITING:
                raise KpiError("Too many answers are waiting for replies. Ask again, more exactly.")
            self._busy, self._waiting = self._busy - 1, self._waiting + 1
            self._start_one()
            self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                self._changed.wait_for(lambda: self._busy < self._size)
                self._busy, self._waiting = self._busy + 1, self._waiting - 1

    def _start_one(self) -> None:
        if self._queue and self._busy < self._size:
            self._busy += 1
            threading.Thread(target=self._work, args=(self._queue.popleft(),), daemon=True).start()

    def _work(self, work: Callable[[], None] | None) -> None:
        while work:
            try:
                work()
            except Exception:
                logging.getLogger(__name__).exception("A worker broke.")
            with self._changed:
                work = self._queue.popleft() if self._queue else None
                self._busy -= work is None
                self._changed.notify()
