"""A source that is one document: a file in the project, or an address that may itself be a secret."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from kpi.context.collectors.collector import Collector, Run, secret
from kpi.context.collectors.web import MAX_BYTES
from kpi.errors import InputError


class Document(Collector):
    path: str | None = Field(None, description="A file, from the dbt project's folder.")
    url: str | None = None
    url_env: str | None = Field(None, description="The variable that holds a private address.")

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(map(bool, (self.path, self.url, self.url_env))) != 1:
            raise ValueError("give one of path, url and url_env")
        return self

    @property
    def subject(self) -> str:
        if self.url:
            parts = urlsplit(self.url)
            return f"{parts.hostname or ''}{parts.path}"
        return str(self.path or self.url_env)

    def address(self) -> str:
        url = self.url or secret(str(self.url_env), "the address")
        url = url.strip().replace("webcal://", "https://", 1)
        if not url.lower().startswith(("https://", "http://")):
            raise InputError("The address must start with https:// or http://. For a file, use `path`.")
        return url

    def file(self, run: Run) -> Path:
        path = run.project.root / Path(str(self.path)).expanduser()
        if not path.is_file():
            raise InputError(f"There is no file {path}. `path` starts from the dbt project's folder.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{self.path} is over {MAX_BYTES // 10**6} MB, the limit. Split it.")
        return path
