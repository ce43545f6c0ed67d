import pytest

from kpi.project import Project
from kpi.team.server import Team
from tests.projects import copy_of
from tests.team.serving import configure, provider, serving_team, team_block


@pytest.fixture(scope="module")
def served(demo, tmp_path_factory):
    root = copy_of(demo, tmp_path_factory.mktemp("team") / "demo")
    with pytest.MonkeyPatch.context() as patch, provider() as issuer, serving_team(root, issuer) as server:
        patch.setenv("KPI_CLIENT_SECRET", "not-a-real-secret")
        yield server


@pytest.fixture(scope="module")
def team(demo, tmp_path_factory):
    """One with no web server."""
    root = copy_of(demo, tmp_path_factory.mktemp("team") / "demo")
    configure(root, **team_block())
    return Team(Project(root), "builtin")
