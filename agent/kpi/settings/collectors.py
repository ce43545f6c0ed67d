"""The sources that `kpi collect` reads."""

from typing import Any

from pydantic import Field, model_validator

from kpi.settings.section import Section

_SECRETS = ("token", "api_token", "api_key", "password", "secret")


class Source(Section):
    """What every source has. Its other keys are checked by its collector, so one bad source stops nothing else."""

    type: str = Field(description="slack, jira, notion, github, git, dbt, feed or calendar.")
    name: str | None = Field(default=None, description="What to call it in `kpi collect NAME` and in the output.")
    area: str | None = Field(default=None, description="The area whose memory gets its events. By default, everyone's.")
    days: int | None = Field(default=None, gt=0, le=3650, description="How far back its first run looks.")
    summarise: bool = Field(default=True, description="Whether Claude, when there is a key, summarises and filters it.")
    options: dict[str, Any] = Field(default={}, description="The keys of its type, which may also stand beside `type`.")

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, block: object) -> object:
        if isinstance(block, str):
            return {"type": block}
        if not isinstance(block, dict):
            return block
        keys = {str(key).strip().lower().replace("-", "_").replace(" ", "_"): value for key, value in block.items()}
        if "summarize" in keys:
            keys["summarise"] = keys.pop("summarize")
        for key in keys.keys() & _SECRETS:
            raise ValueError(f"{key!r} would put a secret in git. Set it in the environment, named by `token_env`")
        options = {key: keys.pop(key) for key in list(keys) if key not in cls.model_fields}
        return {"options": options} | keys
