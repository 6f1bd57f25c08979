import tempfile
from pathlib import Path

import pytest

from support.project import Project
from support.running import small_project, verdicts


@pytest.fixture
def small(project):
    """With a temp folder of its own, short enough to be used, as `temp`."""
    with tempfile.TemporaryDirectory(dir="/tmp") as temp:
        project.temp, project.env["TMPDIR"] = Path(temp), temp
        project.report = project.root.parent / "report.json"
        yield small_project(project)


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The verdicts of one plain run on the small project."""
    folder = tmp_path_factory.mktemp("unbroken")
    small_project(Project(folder / "project")).mutagate("run", "--json", folder / "report.json")
    found = verdicts(folder / "report.json")
    assert set(found.values()) == {"Killed", "Survived", "NoCoverage"}
    return found
