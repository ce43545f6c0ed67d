import pytest
import yaml

from kpi.project import Project
from kpi.warehouse import open_warehouse


@pytest.fixture
def connect(tmp_path):
    """Opens the warehouse of a bare project, given its one target and the content of its kpi.yml."""
    opened = []

    def connect(output, **settings):
        files = {
            "dbt_project.yml": {"name": "Our Shop", "profile": "shop"},
            "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": output}}},
            "kpi.yml": settings,
        }
        for name, content in files.items():
            (tmp_path / name).write_text(yaml.safe_dump(content))
        opened.append(open_warehouse(Project(tmp_path)))
        return opened[-1]

    yield connect
    for warehouse in opened:
        warehouse.close()
