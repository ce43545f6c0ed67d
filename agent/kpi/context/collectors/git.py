"""The history of any local git repository: what reached its branch, and when."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from kpi.context.collectors.collector import Collector, Item, Names, Run
from kpi.errors import KpiError

_MERGE = re.compile(r"Merge (pull request|branch|remote-tracking branch) ")


@dataclass(frozen=True)
class Commit:
    sha: str
    parent: str | None
    item: Item


class Git(Collector):
    path: str = Field(".", description="The repository, from the dbt project's folder.")
    branch: str = "HEAD"
    paths: Names = Field((), description="Only commits that touch these files or folders.")
    link: str | None = Field(None, description="A commit's address, with {sha}. By default, from the remote origin.")

    @property
    def subject(self) -> str:
        return self.path

    def fetch(self, run: Run) -> Iterator[Item]:
        return (commit.item for commit in self.commits(run))

    def folder(self, run: Run) -> Path:
        return run.project.root / Path(self.path).expanduser()

    def commits(self, run: Run) -> Iterator[Commit]:
        """Oldest first. A merge counts once, on the day it was merged, which is when its work took effect."""
        folder = self.folder(run)
        git(folder, "rev-parse", "--git-dir")
        head = git(
            folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{self.branch}^{{commit}}", check=False
        )
        if not head:
            if self.branch == "HEAD":
                return
            raise KpiError(f"{folder} has no branch {self.branch!r}. Check its name, or fetch it.")
        # A commit can arrive long after its date, so what is new is decided by ancestry and not by time.
        seen = [f"^{last}"] if re.fullmatch(r"[0-9a-f]+", last := run.marks.get("head", "")) else []
        options = ["--first-parent", "--reverse", "--no-show-signature", "--ignore-missing", "-z"]
        span = [f"--since={run.earliest.isoformat()}", head.decode().strip(), *seen]
        log = git(folder, "log", *options, "--format=%H%n%P%n%cI%n%s%n%b", *span, "--", *(self.paths or ["."]))
        link = self.link or _link_of(git(folder, "config", "remote.origin.url", check=False).decode(errors="replace"))
        for record in filter(None, log.decode(errors="replace").split("\0")):
            sha, parents, moment, subject, body = record.split("\n", 4)
            if _MERGE.match(subject) and body.strip():
                subject = body.strip().split("\n")[0]
            body = re.sub(r"(?im)^[\w-]+-by: .*$", "", body).strip()
            item = Item(
                sha, run.day(moment), subject, link and link.replace("{sha}", sha), body=body, time=run.time(moment)
            )
            yield Commit(sha, next(iter(parents.split()), None), item)
        run.marks["head"] = head.decode().strip()


def git(folder: Path, *arguments: str, check: bool = True, given: bytes = b"") -> bytes:
    # Inside a git hook these variables point at another repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    command = ["git", "-C", str(folder), "-c", "i18n.logOutputEncoding=UTF-8", *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
    except FileNotFoundError:
        raise KpiError("git is not on PATH. Install it, or add its folder to cron's PATH.") from None
    if done.returncode and check:
        raise KpiError(f"git can't read {folder}: {done.stderr.decode(errors='replace').strip()}. Check the path.")
    return done.stdout


def _link_of(remote: str) -> str | None:
    """Where a forge shows a commit, from `git@host:owner/name.git` or an https address, less any login."""
    found = re.fullmatch(
        r"(?:https://(?:[^/]*@)?([^/@]+)/|(?:ssh://)?\w+@([^:/]+)(?::\d+/|[:/]))(.+?)(?:\.git)?/?", remote.strip()
    )
    return f"https://{found[1] or found[2]}/{found[3]}/commit/{{sha}}" if found else None
