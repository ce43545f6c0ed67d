"""How a refusal looks."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel

from kpi.errors import InputError


class Problem(BaseModel):
    """The cause and the fix, in a sentence or two. `told` is the same for someone who has no command line."""

    detail: str
    told: str | None = None


class NotFoundError(InputError):
    """What a path names does not exist."""


@contextmanager
def or_not_found() -> Iterator[None]:
    """For looking up what a path names, where a refusal means that there is no such thing."""
    try:
        yield
    except InputError as error:
        raise NotFoundError(str(error)) from None
