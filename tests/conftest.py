import pytest

from support.project import Project


@pytest.fixture
def project(tmp_path):
    """An empty git repository, to be filled by the test."""
    return Project(tmp_path / "project")
