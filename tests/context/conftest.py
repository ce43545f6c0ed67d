import pytest

from kpi.context import Memory
from kpi.project import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    return Project(tmp_path)


@pytest.fixture
def write(project):
    """Save a file under knowledge/, byte for byte."""

    def save(name, text):
        path = project.knowledge_dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return save


@pytest.fixture
def memory(project):
    return Memory(project)
