import pytest

from tests.claude_server import claude  # noqa: F401
from tests.conversing import root  # noqa: F401
from tests.web.browsing import chromium, visit  # noqa: F401
from tests.web.serving import serving


@pytest.fixture
def web(root):  # noqa: F811
    with serving(root) as client:
        yield client


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """A server of an empty project, for requests that reach no metric."""
    folder = tmp_path_factory.mktemp("idle")
    (folder / "dbt_project.yml").write_text("name: shop\n")
    with serving(folder) as client:
        client.root = folder
        yield client
