import errno
import json
import subprocess

import pytest

from mutagate.cli import COMMANDS, main
from mutagate.settings import Project

FILES = {"pyproject.toml": "", "a.py": "x = 1\n", "b.py": "y = 1\n", "c.py": "z = 1\n"}


def test_the_help_lists_every_command_and_an_error_shows_its_own_commands_usage(project):
    assert set(COMMANDS) <= set(project.mutagate("--help").stdout.split())
    assert "invalid choice: 'rn'" in project.mutagate("rn", code=2).stderr
    assert "required: COMMAND" in project.mutagate(code=2).stderr
    assert "usage: mutagate show" in project.mutagate("show", "a", "--bogus", code=2).stderr


def test_paths_may_stand_on_both_sides_of_an_option(project):
    project.write(FILES).mutagate("list", "a.py", "--json", "out.json", "b.py")
    assert list(json.loads((project.root / "out.json").read_bytes())["files"]) == ["a.py", "b.py"]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_report_sent_to_a_redirected_stream_keeps_the_log(project, tmp_path, stream):
    project.write(FILES)
    log = tmp_path / "log"
    log.write_text("earlier\n")
    command = [project.python, "-m", "mutagate", "list", "--json", f"/dev/{stream}"]
    with log.open("a") as file:
        subprocess.run(command, cwd=project.root, env=project.env, check=True, **{stream: file})
    assert log.read_text().startswith('earlier\n{"schemaVersion"')
    assert log.read_text().count("schemaVersion") == 1


def test_a_damaged_last_report_says_how_to_replace_it(project):
    project.write(FILES | {".mutagate/last.json": "{"})
    assert "Delete it" in project.mutagate("show", "a", code=2).stderr


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, "No space left"), "Free some space"),
        (KeyError(), "a bug in mutagate"),
    ],
)
def test_a_full_disk_or_a_bug_could_not_measure(monkeypatch, capsys, error, words):
    def find():
        raise error

    monkeypatch.setattr(Project, "find", find)
    assert main(["list"]) == 3
    *_, cause, outcome = capsys.readouterr().err.splitlines()
    assert words in cause and outcome.startswith("COULD NOT MEASURE")
