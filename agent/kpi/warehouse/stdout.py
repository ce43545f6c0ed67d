"""Keeps what adapters and their drivers print out of standard output, which may carry JSON."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from threading import Lock


class _Diversion:
    """`redirect_stdout` for threads that overlap: the first to come diverts, and the last to leave restores."""

    def __init__(self) -> None:
        self._lock, self._users, self._redirection = Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._redirection.enter_context(redirect_stdout(sys.stderr))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._redirection.close()


printing_to_stderr = _Diversion()
