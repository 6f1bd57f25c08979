import os

import pytest

from mutagate.cli import main
from mutagate.results.schema import to_json
from support.project import Result


@pytest.fixture
def mutagate(project, monkeypatch, capsys):
    """The command line, in this process: commands that run no test need no other."""
    monkeypatch.chdir(project.root)
    for name in (os.environ.keys() - project.env.keys()) | {"COLUMNS", "FORCE_COLOR", "NO_COLOR"}:
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, code=0):
        result = Result(main(list(map(str, arguments))), *capsys.readouterr())
        assert result.code == code, result.output
        return result

    return run


@pytest.fixture
def render(project, mutagate):
    """A report as the text of a format, or else as the terminal shows it."""

    def run(report, name=None, *arguments):
        project.write({"in.json": to_json(report)})
        asked = [f"--{name}", project.root / "out"] if name else []
        result = mutagate("report", project.root / "in.json", *asked, *arguments)
        return (project.root / "out").read_text(encoding="utf-8") if name else result.stdout

    return run
