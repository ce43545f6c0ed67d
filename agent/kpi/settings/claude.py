"""How Claude is reached and how far it may go."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from kpi.settings.section import Section


class McpServer(Section):
    command: str | None = Field(default=None, description="The program that serves on standard input and output.")
    args: list[str] = Field(default=[], description="Its arguments.")
    env: list[str] = Field(default=[], description="The names of environment variables to hand to it.")
    url: str | None = Field(default=None, description="The address of a server that speaks streamable HTTP.")
    token_env: str | None = Field(default=None, description="The environment variable that holds its bearer token.")
    tools: list[str] | None = Field(
        default=None, description="The tools that Claude may call. By default, the read-only ones."
    )

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give either `command` or `url`")
        return self


class ClaudeSettings(Section):
    model: str = Field(default="claude-opus-5-6", description="The model that investigates.")
    summary_model: str = Field(default="claude-haiku-5-5", description="The model that summarises for `kpi collect`.")
    provider: Literal["anthropic", "vertex", "bedrock"] = Field(
        default="anthropic", description="Who serves the model."
    )
    region: str | None = Field(
        default=None, description="The Vertex AI or Bedrock region. By default, the environment's."
    )
    cloud_project: str | None = Field(default=None, description="The Vertex AI project. By default, the environment's.")
    instructions: str = Field(default="", max_length=4_000, description="What Claude is told in every conversation.")
    thinking: bool = Field(
        default=True, description="Ask for adaptive thinking. Turn it off for a model that has none."
    )
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = Field(
        default=None, description="How hard the model works. By default, the model's own choice."
    )
    max_steps: int = Field(
        default=30, gt=0, description="After this many requests for one answer, Claude must conclude."
    )
    max_tokens: int = Field(
        default=1_000_000,
        gt=0,
        description="After this many tokens for one answer, cached or not, Claude must conclude.",
    )
    max_output_tokens: int = Field(
        default=16_000, ge=1_024, description="The longest single response, thinking included."
    )
    context_tokens: int = Field(
        default=150_000, ge=12_000, description="A conversation is compacted when it fills four fifths of this."
    )
    retries: int = Field(default=4, ge=0, le=10, description="How often a failed request is tried again.")
    web_search: bool = Field(default=False, description="Let Claude search the web for outside causes.")
    mcp_servers: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,24}$")], McpServer] = Field(
        default={}, description="Your own MCP servers, by name, whose tools Claude may call."
    )

    @field_validator("provider", "effort", mode="before")
    @classmethod
    def _in_lower_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _can_search(self) -> Self:
        if self.web_search and self.provider == "bedrock":
            raise ValueError("`web_search` is not offered with the provider bedrock; turn it off")
        return self
