"""How a refusal looks."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from pydantic import BaseModel

from kpi.errors import InputError


class Problem(BaseModel):
    """The cause and the fix, in a sentence or two."""

    detail: str


@contextmanager
def or_not_found() -> Iterator[None]:
    """For looking up what a path names, where a refusal means that there is no such thing."""
    try:
        yield
    except InputError as error:
        raise HTTPException(404, str(error)) from None
