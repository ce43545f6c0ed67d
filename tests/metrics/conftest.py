"""A small shop with every type of metric, missing values, awkward text and personal data."""

from pathlib import Path

import pytest

from kpi.project import Project
from kpi.workspace import Workspace
from tests.projects import built, copy_of, files_under


@pytest.fixture(scope="session")
def shop():
    folder = built(files_under(Path(__file__).parent / "shop"), "run")
    Workspace(Project(folder)).catalog  # noqa: B018
    return folder


@pytest.fixture
def shop_copy(shop, tmp_path):
    return copy_of(shop, tmp_path / "shop", warm=False)


@pytest.fixture(scope="module")
def layer(shop):
    with Workspace(Project(shop)) as workspace:
        yield workspace.metrics


@pytest.fixture
def raw(layer):
    """The rows of SQL written by hand, which the layer's answers are compared with."""
    return lambda sql: layer.warehouse.run(sql).rows
