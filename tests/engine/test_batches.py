"""Survivors share runs of the whole suite, and none hides another."""

import re

from support.verdicts import judge, killed, survived

WORDS = [f"word_{letter}{other}" for letter in "abcdef" for other in "uvwxyz"]
TABLE = "KINDS = {\n" + "".join(f'    "{word}": 1,\n' for word in WORDS) + "}\n"
# Enough tests to use up a search's first round, so that only the whole suite has the last one.
TEST_TABLE = """
    import pytest, app

    @pytest.mark.parametrize("case", range(30))
    def test_size(case):
        assert app.size() == 36

    def test_aliases():
        assert app.KINDS.get("word_au") == app.KINDS.get("word_fz")
"""


def runs(result, purpose):
    return sum(map(int, re.findall(rf"{purpose}, \w+ path .* (\d+) x", result.stderr)))


def write_table(project):
    project.write({"app.py": TABLE + "def size():\n    return len(KINDS)\n"})
    project.write({"test_app.py": TEST_TABLE})


def test_the_entries_of_a_table_share_runs_of_the_suite(project):
    write_table(project)
    edits = [survived("app.py", f'"{word}"', f'"X{word}"') for word in WORDS[1:-1]]
    result = judge(project, edits, "-v")
    assert runs(result, "search") == len(edits)
    assert runs(result, "confirmation") < len(edits) * 0.7


def test_two_entries_that_cancel_out_are_both_killed(project):
    write_table(project)
    judge(project, [killed("app.py", word, "X" + word) for word in ("word_au", "word_fz")], "-j1")


def test_survivors_that_fail_only_together_both_survive(project):
    app = """
        def first():
            return True

        def second():
            return 1

        def third():
            return 3
    """
    test = """
        import time, app

        def test_either():
            assert app.third() and (app.first() | app.second())

        def test_slow():
            time.sleep(0.2)
    """
    project.write({"app.py": app, "test_app.py": test})
    changes = [("True", "False"), ("return 1", "return 0"), ("return 3", "return 4")]
    result = judge(project, [survived("app.py", *change) for change in changes], "-v", "-j1")
    assert runs(result, "confirmation") == 3  # all of them, then the two groups
