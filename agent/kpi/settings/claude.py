"""How Claude is reached and how far it may go."""

from pydantic import Field

from kpi.settings.section import Section


class ClaudeSettings(Section):
    model: str = Field("claude-opus-5-6", description="The model that investigates.")
