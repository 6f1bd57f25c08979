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


def write_pairs(project, pairs, last="True"):
    """Each test passes if either function of its pair is whole."""
    app = "".join(f"def {side}{n}():\n    return '{side}{n}'\n" for n in range(20) for side in "ab")
    test = f"""
        import pytest, app
        seen = []

        @pytest.mark.parametrize("n", range(20))
        def test_either(n):
            whole = [getattr(app, name)() == name for name in (f"a{{n}}", f"b{{n}}")]
            seen.append(any(whole))
            assert any(whole) or n >= {pairs}

        def test_last():
            assert {last}
    """
    project.write({"app.py": app, "test_app.py": test})
    return [survived("app.py", f"'{side}{n}'", "''") for n in range(20) for side in "ab"]


def test_one_failed_run_shows_every_pair_that_fails_together(project):
    result = judge(project, write_pairs(project, 4), "-v", "-j1")
    assert runs(result, "confirmation") == 3  # all of them, the rest, and one of each pair


def test_a_test_that_needs_earlier_ones_does_not_blame_a_whole_batch(project):
    edits = write_pairs(project, 0, last="seen[0]")
    assert runs(judge(project, edits, "-v", "-j1"), "confirmation") < 20
