"""Opens a project's index, bringing it up to date first if need be.

dbt is never let loose on the project's own target folder, where it would replace the compiled SQL and the manifest of
the user's last build. When those artifacts won't do, it parses into a folder beside the index.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from kpi.catalog import staleness
from kpi.catalog.artifacts import (
    Artifacts,
    UnreadableArtifactError,
    read_json,
    read_manifest,
    read_optional,
    read_warehouse_columns,
)
from kpi.catalog.catalog import Catalog
from kpi.catalog.results import Results
from kpi.catalog.staleness import Sources, digest, signature
from kpi.dbt.output import warnings_in
from kpi.dbt.specs import unread_definitions
from kpi.errors import InputError, KpiError
from kpi.files import write_atomically
from kpi.project import Project

Progress = Callable[[str], None]
# Where the indexed manifests are: in the project's target folder, in our own, or since overwritten.
_Origin = Literal["target", "parsed", "gone"]

_KEPT_MANIFESTS = 12
_ANNOUNCED_BYTES = 10_000_000


@dataclass(frozen=True)
class _Stamp:
    """What an index was made from. No path in it is absolute, so a project can be moved."""

    watched: list[str]
    variables: list[str]
    target_folder: str
    sources: str
    surroundings: str
    manifests: str
    warehouse_columns: str
    program: str
    index: str = ""
    origin: _Origin = "target"
    unread: str | None = None
    """Why dbt ignored some of the project's metrics. Another version of dbt then makes the index stale."""
    dbt: str = ""

    def now(self, project: Project, sources: Sources, index: Path) -> "_Stamp":
        target = project.root / self.target_folder
        return replace(
            self,
            sources=sources.digest,
            surroundings=staleness.surroundings(project, self.variables),
            manifests=signature(target / "manifest.json", target / "semantic_manifest.json"),
            warehouse_columns=signature(target / "catalog.json"),
            program=_code_version(),
            index=signature(index),
            dbt=str(project.dbt_version) if self.unread else "",
        )


def open_catalog(project: Project, progress: Progress = lambda message: None) -> Catalog:
    folder = _folder_for(project)
    stamp = _fresh_stamp(project, folder)
    if stamp is None:
        with _locked(folder, progress):
            stamp = _fresh_stamp(project, folder) or _refresh(project, folder, progress)
    target = project.root / stamp.target_folder
    results = Results(target, folder / "last_build.json")
    results.keep_last_build(project)
    index = folder / "index.sqlite"
    catalog = Catalog(index, root=project.root, target_folder=target, results=results, unread_metrics=stamp.unread)
    if stamp.unread and catalog.nodes("metric"):
        progress(stamp.unread)
    return catalog


def open_manifest(path: Path, progress: Progress = lambda message: None) -> Catalog:
    """The catalog of a manifest alone, which may be gzipped. Its index is kept in the user's cache folder."""
    path = path.expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Pass the manifest.json that `dbt parse` writes in target/.")
    folder = _cache_folder("manifests")
    index = folder / f"{digest(str(path), signature(path), _code_version())}.sqlite"
    with suppress(UnreadableArtifactError):
        return Catalog(index)
    _index(index, lambda: Artifacts(read_manifest(path)), path, progress)
    with suppress(OSError):
        for old in sorted(folder.glob("[!.]*.sqlite"), key=os.path.getmtime)[:-_KEPT_MANIFESTS]:
            old.unlink()
    return Catalog(index)


def _read_stamp(folder: Path) -> _Stamp | None:
    try:
        return _Stamp(**read_optional(folder / "stamp.json"))
    except TypeError:
        return None


def _fresh_stamp(project: Project, folder: Path) -> _Stamp | None:
    stamp = _read_stamp(folder)
    if stamp and stamp == stamp.now(project, staleness.scan(project, stamp.watched), folder / "index.sqlite"):
        return stamp
    return None


