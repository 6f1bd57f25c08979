import json
import os

import pytest

LAYOUT = "docs/design/layout.json"
STORE = """\
import os

LIMIT = 10


def is_old(age):
    return age > LIMIT


def delete(path, age):
    if not is_old(age):
        return False
    os.remove(path)
    return True


def describe(size):
    return size + 1
"""


class Repository:
    """A branch off main, where `delete` in app/store.py is a door."""

    store = STORE

    def __init__(self, project):
        self.project = project
        # Quick enough for `make mutation` to sweep selection/ against these tests.
        project.in_process = {"sample", "layout", "accept"}
        self.root, self.write, self.git = project.root, project.write, project.git
        self.mutagate = project.mutagate
        self.write({"pyproject.toml": "", "app/__init__.py": "", "app/store.py": STORE})
        self.write({"app/text.py": "def twice(n):\n    return n * 2\n"})
        self.layout({"app/store.py::delete": "deletes the owner's data"})

    def layout(self, critical, not_critical=None, path=LAYOUT):
        lists = {"mutation_critical": critical, "mutation_not_critical": not_critical or {}}
        self.write({path: json.dumps(lists, indent=1)})

    def settings(self, text):
        self.write({"pyproject.toml": f"[tool.mutagate]\n{text}\n"})

    def commit(self, files=None):
        self.project.commit(files)
        return self

    def branch(self):
        self.commit()
        self.git("checkout", "-q", "-b", "work")
        return self

    def edit(self, old, new, path="app/store.py"):
        content = (self.root / path).read_bytes()
        assert old.encode() in content
        self.write({path: content.replace(old.encode(), new.encode())})

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def sample(self, *arguments, **options):
        return self.project.mutants("sample", *arguments, **options)

    def critical_lines(self, *arguments):
        """The text of each line that has a critical mutant in the sample."""
        return {
            mutant["source"].splitlines()[mutant["location"]["start"]["line"] - 1].strip()
            for mutant in self.sample(*arguments)
            if mutant.get("critical")
        }


@pytest.fixture
def environment(project, monkeypatch):
    """For tests that call git from this process."""
    for name in os.environ.keys() - project.env.keys():
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def repository(project):
    return Repository(project)
