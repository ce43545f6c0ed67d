"""The server's checkout: what people add is committed to a branch under their names, and main is merged in."""

import os
import subprocess
from pathlib import Path

from kpi.context.layout import writing
from kpi.errors import KpiError
from kpi.files import read_text, write_atomically
from kpi.person import Person
from kpi.project import Project
from kpi.settings.team import KnowledgeBranch

_WRITTEN = ("knowledge", "evals")
# Both sides mostly add lines at the end of these, and an entry that a merge leaves twice is read once.
_KEEP_BOTH_SIDES = ("memory.md merge=union", "learned-corrections.md merge=union")
_SERVER = {"GIT_COMMITTER_NAME": "kpi", "GIT_COMMITTER_EMAIL": "kpi@localhost"}
_PATIENCE_SECONDS = 120


class Branch:
    def __init__(self, project: Project, settings: KnowledgeBranch) -> None:
        self._project, self._settings = project, settings
        self.problem = ""
        """Why the last attempt to follow main or to push failed."""

    def prepare(self) -> None:
        """Move the checkout to the branch, and finish what a killed server left."""
        branch, folder = self._settings.branch, Path(self._git("rev-parse", "--absolute-git-dir"))
        if (folder / "MERGE_HEAD").exists():
            self._git("merge", "--abort")
        if self._git("branch", "--show-current") != branch:
            self._git("switch", *(() if self._git("branch", "--list", branch) else ("--create",)), branch)
        attributes = folder / "info" / "attributes"
        lines = read_text(attributes).splitlines() if attributes.exists() else []
        write_atomically(attributes, "\n".join(dict.fromkeys((*lines, *_KEEP_BOTH_SIDES))) + "\n")
        with writing(self._project):
            self.commit(None)

    def commit(self, person: Person | None, *also: str) -> None:
        """The caller holds the lock on knowledge. With no person, it is what the server itself gathered."""
        folders = [each for each in (*_WRITTEN, *also) if (self._project.root / each).exists()]
        if folders and (changed := self._git("status", "--porcelain", "--", *folders)):
            files = sorted({Path(line.split(maxsplit=1)[1]).name for line in changed.splitlines()})
            self._git("add", "--", *folders)
            staged = [each for each in folders if self._git("diff", "--cached", "--name-only", "--", each)]
            self._git("commit", "--no-verify", "--message", f"Update {', '.join(files)[:60]}", "--", *staged, by=person)

    def follow(self) -> None:
        """A conflict leaves the branch as it was, with every addition in use, and is shown until it is resolved."""
        remote, branch = self._settings.remote, self._settings.branch
        problems: list[str] = []
        try:
            self._git("fetch", "--prune", remote)
            with writing(self._project):
                self.commit(None)
                # Reviewers may have mended the branch itself.
                theirs = (f"{remote}/{each}" for each in (branch, self._settings.main))
                problems += filter(None, (self._merge(each) for each in theirs if self._is_wanted(each)))
            if self._settings.push:
                self._git("push", remote, f"HEAD:refs/heads/{branch}")
        except KpiError as error:
            problems.append(str(error))
        self.problem = " ".join(problems)

    def _is_wanted(self, name: str) -> bool:
        return name.endswith(f"/{self._settings.main}") or bool(self._git("branch", "--remotes", "--list", name))

    def _merge(self, theirs: str) -> str:
        try:
            self._git("merge", "--no-edit", "--no-verify", theirs)
        except KpiError:
            if not (files := self._git("diff", "--name-only", "--diff-filter=U").splitlines()):
                raise
            self._git("merge", "--abort")
            return (
                f"{theirs} conflicts with what people added, in {', '.join(files)}. Nothing is lost, but the server "
                f"is not following it. Merge it into {self._settings.branch} in another clone, keeping both "
                "sides' lines of memory and corrections, and push that."
            )
        return ""

    def _git(self, *arguments: str, by: Person | None = None) -> str:
        author = {"GIT_AUTHOR_NAME": by.name if by else "kpi", "GIT_AUTHOR_EMAIL": by.email if by else "kpi@localhost"}
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self._project.root,
                env=os.environ | _SERVER | author | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise KpiError(f"`git {arguments[0]}` took over {_PATIENCE_SECONDS} s. Check the remote.") from None
        if done.returncode:
            raise KpiError(f"`git {arguments[0]}` failed: {' '.join((done.stderr or done.stdout).split())[:300]}")
        return done.stdout.strip()