def _refresh(project: Project, folder: Path, progress: Progress) -> _Stamp:
    index, old = folder / "index.sqlite", _read_stamp(folder)
    watched = staleness.watched_paths(project)
    sources = staleness.scan(project, watched)
    variables = old.variables if old and old.sources == sources.digest else None
    if old is None or variables is None or old.surroundings != staleness.surroundings(project, variables):
        variables = staleness.variables_in(project, sources)
    target = os.path.relpath(project.artifacts_dir, project.root)
    new = _Stamp(watched, variables, target, "", "", "", "", "", unread=old.unread if old else None)
    new = new.now(project, sources, index)
    is_unedited = old is not None and (old.sources, old.surroundings, old.dbt) == (
        new.sources,
        new.surroundings,
        new.dbt,
    )
    # Times can mislead, as when a file is put back from a copy. So manifests that were
    # already there before the last edit are never trusted again.
    is_outdated = old is not None and old.manifests == new.manifests and (old.origin != "target" or not is_unedited)

    def index_from(artifacts: Path) -> None:
        read = partial(_read, artifacts, project.artifacts_dir / "catalog.json", sources)
        _index(index, read, artifacts / "manifest.json", progress)

    def could_index_from(artifacts: Path) -> bool:
        try:
            index_from(artifacts)
        except UnreadableArtifactError:
            return False
        return True

    origin: _Origin = "parsed"
    if not is_outdated and staleness.describes_project(project, sources) and could_index_from(project.artifacts_dir):
        origin = "target"
    elif old and new == replace(old, manifests=new.manifests, origin=new.origin):
        # Manifests written for another target, or cut short, leave a good index good.
        origin = "parsed" if old.origin == "parsed" else "gone"
    elif not (old and old.origin == "parsed" and is_unedited and could_index_from(folder / "parsed")):
        _parse(project, sources, folder / "parsed", progress)
        index_from(folder / "parsed")
    artifacts = project.artifacts_dir if origin == "target" else folder / "parsed"
    unread = new.unread if origin == "gone" else staleness.unread_by_writer(project, sources, artifacts)
    new = replace(
        new, index=signature(index), origin=origin, unread=unread, dbt=str(project.dbt_version) if unread else ""
    )
    write_atomically(folder / "stamp.json", json.dumps(asdict(new)))
    return new


def _parse(project: Project, sources: Sources, into: Path, progress: Progress) -> None:
    progress("dbt's artifacts are missing or out of date. Running `dbt parse`.")
    into.mkdir(exist_ok=True)
    # With its notes from the last parse, dbt reads only the files that changed.
    notes = [each / "partial_parse.msgpack" for each in (project.artifacts_dir, into)]
    if notes[0].is_file() and not notes[1].is_file():
        shutil.copyfile(*notes)
    for name in ("manifest.json", "semantic_manifest.json"):
        (into / name).unlink(missing_ok=True)
    try:
        printed = project.run_dbt("parse", "--target-path", str(into), "--log-path", str(into))
    except KpiError as error:
        if unread := unread_definitions(project.root, sources.modified, project.dbt_version):
            raise InputError(f"{unread}\n{error}") from None
        raise
    for warning in warnings_in(printed):
        progress(warning)


def _read(folder: Path, listing: Path, sources: Sources) -> Artifacts:
    manifest = read_manifest(folder / "manifest.json")
    semantic = folder / "semantic_manifest.json"
    listed_at = listing.stat().st_mtime_ns if listing.is_file() else None
    return Artifacts(
        manifest,
        read_json(semantic) if manifest.get("semantic_models") or semantic.exists() else None,
        read_warehouse_columns(listing),
        frozenset(
            path
            for path, modified in sources.modified.items()
            if listed_at and modified > listed_at and path.endswith((".sql", ".py"))
        ),
    )


def _index(index: Path, read: Callable[[], Artifacts], manifest: Path, progress: Progress) -> None:
    from kpi.catalog.indexing import write_index

    if manifest.is_file() and manifest.stat().st_size > _ANNOUNCED_BYTES:
        progress("Indexing the manifest.")
    write_index(index, read, manifest)


@contextmanager
def _locked(folder: Path, progress: Progress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        progress("Waiting for another kpi command to finish indexing.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _folder_for(project: Project) -> Path:
    """One folder a target. A project that can't be written to gets one in the user's cache."""
    target = staleness.chosen_target(project)
    name = f"target-{digest(target)[:12]}" if target else "default"
    with suppress(KpiError):
        if _is_writable(folder := project.shared_dir() / "catalog" / name):
            return folder
    return _cache_folder(f"projects/{digest(str(project.root))}/{name}")


def _cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kpi" / name
    if _is_writable(folder):
        return folder
    with suppress(OSError):
        if _is_writable(temporary := Path(_temporary_folder().name) / name):
            return temporary
    raise KpiError(f"Can't write the index in {folder}. Set XDG_CACHE_HOME to a folder that you can write to.")


@cache
def _temporary_folder() -> TemporaryDirectory[str]:
    """For a disk on which even the home folder is read-only. It is removed when the program ends."""
    return TemporaryDirectory(prefix="kpi-", ignore_cleanup_errors=True)


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)


@cache
def _code_version() -> str:
    """An index is only read by the code that wrote it, so its format needs no version."""
    return signature(*sorted(Path(__file__).parent.rglob("*.py")))
