import os
import sys
from itertools import count

import pytest

from kpi.catalog import open_catalog, open_manifest
from kpi.project import Project
from tests.catalog.manifests import manifest, model, write
from tests.catalog.shop import FILES
from tests.projects import built, copy_of

# Stands in for `dbt parse`: each SQL file becomes a model, described by its text.
_QUICK_DBT = """
import json, pathlib, sys, time
flags = dict(zip(sys.argv[2::2], sys.argv[3::2]))
with open(pathlib.Path(__file__).with_name("calls"), "a") as calls:
    print(sys.argv[1], flags.get("--target", "-"), file=calls)
texts = {path.stem: path.read_text() for path in pathlib.Path("models").glob("*.sql")}
if "broken" in texts.values():
    sys.exit("Compilation Error in model orders")
time.sleep("slow" in texts.values())
nodes = {f"model.shop.{name}": {"name": name, "description": text} for name, text in texts.items()}
pathlib.Path(flags["--target-path"], "manifest.json").write_text(json.dumps({"nodes": nodes}))
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def catalog_of(tmp_path):
    numbers = count()

    def opened(*entries, **metadata):
        return open_manifest(write(tmp_path / f"manifest{next(numbers)}.json", manifest(*entries, **metadata)))

    return opened


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    """A project that dbt itself has compiled."""
    return copy_of(built(FILES, "compile"), tmp_path_factory.mktemp("catalog") / "shop", warm=False)


@pytest.fixture(scope="session")
def shop(shop_folder):
    return open_catalog(Project(shop_folder))


@pytest.fixture
def parses(tmp_path, monkeypatch):
    """Puts a quick stand-in for dbt on PATH, and gives a function that lists its runs."""
    write(tmp_path / "bin/dbt", f"#!{sys.executable} -S\n{_QUICK_DBT}").chmod(0o755)
    calls = write(tmp_path / "bin/calls", "")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda: calls.read_text().splitlines()


@pytest.fixture
def root(tmp_path, parses):
    """A project of one model, whose manifest is up to date."""
    folder = tmp_path / "project"
    write(folder / "dbt_project.yml", "name: shop\nprofile: shop\n")
    write(folder / "profiles.yml", "shop: {target: dev, outputs: {dev: {type: duckdb}}}\n")
    write(folder / "models/orders.sql", "parsed again")
    write(folder / "target/manifest.json", manifest(model("orders", description="as built")))
    return folder
