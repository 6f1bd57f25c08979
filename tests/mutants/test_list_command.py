from mutagate.mutants.hints import hint
from mutagate.results.reading import read_report

APP = {"my app/é.py": b"\xef\xbb\xbfdef f(n):\r\n    log.info(1)\r\n    x = '\xc3\xa9', n < 10\r\n"}


def test_list_prints_each_mutant_and_what_was_left_out(project):
    lines = project.write(APP).mutagate("list", env={"PYTHONUTF8": "1"}).stdout.splitlines()
    (boundary,) = [line for line in lines if "  boundary  " in line]
    assert boundary.startswith("my app/é.py:3:16  ")
    assert boundary.endswith("  <  →  <=")
    assert "logging calls" in lines[-2]
    assert (len(lines), lines[-1]) == (7, "5 mutants.")
    assert not (project.root / ".mutagate").exists()


def test_the_json_locates_each_edit_and_is_enough_for_a_hint(project):
    project.write(APP | {"pyproject.toml": "[tool.mutagate]\noperators = ['boundary']"})
    (mutant,) = project.mutants("list", "my app")
    assert mutant["location"]["start"] == {"line": 3, "column": 16}
    assert (mutant["replacement"], mutant["status"]) == ("<=", "Pending")
    (entry,) = read_report(project.root.parent / "report.json").entries
    assert hint(entry.mutant) == "no test has `n` equal to 10"


def test_an_unparsable_file_is_named_and_the_list_is_incomplete(project):
    result = project.write({"a.py": "a = 1", "b.py": "a = 1\nb c"}).mutagate("list", code=3)
    assert "a.py:1" in result.stdout
    assert "b.py:2: cannot be parsed" in result.stdout


def test_an_unknown_operator_is_bad_usage(project):
    project.write({"a.py": "a = 1", "pyproject.toml": "[tool.mutagate]\noperators = ['strng']"})
    assert "Did you mean 'string'?" in project.mutagate("list", code=2).stderr
