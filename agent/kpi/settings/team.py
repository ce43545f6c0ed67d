"""The `team` block of `kpi.yml`, which turns `kpi serve` into a server for many people."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import ByteSize, Field, field_validator, model_validator

from kpi.settings.section import Section


def _address(url: str) -> str:
    parts = urlsplit(url.strip())
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        raise ValueError(f"{url[:80]!r} must start with https://")
    return url.strip()


class SignIn(Section):
    issuer: str = Field(description="The OpenID Connect provider. The client's secret is `KPI_CLIENT_SECRET`.")
    client_id: str = Field(description="As registered there, with the redirect `PUBLIC_URL/auth/callback`.")
    domains: list[str] = Field(default=[], description="If any are listed, the email address must be at one of them.")
    groups: list[str] = Field(default=[], description="If any are listed, the person must be in one of them.")
    groups_claim: str = Field(default="groups", description="The claim of the ID token that lists groups.")
    scope: str = Field(default="openid email profile", description="Some providers need `groups` added.")
    hours: float = Field(default=12, gt=0, description="How long a sign-in lasts.")
    token_days: int = Field(
        default=90, gt=0, description="How long a personal token lasts, and Slack trusts the groups of a sign-in."
    )

    _check_issuer = field_validator("issuer")(_address)

    @model_validator(mode="after")
    def _lets_in_only_some(self) -> Self:
        if not (self.domains or self.groups):
            raise ValueError("list `domains` or `groups`, or anyone with an account at the provider could sign in")
        return self


class LimitedArea(Section):
    groups: list[str] = Field(description="Groups or email addresses that see it.")
    channels: list[str] = Field(default=[], description="The ids of the Slack channels in which it may be answered.")


class KnowledgeBranch(Section):
    branch: str = Field(default="kpi/knowledge", description="Where people's additions are committed.")
    remote: str = Field(default="origin", description="The git remote to follow.")
    main: str = Field(default="main", description="Its branch that is merged in.")
    push: bool = Field(default=False, description="Whether to push the branch, for review.")
    minutes: float = Field(default=5, gt=0, description="How often to follow and push.")

    @field_validator("branch", "remote", "main")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w./-]*", name):
            raise ValueError(f"{name[:80]!r} is not a name that git takes")
        return name


class Schedule(Section):
    run: Literal["collect", "watch", "review"]
    cron: str = Field(description="Five fields, in `timezone`, with weekdays by name: `0 9 * * mon`.")
    channel: str | None = None
    area: str | None = None
    period: Literal["day", "week", "month"] = "week"

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        fields = self.cron.split()
        # Schedulers disagree on whether weekday 0 is Sunday or Monday.
        if len(fields) != 5 or re.search(r"\d", fields[4]):
            raise ValueError(f"the cron {self.cron[:40]!r} needs five fields, with weekdays by name: 0 9 * * mon")
        if self.run != "collect" and not self.channel:
            raise ValueError(f"{self.run} needs the `channel` to post in")
        return self


class TeamSettings(Section):
    public_url: str = Field(description="Where people reach the server, behind its TLS proxy. It has no path.")
    sign_in: SignIn
    editors: list[str] = Field(default=[], description="Groups or email addresses that write knowledge and drafts.")
    admins: list[str] = Field(default=[], description="Those that also see usage and the audit log.")
    limited_areas: dict[str, LimitedArea] = Field(
        default={}, description="For an area, the `groups` that see it and the Slack `channels` where it is answered."
    )
    knowledge: KnowledgeBranch | None = Field(
        default=None, description="Commit what people add, and follow the main branch. See [the team server](team.md)."
    )
    schedules: list[Schedule] = Field(default=[], description="When to `collect`, `watch` and `review`.")
    workers: int = Field(default=4, ge=1, le=64, description="How many questions are answered at once.")
    bytes_per_day: ByteSize | None = Field(default=None, description="What one person's queries may be billed.")
    tokens_per_day: int | None = Field(
        default=None, ge=0, description="Model tokens for one person. Past them, the built-in engine answers."
    )
    keep_days: int | None = Field(default=None, gt=0, description="When idle conversations and results are deleted.")
    audit_days: int = Field(default=400, gt=0, description="How long the audit log is kept.")
    slack_url: str = Field(default="https://slack.com/api/", description="Slack's API, as for GovSlack.")

    _check_slack = field_validator("slack_url")(_address)

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, url: str) -> str:
        parts = urlsplit(_address(url))
        if parts.path.strip("/") or parts.query:
            raise ValueError("kpi needs a host name of its own, with no path")
        return f"{parts.scheme}://{parts.netloc}".lower().removesuffix(":443")
